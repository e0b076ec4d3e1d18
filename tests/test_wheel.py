"""The package, built and installed away from the checkout. Only its dependencies are borrowed."""

import json
import os
import subprocess
import sys

import pytest
from helpers import ROOT


@pytest.mark.slow
def test_the_commands_run_from_an_installed_wheel(tmp_path, real_data):
    site, pip = tmp_path / "site", [sys.executable, "-m", "pip", "--quiet"]
    build = ["wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", tmp_path, ROOT]
    subprocess.run([*pip, *build], check=True)
    install = ["install", "--no-deps", "--target", site, *tmp_path.glob("*.whl")]
    subprocess.run([*pip, *install], check=True)

    def perspectives(line):
        return subprocess.run(
            [sys.executable, site / "bin/perspectives", *line.split()],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": str(site)},
            stdout=subprocess.PIPE,
            text=True,
            check=True,
        ).stdout

    assert json.loads(perspectives("audit --json --out report"))["labels"] == 1440
    assert "Majority is recommended" in perspectives("compare --models Majority --epochs 1")
    assert "not run" not in perspectives("show spectrum/table3 --profile laptop")
    perspectives("reproduce spectrum/concreteness --profile smoke --seeds 1 --jobs 1")
    assert len(list(tmp_path.glob("results/runs/*/*.json.gz"))) == 2
