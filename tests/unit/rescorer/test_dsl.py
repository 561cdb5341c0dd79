"""What rescoring a DSL query does to the order: words, boosts, widening and explanations."""

import json
import random

import numpy as np
import pytest

from senserank.mappings.fields import Fields
from senserank.mappings.old_values import hide_old_values
from senserank.rescorer import score_merge
from senserank.rescorer.dsl import query_string
from senserank.rescorer.dsl.query_text import QueryText
from senserank.rescorer.schema import Schema


@pytest.mark.parametrize(
    ("text", "is_simple", "expected"),
    [
        ("red car", False, {None: ["red", "car"]}),
        (
            'title:(red OR "blue car")^2 sku:A1 x',
            False,
            {"title": ["red", "blue car"], "sku": ["A1"], None: ["x"]},
        ),
        ("a -b NOT (c d) !e AND +f~2 e-mail", False, {None: ["a", "f", "e-mail"]}),
        (r"c* /re/ n:[1 TO 2] n:>3 c\+\+", False, {None: ["c++"]}),
        ('a:b | -c -(d e) "f g"~2 h* NOT why?', True, {None: ["a:b", "f g", "NOT", "why?"]}),
        ('"' + "[" * 9, False, {None: ["[" * 9]}),
    ],
)
def test_the_words_of_a_query_string(text, is_simple, expected):
    assert query_string.parse(text, is_simple).words == expected


def test_only_scoring_clauses_on_enriched_fields_give_words():
    def match(field, text):
        return {"match": {field: text}}

    should = [match("author", "b"), match("title.keyword", "c"), match("text.english", "d")]
    inner = {"must": match("title", "a"), "should": should, "filter": match("text", "e")}
    query = {"function_score": {"query": {"bool": inner | {"must_not": match("text", "f")}}}}
    assert QueryText(query, Schema.of([Fields(("title", "text"), ())], [])).text.split() == [
        "a",
        "d",
    ]


@pytest.mark.parametrize("seed", range(20))
def test_leaders_stay_ahead_of_far_weaker_boosts(seed):
    rng = np.random.default_rng(seed)
    factors = np.sort(rng.choice([0.1, 1, 1.5, 4, 10, np.inf], 30))[::-1]
    factors[rng.integers(30, size=2)] = 1
    scores = rng.uniform(0.1, 9, 30)
    lifted = score_merge._with_leaders_ahead(scores, factors)
    assert (lifted >= scores).all()
    for i in range(30):
        for j in range(30):
            assert (
                lifted[i] > lifted[j] or factors[: i + 1].min() <= score_merge.STRONGER * factors[j]
            )


@pytest.mark.parametrize("seed", range(30))
def test_stripping_removes_our_object_wherever_it_stands_and_nothing_like_it(seed):
    rng = random.Random(seed)
    ours = {"senses": {"1-n": 2}, "title": {}, "model": {"ab": 1}, "profile": "AQ+/="}
    alike = [("text", json.dumps({"_senserank": ours})), ('x"_senserank', ours), ("n", 1.5)]
    alike += [("inner", {"_senserank": {"mine": 1}}), ("fields", {})]
    members = rng.sample(alike, rng.randrange(5))
    mixed = [*members, ("_senserank", ours), ("_senserank.profile", ["AQ"])]
    rng.shuffle(mixed)
    stripped = hide_old_values(json.dumps([dict(mixed)] * 2, indent=seed % 3 or None).encode())
    assert json.loads(stripped) == [dict(members)] * 2
