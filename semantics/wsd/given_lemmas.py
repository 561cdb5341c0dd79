"""A lexicon for text that comes with lemmas: each form is a lemma in one part of speech."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from senserank.semantics.analysis.analyzer import Analysis
from senserank.semantics.analysis.lexicon import PARTS_OF_SPEECH
from senserank.semantics.arrays import Floats, Ints, find, keys_of, offsets_of_rows
from senserank.semantics.wordnet.database import WordNet
from senserank.semantics.wordnet.source_files import WordNetEntry
from senserank.semantics.wsd.tagged_text import TaggedText

PSEUDO_COUNT = 1.0  # added to a first sense's count; the nth sense gets an nth of it


def entry_weights(entries: Sequence[WordNetEntry]) -> Floats:
    return np.array([entry.count + PSEUDO_COUNT / entry.sense_number for entry in entries])


def by_lemma(wordnet: WordNet, entries: Sequence[WordNetEntry]) -> WordNet:
    keys = keys_of([f"{entry.lemma}%{entry.pos}" for entry in entries])
    form_keys, forms = np.unique(keys, return_inverse=True)
    weights = entry_weights(entries)
    order = np.lexsort((np.array([entry.sense_number for entry in entries]), forms))
    row_of = {name: row for row, name in enumerate(wordnet.senses.ids.astype(str).tolist())}
    lexicon = replace(
        wordnet.lexicon,
        form_keys=form_keys,
        form_continues=np.zeros(len(form_keys), np.bool_),
        candidate_offsets=offsets_of_rows(forms[order], len(form_keys)).astype(np.int32),
        candidate_senses=np.array([row_of[entry.sense_id] for entry in entries], np.int32)[order],
        candidate_priors=np.log(weights / np.bincount(forms, weights)[forms], dtype="f4")[order],
        candidate_pos=np.array([PARTS_OF_SPEECH.index(e.pos) for e in entries], np.int8)[order],
        candidate_entries=order.astype(np.int32),
    )
    return replace(wordnet, lexicon=lexicon)


def with_given_lemmas(text: TaggedText, lemma_wordnet: WordNet) -> tuple[Analysis, Ints]:
    """An analysis whose mentions are the targets that WordNet has, and which targets those are."""
    keys = keys_of([f"{word.lemma}%{word.pos}" for word in text.targets])
    return text.with_forms(find(lemma_wordnet.lexicon.form_keys, keys))
