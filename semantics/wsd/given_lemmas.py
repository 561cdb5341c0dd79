"""A lexicon for text that comes with lemmas: each form is a lemma in one part of speech."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from senserank.semantics.analysis.analyzer import Analysis
from senserank.semantics.analysis.lexicon import PARTS_OF_SPEECH
from senserank.semantics.arrays import Floats, Ints, find, keys_of, offsets_of_rows
from senserank.semantics.wordnet.database import WordNet
from senserank.semantics.wordnet.entries import WordNetEntry
from senserank.semantics.wsd.tagged_text import TaggedText

PSEUDO_COUNT = 1.0  # added to a first sense's count; the nth sense gets an nth of it


def entry_weights(entries: Sequence[WordNetEntry]) -> Floats:
    """Return how often SemCor uses each entry, smoothed so that none is 0."""
    return np.array([entry.count + PSEUDO_COUNT / entry.sense_number for entry in entries])


def by_lemma(wordnet: WordNet, entries: Sequence[WordNetEntry]) -> WordNet:
    """Return WordNet with a lexicon that is looked up by lemma and part of speech."""
    keys = keys_of([f"{entry.lemma}%{entry.pos}" for entry in entries])
    form_keys, forms = np.unique(keys, return_inverse=True)
    weights = entry_weights(entries)
    order = np.lexsort((np.array([entry.sense_number for entry in entries]), forms))
    row_of = {name: row for row, name in enumerate(wordnet.senses.ids.astype(str).tolist())}
    senses = np.array([row_of[entry.sense_id] for entry in entries], np.int32)
    priors = np.log(weights / np.bincount(forms, weights)[forms], dtype=np.float32)
    parts_of_speech = np.array([PARTS_OF_SPEECH.index(entry.pos) for entry in entries], np.int8)
    lexicon = replace(
        wordnet.lexicon,
        form_keys=form_keys,
        form_continues=np.zeros(len(form_keys), np.bool_),
        candidate_offsets=offsets_of_rows(forms[order], len(form_keys)).astype(np.int32),
        candidate_senses=senses[order],
        candidate_priors=priors[order],
        candidate_pos=parts_of_speech[order],
        candidate_entries=order.astype(np.int32),
    )
    return replace(wordnet, lexicon=lexicon)


def with_given_lemmas(text: TaggedText, lemma_wordnet: WordNet) -> tuple[Analysis, Ints]:
    """Look up each target by its given lemma, in a WordNet that `by_lemma` has made.

    Returns an analysis whose mentions are the targets that were found, and the target of each
    mention.
    """
    keys = keys_of([f"{word.lemma}%{word.pos}" for word in text.targets])
    return text.with_forms(find(lemma_wordnet.lexicon.form_keys, keys))
