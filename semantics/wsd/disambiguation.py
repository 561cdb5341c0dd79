"""Choosing each mention's sense by Naive Bayes (paper A, equations 2 and 10)."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from senserank.semantics.analysis.analyzer import Analysis
from senserank.semantics.analysis.lexicon import Lexicon
from senserank.semantics.arrays import Flags, Floats, Ints, Keys, find, select_rows
from senserank.semantics.wordnet.database import WordNet
from senserank.semantics.wordnet.evidence import Evidence
from senserank.semantics.wsd.context import sum_evidence
from senserank.semantics.wsd.cues import add_cues, find_cues
from senserank.semantics.wsd.discourse import add_consensus, add_discourse, find_topics
from senserank.semantics.wsd.mentions import Candidates, group_by, pair_keys, stable_order

PARTS_PER_DOCUMENT = 2  # a batch has each document's prominent text, and then its body


@dataclass(frozen=True)
class SenseModel:
    """What a corpus adds to WordNet's own knowledge of senses."""

    evidence: Evidence
    priors: Floats  # per sense


@dataclass(frozen=True)
class Choices:
    """The score of every candidate sense of every mention, and each mention's best candidate."""

    offsets: Ints  # per mention
    candidates: Ints  # positions in the lexicon's `candidate_` arrays
    senses: Ints
    scores: Floats  # log posterior, up to a constant for each mention
    best: Ints  # per mention: the position of the winner in `candidates`

    @property
    def chosen_senses(self) -> Ints:
        """The sense that was chosen for each mention."""
        return self.senses[self.best]


def untrained(wordnet: WordNet) -> SenseModel:
    """Return an empty model, with which only WordNet's own knowledge counts."""
    no_evidence = Evidence(
        term_keys=np.zeros(0, np.uint64),
        offsets=np.zeros(len(wordnet.senses) + 1, np.int32),
        columns=np.zeros(0, np.uint32),
        weights=np.zeros(0, np.float32),
    )
    return SenseModel(no_evidence, np.zeros(len(wordnet.senses), np.float32))


def generality(term_keys: Keys, wordnet: WordNet) -> Ints:
    """Return how often WordNet's definitions use each term."""
    columns = find(wordnet.definition_evidence.term_keys, term_keys)
    return np.where(columns < 0, 0, wordnet.definition_uses[columns])


def rarity(uses: Ints, wordnet: WordNet) -> Floats:
    """Turn each term's `generality` into its idf among WordNet's definitions."""
    return np.log(len(wordnet.senses) / (1 + uses))


def naive_bayes(analysis: Analysis, lexicon: Lexicon, model: SenseModel) -> Choices:
    """Choose senses with paper A's classifier alone: by their priors and the corpus's evidence."""
    forms = analysis.mention_form
    rows, offsets = select_rows(lexicon.candidate_offsets, forms)
    senses = lexicon.candidate_senses[rows]
    by_form = group_by(forms, stable_order(forms))
    candidates = Candidates(offsets, senses, np.ones(len(senses), np.bool_))
    evidence = sum_evidence(analysis, candidates, by_form, [model.evidence])
    scores = lexicon.candidate_priors[rows] + model.priors[senses] + evidence
    return Choices(offsets, rows, senses, scores, _best_in_rows(scores, offsets))


def disambiguate(analysis: Analysis, wordnet: WordNet, model: SenseModel) -> Choices:
    """Score every candidate sense of every mention, and choose the best.

    To `naive_bayes` this adds the evidence of WordNet's definitions, the likely part of speech,
    the cues learnt from SemCor, and the rest of the document.
    """
    lexicon, forms = wordnet.lexicon, analysis.mention_form
    rows, offsets = select_rows(lexicon.candidate_offsets, forms)
    senses, entries = lexicon.candidate_senses[rows], lexicon.candidate_entries[rows]
    scores = lexicon.candidate_priors[rows] + model.priors[senses]
    if len(wordnet.entry_biases):
        scores += wordnet.entry_biases[entries]
    _add_grammar(scores, offsets, lexicon.candidate_pos[rows], wordnet.grammar.log_odds(analysis))
    add_cues(scores, offsets, find_cues(analysis, entries, wordnet.categories), wordnet.cues)

    # The rest costs much more, so it is spent only on the candidates that it may help to win.
    candidates = Candidates(offsets, senses, _are_open(scores, offsets, wordnet.max_deficit))
    by_form = group_by(forms, stable_order(forms))
    tables = [wordnet.definition_evidence, model.evidence]
    evidence = sum_evidence(analysis, candidates, by_form, tables)
    scores += evidence

    documents = analysis.mention_text // PARTS_PER_DOCUMENT
    by_document_then_form = by_form.mentions[stable_order(documents[by_form.mentions])]
    words = group_by(pair_keys(documents, forms), by_document_then_form)
    spelling_rarities = rarity(generality(analysis.term_keys, wordnet), wordnet)
    rarities = spelling_rarities[analysis.word_spelling[analysis.mention_start]]
    topics = find_topics(candidates, words, documents, rarities, wordnet.senses.vectors)
    add_discourse(scores, evidence, candidates, words, topics, wordnet.senses.vectors)
    add_consensus(scores, wordnet.consensus_weight, offsets, _best_in_rows(scores, offsets), words)
    return Choices(offsets, rows, senses, scores, _best_in_rows(scores, offsets))


@njit(cache=True, nogil=True)
def _are_open(scores: Floats, offsets: Ints, max_deficit: float) -> Flags:
    """Mark the candidates within `max_deficit` of their mention's best, if there are several."""
    is_open = np.zeros(len(scores), np.bool_)
    for mention, best in enumerate(_best_in_rows(scores, offsets)):
        count = 0
        for candidate in range(offsets[mention], offsets[mention + 1]):
            is_open[candidate] = scores[best] - scores[candidate] < max_deficit
            count += is_open[candidate]
        is_open[best] = count > 1
    return is_open


@njit(cache=True, nogil=True)
def _add_grammar(scores: Floats, offsets: Ints, candidate_pos: Ints, log_odds: Floats) -> None:
    """Add to each candidate the log odds of its part of speech at its mention."""
    for mention in range(len(log_odds)):
        for candidate in range(offsets[mention], offsets[mention + 1]):
            scores[candidate] += log_odds[mention, candidate_pos[candidate]]


@njit(cache=True, nogil=True)
def _best_in_rows(scores: Floats, offsets: Ints) -> Ints:
    """Return the position of each row's highest score. The first one wins a tie."""
    best = offsets[:-1].copy()
    for row in range(len(best)):
        for position in range(offsets[row] + 1, offsets[row + 1]):
            if scores[position] > scores[best[row]]:
                best[row] = position
    return best
