"""What each command prints, and where."""

import json
import os

import pytest
import pytrec_eval
from corpora import EVERYDAY
from helpers import run_process, write_lines

import senserank
from senserank.api import demo
from senserank.rescorer.explain import MEANINGS
from senserank.semantics.ranking.blend import PART_NAMES

USUAL_PARTS = tuple(name for name in PART_NAMES if name not in ("encoder", "engine", "passage"))

QUERIES = [{"_id": "q1", "text": "car"}, {"_id": 2, "text": "river banks"}]


@pytest.fixture
def search(run_on_cluster, everyday_index):
    return lambda *arguments: run_on_cluster("search", "--index", everyday_index, *arguments)


@pytest.fixture
def queries(tmp_path):
    return write_lines(tmp_path / "queries.jsonl", QUERIES)


def test_index_reports_on_standard_output_and_names_its_target_on_standard_error(
    run_on_cluster, cluster_url, index_name, tmp_path
):
    paths = [write_lines(tmp_path / f"{at}.jsonl", EVERYDAY[at : at + 2]) for at in (0, 2)]
    outcome = run_on_cluster("index", *paths, "--index", index_name)
    assert outcome.status == 0
    assert outcome.out.startswith(f"Indexed 4 documents into {index_name} (new model ")
    assert cluster_url in outcome.err


def test_text_output_has_one_line_for_each_hit(search):
    first, second = search("river", "water", "--size", 2).out.splitlines()
    assert first.startswith(" 1.")
    assert "river  A day out: We fished" in first
    assert second.startswith(" 2.")


def test_explain_shows_words_senses_relevance_and_wf(search):
    out = search("red car zorblat", "--explain", "--measure", "query-side").out
    for part in ("red -> red", "car -> automobile, relevance", "02958343-n", "no match", "wf = "):
        assert part in out


def test_explain_shows_every_signal(search):
    lines = search("red car", "--explain", "--size", 1).out.splitlines()
    parts = [line.split() for line in lines if line.startswith("     +")]
    assert tuple(part[1] for part in parts) == USUAL_PARTS
    total = float(lines[0].split()[1])
    assert sum(float(part[0]) for part in parts) == pytest.approx(total, abs=0.006)


def test_explain_says_once_what_each_term_means(search, queries):
    out = search("--queries", queries, "--explain").out
    assert out.count("wf = ") > 1
    for name in (*USUAL_PARTS, "relevance", "wf", "pwf"):
        assert out.count(MEANINGS[name]) == 1


def test_json_output_equals_the_librarys_hits(search, client, everyday_index):
    (result,) = search("river", "banks", "--format", "json", "--explain").json_lines
    hits = senserank.search("river banks", everyday_index, client=client)
    assert result["query"] == "river banks"
    assert [(hit["rank"], hit["id"], hit["score"], hit["source"]) for hit in result["hits"]] == [
        (rank, hit.id, hit.score, hit.source) for rank, hit in enumerate(hits, 1)
    ]
    assert all(hit["explanation"]["matches"] for hit in result["hits"])


def test_a_json_batch_has_one_line_for_each_query(search, queries):
    results = search("--queries", queries, "--format", "json").json_lines
    firsts = [(result["query_id"], result["hits"][0]["id"]) for result in results]
    assert firsts == [("q1", "automobile"), ("2", "river")]


def test_trec_eval_reads_a_trec_run(search, queries):
    lines = search("--queries", queries, "--format", "trec").out.splitlines()
    judge = pytrec_eval.RelevanceEvaluator({"q1": {"automobile": 1}, "2": {"river": 1}}, {"map"})
    assert judge.evaluate(pytrec_eval.parse_run(lines)) == {"q1": {"map": 1}, "2": {"map": 1}}
    ranks = [int(line.split()[3]) for line in lines if line.startswith("2 Q0 ")]
    assert ranks == list(range(1, len(ranks) + 1))


def test_odd_characters_break_neither_columns_nor_the_terminal(run_on_cluster, client, index_name):
    document = {"_id": "a b\nc", "text": "automobile\x1b[2J\nsecond line"}
    senserank.index([document], index_name, client=client)
    arguments = ("search", "car", "--index", index_name)
    assert run_on_cluster(*arguments, "--format", "trec").out.split()[2] == "a%20b%0Ac"
    assert run_on_cluster(*arguments).out.removesuffix("\n").isprintable()


def test_no_match_is_a_success_with_no_output(search):
    outcome = search("xyzzyplugh")
    assert (outcome.status, outcome.out, outcome.messages) == (0, "", ["No document matches"])


def test_status_reports_on_an_index(run_on_cluster, everyday_index):
    arguments = ("status", "--index", everyday_index)
    (state,) = run_on_cluster(*arguments, "--format", "json").json_lines
    assert (state["state"], state["index"]["current"]) == ("running", len(EVERYDAY))
    assert f"documents: {len(EVERYDAY)}" in " ".join(run_on_cluster(*arguments).out.split())


def test_status_says_what_each_signal_means(run_on_cluster, everyday_index):
    out = run_on_cluster("status", "--index", everyday_index).out
    for name in (*PART_NAMES, "wf", "pwf"):
        assert out.count(MEANINGS[name]) == 1


def test_taking_out_old_values_reports_no_profiles(run_on_cluster, everyday_index):
    outcome = run_on_cluster("unenrich", "--index", everyday_index, "--old-values")
    assert outcome.out == f"Took old values out of 0 documents of {everyday_index}\n"


def test_the_url_option_beats_the_environment(run, cluster_url, monkeypatch):
    monkeypatch.setenv("SENSERANK_URL", "http://[not a URL")
    assert "the URL" in run("status").error
    assert cluster_url in run("status", "--url", cluster_url).out


def test_the_demo_indexes_definitions_once(run_on_cluster, monkeypatch):
    some = [item for item in demo.definitions() if item["_id"].startswith("029")]
    monkeypatch.setattr(demo, "definitions", lambda: some)
    first, second = (run_on_cluster("demo", "automobile") for _ in range(2))
    assert first.status == 0
    assert "BM25" in first.out
    assert "automobile -> " in first.out
    assert second.out == first.out
    assert ("Fitting" in first.err, "Fitting" in second.err) == (True, False)


def test_real_processes_index_a_pipe_and_search_it(cluster_url, index_name):
    environment = {**os.environ, "SENSERANK_URL": cluster_url}
    lines = "".join(f"{json.dumps(item)}\n" for item in EVERYDAY[:3])
    indexed = run_process(
        "index", "/dev/stdin", "--index", index_name, input=lines, env=environment
    )
    assert indexed.status == 0
    found = run_process("search", "car", "--index", index_name, "--format", "trec", env=environment)
    assert (found.status, found.out.split()[2], found.messages) == (0, "automobile", [])
