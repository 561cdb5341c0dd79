"""Texts → profiles → bytes, and back."""

import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from math import log

import numpy as np
import pytest
from corpora import EVERYDAY, fitted, random_texts
from helpers import cells_of

from senserank.mappings import profile_codec
from senserank.rescorer.profile_cache import Known, ProfileCache
from senserank.rescorer.profile_pieces import join, split
from senserank.semantics.profiles import (
    MIN_KEPT_SENSES,
    Text,
    key_counts,
    profile_texts,
)
from senserank.semantics.ranking.derived import derive
from senserank.semantics.storage import from_arrays, named_arrays

EXTREMES = [
    Text("", ""),
    Text("the", "of"),
    Text("car " * 200, "car " * 20_000),  # counts of several bytes
    Text("", " ".join(f"unseen{number}" for number in range(500))),
]


def encoded(texts, model):
    return profile_codec.encode(profile_texts(texts, model))


def as_lists(value):
    return {name: array.tolist() for name, array in named_arrays(value)}


def test_a_profile_counts_words_senses_and_prominent_occurrences(model):
    profiles = profile_texts([Text("Motorcars", "The motorcar of a quuxify.")], model)
    (cells,) = cells_of(profiles)
    word, sense, unknown = (2, 1, False), (2, 1, True), (1, 0, True)
    assert sorted(cells.values()) == sorted([word, sense, unknown])
    assert profiles.lengths.tolist() == [3]


def test_key_senses_are_three_tenths_rounded_up():
    assert key_counts(np.array([0, 1, 3, 4, 10, 11, 100])).tolist() == [0, 1, 1, 2, 3, 4, 30]


def test_a_long_text_keeps_a_bounded_number_of_senses(model):
    profiles = profile_texts([Text("", " ".join(item["text"] for item in EVERYDAY))], model)
    (total,) = profiles.concept_totals
    kept = model.vocabulary.is_sense(profiles.table.features).sum()
    assert kept == max(MIN_KEPT_SENSES, key_counts(total)) < total


def test_idf_falls_with_document_frequency_and_is_highest_for_unseen_words(model):
    def expected(frequency):
        return log(1 + (len(EVERYDAY) - frequency + 0.5) / (frequency + 0.5))

    for word, frequency in [("water", 4), ("oven", 3), ("mortgage", 1), ("quuxify", 0)]:
        features = profile_texts([Text("", word)], model).table.features
        (term,) = features[~model.vocabulary.is_sense(features)]
        assert model.idf(term) == pytest.approx(expected(frequency))


def test_texts_on_one_topic_get_nearer_vectors_though_they_share_no_word(model):
    texts = [Text("", words) for words in ("flour butter", "bake oven", "nurse patient")]
    vectors = profile_texts(texts, model).vectors.astype(float)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2]
    assert np.abs(vectors).max(axis=1).tolist() == [127] * 3


@pytest.mark.parametrize("seed", range(3))
def test_a_profile_survives_encoding(model, seed):
    texts = [*random_texts(seed, 50, max_words=200), *EXTREMES]
    decoded, is_sound = profile_codec.decode(encoded(texts, model), model)
    assert (as_lists(decoded), is_sound.all()) == (as_lists(profile_texts(texts, model)), True)


@pytest.mark.parametrize("seed", range(3))
def test_cached_profiles_join_in_any_order_as_if_made_together(model, seed):
    texts = [*random_texts(seed, 30), *EXTREMES]
    pieces = split(profile_texts(texts, model), model)
    rows = np.random.default_rng(seed).permutation(len(texts))[:20]
    joined, derived = join([pieces[row] for row in rows], model)
    expected = profile_texts([texts[row] for row in rows], model)
    assert as_lists(joined) == as_lists(expected)
    assert all(map(np.array_equal, derived, derive(expected, model)))


def test_the_cache_stays_within_its_size_and_drops_the_least_recently_used(model):
    encoded_texts = encoded(random_texts(1, 2000, max_words=200), model)
    split(profile_codec.decode(encoded_texts[:1], model)[0], model)  # compiles
    tracemalloc.start()
    cache = ProfileCache(megabytes=1)
    for at in range(0, 2000, 50):
        pieces = split(profile_codec.decode(encoded_texts[at : at + 50], model)[0], model)
        known = (Known((at + n, 1), p, 1, 2**60 + n) for n, p in enumerate(pieces))
        cache.put(((f"key {at + n}", at), item) for n, item in enumerate(known))
        assert cache.get([("key 0", 0)]) != [None]
    del pieces
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert 0.7e6 < held < 1.05e6
    first, second, last = cache.get([("key 0", 0), ("key 1", 0), ("key 1999", 1950)])
    assert (bool(first), second, bool(last)) == (True, None, True)


def test_later_writes_of_a_document_take_no_more_room_in_the_cache(model):
    (piece,) = split(profile_texts(random_texts(1, 1), model), model)
    cache = ProfileCache(megabytes=0.1)
    cache.put([("other", Known((0, 1), piece, 1, 0))])
    for seq_no in range(1000):
        cache.put([("edited", Known((seq_no, 1), piece, 1, 0))])
    assert [item.write for item in cache.get(["other", "edited"])] == [(0, 1), (999, 1)]


@pytest.mark.parametrize("seed", range(3))
def test_a_text_gets_the_same_profile_alone_and_in_a_batch(model, seed):
    texts = [*EXTREMES[:2], *random_texts(seed, 40)]
    assert encoded(texts, model) == [encoded([text], model)[0] for text in texts]


def test_threads_that_share_a_model_get_the_same_profiles(model):
    batches = [random_texts(seed, 100) for seed in range(24)]
    # A fresh lexicon, so that the threads also race to fill its cache.
    wordnet = replace(model.wordnet, lexicon=replace(model.wordnet.lexicon))
    fresh = replace(model, wordnet=wordnet)
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda texts: encoded(texts, fresh), batches))
    assert together == [encoded(texts, model) for texts in batches]


def test_a_model_is_nothing_but_its_arrays(model):
    arrays = dict(named_arrays(model))
    assert not any(array.dtype.hasobject for array in arrays.values())
    texts = random_texts(6, 20)
    assert encoded(texts, from_arrays(type(model), arrays.__getitem__)) == encoded(texts, model)


def test_fitting_the_same_sample_gives_the_same_model(model, wordnet):
    again = dict(named_arrays(fitted(EVERYDAY, wordnet)))
    for name, array in named_arrays(model):
        assert np.array_equal(array, again[name]), name
