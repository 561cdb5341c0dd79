"""Dropping the phrases that are mostly just their words: "come to", "kind of", "do work"."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from senserank.semantics.analysis.lexicon import Lexicon, head_key
from senserank.semantics.arrays import find, rows_of
from senserank.semantics.wsd.mentions import pair_keys
from senserank.semantics.wsd.tagged_text import TaggedDocument, read_tagged

MIN_MAJORITY = 2  # of the uses as separate words over those as a phrase


def without_loose_phrases(lexicon: Lexicon, documents: Sequence[TaggedDocument]) -> Lexicon:
    """Take the senses from each phrase whose words the documents mostly tag one by one.

    A compound with a head, such as "gold medal", stays: it hides nothing, and helps a search.
    """
    text = read_tagged(documents, lexicon)
    starts, ends = text.analysis.mention_token_start, text.analysis.mention_token_end
    is_whole = np.isin(pair_keys(starts, ends), pair_keys(text.token_starts, text.token_ends))
    has_target = text.token_starts.searchsorted(starts) < text.token_starts.searchsorted(ends)
    votes = np.where(is_whole, -1, has_target) * (ends - starts > 1)

    # The forms of a phrase pool their votes, by way of their likeliest entry.
    offsets, keys = lexicon.candidate_offsets, lexicon.entry_keys
    entries = lexicon.candidate_entries.take(offsets[:-1], mode="clip")
    majorities = np.bincount(entries[text.analysis.mention_form], votes, len(keys))
    is_phrase = np.array(["_" in key.partition("%")[0] or "-" in key for key in keys.tolist()])
    is_loose = is_phrase & (majorities >= MIN_MAJORITY)
    has_head = find(lexicon.form_keys, head_key(lexicon.form_keys)) >= 0
    kept = np.flatnonzero((has_head | ~is_loose[entries])[rows_of(offsets)])
    return replace(
        lexicon,
        candidate_offsets=kept.searchsorted(offsets).astype(np.int32),
        candidate_senses=lexicon.candidate_senses[kept],
        candidate_priors=lexicon.candidate_priors[kept],
        candidate_pos=lexicon.candidate_pos[kept],
        candidate_entries=lexicon.candidate_entries[kept],
    )
