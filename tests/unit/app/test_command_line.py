"""What each command prints, and where."""

import os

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
