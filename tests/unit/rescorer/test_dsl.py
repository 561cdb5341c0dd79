"""Reading a DSL request, and merging our scores with the engine's."""

import json
import random

import numpy as np
import pytest
from msgspec import Raw

from senserank.mappings.fields import Fields
from senserank.mappings.old_values import hide_old_values
from senserank.rescorer import score_merge
from senserank.rescorer.dsl import query_string
from senserank.rescorer.dsl.evidence import rules_of
from senserank.rescorer.dsl.query_text import QueryText
from senserank.rescorer.dsl.routes import Route, route_of
from senserank.rescorer.fetch import Found
from senserank.rescorer.plans import Declined
from senserank.rescorer.schema import Schema
from senserank.rescorer.score_merge import Rules
from senserank.rescorer.sorting import as_sort_values, is_beyond, position_after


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
        (r"c* /re/ n:[1 TO 2] n:>3 c\+\+", False, {None: ["c", "c++"]}),
        ("*red car* *bus* b*s ?us * -van*", False, {None: ["red", "car", "bus"]}),
        ('a:b | -c -(d e) "f g"~2 h* NOT why?', True, {None: ["a:b", "f g", "h", "NOT", "why?"]}),
        ('"' + "[" * 9, False, {None: ["[" * 9]}),
    ],
)
def test_the_words_of_a_query_string(text, is_simple, expected):
    assert query_string.parse(text, is_simple).words == expected


def read(query):
    return QueryText(query, Schema.of([Fields(("title", "text"), ())], []))


def rules(query):
    return rules_of(query, read(query), has_index_boosts=False)


def match(field, text="red car", kind="match"):
    return {kind: {field: text}}


@pytest.mark.parametrize(
    "clause",
    [
        match("title", {"query": "Red car", "boost": 9, "fuzziness": 1}),
        match("text", kind="match_phrase"),
        match("title.grams", kind="match_phrase_prefix"),
        match("not_enriched"),
        match("title.keyword", {"value": "red car", "boost": 50}, "term"),
        match("title", "*red car*", "wildcard"),
        {"constant_score": {"filter": match("title"), "boost": 3}},
        {"query_string": {"query": '"red car"^2'}},
        {"nested": {"path": "parts", "query": match("parts.name")}},
    ],
)
def test_every_clause_on_the_users_words_is_evidence(clause):
    query = {"bool": {"must": match("text"), "should": clause, "filter": match("text", "x")}}
    assert (read(query).text, rules(query).named) == ("red car", {})
    doubled = rules({"function_score": {"query": query, "weight": 2}})
    assert doubled == Rules({"bool": {"should": [match("text"), clause]}}, multiply=True)


@pytest.mark.parametrize(
    "clause",
    [
        match("brand", "acme", "term"),
        match("title", "sale"),
        match("title", "red"),
        {"range": {"date": {"gte": "now-7d"}}},
        {"rank_feature": {"field": "popularity"}},
        {"bool": {"must": match("text"), "filter": match("brand", "acme", "term"), "boost": 9}},
        {"bool": {"must": [match("text"), match("brand", "acme", "term")]}},
        {"constant_score": {"filter": {"bool": {"must": [match("text"), match("brand", "a")]}}}},
        {"constant_score": {"filter": match("brand", "acme"), "boost": 3}},
    ],
)
def test_any_other_clause_is_a_business_rule(clause):
    query, evidence = {"bool": {"must": match("text"), "should": clause}}, [match("text")]
    assert (read(query).text, rules(query)) == ("red car", Rules({"bool": {"should": evidence}}))
    assert rules({"function_score": {"query": query, "weight": 2}}).unmultiplied == query


@pytest.mark.parametrize(
    ("source", "multiplies"),
    [("_score * 2", True), ("doc['a'].value * _score", True), ("_score + 2 * 3", False)],
)
def test_a_script_multiplies_or_adds(source, multiplies):
    query = {"script_score": {"query": match("text"), "script": {"source": source}}}
    assert rules(query).multiply is multiplies


def test_a_field_named_like_the_score_is_not_the_score():
    by_field = {"field_value_factor": {"field": "sales_score"}, "boost_mode": "replace"}
    with pytest.raises(Declined):
        read({"function_score": {"query": match("text"), **by_field}})


@pytest.mark.parametrize(
    ("whole", "unmultiplied", "expected"),
    [
        ([4, 2], [4, 2], [2, 4]),
        ([9, 2], [9, 2], [7, 4]),
        ([6, 3], [4, 2], [3, 6]),
        ([8, 6], [4, 3], [6, 12]),  # both doubled, and the second has 1 added; then lifted by 2
    ],
)
def test_a_rule_acts_on_our_score_as_it_did_on_the_engines(whole, unmultiplied, expected):
    """The evidence scores 4 and 2, and we put the two the other way round."""
    by_engine = score_merge.EngineScores(*np.array([whole, unmultiplied, [4, 2]], float))
    merged = score_merge.combine(by_engine, np.array([0.0, 1.0]))
    assert merged.scores.tolist() == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(30))
def test_sort_values_descend_and_each_leads_to_the_next_hit(seed):
    rng = random.Random(seed)
    window = sorted((-rng.choice([1, 2.5]), 2**62 + rng.randrange(4)) for _ in range(20))
    found = [Found("i", score=-s, sort=[Raw(b"%r" % -s), Raw(b"%d" % n)]) for s, n in window]
    ours = np.array([rng.choice([1, 1 + 1e-9, 3]) for _ in found])
    order, scores = score_merge.in_order(found, np.arange(20), ours)
    hits = [found[row] for row in order]
    scores = as_sort_values(hits, scores, 1)
    values = [[score, int(bytes(hit.sort[1]))] for score, hit in zip(scores, hits, strict=True)]
    keys = [(-np.float32(score), n) for score, n in values]
    assert keys == sorted(set(keys))
    assert [position_after(after, hits, scores) for after in values] == [*range(1, 21)]
    assert not any(is_beyond(after, found) for after in values)


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/a/_search/template", Route.SEARCH),
        ("/_msearch/template/", Route.MSEARCH),
        ("/a/_count", Route.COUNT),
        ("/a/_rank_eval", Route.OTHER_SEARCH),
        ("/a/_explain/1", Route.OTHER_SEARCH),
        ("/_plugins/_asynchronous_search/1", Route.OTHER_SEARCH),
        ("/_plugins/_sql", Route.OTHER_SEARCH),
        ("/_application/search_application/a/_search", Route.OTHER_SEARCH),
        ("/a/_search/point_in_time", Route.OTHER),
        ("/a/_doc/_search", Route.OTHER),
    ],
)
def test_the_route_of_a_path(path, expected):
    assert route_of("POST", path) is expected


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
