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
    offsets, width = candidates.offsets, sense_vectors.shape[1]
    rest = np.empty(width, np.float32)  # the topic without the word itself
    for word in range(len(words.offsets) - 1):
        mentions = words.mentions[words.offsets[word] : words.offsets[word + 1]]
        senses = candidates.senses[offsets[mentions[0]] : offsets[mentions[0] + 1]]
        if len(senses) == 1:
            continue
        topic, weight = topics.vectors[topics.word_documents[word]], topics.word_weights[word]
        own = sense_vectors[senses[0]]
        squared_length = np.float32(1)  # keeps a lone word's rounding errors from counting
        for dimension in range(width):
            rest[dimension] = topic[dimension] - weight * np.float32(own[dimension])
            squared_length += rest[dimension] * rest[dimension]
        for rank, sense in enumerate(senses):
            product, pooled = np.float32(0), 0.0
            for dimension in range(width):
                product += rest[dimension] * np.float32(sense_vectors[sense, dimension])
            on_topic = TOPIC_WEIGHT * product / (VECTOR_SCALE * np.sqrt(squared_length))
            for mention in mentions:
                pooled += evidence[offsets[mention] + rank]
            for mention in mentions:
                candidate = offsets[mention] + rank
                scores[candidate] += on_topic
                scores[candidate] += POOLING * (pooled - evidence[candidate]) / (len(mentions) + 1)
