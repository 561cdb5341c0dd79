"""Paper A's concept similarity, against worked examples and a plain graph search."""

import numpy as np
import pytest

from senserank.semantics.similarity.concepts import concept_similarity


def distances_up(sense, senses):
    distances, queue = {sense: 0}, [sense]
    for current in queue:
        start, end = senses.hypernym_offsets[current : current + 2]
        for parent in senses.hypernyms[start:end].tolist():
            if parent not in distances:
                distances[parent] = distances[current] + 1
                queue.append(parent)
    return distances


def naive_similarity(left, right, senses):
    if left == right:
        return 1
    from_left, from_right = distances_up(left, senses), distances_up(right, senses)
    paths = [
        (from_left[common] + from_right[common], min(int(senses.depths[common]), 16))
        for common in from_left.keys() & from_right.keys()
    ]
    if not paths:
        return 0
    length, depth = min(paths, key=lambda path: (path[0], -path[1]))
    return 2 * depth / (2 * depth + min(length, 12))


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        # Both are motor vehicles, nine steps below "entity".
        pytest.param("02958343-n", "04490091-n", 18 / (18 + 2), id="car and truck"),
        pytest.param("02958343-n", "03791235-n", 18 / (18 + 1), id="car and motor vehicle"),
        pytest.param("00001930-n", "00002137-n", 0, id="only the root in common"),
        pytest.param("02958343-n", "01926311-v", 0, id="a noun and a verb"),
        pytest.param("01123148-a", "01123148-a", 1, id="an adjective and itself"),
        pytest.param("01123148-a", "01125429-a", 0, id="two adjectives"),
    ],
)
def test_worked_examples(wordnet, left, right, expected):
    rows = [np.flatnonzero(wordnet.senses.ids == name.encode()) for name in (left, right)]
    assert concept_similarity(*rows, wordnet.senses).item() == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(3))
def test_the_matrix_equals_a_search_for_each_pair(wordnet, seed):
    senses = wordnet.senses
    rng = np.random.default_rng(seed)
    scattered = rng.integers(len(senses) - 1, size=25)
    on_a_cycle = np.flatnonzero(np.isin(senses.ids, [b"02422663-v", b"02423762-v"]))
    rows = np.concatenate([scattered, scattered + 1, on_a_cycle])  # neighbours are often kin
    expected = [[naive_similarity(a, b, senses) for b in rows.tolist()] for a in rows.tolist()]
    assert concept_similarity(rows, rows, senses) == pytest.approx(np.array(expected))


@pytest.mark.parametrize("shape", [(0, 2), (2, 0), (0, 0)])
def test_no_senses_give_an_empty_matrix(wordnet, shape):
    assert concept_similarity(*map(np.arange, shape), wordnet.senses).shape == shape
