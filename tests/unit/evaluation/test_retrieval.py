"""`evaluate retrieval`: its measures, its test, and what it leaves in the cluster."""

from math import log2

import numpy as np
import pytest

from senserank.evaluation.metrics import paired_p_value, per_query


def test_measures_worked_example():
    judgments = {"q": {"a": 2, "b\0é": 1, "missed": 1, "no": 0}, "no hits": {"a": 1}}
    found = per_query({"q": ["no", "b\0é", "b", "a"], "unjudged": ["a"]}, judgments)
    ndcg = (1 / log2(3) + 2 / log2(5)) / (2 + 1 / log2(3) + 1 / log2(4))
    assert {name: values.tolist() for name, values in found.items()} == {
        "nDCG@10": pytest.approx([ndcg, 0]),
        "MAP": pytest.approx([(1 / 2 + 2 / 4) / 3, 0]),
        "recall@100": pytest.approx([2 / 3, 0]),
    }


def test_the_p_value_counts_the_swaps_that_differ_as_much():
    base = np.array([0.1, 0.5, 0.3, 0.9, 0.2])
    assert paired_p_value(base + 0.05, base) == pytest.approx(2 / 2**5)
    assert paired_p_value(base, base) == paired_p_value(base[:1], base[1:2]) == 1
