import shutil
import subprocess

import pandas as pd
import pytest

from perspectives_lib.latex import SPECIAL, SYMBOLS, escape, to_latex


def nested():
    rows = [("all layers", "SepREC λ=0.5"), ("all layers", "[b]"), ("top layer", "50%_a&b")]
    columns = [("Validity", "F1"), ("Validity", "κ"), ("Novelty", "F1")]
    cells = [["50.1 ± 2.0", "-0.10", "1"], ["3 ± 1", None, "2"], ["not run", "0.73", "3"]]
    index = pd.MultiIndex.from_tuples(rows)
    return pd.DataFrame(cells, index, pd.MultiIndex.from_tuples(columns))


def test_nested_rows_and_columns_are_laid_out_as_booktabs():
    assert to_latex(nested()).splitlines() == [
        r"\begin{tabular}{lllrr}",
        r"\toprule",
        r" &  & \multicolumn{2}{c}{Validity} & Novelty \\",
        r" &  & F1 & $\kappa$ & F1 \\",
        r"\midrule",
        r"all layers & SepREC $\lambda$=0.5 & 50.1 $\pm$ 2.0 & $-$0.10 & 1 \\",
        r" & {[}b] & 3 $\pm$ 1 &  & 2 \\",
        r"top layer & 50\%\_a\&b & not run & 0.73 & 3 \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]


def test_commands_in_a_text_stay_text():
    assert escape("\\input{x}\n\n--gpt-4") == r"\textbackslash{}input\{x\} -{}-gpt-4"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_awkward_tables_compile(tmp_path):
    signs = pd.DataFrame({"50%_a&b": [*SYMBOLS, *SPECIAL, "Größe – “é” … †"]})
    body = to_latex(nested()) + to_latex(signs, index=False)
    head = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "a.tex").write_text(head + body + r"\end{document}", encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", "a.tex"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0
