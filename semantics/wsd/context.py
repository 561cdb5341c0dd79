"""Scoring each candidate sense by the words around its mention."""

import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numba import njit

from senserank.semantics.analysis.analyzer import Analysis
from senserank.semantics.arrays import Floats, Ints, find, offsets_of
from senserank.semantics.wordnet.evidence import Evidence
from senserank.semantics.wsd.mentions import Candidates, Groups

CONTEXT_REACH = 20  # words on each side, so that text with no full stops takes linear time

_zeros = threading.local()


class Contexts(NamedTuple):
    """The words around each mention. `starts`, `ends` and `own_words` are positions of words."""

    word_terms: Ints
    starts: Ints
    ends: Ints
    own_words: Ints  # the mention's first word


class _Table(NamedTuple):
    """An `Evidence` table, with the batch's number for the term of each column."""

    offsets: Ints
    columns: Ints
    weights: Floats
    column_terms: Ints


def find_contexts(analysis: Analysis, word_terms: Ints) -> Contexts:
    """Find each mention's context: the words of its sentence within `CONTEXT_REACH` of it."""
    sentence_offsets = offsets_of(np.bincount(analysis.word_sentence))
    sentences = analysis.word_sentence[analysis.mention_start]
    return Contexts(
        word_terms,
        starts=np.maximum(sentence_offsets[sentences], analysis.mention_start - CONTEXT_REACH),
        ends=np.minimum(sentence_offsets[sentences + 1], analysis.mention_end + CONTEXT_REACH),
        own_words=analysis.mention_start,
    )


def sum_evidence(
    analysis: Analysis, candidates: Candidates, by_form: Groups, tables: Sequence[Evidence]
) -> Floats:
    """Sum, for each candidate, the weights that the tables give to the words of its context.

    A candidate that is not open gets 0.
    """
    # Each table numbers terms in its own way, so the batch's terms get common numbers: the ranks
    # of their keys, from 1. All the terms of a table that the batch lacks get 0.
    keys = analysis.term_keys
    spelling_terms = np.sort(keys).searchsorted(keys, "right").astype(np.uint32)
    columns = [find(table.term_keys, keys) for table in tables]
    renumbered = tuple(map(_with_zeroed_terms, tables, range(len(tables))))
    contexts = find_contexts(analysis, spelling_terms[analysis.word_spelling])
    try:
        for table, own in zip(renumbered, columns, strict=True):
            table.column_terms[own] = spelling_terms
        return _sum_evidence(candidates, by_form, contexts, renumbered, len(keys) + 1)
    finally:
        for table, own in zip(renumbered, columns, strict=True):
            table.column_terms[own] = 0


def _with_zeroed_terms(table: Evidence, number: int) -> _Table:
    """Return a table whose `column_terms` are all 0. The caller must leave them so.

    Each thread reuses an array for each table's `number`, since a query would spend longer on
    making one than on all the rest.
    """
    zeros: dict[Any, Ints] = vars(_zeros)
    size = len(table.term_keys) + 1  # the last is for column -1
    if len(zeros.get(number, ())) < size:
        zeros[number] = np.zeros(size, np.uint32)
    return _Table(table.offsets, table.columns, table.weights, zeros[number][:size])


@njit(cache=True, nogil=True)
def _sum_evidence(
    candidates: Candidates,
    by_form: Groups,
    contexts: Contexts,
    tables: tuple[_Table, ...],
    term_count: int,
) -> Floats:
    """Unpack each candidate's weights once for all the mentions of its form, and sum them."""
    offsets, senses, is_open = candidates
    word_terms, starts, ends, own_words = contexts
    group_offsets, mentions = by_form
    evidence = np.zeros(len(senses), np.float32)
    term_weights = np.zeros(term_count, np.float32)
    unpacked = np.empty(len(tables) * term_count, np.uint32)
    for group in range(len(group_offsets) - 1):
        members = _unsigned_range(group_offsets[group], group_offsets[group + 1])
        first = mentions[group_offsets[group]]
        for rank in range(offsets[first + 1] - offsets[first]):
            sense, size = senses[offsets[first] + rank], 0
            for member in members:
                mention = mentions[member]
                if not is_open[offsets[mention] + rank]:
                    continue
                if not size:
                    size = _unpack(tables, sense, term_weights, unpacked)
                    term_weights[word_terms[own_words[first]]] = 0  # it is no context for itself
                total = np.float32(0)
                for word in _unsigned_range(starts[mention], ends[mention]):
                    total += term_weights[word_terms[word]]
                evidence[offsets[mention] + rank] = total
            for at in _unsigned_range(0, size):
                term_weights[unpacked[at]] = 0
    return evidence


@njit(cache=True, nogil=True, inline="always")
def _unpack(tables: tuple[_Table, ...], sense: int, term_weights: Floats, unpacked: Ints) -> int:
    """Add a sense's weights to `term_weights`, list their terms in `unpacked`, and count these.

    Term 0, which stands for all that the batch lacks, is never read, and so is not listed.
    """
    size = 0
    for table in tables:
        for cell in _unsigned_range(table.offsets[sense], table.offsets[sense + 1]):
            term = table.column_terms[table.columns[cell]]
            term_weights[term] += table.weights[cell]
            unpacked[np.uint64(size)] = term
            size += term != 0
    return size


@njit(cache=True, nogil=True)
def _unsigned_range(start: int, end: int) -> range:
    """Return indexes that Numba needn't check for a sign, which saves 4% of profiling time."""
    return range(np.uint64(start), np.uint64(end))
