"""Fits the model that `compare` and `compare_texts` measure with."""

import numpy as np

from senserank.indexer.in_memory import fit_and_profile
from senserank.indexer.readers.corpus import Input
from senserank.indexer.texts import read_texts
from senserank.mappings.fields import Fields
from senserank.semantics.clustering.clusters import SAMPLE_BY_MEASURE
from senserank.semantics.model import Model
from senserank.semantics.profiles import Profiles, Text
from senserank.semantics.similarity.registry import ChosenMeasure


def profile_for_comparison(
    texts: list[Text],
    background: Input | None,
    fields: Fields,
    measure: ChosenMeasure,
    encoder: str | None,
) -> tuple[Model, Profiles, Profiles]:
    """Fit a model to the texts and the background, and profile them.

    Returns the model, the profiles of the texts, and the profiles that stand for the collection:
    those of the texts and of a sample of the background.
    """
    others = [] if background is None else list(read_texts(background, fields).values())
    model, everything = fit_and_profile([*texts, *others], measure.parameters, encoder)
    if not others:
        return model, everything, everything
    sampled = np.random.default_rng(0).permutation(len(others))[:SAMPLE_BY_MEASURE] + len(texts)
    own = np.arange(len(texts))
    return model, everything.rows(own), everything.rows(np.concatenate([own, sampled]))
