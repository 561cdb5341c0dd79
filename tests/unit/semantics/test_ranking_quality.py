"""The blend's nDCG@10 on a seeded collection that is generated from WordNet.

A *topic* is a noun with many kinds, such as "boat". Each document is about one kind, such as
"canoe", and also mentions other kinds of that topic and of others. A query asks for one kind. The
documents about that kind are highly relevant, and the rest of its topic is somewhat relevant.
"""

import random
import re
from collections import Counter, defaultdict
from math import log, log2
from typing import NamedTuple

import numpy as np
import pytest
from helpers import query_of

from senserank.semantics.arrays import rows_of
from senserank.semantics.profiles import Sample, Text, profile_texts
from senserank.semantics.ranking.rankers import BLEND
from senserank.semantics.ranking.window import Window
from senserank.semantics.training import fit

TOPICS, KINDS_PER_TOPIC, DOCUMENTS_PER_KIND = 25, 6, 2
SAME_KIND_GAIN, SAME_TOPIC_GAIN = 3, 1

# 0.005 below what the blend scores. Raise them when it improves.
FLOORS = {"by_synonym": 0.654, "by_description": 0.822}


class Kind(NamedTuple):
    topic: int
    name: str  # what documents call it
    synonym: str  # what only queries call it
    definition: list[str]


def words_of(text):
    return re.findall("[a-z]+", text.lower())


def draw_kinds(senses, rng):
    by_topic = defaultdict(list)
    for sense, topic in zip(rows_of(senses.hypernym_offsets), senses.hypernyms, strict=True):
        names = [name for name in senses.names[sense].split(", ") if re.fullmatch("[a-z]+", name)]
        definition = words_of(senses.definitions[sense])
        if senses.ids[sense].endswith(b"n") and len(names) >= 2 and len(definition) >= 8:
            by_topic[topic].append(Kind(topic, names[0], names[1], definition))
    topics = [kinds for _, kinds in sorted(by_topic.items()) if len(kinds) >= KINDS_PER_TOPIC]
    return [k for kinds in rng.sample(topics, TOPICS) for k in rng.sample(kinds, KINDS_PER_TOPIC)]


def document_about(kind, kinds, rng):
    """Most of the kind's definition, then a little of those of two related and two random kinds."""

    def sentence(about, share):
        return " ".join([about.name, *(word for word in about.definition if rng.random() < share)])

    related = [other for other in kinds if other.topic == kind.topic and other != kind]
    asides = rng.sample(related, 2) + rng.sample(kinds, 2)
    rng.shuffle(asides)
    return Text("", ". ".join([sentence(kind, 0.8), *(sentence(aside, 0.25) for aside in asides)]))


def by_synonym(kind):
    return kind.synonym


def by_description(kind):
    return " ".join(kind.definition[-5:])


def gain(asked, found):
    if found == asked:
        return SAME_KIND_GAIN
    return SAME_TOPIC_GAIN if found.topic == asked.topic else 0


def bm25(query, documents, k1=1.2, b=0.75):
    """Each document is a Counter of its words."""
    lengths = np.array([document.total() for document in documents])
    scores = np.zeros(len(documents))
    for word in words_of(query):
        tf = np.array([document[word] for document in documents])
        df = np.count_nonzero(tf)
        idf = log(1 + (len(documents) - df + 0.5) / (df + 0.5))
        scores += idf * tf * (k1 + 1) / (tf + k1 * (1 - b + b * lengths / lengths.mean()))
    return scores


def ndcg_at_10(gains, ranking):
    def dcg(ranked_gains):
        return sum(value / log2(rank + 2) for rank, value in enumerate(ranked_gains[:10]))

    return dcg([gains[row] for row in ranking]) / dcg(sorted(gains, reverse=True))


@pytest.fixture(scope="module")
def collection(wordnet):
    """The kinds, the kind that each document is about, the documents, and their model."""
    rng = random.Random(0)
    kinds = draw_kinds(wordnet.senses, rng)
    subjects = rng.sample(kinds * DOCUMENTS_PER_KIND, len(kinds) * DOCUMENTS_PER_KIND)
    texts = [document_about(kind, kinds, rng) for kind in subjects]
    return kinds, subjects, texts, fit(Sample(texts), wordnet)


@pytest.mark.parametrize("ask", [by_synonym, by_description])
def test_the_blend_ranks_above_its_floor_and_above_bm25(collection, ask):
    kinds, subjects, texts, model = collection
    profiles, counts = profile_texts(texts, model), [Counter(words_of(t.body)) for t in texts]
    of_bm25, of_blend = [], []
    for kind in kinds:
        gains = [gain(kind, subject) for subject in subjects]
        # The window holds every document, so that those found only by a synonym are in it.
        candidates = np.argsort(-bm25(ask(kind), counts), kind="stable")
        window = Window(query_of(ask(kind), model), profiles.rows(candidates), model)
        reranked = candidates[np.argsort(-BLEND.score(window, {}).scores, kind="stable")]
        of_bm25.append(ndcg_at_10(gains, candidates))
        of_blend.append(ndcg_at_10(gains, reranked))
    assert np.mean(of_blend) > np.mean(of_bm25)
    assert np.mean(of_blend) > FLOORS[ask.__name__]
