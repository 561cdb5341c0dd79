"""What each command prints, and where."""

import os
import subprocess
import sys

import pytest
from corpora import RIVER
from helpers import run_process


def test_senses_needs_no_cluster(run):
    lines = run("senses", RIVER, "Zorblat").out.splitlines()
    assert any(line.startswith("bank ") and "09213565-n" in line for line in lines)
    assert lines[-1].split() == ["Zorblat", "(not", "in", "WordNet)"]
    (words,) = run("senses", "geese", "--format", "json").json_lines
    assert [(item["word"], item["lemma"]) for item in words] == [("geese", "goose")]


def test_a_real_process_fails_with_one_line(tmp_path):
    assert "absent.jsonl" in run_process("index", tmp_path / "absent.jsonl", "--index", "x").error


def test_output_is_utf_8_whatever_the_locale():
    outcome = run_process("senses", "漢", env={**os.environ, "PYTHONIOENCODING": "cp1252"})
    assert (outcome.status, outcome.out.split()[0]) == (0, "漢")


def test_help_shows_how_to_turn_on_completion(run, monkeypatch):
    assert 'eval "$(_SENSERANK_COMPLETE=bash_source senserank)"' in run("--help").out
    monkeypatch.setenv("_SENSERANK_COMPLETE", "bash_source")
    assert "-F _senserank_completion senserank" in run().out


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("senserank sea", "plain,search"),
        ("senserank search --exp", "plain,--explain"),
        ("senserank search --measure que", "plain,query-side"),
        ("senserank index corp", "file,corp"),
        ("senserank compare corp", "file,corp"),
    ],
)
def test_the_shell_completes_commands_options_and_files(run, monkeypatch, typed, offered):
    monkeypatch.setenv("_SENSERANK_COMPLETE", "bash_complete")
    monkeypatch.setenv("COMP_WORDS", typed)
    monkeypatch.setenv("COMP_CWORD", str(typed.count(" ")))
    assert run().out.split() == [offered]


def test_the_commands_load_without_the_slow_libraries():
    program = "import sys, senserank.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "senserank.cli.commands.search" in loaded
    assert not {"numba", "numpy", "opensearchpy", "scipy", "sklearn"} & set(loaded)
