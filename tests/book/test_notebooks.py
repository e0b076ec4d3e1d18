import os
import re
import shutil
import subprocess
import sys

import jupytext
import papermill
import pytest
import typer
from helpers import ROOT

from perspectives_lib import InputError
from perspectives_lib.cli import notebooks
from perspectives_lib.training import Store

SOURCES = sorted((ROOT / "notebooks").glob("*.py"))


@pytest.fixture(autouse=True)
def own_kernel(monkeypatch):
    monkeypatch.setenv("PATH", os.pathsep.join([sys.prefix + "/bin", os.environ["PATH"]]))


@pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.stem)
def test_a_notebook_is_its_source_without_outputs_and_is_in_the_book(source):
    written, paired = jupytext.read(source), jupytext.read(source.with_suffix(".ipynb"))
    cells = [
        [(c.cell_type, c.source, c.metadata.get("tags"), c.metadata.get("mystnb")) for c in n.cells]
        for n in (written, paired)
    ]
    assert cells[0] == cells[1], "Run `make notebooks`."
    assert not any(cell.get("outputs") for cell in paired.cells)
    assert paired.metadata.kernelspec.name == "python3"
    assert f"notebooks/{source.stem}\n" in (ROOT / "book/_toc.yml").read_text()


@pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.stem)
def test_a_notebook_takes_the_common_parameters_and_does_not_train_by_default(source):
    parameters = papermill.inspect_notebook(source.with_suffix(".ipynb"))
    assert {"profile", "seeds", "train", "results_dir"} <= set(parameters)
    assert parameters["train"]["default"] == "False"


@pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.stem)
def test_a_notebook_shows_calls_that_work_on_other_data(source):
    shown = [cell.source for cell in jupytext.read(source).cells if not cell.metadata.get("tags")]
    assert re.search(
        r"from perspectives_lib\.(data|metrics|methods|models|experiment)\S* import", "".join(shown)
    )


def execute(name, folder, **parameters):
    notebook = ROOT / "notebooks" / f"{name}.ipynb"
    return papermill.execute_notebook(
        notebook, folder / "out.ipynb", parameters, cwd=folder, progress_bar=False
    )


@pytest.mark.slow
def test_the_guides_command_goes_from_an_empty_store_to_a_table_and_shows_progress(
    tmp_path, real_data
):
    guide = (ROOT / "book/guide/running.md").read_text("utf-8")
    (line,) = re.findall(r"^\$ (papermill .*)$", guide, re.MULTILINE)
    line = line.replace("notebooks/", f"{ROOT}/notebooks/").replace(
        "profile paper", "profile smoke"
    )
    line = line.replace("seeds 10", "seeds 1") + " -p results_dir store -p jobs 1"
    shown = subprocess.run(line.split(), cwd=tmp_path, capture_output=True, text=True, check=True)
    assert len(list(Store(tmp_path / "store"))) >= 18
    assert "Training in this process: " in shown.stderr
    assert "Finished 18 of 18" in shown.stderr
    assert "smoke profile, random:tiny, 1 seed" in (tmp_path / "out.ipynb").read_text("utf-8")


@pytest.mark.slow
def test_the_tutorial_runs_on_a_users_file(demo, tmp_path):
    demo.labels.join(demo.items["text"], on="item").to_csv(tmp_path / "own.csv", index=False)
    options = {"file": "own.csv", "profile": "smoke", "models": "ShareREC", "results_dir": "out"}
    execute("tutorial", tmp_path, train=True, **options)
    assert {"audit.html", "compare.html", "model"} <= {p.name for p in tmp_path.glob("out/*")}


