"""Choosing each mention's sense by Naive Bayes (paper A, equations 2 and 10)."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from senserank.semantics.analysis import Analysis
from senserank.semantics.arrays import Floats, Ints, Keys, find, offsets_of_rows, select_rows
from senserank.semantics.cues import add_cues, cue_places
from senserank.semantics.discourse import Mentions, add_discourse
from senserank.semantics.evidence import Evidence
from senserank.semantics.lexicon import Lexicon
from senserank.semantics.wordnet.compiled import WordNet

CONTEXT_REACH = 20  # words on each side, so that text with no full stops takes linear time


@dataclass(frozen=True)
class SenseModel:
    """What a corpus adds to WordNet's own knowledge of senses."""

    evidence: Evidence
    priors: Floats  # per sense


@dataclass(frozen=True)
class Choices:
    """Every candidate of every mention, scored. Candidates index the lexicon's."""

    offsets: Ints  # per mention
    candidates: Ints
    senses: Ints
    scores: Floats  # log posterior, up to a constant for each mention
    best: Ints  # per mention: the position of the winner in `candidates`

    @property
    def chosen_senses(self) -> Ints:
        return self.senses[self.best]


def context_bounds(analysis: Analysis) -> tuple[Ints, Ints]:
    """The range of words that is each mention's context."""
    sentences = analysis.word_sentence
    offsets = offsets_of_rows(sentences, int(sentences.max(initial=0)) + 1)
    sentence = sentences[analysis.mention_start]
    return (
        np.maximum(offsets[sentence], analysis.mention_start - CONTEXT_REACH),
        np.minimum(offsets[sentence + 1], analysis.mention_end + CONTEXT_REACH),
    )


def untrained(wordnet: WordNet) -> SenseModel:
    """A model that no corpus has added to."""
    offsets = np.zeros(len(wordnet.senses) + 1, np.int32)
    nothing = Evidence(np.zeros(0, np.uint64), offsets, np.zeros(0, np.uint32), np.zeros(0, "f4"))
    return SenseModel(nothing, np.zeros(len(wordnet.senses), np.float32))


def generality(term_keys: Keys, wordnet: WordNet) -> Ints:
    """How often WordNet's definitions use each term."""
    return _uses_at(find(wordnet.definition_evidence.term_keys, term_keys), wordnet)


def _uses_at(columns: Ints, wordnet: WordNet) -> Ints:
    return np.where(columns < 0, 0, wordnet.definition_uses[columns])


def rarity(uses: Ints, wordnet: WordNet) -> Floats:
    """The idf, among WordNet's definitions, of terms with this `generality`."""
    return np.log(len(wordnet.senses) / (1 + uses))


def naive_bayes(analysis: Analysis, lexicon: Lexicon, model: SenseModel) -> Choices:
    """Paper A's classifier by itself."""
    candidates, mentions = _candidates(analysis, lexicon)
    _, _, offsets, senses = mentions
    scores = lexicon.candidate_priors[candidates] + model.priors[senses]
    scores += _evidence(analysis, mentions, [_located(model.evidence, analysis)])
    return Choices(offsets, candidates, senses, scores, _best_in_rows(scores, offsets))


def disambiguate(analysis: Analysis, wordnet: WordNet, model: SenseModel) -> Choices:
    """With all that WordNet and SemCor add. Texts `2i` and `2i + 1` are parts of one document."""
    lexicon, starts = wordnet.lexicon, analysis.mention_start
    candidates, mentions = _candidates(analysis, lexicon)
    _, _, offsets, senses = mentions
    in_definitions = find(wordnet.definition_evidence.term_keys, analysis.term_keys)
    tables = [(wordnet.definition_evidence, in_definitions), _located(model.evidence, analysis)]
    evidence = _evidence(analysis, mentions, tables)
    scores = lexicon.candidate_priors[candidates] + model.priors[senses] + evidence
    _add_grammar(
        scores, offsets, lexicon.candidate_pos[candidates], wordnet.grammar.log_odds(analysis)
    )
    entries = lexicon.candidate_entries[candidates]
    add_cues(scores, offsets, entries, cue_places(analysis), wordnet.cues)
    uses = _uses_at(in_definitions, wordnet)
    rarities = rarity(uses, wordnet)[analysis.word_spelling[starts]]
    documents = analysis.word_text[starts] >> 1
    add_discourse(scores, evidence, mentions, (documents, rarities), wordnet.senses.vectors)
    return Choices(offsets, candidates, senses, scores, _best_in_rows(scores, offsets))


