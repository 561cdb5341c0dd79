"""Reading documents and queries as editors and other programs write them."""

import pytest
from helpers import write_lines

from senserank.indexer import json_lines
from senserank.indexer.corpus import open_corpus
from senserank.indexer.query_file import read_query_file
from senserank.mappings.fields import Fields

FIELDS = Fields(("title", "text"), ("title",))
ONE, TWO = '{"_id": "1", "text": "café"}', '{"_id": "2", "text": "a\u2028b\x85c"}'
EXPECTED = {"1": "café", "2": "a\u2028b\x85c"}  # neither character ends a line


def read_documents(path):
    with open_corpus(path) as corpus:
        items = list(corpus.documents(FIELDS, "_id"))
        assert corpus.line_count >= len(items)
    return items


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(f"{ONE}\r\n{TWO}\r\n", id="crlf"),
        pytest.param(f"{ONE}\r{TWO}\r", id="cr"),
        pytest.param(f"{ONE}\n{TWO}", id="no last line break"),
        pytest.param(f"\ufeff{ONE}\n\ufeff{TWO}\n", id="joined files with byte order marks"),
        pytest.param(f"\n  {ONE}\t\n \n{TWO}\n\n", id="blank lines and padding"),
        pytest.param('{"Text": "caf\\u00e9", "_ID": 1}\n' + TWO, id="other spellings"),
    ],
)
def test_documents_and_queries_read_the_same(tmp_path, content):
    path = tmp_path / "input.jsonl"
    path.write_bytes(content.encode())
    assert {item.id: item.text.body for item in read_documents(path)} == EXPECTED
    assert read_query_file(path) == (EXPECTED, [])


@pytest.mark.parametrize(
    ("value", "text"),
    [("1.10", "1.10"), ("1984", "1984"), ("null", ""), ('["a", null, ["b"]]', "a\n\nb")],
)
def test_text_that_is_no_string(tmp_path, value, text):
    (document,) = read_documents(write_lines(tmp_path / "a.jsonl", [f'{{"text": {value}}}']))
    assert document.text.body == text


def test_a_line_that_is_too_long_costs_only_itself(tmp_path, monkeypatch):
    monkeypatch.setattr(json_lines, "MAX_LINE_CHARACTERS", 40)
    path = write_lines(tmp_path / "a.jsonl", [{"text": "x" * 200}, ONE])
    problem, document = read_documents(path)
    assert str(problem) == f"{path}, line 1: longer than 40 characters"
    assert (document.id, document.place) == ("1", f"{path}, line 2")
