"""Hosts with a CPU quota or a read-only install, and Ctrl-C during the first download."""

import os
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import started

import senserank
from senserank.semantics import machine

V1 = {"cpu/cpu.cfs_period_us": "100000\n"}


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({}, 16),
        ({"cpu.max": "max 100000\n"}, 16),
        ({"cpu.max": "150000 100000\n"}, 2),
        ({"cpu.max": "5000 100000\n"}, 1),
        ({"cpu.max": "6400000 100000\n"}, 16),
        (V1 | {"cpu/cpu.cfs_quota_us": "-1\n"}, 16),
        (V1 | {"cpu/cpu.cfs_quota_us": "300000\n"}, 3),
    ],
)
def test_cores_are_counted_by_the_containers_quota(saved, tmp_path, monkeypatch, files, cores):
    for name, content in files.items():
        saved(name, content)
    monkeypatch.setattr(machine, "_CGROUP", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16), raising=False)
    assert machine.cores() == cores


@pytest.fixture
def read_only(tmp_path):
    """Runs Python where files lie in place of its folders, which stops root too."""
    package = tmp_path / "senserank"
    skipped = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(senserank.__file__).parent, package, ignore=skipped)
    for module in list(package.rglob("__init__.py")):
        module.with_name("__pycache__").touch()
    (home := tmp_path / "home").touch()
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("NUMBA_", "XDG_"))}

    def run(cache, *arguments):
        environment = kept | {"HOME": str(home), "SENSERANK_CACHE": str(tmp_path / cache)}
        command = [sys.executable, *arguments]
        options = {"capture_output": True, "text": True, "cwd": tmp_path, "env": environment}
        return subprocess.run(command, check=False, **options)

    return run


@pytest.mark.parametrize("first", ["sys", "numba"])
def test_a_read_only_install_keeps_compiled_code_in_our_cache(read_only, tmp_path, first):
    done = read_only("cache", "-c", f"import {first}, senserank.semantics.arrays")
    assert (done.returncode, done.stderr) == (0, "")
    assert list((tmp_path / "cache" / "numba").glob("semantics_*"))


def test_with_no_writable_folder_at_all_a_command_says_what_to_set(read_only):
    done = read_only("home/cache", "-m", "senserank", "senses", "car")
    (line,) = done.stderr.splitlines()
    assert (done.returncode, "set SENSERANK_CACHE" in line) == (1, True)


def test_ctrl_c_stops_the_first_download_of_wordnet(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(60)
        program = (
            # As in a terminal; a shell starts its background jobs with Ctrl-C ignored.
            "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
            "from senserank.semantics.wordnet_compiler import download\n"
            f"download._CHANNEL = 'http://127.0.0.1:{silent.getsockname()[1]}/channel'\n"
            "download.obtain_files = download._from_conda_forge\n"
            "from senserank.cli.main import main; main()"
        )
        command = (sys.executable, "-c", program, "senses", "car")
        with started(*command, SENSERANK_CACHE=str(tmp_path)) as process, silent.accept()[0]:
            process.send_signal(signal.SIGINT)
            output, _ = process.communicate(timeout=10)
    assert (process.returncode, "Interrupted" in output.splitlines()) == (130, True), output
    assert "Traceback" not in output
