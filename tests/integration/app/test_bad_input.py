"""Bad input works or gets one clear line, and no good document is lost."""

import json

import pytest
from corpora import EVERYDAY
from helpers import stored_ids, write_lines

import senserank

GOOD = [json.dumps(item).encode() for item in EVERYDAY[:2]]
GOOD_IDS = {item["_id"] for item in EVERYDAY[:2]}


@pytest.fixture
def index_bytes(run_on_cluster, index_name, tmp_path):
    def index(content, *options):
        path = tmp_path / "corpus.jsonl"
        path.write_bytes(content)
        return run_on_cluster("index", path, "--index", index_name, *options)

    return index


@pytest.fixture
def search(run_on_cluster, everyday_index):
    return lambda *arguments: run_on_cluster("search", "--index", everyday_index, *arguments)


def test_a_missing_file_stops_the_run_before_anything_is_written(
    run_on_cluster, client, index_name, tmp_path
):
    good = write_lines(tmp_path / "good.jsonl", EVERYDAY)
    for bad, reason in [(tmp_path / "absent.jsonl", "No such file"), (tmp_path, "has no text")]:
        error = run_on_cluster("index", good, bad, "--index", index_name).error
        assert (str(bad) in error, reason in error) == (True, True)
    assert not client.indices.exists(index=index_name)


def test_each_bad_line_is_named_by_number_and_the_rest_are_stored(index_bytes, client, index_name):
    bad = [
        b'{"_id": "cut", "text": "unfinis',
        b"plain words",
        b'["a list"]',
        b'{"_id": "1", "text": "a"}{"_id": "2", "text": "b"}',
        b'{"_id": "latin", "text": "caf\xe9"}',
        b'{"_id": "latin", "text": "fine", "other": "caf\xe9"}',
        b'{"_id": ["list"], "text": "a"}',
        b'{"_id": "%b", "text": "a"}' % (b"x" * 513),
        b'{"_id": "deep", "other": %b%b}' % (b"[" * 5000, b"]" * 5000),
        # Only the engine objects to these.
        b'{"_id": "clash", "text": "a", "text.part": "b"}',
        b'{"_id": "nameless", "text": "a", "": "b"}',
    ]
    outcome = index_bytes(b"\n".join([GOOD[0], b"", *bad, GOOD[1]]))
    assert outcome.status == 1
    assert f"{len(bad)} rejected" in outcome.out
    for number in range(3, 3 + len(bad)):
        assert outcome.err.count(f"corpus.jsonl, line {number}: ") == 1
    assert stored_ids(client, index_name) == GOOD_IDS


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "the input is empty"),
        (b"\n \n", "the input is empty"),
        (b"id,text\n1,hello\n", "line 1: not one JSON object"),
        ('{"text": "café"}'.encode("cp1252"), "line 1: not UTF-8"),
        (b'{"_id": "1", "body": "hello"}', "--fields (found: body)"),
    ],
    ids=["empty", "blank", "csv", "cp1252", "other fields"],
)
def test_the_wrong_file_leaves_no_index(index_bytes, client, index_name, content, reason):
    assert reason in index_bytes(content).error
    assert not client.indices.exists(index=index_name)


def test_an_empty_document_is_stored_with_exit_status_0(index_bytes, client, index_name):
    outcome = index_bytes(b"\n".join([b'{"_id": "empty", "text": ""}', b'{"_id": "bare"}', *GOOD]))
    assert outcome.status == 0
    assert "2 with no text" in outcome.out
    assert stored_ids(client, index_name) == {"empty", "bare", *GOOD_IDS}


@pytest.mark.parametrize(
    "values",
    [[1, "n/a"], ["2024-01-02", "soon"], [True, "maybe"], ["flat", {"a": 1}]],
    ids=str,
)
def test_a_field_whose_type_varies_costs_no_document(client, index_name, values):
    documents = [{"text": "car", "extra": value} for value in values]
    assert senserank.index(documents, index_name, client=client).problems == []
    assert senserank.status(index_name, client=client).index.current == len(values)
    hits = senserank.search("car", index_name, client=client)
    assert sorted(str(hit.source["extra"]) for hit in hits) == sorted(map(str, values))


