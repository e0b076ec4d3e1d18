"""Tables and text as LaTeX. A table needs the booktabs package, and nothing else."""

import re
from itertools import groupby

import pandas as pd

GREEK = (
    "α alpha β beta γ gamma δ delta ε varepsilon η eta θ theta κ kappa λ lambda μ mu π pi ρ rho "
    "σ sigma τ tau φ phi χ chi ω omega Δ Delta Σ Sigma"
)
SIGNS = (
    "± pm ≤ leq ≥ geq ≈ approx ≠ neq × times · cdot ∞ infty → rightarrow ← leftarrow ↑ uparrow "
    "↓ downarrow ▲ bigtriangleup ▼ bigtriangledown ● bullet ○ circ ✓ surd ✗ times"
)
SYMBOLS = {sign: rf"$\{name}$" for sign, name in re.findall(r"(\S) (\w+)", f"{GREEK} {SIGNS}")}
SPECIAL = {sign: rf"\{sign}" for sign in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    # At the start of a row, these would be read as arguments of the line break before them.
    "[": "{[}",
    "*": "{*}",
    "−": "$-$",
    "²": "$^2$",
    "₁": "$_1$",
}
NUMBER = r"[-+−]?\.?\d[\d,.e-]*%?"


def escape(text: object) -> str:
    r"""LaTeX that prints `text` as it is. Scripts such as Cyrillic are left for XeLaTeX to set.

    >>> print(escape("κ ≤ 50%_a&b"))
    $\kappa$ $\leq$ 50\%\_a\&b
    """
    one_line = re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", str(text))
    with_minus_signs = re.sub(r"(?<![\w-])-(?=\.?\d)", "−", one_line)
    escaped = with_minus_signs.translate(str.maketrans(SYMBOLS | SPECIAL))
    return re.sub("-(?=-)", "-{}", escaped)  # Two hyphens would become a dash.


def to_latex(table: pd.DataFrame, *, index: bool = True, caption: str | None = None) -> str:
    """A booktabs `tabular`, which a `caption` puts in a `table`. All text is escaped.

    Cells are written as they are, so round numbers first. Missing cells are blank. The outer levels
    of a MultiIndex span their columns, or are written once for their rows.
    """
    cells = table.astype(object).where(table.notna(), "").astype(str)
    stub_names = [name or "" for name in table.index.names] if index else []
    has_numbers = [column.str.fullmatch(f"({NUMBER})?").all() for _, column in cells.items()]
    alignment = "l" * len(stub_names) + "".join("r" if found else "l" for found in has_numbers)

    lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule"]
    for level in range(table.columns.nlevels - 1):
        lines += _spanning_heads(table.columns, level, len(stub_names))
    lines += [_row([*stub_names, *table.columns.get_level_values(-1)]), r"\midrule"]
    stubs = _stubs(table.index) if index else [[]] * len(table)
    for number, (stub, row) in enumerate(zip(stubs, cells.to_numpy(), strict=True)):
        if number and len(stub) > 1 and stub[0] != "":
            lines.append(r"\addlinespace")
        lines.append(_row([*stub, *row]))
    lines += [r"\bottomrule", r"\end{tabular}"]
    if caption:
        opening = [r"\begin{table}", r"\centering", rf"\caption{{{escape(caption)}}}"]
        lines = [*opening, *lines, r"\end{table}"]
    return "\n".join(lines) + "\n"


def _row(cells: list[object]) -> str:
    return " & ".join(map(escape, cells)) + r" \\"


def _spanning_heads(columns: pd.Index, level: int, stub_width: int) -> list[str]:
    """The row of headings for an outer level of the columns, and the rules under them."""
    heads, rules, first = [""] * stub_width, [], stub_width + 1
    for key, members in groupby(column[: level + 1] for column in columns):
        width = len(list(members))
        heads.append(rf"\multicolumn{{{width}}}{{c}}{{{escape(key[-1])}}}")
        if key[-1] != "":
            rules.append(rf"\cmidrule(lr){{{first}-{first + width - 1}}}")
        first += width
    return [" & ".join(heads) + r" \\", " ".join(rules)]


def _stubs(index: pd.Index) -> list[list[object]]:
    """Each row's names, with the outer ones blank where they repeat the row above."""
    rows = index.to_frame().to_numpy(object).tolist()
    stubs = [list(row) for row in rows]
    for stub, row, above in zip(stubs[1:], rows[1:], rows, strict=False):
        for level in range(index.nlevels - 1):
            if row[: level + 1] == above[: level + 1]:
                stub[level] = ""
    return stubs
