"""`evaluate retrieval`: its measures, its test, and what it leaves in the cluster."""

from math import log2

import pytest
from corpora import EVERYDAY
from helpers import write_collection

import senserank

QUERIES = {"synonym": "car", "plain": "salmon", "unusable": "of the"}
JUDGMENTS = {"synonym": {"automobile": 1}, "plain": {"salmon": 1}, "unusable": {"pie": 1}}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_collection(tmp_path / "$x_^$", EVERYDAY, QUERIES, JUDGMENTS)


def all_indexes(client):
    return set(client.indices.get(index="*", expand_wildcards="all"))


def test_an_evaluation_compares_with_bm25_and_leaves_nothing_behind(client, folder):
    before = all_indexes(client)
    result = senserank.evaluate_retrieval(folder, client=client)
    assert [(query.id, query.bm25, query.senserank) for query in result.queries] == [
        ("synonym", 0, 1),
        ("plain", 1, 1),
        ("unusable", 0, 0),
    ]
    for metric in result.metrics.values():
        assert (metric.bm25, metric.senserank) == pytest.approx((1 / 3, 2 / 3))
    assert all_indexes(client) == before


def test_an_index_that_exists_is_only_read(client, everyday_index, folder):
    def writes():
        totals = client.indices.stats(index=everyday_index)["_all"]["total"]
        return totals["indexing"]["index_total"]

    before = writes()
    (folder / "corpus.jsonl").unlink()
    result = senserank.evaluate_retrieval(folder, everyday_index, client=client)
    assert (result.queries[0].gain, writes()) == (1, before)


def test_the_command_prints_a_report_and_never_overwrites_a_plot(
    run_on_cluster, everyday_index, folder, tmp_path
):
    (mine := tmp_path / f"senserank-{folder.name}.png").write_text("mine")
    out = run_on_cluster("evaluate", "retrieval", folder, "--index", everyday_index).out
    assert "Baseline: a multi_match on title, text\n" in out
    # This index keeps stop words, so the engine has the pie fourth for "of the".
    assert f"nDCG@10 {(1 + 1 / log2(5)) / 3:.4f} 0.6667 +39.8%" in " ".join(out.split())
    assert "+1.000 (0.000 to 1.000)  synonym: car" in out
    assert mine.read_text() == "mine"
    assert (tmp_path / f"senserank-{folder.name}-2.png").read_bytes().startswith(b"\x89PNG")


def test_a_named_index_is_made_and_kept(run_on_cluster, client, index_name, folder, tmp_path):
    arguments = ("--index", index_name, "--format", "json", "--no-plot")
    (result,) = run_on_cluster("evaluate", "retrieval", folder, *arguments).json_lines
    assert result["metrics"]["MAP"]["senserank"] == pytest.approx(2 / 3)
    assert senserank.status(index_name, client=client).index.current == len(EVERYDAY)
    assert not list(tmp_path.glob("*.png"))


def test_a_query_is_not_answered_by_its_own_copy(client, everyday_index, tmp_path):
    # "salmon" is also a document's id, but that document is another text, so it stays.
    queries = {"canoe": EVERYDAY[7]["text"], "salmon": "salmon spawn cold valley"}
    folder = write_collection(tmp_path, [], queries, {key: {"flood": 1} for key in queries})
    result = senserank.evaluate_retrieval(folder, everyday_index, client=client)
    searcher = senserank.Searcher(everyday_index, client=client)
    for query in result.queries:
        ranked = [hit.id for hit in searcher.search(query.text)]
        assert ranked[0] == query.id
        rank = ranked.index("flood") + (query.id == "salmon")
        assert query.senserank == pytest.approx(1 / log2(1 + rank))


def test_bm25_takes_a_query_past_the_clause_limit(client, everyday_index, tmp_path):
    queries = {"long": "salmon " + " ".join(f"w{number}" for number in range(2000))}
    folder = write_collection(tmp_path, [], queries, {"long": {"salmon": 1}})
    (query,) = senserank.evaluate_retrieval(folder, everyday_index, client=client).queries
    assert (query.bm25, query.senserank) == (1, 1)


@pytest.mark.parametrize("index", [None, "made-for-evaluation"])
def test_judgments_for_another_corpus_are_refused_and_nothing_is_left(
    client, everyday_index, tmp_path, index
):
    folder = write_collection(tmp_path, EVERYDAY[:3], {"q": "car"}, {"q": {"other": 1}})
    before = all_indexes(client)
    with pytest.raises(senserank.InputError, match="no relevant document, such as 'other'"):
        senserank.evaluate_retrieval(folder, index, client=client)
    assert all_indexes(client) == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent"], "cannot read the folder absent"),
        (["$x_^$", "--index", "everyday", "--fields", "other"], "this index uses the fields"),
        (["."], "has no qrels"),
        (["$x_^$", "--plot", "plot.pgf"], "end it in .png"),
        (["$x_^$", "--plot", "absent/plot.png"], "there is no folder absent"),
    ],
)
def test_a_slip_gets_one_line(run_on_cluster, everyday_index, folder, arguments, message):
    assert message in run_on_cluster("evaluate", "retrieval", *arguments).error
