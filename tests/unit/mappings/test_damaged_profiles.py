"""A damaged profile counts as missing. The decoder is compiled with bounds checks."""

import random

import numpy as np
import pytest
from corpora import random_texts
from helpers import cells_of, query_of

from senserank.api.measure_choice import query_ranker
from senserank.mappings import profile_codec
from senserank.mappings.fields import Fields
from senserank.semantics.profiles import profile_texts
from senserank.semantics.ranking.window import Window
from senserank.semantics.similarity import MEASURE_NAMES

LARGEST = b"\xff\xff\xff\xff\xff\x7f"  # of the numbers


def number(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + number(value >> 7)


def damages(dimensions):
    """Profiles that no text has."""
    vector = bytes(dimensions)
    step = number((1 << 42) - 4)
    return {
        "70,000 maximal steps": vector
        + b"".join(map(number, (70_000, 0, 0, 70_000)))
        + step * 70_000,
        "features but no length": vector + bytes([0, 0, 0, 1, 4, 0]),
        "a length but no features": vector + bytes([5, 0, 0, 0]),
        "a count of zero": vector + bytes([1, 0, 0, 1, 5, 0, 0]),
        "a count that overflows": vector + bytes([1, 0, 0, 1, 5]) + number(1 << 33) + b"\0",
        "one feature twice": vector + bytes([2, 0, 0, 2, 4, 0, 0, 1]),
        "a word beyond the features": vector + bytes([1, 0, 0, 1, 4, 1]),
        "endless features": vector + bytes([1, 0, 0]) + LARGEST,
        "an endless number": vector + b"\xff" * 99,
        "half a vector": vector[: dimensions // 2],
        "nothing": b"",
    }


def mutated(rng, profile):
    data = bytearray(profile)
    for _ in range(rng.choice([1, 1, 2, 9])):
        at = rng.randrange(len(data) + 1)
        pieces = [b"", rng.randbytes(1), bytes([rng.randrange(8)]), LARGEST, rng.randbytes(40)]
        data[at : at + rng.choice([0, 1, 1, 1, 5, 999])] = rng.choice(pieces)
    return bytes(data)


def test_a_profile_that_no_text_has_is_refused_and_does_not_disturb_the_next(model):
    texts = random_texts(5, 1, max_words=60)
    (sound,) = profile_codec.encode(profile_texts(texts, model))
    cut_short = [sound[:length] for length in range(len(sound))]
    damaged = [*damages(model.space.dimensions).values(), *cut_short]
    profiles, is_sound = profile_codec.decode([*damaged, sound], model)
    assert is_sound.tolist() == [False] * len(damaged) + [True]
    assert cells_of(profiles) == [{}] * len(damaged) + cells_of(profile_texts(texts, model))


@pytest.mark.parametrize("seed", range(5))
def test_whatever_the_decoder_accepts_of_random_damage_scores_finitely(model, choice, seed):
    rng = random.Random(seed)
    originals = profile_codec.encode(profile_texts(random_texts(seed, 50, max_words=60), model))
    inputs = [mutated(rng, rng.choice(originals)) for _ in range(20_000)]
    profiles, is_sound = profile_codec.decode(inputs, model)
    assert 500 < is_sound.sum() < 15_000
    accepted, query = profiles.rows(np.flatnonzero(is_sound)[:500]), query_of("red car bank", model)
    for name in MEASURE_NAMES:
        ranker = query_ranker(*choice(name).values(), Fields(("text",), ()), model)
        assert np.isfinite(ranker.score(Window(query, accepted, model), {}).scores).all(), name
