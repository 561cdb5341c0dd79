"""The other spellings of a query's words."""

import pytest
from corpora import fitted

from senserank.semantics.analysis.analyzer import analyze
from senserank.semantics.respelling import respellings

CORPUS = "Wi-Fi router. Install an addon. Log out. Node.js. Cable of 3m. Models. A backpack."


@pytest.fixture(scope="module")
def spellings(wordnet):
    model = fitted([{"text": text} for text in CORPUS.split(". ")], wordnet)

    def of(query):
        analysis = analyze([query], wordnet.lexicon, model.language)
        found = respellings(analysis, range(len(analysis.tokens.spelling)), model)
        return {" ".join(other.words) for other in found}

    return of


@pytest.mark.parametrize(
    ("query", "other"),
    [
        ("wifi", "wi fi"),
        ("Wi-Fi", "wifi"),
        ("add-on", "addon"),
        ("add on", "addon"),
        ("back pack", "backpack"),
        ("logout", "log out"),
        ("nodejs", "node js"),
        ("16gb", "16 gb"),
        ("16 GB", "16gb"),
        ("3 meters", "3m"),
        ("3m", "3 meter"),
        ("RT-900", "rt900"),
        ("1000", "1,000"),
        ("1,000,000", "1000000"),
    ],
)
def test_a_query_has_this_other_spelling(spellings, query, other):
    assert other in spellings(query)


@pytest.mark.parametrize("query", ["Model S", "back, pack", "1.000", "1 2", "router", "0123", ""])
def test_a_query_has_no_other_spelling(spellings, query):
    assert spellings(query) == set()
