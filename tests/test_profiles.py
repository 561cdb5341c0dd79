"""Texts → profiles → bytes, and back."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from math import log

import numpy as np
import pytest
from corpora import EVERYDAY, fitted, random_texts
from helpers import cells_of

from senserank.mappings import profile_format
from senserank.semantics.profiles import MIN_KEPT_SENSES, Text, key_counts, profile_texts
from senserank.semantics.storage import from_arrays, named_arrays

MODEL_ID = "0123456789abcdef"
EXTREMES = [
    Text("", ""),
    Text("the", "of"),
    Text("car " * 200, "car " * 20_000),  # counts of several bytes
    Text("", " ".join(f"unseen{number}" for number in range(500))),
]


def encoded(texts, model):
    return profile_format.encode(profile_texts(texts, model), texts, MODEL_ID)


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
    texts = [*random_texts(seed, 50, most_words=200), *EXTREMES]
    unpadded = [item.rstrip("=") for item in encoded(texts, model)]  # as the engine returns them
    assert as_lists(profile_format.decode(unpadded, model)) == as_lists(profile_texts(texts, model))


def test_a_profile_begins_with_the_stamp_of_its_model_only(model):
    for profile in encoded(EXTREMES, model):
        assert profile.startswith(profile_format.stamp(MODEL_ID))
        assert not profile.startswith(profile_format.stamp(MODEL_ID[:-1] + "0"))


def test_a_profile_cut_short_does_not_disturb_the_next(model):
    first, second = encoded(random_texts(5, 2, most_words=60), model)
    (expected,) = cells_of(profile_format.decode([second], model))
    for length in range(0, len(first), 4):
        assert cells_of(profile_format.decode([first[:length], second], model))[1] == expected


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
