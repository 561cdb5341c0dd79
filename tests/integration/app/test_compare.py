"""`compare` and `similar`."""

import pytest
from helpers import ids_of

import senserank
from senserank.semantics.similarity import DOCUMENT_MEASURES


@pytest.mark.parametrize("measure", DOCUMENT_MEASURES)
def test_similar_finds_the_same_topic_and_not_the_document_itself(
    client, everyday_index, choice, measure
):
    hits = senserank.similar("pie", everyday_index, **choice(measure), explain=True, client=client)
    assert {"bread", "cake"} <= set(ids_of(hits))
    assert "pie" not in ids_of(hits)
    if "paper-a" not in measure:  # the key senses of so short a text are its rarest
        assert hits[0].id in ("bread", "cake")
    for hit in hits:
        assert sum(signal.score for signal in hit.explanation.signals) == pytest.approx(hit.score)


def test_the_similar_command(run_on_cluster, everyday_index):
    def similar(*arguments):
        return run_on_cluster("similar", "--index", everyday_index, *arguments)

    (result,) = similar("truck", "--size", 2, "--format", "json").json_lines
    assert {hit["id"] for hit in result["hits"]} == {"bus", "tractor"}
    assert "mechanic -> mechanic" in similar("truck", "--explain").out
    assert "no document with the id 'nope'" in similar("nope").error
    assert "up to 0.3" in similar("truck", "--measure", "paper-a", "--key-share", 0.9).error


def test_similar_goes_by_key_words_alone_if_they_fill_the_window(
    client, everyday_index, monkeypatch
):
    monkeypatch.delattr("senserank.rescorer.searcher.documents_with_key_senses")
    searcher = senserank.Searcher(everyday_index, window=1, client=client)
    (plain,), (explained,) = (searcher.similar("truck", size=1, explain=on) for on in (False, True))
    assert (plain.id, plain.score) == (explained.id, explained.score)
    assert plain.id in ("bus", "tractor")
    assert any(match.via == "word" for match in explained.explanation.matches)
