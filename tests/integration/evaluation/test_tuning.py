"""Fitting weights, and when they are stored."""

import random

import pytest
from corpora import random_documents
from helpers import ids_of, write_collection

import senserank

DOCUMENTS = random_documents(21, 300)
WORDS = ["water", "engine", "money", "nurse", "oven", "valley", "credit", "butter", "garage"]
QUERIES = {f"q{n}": " ".join(random.Random(n).sample(WORDS, 4)) for n in range(40)}


@pytest.fixture
def index(client, index_name):
    senserank.index(DOCUMENTS, index_name, client=client)
    return index_name


def judged_by(signal, client, index, folder):
    """Each query's relevant document is the one that this signal, or else the blend, likes best."""

    def liking(hit):
        return next((s.value for s in hit.explanation.signals if s.name == signal), hit.score)

    results = senserank.Searcher(index, client=client).search_batch(QUERIES, size=100, explain=True)
    judgments = {key: {max(hits, key=liking).id: 1} for key, hits in results}
    return write_collection(folder, DOCUMENTS, QUERIES, judgments)


def test_better_weights_are_stored_used_kept_and_can_be_undone(
    client, run_on_cluster, index, tmp_path
):
    def ranking():
        return ids_of(senserank.search(QUERIES["q0"], index, client=client))

    def stored():
        return senserank.status(index, client=client).index.tuned_weights

    folder, before = judged_by("senses", client, index, tmp_path), ranking()
    untuned = senserank.evaluate_retrieval(folder, index, client=client).metrics["nDCG@10"]
    result = senserank.tune(folder, index, client=client)
    assert result.default_ndcg == pytest.approx(untuned.senserank)
    assert result.tuned_ndcg > result.default_ndcg + 0.1
    assert max(result.weights, key=result.weights.get) == "senses"
    assert (result.stored, stored()) == (True, result.weights)
    assert ranking() != before
    tuned = senserank.evaluate_retrieval(folder, index, client=client)
    assert tuned.tuned
    assert tuned.metrics["nDCG@10"].senserank > untuned.senserank + 0.1

    assert senserank.index(random_documents(22, 1000), index, client=client).fitted
    assert stored() == result.weights
    assert run_on_cluster("tune", "--reset", "--index", index).status == 0
    assert stored() is None


def test_weights_that_are_no_better_are_not_stored(client, run_on_cluster, index, tmp_path):
    outcome = run_on_cluster("tune", judged_by(None, client, index, tmp_path), "--index", index)
    assert (outcome.status, "Not stored" in outcome.out) == (0, True)
    assert "default weights  1.0000" in outcome.out
    assert senserank.status(index, client=client).index.tuned_weights is None


def test_with_no_index_tuning_only_reports(client, run_on_cluster, index, tmp_path):
    folder = judged_by("senses", client, index, tmp_path)
    (result,) = run_on_cluster("tune", folder, "--format", "json").json_lines
    assert (result["is_better"], result["stored"]) == (True, False)


def test_too_few_queries_are_refused(client, everyday_index, tmp_path):
    folder = write_collection(tmp_path, [], {"q": "car"}, {"q": {"automobile": 1}})
    with pytest.raises(senserank.InputError, match=r"needs 10 queries .* has 1"):
        senserank.tune(folder, everyday_index, client=client)
