"""What a whole document says about a word in it. A document mostly uses a word in one sense."""

import numpy as np
from numba import njit

from senserank.semantics.arrays import Floats, Ints

POOLING = 1.5
TOPIC_WEIGHT = 4.5
VECTOR_SCALE = 200  # the length of a stored sense vector; hardly any part is then above 127

# The mentions in order of form; their forms; and their candidates' offsets and senses.
Mentions = tuple[Ints, Ints, Ints, Ints]


@njit(cache=True, nogil=True, fastmath=True)
def add_discourse(
    scores: Floats,
    evidence: Floats,
    mentions: Mentions,
    mention_facts: tuple[Ints, Floats],
    vectors: Ints,
) -> None:
    """Adds the evidence of a word's other mentions, and its senses' cosines with the other words.

    The other words stand in with their commonest sense, so this needs no second round.
    """
    by_form, forms, offsets, senses = mentions
    documents, rarities = mention_facts
    starts = [0]
    for at in range(1, len(by_form) + 1):
        previous, mention = by_form[at - 1], by_form[at % len(by_form)]
        is_same = forms[mention] == forms[previous] and documents[mention] == documents[previous]
        if at == len(by_form) or not is_same:
            starts.append(at)

    width = vectors.shape[1]
    topics = np.zeros((documents[-1] + 1 if len(documents) else 0, width), np.float32)
    weights = np.empty(len(starts), np.float32)
    for group in range(len(starts) - 1):
        first = by_form[starts[group]]
        weights[group] = rarities[first] * np.sqrt(starts[group + 1] - starts[group])
        topic, own, weight = (
            topics[documents[first]],
            vectors[senses[offsets[first]]],
            weights[group],
        )
        for dimension in range(width):
            topic[dimension] += weight * np.float32(own[dimension])

    rest = np.empty(width, np.float32)
    for group in range(len(starts) - 1):
        first, places = by_form[starts[group]], range(starts[group], starts[group + 1])
        if offsets[first + 1] - offsets[first] < 2:
            continue
        topic, own, weight = (
            topics[documents[first]],
            vectors[senses[offsets[first]]],
            weights[group],
        )
        square = np.float32(1)  # keeps a lone word's rounding errors from counting
        for dimension in range(width):
            rest[dimension] = topic[dimension] - weight * np.float32(own[dimension])
            square += rest[dimension] * rest[dimension]
        for slot in range(offsets[first + 1] - offsets[first]):
            sense, product, pooled = senses[offsets[first] + slot], np.float32(0), 0.0
            for dimension in range(width):
                product += rest[dimension] * np.float32(vectors[sense, dimension])
            on_topic = TOPIC_WEIGHT * product / (VECTOR_SCALE * np.sqrt(square))
            for place in places:
                pooled += evidence[offsets[by_form[place]] + slot]
            for place in places:
                position = offsets[by_form[place]] + slot
                scores[position] += on_topic
                scores[position] += POOLING * (pooled - evidence[position]) / (len(places) + 1)
