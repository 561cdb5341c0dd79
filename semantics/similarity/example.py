"""A document as the example that others are to be like."""

from dataclasses import dataclass, replace

import numpy as np

from senserank.semantics.counts import Counts
from senserank.semantics.encoder import has_runtime
from senserank.semantics.model import Model
from senserank.semantics.profiles import Profiles, Reading, Text, profile_reading, read, words_of

MAX_KEY_WORDS = 20  # more find no better candidates
MAX_REPEATS = 3
COUNT_POWER, BURSTINESS_POWER = 0.75, 0.5
RARE_WEIGHT = 0.5  # for a word that hardly any other document has


@dataclass(frozen=True)
class Example:
    """A document's text, with all that one reading of it gives."""

    text: Text
    model: Model  # that read it
    profile: Profiles
    key_words: list[str]  # as written, the weightiest first; one that it repeats is repeated


def read_example(text: Text, model: Model) -> Example:
    """Profile a text, and choose the words that say most about it."""
    reading = read([text], model.wordnet, model.sense_model, model.language)
    profile = profile_reading(reading, [""], model)
    if model.encoder.name and has_runtime():
        profile = replace(profile, encoded=model.encoder.encode([" ".join(text)]))
    return Example(text, model, profile, _key_words(words_of(profile, model), reading, model))


def _key_words(table: Counts, reading: Reading, model: Model) -> list[str]:
    """Choose among a text's terms by their count, idf and burstiness."""
    terms, counts = table.features, table.counts + table.prominent_counts
    weights = counts**COUNT_POWER * model.idf(terms)
    known = terms[terms < len(model.burstiness)]  # they come first
    weights[: len(known)] *= model.burstiness[known] ** BURSTINESS_POWER
    weights[terms >= len(model.space.word_vectors)] *= RARE_WEIGHT
    best = np.argsort(-weights, kind="stable")[:MAX_KEY_WORDS]
    _, firsts = np.unique(model.vocabulary.word_terms(reading.analysis), return_index=True)
    words = firsts[best].repeat(counts[best].clip(max=MAX_REPEATS))
    return list(map(reading.analysis.word_as_written, words.tolist()))
