"""A built wheel holds all that the checkout does."""

import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import senserank

ROOT = Path(__file__).parents[3]


def test_the_wheel_holds_every_module_and_mapping(tmp_path):
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    # From a copy, so that no earlier build can supply a file, and none is left behind.
    source, expected = tmp_path / "source", set()
    for package, folder in settings["tool"]["setuptools"]["package-dir"].items():
        shutil.copytree(
            ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
        expected |= {
            Path(*package.split("."), path.relative_to(source / folder)).as_posix()
            for path in (source / folder).rglob("*")
            if path.suffix in (".py", ".json", ".html", ".css", ".js", ".typed")
        }
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    command = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", source]
    subprocess.run(command, cwd=tmp_path, check=True)
    (path,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(path) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected
    assert "senserank/mappings/companion.json" in expected


def test_every_public_name_loads():
    assert all(getattr(senserank, name).__name__ == name for name in senserank.__all__)
