"""An exact title, a product code or a rare name puts its document first."""

import random

import pytest
from corpora import EVERYDAY
from helpers import ids_of

import senserank
from senserank.semantics.profiles import MAX_ORDERED_WORDS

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
    ("will", "Minutes", "The nurse thanked Will Patel for the medicine."),
    (
        "deep",
        "Manual",
        "XR and 7003 are apart. " + "Bake the dough. " * MAX_ORDERED_WORDS + "QZ-7003",
    ),
    ("not deep", "Manual", "QZ-1 and ZR-7003. " * MAX_ORDERED_WORDS),
    ("base model", "Router", "The salmon in the stream swallowed an RT-900."),
    *((f"RT {tail}", f"Router RT-900-{tail}", f"The RT-900-{tail} router.") for tail in "BCDEF"),
    ("plural name", "Minutes", "Bread and butter were brought by Ada Willems."),
    *((f"ada {number}", "Ada", "Ada Willem, Ada Willem.") for number in range(6)),
    ("printer", "LJ-4250 printer", "Prints in black, in the office."),
    *((f"toner {number}", "Toner", "Toner for the LJ-4250. Fits LJ-4250.") for number in range(5)),
    ("spaced", "Bolt", "Ask the mechanic for PN 11 18 17 at the garage."),
    *((f"pn {number}", "PN", f"PN 11 17 18, PN 18 {number}") for number in range(5)),
]


def crowd():
    """More than a window of documents that are like each other, and nearly match every query."""
    rng = random.Random(0)
    for number in range(160):
        near = ["XR-3000", "ZR-2000", "B-100", "AB10", "Mira Patel", "Chidi Okonkwo", "water pump"]
        text = ", ".join(rng.choices(near, k=12))
        yield f"crowd-{number}", f"Water pump XR {number % 7}, water pump 2000", text


DOCUMENTS = [
    *({"_id": key, "title": title, "text": text} for key, title, text in [*crowd(), *KNOWN]),
    *EVERYDAY,
]


@pytest.fixture(scope="module")
def searcher(client):
    senserank.index(DOCUMENTS, "known-items", client=client)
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
        ("Will Patel", "will"),
        ("QZ-7003", "deep"),
        ("RT-900", "base model"),
        ("Ada Willems", "plural name"),
        ("LJ-4250", "printer"),
        ("PN 11 18 17", "spaced"),
    ],
)
def test_the_named_document_comes_first(searcher, query, first):
    assert ids_of(searcher.search(query))[0] == first


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("Water pump", "title"),
        ("XR-2000", "code"),
        ("RT-900", "base model"),
        ("Ada Willems", "plural name"),
    ],
)
def test_the_proxys_code_spells_names_as_search_does(searcher, client, query, first):
    index = searcher.search(query)[0].index
    body = {"query": {"multi_match": {"query": query, "fields": ["title", "text"]}}}
    answer = senserank.wrap(client, window=300).search(index=index, body=body)
    assert answer["hits"]["hits"][0]["_id"] == first


def test_titles_come_first_under_an_analyzer_that_drops_stop_words(live):
    documents = [*DOCUMENTS, {"_id": "to be", "title": "To be, or not to be", "text": "A play."}]
    live.create(documents, settings={"analysis.analyzer.default.type": "english"}).enrich()
    live.call("POST", "_update/to%20be?refresh", {"doc": {"price": 1}})
    titles = {"water pump": "title", "The Who": "stop words", "to be or not to be": "to be"}
    assert {title: live.found(title)[0] for title in titles} == titles


def test_a_title_in_a_keyword_field_is_found_in_any_letter_case(live):
    live.create(EVERYDAY, mappings={"properties": {"title": {"type": "keyword"}}}).enrich()
    assert live.found("night WARD")[0] == "ward"
    live.call("POST", "_update/ward?refresh", {"doc": {"title": "Rounds"}})
    assert "ward" not in live.found("night WARD")


def test_stop_words_that_are_no_title_are_still_no_query(searcher):
    with pytest.raises(senserank.InputError, match="only stop words"):
        searcher.search("the what")


def test_fields_that_hold_no_phrases_do_not_fail_a_search(client, index_name):
    kinds = {"title": {"type": "integer"}, "text": {"type": "text", "index_options": "docs"}}
    client.indices.create(index=index_name, body={"mappings": {"properties": kinds}})
    senserank.index([{"_id": "1", "title": 5, "text": "an XR-2000"}], index_name, client=client)
    assert ids_of(senserank.search("XR-2000 \ud800", index_name, client=client)) == ["1"]


def test_a_phrase_that_many_have_is_a_topic(searcher):
    hits = searcher.search("Mira Patel", explain=True)
    assert [hit.explanation.signals[-1].value for hit in hits] == [0] * 10