@pytest.mark.parametrize("name", ["", "Upper", "a b", "a*", "a,b", "_all", "..", "a/b", "x" * 256])
def test_an_unusable_index_name(run_on_cluster, tmp_path, name):
    path = write_lines(tmp_path / "corpus.jsonl", EVERYDAY)
    assert "can't name an index" in run_on_cluster("index", path, "--index", name).error
    assert "can't name an index" in run_on_cluster("search", "car", "--index", name).error


@pytest.mark.parametrize(
    "command", [("search", "car"), ("senses", "car"), ("status",), ("enrich",)], ids=str
)
def test_an_unknown_index(run_on_cluster, command):
    assert "there is no index 'absent'" in run_on_cluster(*command, "--index", "absent").error


def test_an_index_with_no_model(run_on_cluster, client, index_name):
    client.indices.create(index=index_name)
    assert "has no model" in run_on_cluster("search", "car", "--index", index_name).error


def test_an_index_that_is_read_only_or_closed(index_bytes, run_on_cluster, client, index_name):
    index_bytes(GOOD[0])
    client.indices.put_settings(index=index_name, body={"index.blocks.write": True})
    assert f"cannot write to {index_name!r}" in index_bytes(GOOD[1]).error
    client.indices.close(index=index_name)
    assert "closed" in run_on_cluster("search", "car", "--index", index_name).error


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ([""], "the query is empty"),
        (["  "], "the query is empty"),
        (["the", "of"], "only stop words"),
        (["?!"], "only stop words or punctuation"),
        (["car " * 20_000], "80,000 characters"),
        ([], "either words"),
        (["car", "--size", 0], "the size is 0"),
        (["car", "--window", 10_001], "the window is 10,001"),
        (["car", "--explain", "--format", "trec"], "no room for --explain"),
        (["--queries", "absent.jsonl"], "cannot read absent.jsonl"),
    ],
)
def test_an_unusable_search(search, arguments, reason):
    assert reason in search(*arguments).error


def test_unusable_queries_do_not_fail_a_batch(search, tmp_path):
    lines = [
        {"_id": "empty", "text": ""},
        {"_id": "stop", "text": "the of"},
        "{broken",
        {"text": "no id"},
        {"_id": "good", "text": "car"},
        {"_id": "good", "text": "bread"},
    ]
    path = write_lines(tmp_path / "queries.jsonl", lines)
    outcome = search("--queries", path, "--format", "trec", "--size", 1)
    assert (outcome.status, outcome.out.split()[:3]) == (0, ["good", "Q0", "automobile"])
    named = ["line 3: ", "line 4: ", "line 6: ", "'empty'", "'stop'"]
    assert all(name in line for name, line in zip(named, outcome.messages, strict=True))


def test_a_query_file_with_no_query(search, tmp_path):
    path = write_lines(tmp_path / "queries.jsonl", [{"id": 1, "query": "car"}])
    assert "line 1: a query needs _id and text" in search("--queries", path).error


@pytest.mark.parametrize(
    ("documents", "options", "reason"),
    [
        ([], {}, "no documents"),
        (EVERYDAY[0], {}, "not one document"),
        ([{"text": object()}], {}, "document 1 can't be written as JSON"),
        ([EVERYDAY[0], "words"], {}, "document 2"),
        ([None, EVERYDAY[0]], {}, "paths or"),
        ([1, 2], {}, "paths or"),
        (EVERYDAY, {"fields": "text"}, "as a list"),
        (EVERYDAY, {"pwf_fields": ["abstract"]}, "'abstract' is not among title, text"),
        (EVERYDAY, {"url": "http://127.0.0.1"}, "not both"),
    ],
)
def test_misusing_the_library(client, index_name, documents, options, reason):
    with pytest.raises(senserank.InputError, match=reason):
        senserank.index(documents, index_name, client=client, **options)
