"""An exact title, a product code or a rare name puts its document first."""

import random

import pytest
from corpora import EVERYDAY
from helpers import ids_of, window_of

import senserank
from senserank.semantics.profiles import MAX_ORDERED_WORDS, Text
from senserank.semantics.ranking.exact import FEW, exactness

KNOWN = [
    ("title", "Water pump", "Out of stock."),
    ("stop words", "The Who", "A band from London."),
    ("c", "C", "A language."),
    ("c++", "C++", "A language."),
    ("code", "Notes", "Somebody left an XR-2000 on the ward, beside the bread."),
    ("a-code", "Notes", "The salmon swallowed part A-100 last winter."),
    ("plural code", "Notes", "The geese hid the AB10S in a canoe."),
    ("name", "Minutes", "Present were the nurse, a baker and Mira Okonkwo."),
    ("one word", "Minutes", "Apologies from Zielinski, who had a fever."),
]


def crowd():
    """More than a window of documents that are like each other, and nearly match every query."""
    chance = random.Random(0)
    for number in range(160):
        near = ["XR-3000", "ZR-2000", "B-100", "AB10", "Mira Patel", "Chidi Okonkwo", "water pump"]
        text = ", ".join(chance.choices(near, k=12))
        yield f"crowd-{number}", f"Water pump XR {number % 7}, water pump 2000", text


@pytest.fixture(scope="module")
def searcher(client):
    documents = [
        {"_id": key, "title": title, "text": text} for key, title, text in [*crowd(), *KNOWN]
    ]
    senserank.index([*documents, *EVERYDAY], "known-items", client=client)
    return senserank.Searcher("known-items", client=client)


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("Water pump", "title"),
        ("  WATER-PUMP? ", "title"),
        ("the who", "stop words"),
        ("C", "c"),
        ("c++", "c++"),
        ("XR-2000", "code"),
        ("xr 2000", "code"),
        ("A-100", "a-code"),
        ("ab10s", "plural code"),
        ("Mira Okonkwo", "name"),
        ("Zieliński", "one word"),
    ],
)
def test_the_named_document_comes_first(searcher, query, first):
    assert ids_of(searcher.search(query))[0] == first


def test_stop_words_that_are_no_title_are_still_no_query(searcher):
    with pytest.raises(senserank.InputError, match="only stop words"):
        searcher.search("the what")


def test_fields_that_hold_no_phrases_do_not_fail_a_search(client, index_name):
    kinds = {"title": {"type": "integer"}, "text": {"type": "text", "index_options": "docs"}}
    client.indices.create(index=index_name, body={"mappings": {"properties": kinds}})
    senserank.index([{"_id": "1", "title": 5, "text": "an XR-2000"}], index_name, client=client)
    assert ids_of(senserank.search("XR-2000 \ud800", index_name, client=client)) == ["1"]


def exact(query, bodies, model):
    return exactness(window_of(query, [Text("", body) for body in bodies], model)).tolist()


def test_a_name_must_be_in_order_and_within_one_document(model):
    bodies = ["aaq bbq", "bbq aaq", "aaq ccq bbq", "bbq ccq aaq", "bbq aaq", "aaq"]
    assert exact("aaq bbq", bodies, model) == [1, 0, 0, 0, 0, 0]


def test_a_phrase_that_many_have_is_a_topic(model):
    assert exact("aaq bbq", ["aaq bbq"] * FEW, model) == [1] * FEW
    assert not any(exact("aaq bbq", ["aaq bbq"] * (FEW + 1), model))


def test_a_code_deep_in_a_long_document_counts(model):
    bodies = ["filler " * MAX_ORDERED_WORDS + "XR-2000", "XR-3000 ZR-2000"]
    assert exact("XR-2000", bodies, model) == [1, 0]