def _candidates(analysis: Analysis, lexicon: Lexicon) -> tuple[Ints, Mentions]:
    forms = analysis.mention_form
    candidates, offsets = select_rows(lexicon.candidate_offsets, forms)
    by_form = np.sort(forms << 32 | np.arange(len(forms))) & 0xFFFFFFFF
    return candidates, (by_form, forms, offsets, lexicon.candidate_senses[candidates])


def _located(table: Evidence, analysis: Analysis) -> tuple[Evidence, Ints]:
    """With the column of each spelling's term, or -1."""
    return table, find(table.term_keys, analysis.term_keys)


def _evidence(
    analysis: Analysis, mentions: Mentions, tables: list[tuple[Evidence, Ints]]
) -> Floats:
    evidence, bounds = np.zeros(len(mentions[-1]), np.float32), context_bounds(analysis)
    for table, found in tables:
        # Unsigned indexes spare the loop its checks for negative ones; -1 becomes a spare column.
        columns = found % (len(table.term_keys) + 1)
        _add_evidence(
            evidence,
            mentions,
            (columns.astype(np.uint32)[analysis.word_spelling], analysis.mention_start, *bounds),
            (table.offsets, table.columns, table.weights),
            len(table.term_keys),
        )
    return evidence


@njit(cache=True, nogil=True)
def _add_grammar(scores: Floats, offsets: Ints, parts_of_speech: Ints, cues: Floats) -> None:
    for mention in range(len(cues)):
        for position in range(offsets[mention], offsets[mention + 1]):
            scores[position] += cues[mention, parts_of_speech[position]]


@njit(cache=True, nogil=True)
def _add_evidence(
    scores: Floats,
    mentions: Mentions,
    context: tuple[Ints, Ints, Ints, Ints],
    table: tuple[Ints, Ints, Floats],
    column_count: int,
) -> None:
    """Mentions of one form share candidates, so each sense's row is made dense once for all."""
    by_form, forms, offsets, senses = mentions
    word_columns, mention_start, context_start, context_end = context
    row_offsets, row_columns, row_weights = table
    dense = np.zeros(column_count + 1, np.float32)
    end = 0
    while end < len(by_form):
        start, first = end, by_form[end]
        while end < len(by_form) and forms[by_form[end]] == forms[first]:
            end += 1
        candidate_count = offsets[first + 1] - offsets[first]
        for slot in range(candidate_count if candidate_count > 1 else 0):
            sense = senses[offsets[first] + slot]
            cells = range(np.uint64(row_offsets[sense]), np.uint64(row_offsets[sense + 1]))
            for cell in cells:
                dense[row_columns[cell]] = row_weights[cell]
            dense[word_columns[mention_start[first]]] = 0  # a word is no context for itself
            for place in range(
                start, end if row_offsets[sense] < row_offsets[sense + 1] else start
            ):
                mention = by_form[place]
                total = np.float32(0)
                for word in range(
                    np.uint64(context_start[mention]), np.uint64(context_end[mention])
                ):
                    total += dense[word_columns[word]]
                scores[offsets[mention] + slot] += total
            for cell in cells:
                dense[row_columns[cell]] = 0


@njit(cache=True, nogil=True)
def _best_in_rows(scores: Floats, offsets: Ints) -> Ints:
    best = offsets[:-1].copy()
    for row in range(len(best)):
        for position in range(offsets[row] + 1, offsets[row + 1]):
            if scores[position] > scores[best[row]]:
                best[row] = position
    return best
