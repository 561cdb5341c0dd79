"""Learning the cues from SemCor."""

from collections.abc import Sequence

import numpy as np

from senserank.semantics.analysis.analyzer import Analysis
from senserank.semantics.arrays import Flags, Floats, Ints, offsets_of, rows_of
from senserank.semantics.wordnet.database import WordNet
from senserank.semantics.wordnet.source_files import WordNetEntry
from senserank.semantics.wsd.cues import cue_places, learn_cues
from senserank.semantics.wsd.disambiguation import disambiguate, untrained
from senserank.semantics.wsd.given_lemmas import by_lemma, entry_weights, with_given_lemmas
from senserank.semantics.wsd.tagged_text import TaggedDocument, Word, read_tagged


def cues_from(
    documents: Sequence[TaggedDocument], wordnet: WordNet, entries: Sequence[WordNetEntry]
) -> Ints:
    """Learns from the text as the indexer reads it, and with lemmas where that misses a word."""
    text = read_tagged(documents, wordnet.lexicon)
    mentions = text.raw_mentions
    found = np.flatnonzero(mentions >= 0)
    raw_targets = np.full(len(text.analysis.mention_form), -1)
    raw_targets[mentions[found]] = found
    lemma_wordnet = by_lemma(wordnet, entries)
    given, given_targets = with_given_lemmas(text, lemma_wordnet)
    given_targets[mentions[given_targets] >= 0] = -1
    lessons = [
        _lesson(text.analysis, raw_targets, text.targets, wordnet, entries),
        _lesson(given, given_targets, text.targets, lemma_wordnet, entries),
    ]
    scores, sizes, numbers, places, is_right = map(np.concatenate, zip(*lessons, strict=True))
    return learn_cues(scores, offsets_of(sizes), numbers, places, is_right)


def _lesson(
    analysis: Analysis,
    targets: Ints,
    words: list[Word],
    wordnet: WordNet,
    entries: Sequence[WordNetEntry],
) -> tuple[Floats, Ints, Ints, Ints, Flags]:
    choices = disambiguate(analysis, wordnet, untrained(wordnet))
    mentions, numbers = (
        rows_of(choices.offsets),
        wordnet.lexicon.candidate_entries[choices.candidates],
    )
    number_of = {entry.key: number for number, entry in enumerate(entries)}
    answers = [
        target << 32 | number_of[key]
        for target, word in enumerate(words)
        for key in word.keys
        if key in number_of
    ]
    is_right = np.isin(targets[mentions] << 32 | numbers, answers)

    # WordNet's counts come from SemCor. Without a document's own, it looks like any new text.
    documents = analysis.word_text[analysis.mention_start][mentions]
    _, cells = np.unique(documents << 32 | numbers, return_inverse=True)
    counts = np.array([entry.count for entry in entries])[numbers]
    own = np.minimum(np.bincount(cells, is_right)[cells], counts)
    scores = choices.scores + np.log1p(-own / entry_weights(entries)[numbers])
    scores -= np.maximum.reduceat(scores, choices.offsets[:-1])[mentions]
    return scores, np.diff(choices.offsets), numbers, cue_places(analysis), is_right
