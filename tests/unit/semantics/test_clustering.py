"""The algorithms, the F-measure, and `cluster`."""

from itertools import product

import numpy as np
import pytest
from corpora import topical_documents
from helpers import write_lines

import senserank
from senserank.evaluation.papers.results import by_class, f_measure
from senserank.semantics.arrays import unit_rows
from senserank.semantics.clustering import ALGORITHM_NAMES, algorithms
from senserank.semantics.clustering import clusters as grouping

DOCUMENTS = topical_documents(0, 15)


def f_of(result, documents):
    labels = np.array([result.assignments[item["_id"]] for item in documents])
    return f_measure([item["label"] for item in documents], labels)


def test_f_measure_worked_example():
    classes, clusters = list("aaabb"), np.array([0, 0, 1, 1, 1])
    precision, recall, f = by_class(classes, clusters)
    assert [*precision, *recall, *f] == pytest.approx([1, 2 / 3, 2 / 3, 1, 0.8, 0.8])
    assert f_measure(classes, np.zeros(5, int)) == pytest.approx(3 / 5 * 6 / 8 + 2 / 5 * 4 / 7)


@pytest.mark.parametrize("seed", range(3))
def test_kmeans_finds_the_best_of_all_partitions(seed):
    rng = np.random.default_rng(seed)
    vectors = unit_rows(rng.random((8, 4)) ** 3)

    def cohesion(labels):
        return sum(np.linalg.norm(vectors[np.equal(labels, k)].sum(axis=0)) for k in range(3))

    best = max(map(cohesion, product(range(3), repeat=8)))
    assert cohesion(algorithms.kmeans(vectors @ vectors.T, 3, rng)) == pytest.approx(best)


@pytest.mark.parametrize("algorithm", ALGORITHM_NAMES)
@pytest.mark.parametrize("measure", [None, "blend", "paper-b"])
def test_clear_topics_are_found(algorithm, measure):
    result = senserank.cluster(DOCUMENTS, 4, algorithm=algorithm, measure=measure)
    assert f_of(result, DOCUMENTS) == 1
    for cluster in result.clusters:
        words = " ".join(item["text"] for item in DOCUMENTS if item["_id"] in cluster.ids)
        assert cluster.key_terms and all(term in words for term in cluster.key_terms)
        assert "Today" not in cluster.key_terms[:5]


@pytest.mark.parametrize("measure", [None, "paper-b", "blend"])
def test_documents_beyond_the_sample_join_the_right_cluster(measure, monkeypatch):
    for name in ("SAMPLE_BY_TOPICS", "SAMPLE_BY_MEASURE"):
        monkeypatch.setattr(grouping, name, 80)
    monkeypatch.setattr(grouping, "_PLACED_AT_ONCE", 50)
    monkeypatch.setattr(algorithms, "_MAX_FOR_DENSE", 10)
    documents = topical_documents(1, 50)
    assert f_of(senserank.cluster(documents, 4, measure=measure), documents) > 0.9


def test_neither_ids_nor_other_fields_matter():
    bare = senserank.cluster([{"text": item["text"]} for item in DOCUMENTS], 6).assignments
    assert list(bare) == [str(number + 1) for number in range(len(DOCUMENTS))]
    assert list(bare.values()) == list(senserank.cluster(DOCUMENTS, 6).assignments.values())


@pytest.mark.parametrize("algorithm", ALGORITHM_NAMES)
@pytest.mark.parametrize(
    ("texts", "count"),
    [
        (["car"], 1),
        (["aaq", "bbq", "ccq"], 3),
        (["car", "", "the", "pie"], 2),
        (["car", "bus"] * 6, 2),
    ],
)
def test_odd_little_inputs_get_every_document_a_cluster(algorithm, texts, count, tmp_path):
    documents, plot = [{"text": text} for text in texts], tmp_path / "plot.svg"
    result = senserank.cluster(documents, count, algorithm=algorithm, plot=plot)
    assert len(result.assignments) == len(texts)
    assert set(result.assignments.values()) == set(range(count))
    assert plot.stat().st_size


@pytest.mark.parametrize("algorithm", ALGORITHM_NAMES)
def test_copies_stay_together(algorithm):
    documents = [{"text": item["text"]} for item in DOCUMENTS[:1] * 30 + DOCUMENTS[1:12]]
    labels = list(senserank.cluster(documents, 8, algorithm=algorithm).assignments.values())
    assert (set(labels[:30]), len(set(labels))) == ({0}, 8)
    with pytest.raises(senserank.InputError, match="1 different documents"):
        senserank.cluster(documents[:30], 2)


def test_the_command_shows_key_terms_and_writes_json_and_a_picture(run, tmp_path):
    path, plot = write_lines(tmp_path / "docs.jsonl", DOCUMENTS), tmp_path / "plot.png"
    out = run("cluster", path, "--clusters", 4, "--plot", plot).out
    assert "Cluster 3, 15 documents: " in out
    assert "mortgage" in out
    assert plot.read_bytes().startswith(b"\x89PNG")
    (result,) = run("cluster", path, "--clusters", 4, "--format", "json").json_lines
    assert result == senserank.cluster(path, 4).assignments
    assert "can't make 61 clusters" in run("cluster", path, "--clusters", 61).error
    assert "from 1 to 500" in run("cluster", path, "--clusters", 0).error
    assert "--sigma is a parameter" in run("cluster", path, "--clusters", 2, "--sigma", 0.5).error
