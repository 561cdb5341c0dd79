"""Choosing each mention's sense by Naive Bayes (paper A, equations 2 and 10)."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from senserank.semantics.analysis.analyzer import Analysis
from senserank.semantics.analysis.lexicon import Lexicon
from senserank.semantics.arrays import Floats, Ints, Keys, find, select_rows
from senserank.semantics.wordnet.database import WordNet
from senserank.semantics.wordnet.evidence import Evidence
from senserank.semantics.wsd.cues import add_cues, cue_places
from senserank.semantics.wsd.discourse import Mentions, add_discourse

CONTEXT_REACH = 20  # words on each side, so that text with no full stops takes linear time
_LANES = 4  # candidates whose evidence is summed at once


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
    return _bounds(analysis.word_sentence, analysis.mention_start, analysis.mention_end)


@njit(cache=True, nogil=True)
def _bounds(sentences: Ints, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    lows, highs = np.empty_like(starts), np.empty_like(ends)
    low = high = 0  # of the sentence
    for row in range(len(starts)):
        while not low <= starts[row] < high:
            low = high = high if starts[row] >= high else 0
            while high < len(sentences) and sentences[high] == sentences[low]:
                high += 1
        lows[row] = max(low, starts[row] - CONTEXT_REACH)
        highs[row] = min(high, ends[row] + CONTEXT_REACH)
    return lows, highs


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
    return _sum_evidence(
        mentions,
        (analysis.word_spelling, analysis.mention_start, *context_bounds(analysis)),
        tuple((table.offsets, table.columns, table.weights, found) for table, found in tables),
        tuple(len(table.term_keys) for table, _ in tables),
    )


@njit(cache=True, nogil=True)
def _add_grammar(scores: Floats, offsets: Ints, parts_of_speech: Ints, cues: Floats) -> None:
    for mention in range(len(cues)):
        for position in range(offsets[mention], offsets[mention + 1]):
            scores[position] += cues[mention, parts_of_speech[position]]


@njit(cache=True, nogil=True, fastmath=True)
def _sum_evidence(
    mentions: Mentions,
    context: tuple[Ints, Ints, Ints, Ints],
    tables: tuple[tuple[Ints, Ints, Floats, Ints], ...],
    column_counts: tuple[int, ...],
) -> Floats:
    """Mentions of one form share candidates, whose rows are made dense together, once for all.

    Indexes are unsigned, which spares each its check for a negative one.
    """
    by_form, forms, offsets, senses = mentions
    word_spellings, mention_start, context_start, context_end = context
    # A slot for each term of the batch that a table has. Slot 0 takes the tables' other terms.
    slot_count = len(tables[0][3]) + 2
    of_column = [np.zeros(count, np.uint32) for count in column_counts]
    of_spelling = np.ones(len(tables[0][3]), np.uint32)
    for table in range(len(tables)):
        slots = of_column[table]
        for spelling, column in enumerate(tables[table][3]):
            if column >= 0:
                if not slots[column]:
                    slots[column] = (
                        spelling + 2 if of_spelling[spelling] == 1 else of_spelling[spelling]
                    )
                of_spelling[spelling] = slots[column]
    of_word = of_spelling[word_spellings]

    evidence = np.zeros(len(senses), np.float32)
    dense, totals = np.zeros((slot_count, _LANES), np.float32), np.empty(_LANES, np.float32)
    touched = np.empty(_LANES * sum(column_counts) + 1, np.uint32)
    end = 0
    while end < len(by_form):
        start, first = end, by_form[end]
        while end < len(by_form) and forms[by_form[end]] == forms[first]:
            end += 1
        count = offsets[first + 1] - offsets[first]
        for base in range(0, count if count > 1 else 0, _LANES):
            lanes, filled = min(count - base, _LANES), np.uint64(0)
            for table in range(len(tables)):
                row_offsets, columns, weights, _ = tables[table]
                slots = of_column[table]
                for lane in range(np.uint64(lanes)):
                    sense = senses[offsets[first] + base + np.int64(lane)]
                    for cell in range(
                        np.uint64(row_offsets[sense]), np.uint64(row_offsets[sense + 1])
                    ):
                        slot = slots[columns[cell]]
                        dense[slot, lane] += weights[cell]
                        touched[filled] = slot
                        filled += np.uint64(slot > 0)
            dense[of_word[mention_start[first]]] = 0  # a word is no context for itself
            for mention in by_form[start:end]:
                a = b = c = d = np.float32(0)
                for word in range(
                    np.uint64(context_start[mention]), np.uint64(context_end[mention])
                ):
                    slot = of_word[word]
                    a, b = a + dense[slot, 0], b + dense[slot, 1]
                    c, d = c + dense[slot, 2], d + dense[slot, 3]
                totals[0], totals[1], totals[2], totals[3] = a, b, c, d
                for lane in range(lanes):
                    evidence[offsets[mention] + base + lane] = totals[lane]
            for place in range(filled):
                for lane in range(_LANES):
                    dense[touched[place], lane] = 0
    return evidence


@njit(cache=True, nogil=True)
def _best_in_rows(scores: Floats, offsets: Ints) -> Ints:
    best = offsets[:-1].copy()
    for row in range(len(best)):
        for position in range(offsets[row] + 1, offsets[row + 1]):
            if scores[position] > scores[best[row]]:
                best[row] = position
    return best
