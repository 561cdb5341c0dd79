"""What senserank promises: results by meaning, with every score explained."""

import pytest
from corpora import LOAN, RIVER
from helpers import ids_of

import senserank
from senserank.semantics.similarity import MEASURE_NAMES


def test_car_finds_a_document_that_says_only_automobile(client, everyday_index):
    by_words = client.search(index=everyday_index, body={"query": {"match": {"text": "car"}}})
    assert by_words["hits"]["hits"] == []
    assert ids_of(senserank.search("car", everyday_index, client=client))[0] == "automobile"


def test_the_explanation_names_the_sense_that_joins_two_words(client, everyday_index):
    hit = senserank.search("car", everyday_index, explain=True, client=client)[0]
    (match,) = [match for match in hit.explanation.matches if match.query_word == "car"]
    assert (match.document_word, match.via) == ("automobile", "sense")
    assert match.sense.id == "02958343-n"


@pytest.mark.parametrize("use_index", [False, True], ids=["text alone", "model of an index"])
def test_bank_has_one_sense_by_a_river_and_another_with_a_loan(client, everyday_index, use_index):
    def definition_of_bank(sentence):
        words = senserank.senses(sentence, everyday_index if use_index else None, client=client)
        return next(item.sense.definition for item in words if item.word == "bank")

    assert "sloping land" in definition_of_bank(RIVER)
    assert "financial institution" in definition_of_bank(LOAN)


@pytest.mark.parametrize(
    ("query", "better", "worse"),
    [
        ("river banks", "river", "loan"),
        ("bank of a river", "river", "loan"),
        ("bank loans", "loan", "river"),
    ],
)
def test_the_document_on_the_right_kind_of_bank_ranks_higher(
    client, everyday_index, query, better, worse
):
    ranked = ids_of(senserank.search(query, everyday_index, size=30, client=client))
    assert ranked.index(better) < ranked.index(worse)


def test_the_sense_alone_decides_between_documents_that_share_only_bank(client, index_name):
    # Of equal length, and the loan comes first, so that a tie would favour it.
    documents = [
        {"_id": "loan", "text": "The bank lends money for a mortgage."},
        {"_id": "river", "text": "The bank slopes to the water of a stream."},
    ]
    senserank.index(documents, index_name, client=client)
    hits = senserank.search("river bank", index_name, client=client)
    assert ids_of(hits) == ["river", "loan"]
    assert hits[0].score > hits[1].score


@pytest.mark.parametrize("measure", MEASURE_NAMES)
@pytest.mark.parametrize(
    "query", ["red car engine", "heart attack medicine", "zorblat quuxify", "bake bake apple pie"]
)
def test_the_parts_of_an_explanation_add_up_to_the_score(
    client, everyday_index, choice, measure, query
):
    searcher = senserank.Searcher(everyday_index, **choice(measure), client=client)
    hits = searcher.search(query, explain=True)
    assert hits
    for hit in hits:
        signals, matches = hit.explanation.signals, hit.explanation.matches
        assert sum(signal.score for signal in signals) == pytest.approx(hit.score)
        assert sum(match.score for match in matches) == pytest.approx(signals[0].score)
    plain = searcher.search(query)
    assert [(hit.id, hit.score) for hit in plain] == [(hit.id, hit.score) for hit in hits]
