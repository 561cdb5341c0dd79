"""A damaged profile counts as missing. The decoder is compiled with bounds checks."""

import random
from dataclasses import replace

import numpy as np
import pytest
from corpora import random_texts
from damage import LARGEST, damages
from helpers import cells_of, query_of

from senserank.api.measure_choice import query_ranker
from senserank.mappings import profile_codec
from senserank.mappings.fields import Fields
from senserank.semantics.profiles import profile_texts
from senserank.semantics.ranking.window import Window
from senserank.semantics.similarity import MEASURE_NAMES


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
    profile = profile_texts(texts, model)
    (unmarked,) = profile_codec.encode(replace(profile, marks=0 * profile.marks))
    cut_short = [sound[:length] for length in range(len(unmarked))]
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