@pytest.mark.slow
def test_table_3_runs_on_a_users_file_as_the_guide_says(demo, tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND")
    demo.to_frame().to_csv(tmp_path / "labels.csv", index=False)
    guide = (ROOT / "book/guide/experiments.md").read_text("utf-8")
    (line,) = re.findall(r"^\$ (papermill .*)$", guide, re.MULTILINE)
    line = (
        line.replace("notebooks/", f"{ROOT}/notebooks/") + " -p profile smoke -p seeds 1 -p jobs 1"
    )
    subprocess.run(line.split(), cwd=tmp_path, capture_output=True, check=True)
    assert {
        (run.spec.architecture.name, run.spec.epochs) for run in Store(tmp_path / "results")
    } == {("Majority", 3), ("SepHeads", 3)}
    outputs = [
        out
        for cell in jupytext.read(tmp_path / "out.ipynb").cells
        for out in cell.get("outputs", ())
    ]
    shown = [out["data"] for out in outputs if "data" in out]
    assert sum("image/png" in data for data in shown) == 1
    texts = "".join(data.get("text/html", "") + data.get("text/markdown", "") for data in shown)
    assert "SepHeads" in texts
    assert not re.search("published|Validity|not run", texts)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"train": "false"}, "one of True, False; got 'false'"),
        ({"trian": True}, "Did you mean train"),
    ],
)
def test_a_wrong_name_or_value_stops_the_notebook(parameters, message, tmp_path):
    with pytest.raises(papermill.PapermillExecutionError, match=message):
        execute("spectrum_table3", tmp_path, **parameters)


@pytest.mark.slow
def test_one_command_runs_the_notebooks_and_goes_on_where_it_stopped(tmp_path, monkeypatch, capfd):
    sources = tmp_path / "sources"
    sources.mkdir()
    for name, line in {"sound": "assert seeds == 2", "fragile": "open('needed')"}.items():
        page = jupytext.reads(f'# %% tags=["parameters"]\nseeds = 1\n\n# %%\n{line}', "py:percent")
        page.metadata.kernelspec = {"name": "python3", "display_name": "", "language": "python"}
        jupytext.write(page, sources / f"{name}.ipynb")
    monkeypatch.setattr(notebooks, "NOTEBOOKS", sources)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="No notebook takes 'sedes'"):
        notebooks.notebooks(tmp_path / "out", ["sedes=2"])
    with pytest.raises(typer.Exit):
        notebooks.notebooks(tmp_path / "out", ["seeds=2"])
    assert capfd.readouterr().out == "1 ran: sound\n0 were done already\n1 failed: fragile\n"
    (tmp_path / "needed").touch()
    notebooks.notebooks(tmp_path / "out", ["seeds=2"])
    assert capfd.readouterr().out == "1 ran: fragile\n1 were done already: sound\n0 failed\n"


def build_one_page(tmp_path, cell):
    shutil.copytree(ROOT / "book/_ext", tmp_path / "book/_ext")
    shutil.copy(ROOT / "_config.yml", tmp_path)
    shutil.copy(ROOT / "book/references.bib", tmp_path / "book")
    (tmp_path / "book/_toc.yml").write_text("format: jb-book\nroot: notebooks/page\n")
    (tmp_path / "notebooks").mkdir()
    page = jupytext.reads(f"# %% [markdown]\n# # Page\n\n{cell}\n", "py:percent")
    page.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    jupytext.write(page, tmp_path / "notebooks/page.ipynb")
    return subprocess.run(
        ["jupyter-book", "build", "book/"], cwd=tmp_path, capture_output=True, text=True
    )


@pytest.mark.slow
def test_a_failing_cell_fails_the_build(tmp_path):
    built = build_one_page(tmp_path, "# %%\n1 / 0")
    assert built.returncode != 0
    assert "ZeroDivisionError" in built.stdout + built.stderr


@pytest.mark.slow
def test_a_built_figure_has_one_number_and_opens_and_no_script_is_repeated(tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND")
    cell = '# %% mystnb={"figure": {"caption": "Figure 4.", "name": "kappa"}}\n'
    build_one_page(tmp_path, cell + "import matplotlib.pyplot as plt\nlines = plt.plot([1])")
    page = (tmp_path / "_build/html/notebooks/page.html").read_text("utf-8")
    assert "Figure 4." in page
    assert "Fig. 1" not in page
    assert 'image-reference" href="../_images/' in page
    assert page.count("const THEBE_JS_URL") == 1
