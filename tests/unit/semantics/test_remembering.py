"""What is remembered of words and queries changes no result, and stays bounded."""

import gc
import weakref
from dataclasses import replace

import numpy as np
import pytest
from corpora import random_texts

from senserank.semantics.ranking import recent_queries
from senserank.semantics.ranking.queries import Query, read_queries
from senserank.semantics.ranking.recent_queries import expect_query, read_query
from senserank.semantics.ranking.synonyms import true_synonyms
from senserank.semantics.remembering import MAX_CHARACTERS, MAX_WORDS, remembered
from senserank.semantics.word_vectors import MAX_SIMILAR, MIN_COSINE


def test_only_the_latest_short_words_are_remembered_and_for_one_model(model):
    asked = []
    note = remembered(lambda word, _model: asked.append(word))
    own, long = replace(model), "a" * (MAX_CHARACTERS + 1)
    for word in ("a", "a", long, long, *map(str, range(MAX_WORDS)), "a"):
        note(word, own)
    note("a", replace(model))
    assert [word for word in asked if word.isalpha()] == ["a", long, long, "a", "a"]


def test_an_expected_query_is_read_with_the_next_one_and_only_once(model, monkeypatch):
    batches, own = [], replace(model)

    def noted(texts, model):
        batches.append(texts)
        return read_queries(texts, model)

    monkeypatch.setattr(recent_queries, "read_queries", noted)
    for text in ("river", "bank", "river"):
        expect_query(text, own)
    assert [read_query(text, own).words for text in ("bank", "river")] == [["bank"], ["river"]]
    assert batches == [["bank", "river"]]


def test_what_is_remembered_keeps_no_model_alive(model):
    own = replace(model)
    read_query("the river bank", own)
    reference = weakref.ref(own)
    del own
    gc.collect()
    assert reference() is None


EDGES = [
    "flights to st",
    ". louis hotels",
    "not dr",
    ".5 eggs",
    "log",
    "out now",
    "used",
    "car",
    "x-",
]


@pytest.mark.parametrize("seed", range(3))
def test_a_query_reads_the_same_whatever_was_read_before_or_beside_it(model, seed):
    def described(query):
        if not isinstance(query, Query):
            return str(query)
        arrays = (query.terms, query.weights, query.gist, *query.expansions, *query.wording)
        rounded = [np.round(1.0 * array, 4).tolist() for array in arrays]
        return rounded, query.respellings, true_synonyms(query, model, True)

    texts = [*EDGES, *(text.body for text in random_texts(seed, 30, max_words=8))]
    alone = [described(read_query(text, replace(model))) for text in texts]
    assert list(map(described, read_queries(texts, model))) == alone


@pytest.mark.parametrize("word", ["river", "automobile", "physician"])
def test_the_nearest_terms_are_those_with_the_highest_cosines(model, word):
    vectors = model.word_vectors
    cosines = vectors.terms.directions() @ vectors.of([word]).directions()[0]
    expected = [term for term in np.argsort(-cosines)[:MAX_SIMILAR] if cosines[term] > MIN_COSINE]
    terms, found = vectors.nearest(word)
    assert terms.tolist() == expected != []
    assert found == pytest.approx(np.minimum(cosines[expected], 1), abs=1e-5)
