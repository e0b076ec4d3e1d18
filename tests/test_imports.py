"""No module imports itself by way of others, be it only for types or inside a function."""

import ast
from graphlib import CycleError, TopologicalSorter

import pytest
from helpers import ROOT


def imports(package):
    """For each module of a package's folder, the others of them that it names in any import."""
    paths = {
        ".".join(path.relative_to(package.parent).with_suffix("").parts).removesuffix(
            ".__init__"
        ): path
        for path in package.rglob("*.py")
    }
    graph = {module: set() for module in paths}
    for module, path in paths.items():
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                graph[module] |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                assert not node.level, f"{module} has a relative import."
                names = (f"{node.module}.{alias.name}" for alias in node.names)
                graph[module] |= {name if name in paths else node.module for name in names}
    return {module: named & paths.keys() for module, named in graph.items()}


def test_the_package_has_no_circle():
    graph = imports(ROOT / "perspectives_lib")
    assert set(TopologicalSorter(graph).static_order()) == set(graph)


def test_a_hidden_circle_is_found(tmp_path):
    (package := tmp_path / "p").mkdir()
    (package / "a.py").write_text("if TYPE_CHECKING:\n    from p.b import f")
    (package / "b.py").write_text("def f():\n    from p import a")
    with pytest.raises(CycleError):
        TopologicalSorter(imports(package)).prepare()
