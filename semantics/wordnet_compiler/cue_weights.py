"""Learning the cues from SemCor, and from WordNet's examples."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from senserank.semantics.analysis.analyzer import Analysis
from senserank.semantics.analysis.lexicon import PARTS_OF_SPEECH
from senserank.semantics.arrays import Flags, Floats, Ints, offsets_of, rows_of, select_rows
from senserank.semantics.wordnet.database import WordNet
from senserank.semantics.wordnet.entries import WordNetEntry
from senserank.semantics.wordnet_compiler.traits import UNSEEN_BONUS
from senserank.semantics.wsd.cues import Cues, find_cues, learn_cues
from senserank.semantics.wsd.disambiguation import disambiguate, untrained
from senserank.semantics.wsd.given_lemmas import by_lemma, entry_weights, with_given_lemmas
from senserank.semantics.wsd.mentions import pair_keys
from senserank.semantics.wsd.tagged_text import TaggedDocument, Word, read_tagged

_MIN_OTHERS_PER_VERB = 0.1
_RULED_OUT = 30  # in log odds


class _Examples(NamedTuple):
    """Mentions to learn from, scored without cues."""

    sizes: Ints  # per mention: how many candidates it has
    places: Ints  # mention × cue
    scores: Floats  # per candidate, like all that follow
    entries: Ints
    categories: Ints
    is_right: Flags


def cues_from(
    documents: Sequence[TaggedDocument],
    illustrations: Analysis,
    wordnet: WordNet,
    entries: Sequence[WordNetEntry],
) -> Ints:
    """Learn the table of cues from tagged documents, and from each sense's example sentences.

    The documents are read as the indexer would read them. A target that is not found that way
    is looked up by its given lemma.
    """
    text = read_tagged(documents, wordnet.lexicon)
    mentions = text.raw_mentions
    found = np.flatnonzero(mentions >= 0)
    raw_targets = np.full(len(text.analysis.mention_form), -1)
    raw_targets[mentions[found]] = found
    lemma_wordnet = by_lemma(wordnet, entries)
    given, given_targets = with_given_lemmas(text, lemma_wordnet)
    given_targets[mentions[given_targets] >= 0] = -1  # the plain text already teaches these
    parts = (
        _examples(text.analysis, raw_targets, text.targets, wordnet, entries),
        _examples(given, given_targets, text.targets, lemma_wordnet, entries),
        _illustrated(illustrations, wordnet),
    )
    examples = _Examples._make(map(np.concatenate, zip(*parts, strict=True)))
    cues = Cues(examples.places, examples.entries, examples.categories)
    return learn_cues(examples.scores, offsets_of(examples.sizes), cues, examples.is_right)


def _illustrated(analysis: Analysis, wordnet: WordNet) -> _Examples:
    """Mark the candidates that the texts illustrate, where text `i` has the examples of sense `i`.

    Rare senses have as many examples as common ones, so all start with the same score.
    """
    lexicon = wordnet.lexicon
    rows, offsets = select_rows(lexicon.candidate_offsets, analysis.mention_form)
    is_right = lexicon.candidate_senses[rows] == analysis.mention_text[rows_of(offsets)]
    places, entries, categories = find_cues(
        analysis, lexicon.candidate_entries[rows], wordnet.categories
    )
    return _Examples(np.diff(offsets), places, np.zeros(len(rows)), entries, categories, is_right)


def _examples(
    analysis: Analysis,
    targets: Ints,
    words: list[Word],
    wordnet: WordNet,
    entries: Sequence[WordNetEntry],
) -> _Examples:
    """Score each mention's candidates, and mark the right ones.

    `targets` has each mention's position in `words`, or -1 where it is not to be learnt from.
    """
    choices = disambiguate(analysis, wordnet, untrained(wordnet))
    mentions = rows_of(choices.offsets)
    numbers = wordnet.lexicon.candidate_entries[choices.candidates]
    number_of = {entry.key: number for number, entry in enumerate(entries)}
    answers = [
        (target, number_of[key])
        for target, word in enumerate(words)
        for key in word.keys
        if key in number_of
    ]
    is_right = np.isin(pair_keys(targets[mentions], numbers), pair_keys(*np.array(answers).T))

    # WordNet's counts come from SemCor, so they would give the answers away. Taking a document's
    # own uses out of the priors makes it look like any new text.
    documents = analysis.mention_text[mentions]
    _, cells = np.unique(pair_keys(documents, numbers), return_inverse=True)
    counts = np.array([entry.count for entry in entries])[numbers]
    own = np.minimum(np.bincount(cells, is_right)[cells], counts)
    scores = choices.scores + np.log1p(-own / entry_weights(entries)[numbers])
    scores += UNSEEN_BONUS * ((own == counts) & (counts > 0))

    # Half of SemCor's documents tag only verbs, and must not teach that most words are verbs.
    is_verb = wordnet.lexicon.candidate_pos[choices.candidates] == PARTS_OF_SPEECH.index("v")
    verbs, others = (np.bincount(documents, is_right & kind) for kind in (is_verb, ~is_verb))
    scores[(others < _MIN_OTHERS_PER_VERB * verbs)[documents] & ~is_verb] -= _RULED_OUT
    scores -= np.maximum.reduceat(scores, choices.offsets[:-1])[mentions]
    places, _, categories = find_cues(analysis, numbers, wordnet.categories)
    return _Examples(np.diff(choices.offsets), places, scores, numbers, categories, is_right)
