"""Scoring senses by their whole document, which mostly has one topic and one sense per word."""

from typing import NamedTuple

import numpy as np
from numba import njit

from senserank.semantics.arrays import Floats, Ints, SparseRows, offsets_of, weighted_sums
from senserank.semantics.wsd.mentions import Candidates, Groups

POOLING = 1.5  # the weight of the evidence from a word's other mentions
TOPIC_WEIGHT = 4.5  # the weight of a sense's cosine with the rest of the document
VECTOR_SCALE = 200  # the length of a stored sense vector; hardly any part is then above 127


class DocumentTopics(NamedTuple):
    """Each document's topic vector, and what each of its distinct words has put into it."""

    vectors: Floats  # per document
    word_documents: Ints
    word_weights: Floats


def find_topics(
    candidates: Candidates, words: Groups, documents: Ints, rarities: Floats, sense_vectors: Ints
) -> DocumentTopics:
    """Sum the sense vectors of each document's words, giving rare and repeated words more weight.

    `words` groups the mentions by document, then form; `documents` and `rarities` are per mention.
    Each word stands in with its commonest sense, so no sense has to be chosen first.
    """
    firsts, counts = words.mentions[words.offsets[:-1]], words.offsets[1:] - words.offsets[:-1]
    weights = (rarities[firsts] * np.sqrt(counts)).astype(np.float32)
    senses = candidates.senses[candidates.offsets[firsts]].astype(np.int64)
    word_documents = documents[firsts]
    table = SparseRows(offsets_of(np.bincount(word_documents)), senses, weights)
    vectors = weighted_sums(table, sense_vectors, sense_vectors.shape[1])
    return DocumentTopics(vectors, word_documents, weights)


@njit(cache=True, nogil=True, fastmath=True)  # without fastmath, profiling is 30% slower
def add_discourse(
    scores: Floats,
    evidence: Floats,
    candidates: Candidates,
    words: Groups,
    topics: DocumentTopics,
    sense_vectors: Ints,
) -> None:
    """Add each sense's cosine with its document, and the evidence from the word's other mentions.

    `scores` and `evidence` are per candidate. `words` groups the mentions by document, then form.
    """
    (offsets, senses, is_open), (word_offsets, mentions) = candidates, words
    vectors, word_documents, word_weights = topics
    width = sense_vectors.shape[1]
    rest = np.empty(width, np.float32)  # the topic without the word itself
    for word in range(len(word_offsets) - 1):
        members = range(word_offsets[word], word_offsets[word + 1])
        first, length = mentions[word_offsets[word]], np.float32(0)
        for rank in range(offsets[first + 1] - offsets[first]):
            pooled, is_needed = 0.0, False
            for member in members:
                pooled += evidence[offsets[mentions[member]] + rank]
                is_needed |= is_open[offsets[mentions[member]] + rank]
            if not is_needed:
                continue
            if not length:
                topic, own = vectors[word_documents[word]], sense_vectors[senses[offsets[first]]]
                length = _subtract(topic, word_weights[word], own, rest)
            product, sense = np.float32(0), senses[offsets[first] + rank]
            for dimension in range(width):
                product += rest[dimension] * np.float32(sense_vectors[sense, dimension])
            on_topic = TOPIC_WEIGHT * product / (VECTOR_SCALE * length)
            for member in members:
                candidate = offsets[mentions[member]] + rank
                if is_open[candidate]:
                    others = pooled - evidence[candidate]
                    scores[candidate] += on_topic
                    scores[candidate] += POOLING * others / (len(members) + 1)


@njit(cache=True, nogil=True, fastmath=True)
def _subtract(topic: Floats, weight: float, own: Ints, rest: Floats) -> np.float32:
    """Fill `rest` with the topic less a word's own part in it, and return its length."""
    squared_length = np.float32(1)  # keeps a lone word's rounding errors from counting
    for dimension in range(len(rest)):
        rest[dimension] = topic[dimension] - weight * np.float32(own[dimension])
        squared_length += rest[dimension] * rest[dimension]
    return np.float32(np.sqrt(squared_length))


@njit(cache=True, nogil=True)
def add_consensus(scores: Floats, weight: float, offsets: Ints, best: Ints, words: Groups) -> None:
    """Favour the senses that won at a word's other mentions in its document.

    `best` has each mention's winner so far. `words` groups the mentions by document, then form.
    """
    most = 0  # candidates of a mention; `np.diff` would take Numba seconds to compile
    for mention in range(len(best)):
        most = max(most, offsets[mention + 1] - offsets[mention])
    votes = np.zeros(most, np.int64)  # by rank
    for word in range(len(words.offsets) - 1):
        group = range(words.offsets[word], words.offsets[word + 1])
        if len(group) == 1:
            continue
        votes[:] = 0
        for at in group:
            votes[best[words.mentions[at]] - offsets[words.mentions[at]]] += 1
        for at in group:
            mention = words.mentions[at]
            for candidate in range(offsets[mention], offsets[mention + 1]):
                others = votes[candidate - offsets[mention]] - (candidate == best[mention])
                if others:
                    scores[candidate] += weight * np.log1p(others)
