"""pyproject.toml declares every package that the code imports."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
SOURCE_FOLDERS = list(SETTINGS["tool"]["setuptools"]["package-dir"].values())


def package_name(requirement):
    return re.sub(r"[-_.]+", "-", re.match(r"[\w.-]+", requirement)[0]).lower()


def imported_modules(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def undeclared(folders, extras=(), script_folders=()):
    """Maps each undeclared module to a file that imports it. Scripts are imported by bare name."""
    requirements = list(SETTINGS["project"]["dependencies"])
    for extra in extras:
        requirements += SETTINGS["project"]["optional-dependencies"][extra]
    declared = set(map(package_name, requirements))
    scripts = {path.stem for folder in script_folders for path in (ROOT / folder).glob("*.py")}
    no_package = {"senserank", *scripts, *sys.stdlib_module_names}
    packages_of = packages_distributions()  # lacks those that are not installed
    return {
        module: path
        for folder in folders
        for path in (ROOT / folder).rglob("*.py")
        for module in set(imported_modules(path)) - no_package
        if declared.isdisjoint(map(package_name, packages_of.get(module, [module])))
    }


@pytest.mark.parametrize(
    ("folders", "extras", "script_folders"),
    [
        (SOURCE_FOLDERS, ["encoder"], []),
        (["tests"], ["dev"], ["tests/support"]),
        (["benchmarks"], ["benchmarks", "benchmarks-derive"], ["benchmarks"]),
    ],
    ids=["source", "tests", "benchmarks"],
)
def test_every_imported_package_is_declared(folders, extras, script_folders):
    assert undeclared(folders, extras, script_folders) == {}


def test_a_package_that_only_comes_with_another_counts_as_undeclared(tmp_path):
    path = tmp_path / "module.py"
    path.write_text("import json, sklearn.cluster\ndef load():\n    from joblib import Memory\n")
    assert undeclared([tmp_path]) == {"joblib": path}
