"""The engine query that finds candidates by words, senses and related words."""

from typing import Any

import numpy as np

from senserank.mappings.fields import SENSES_FIELD, TITLE_FIELD
from senserank.semantics.arrays import Floats, Ints, find
from senserank.semantics.chinese import has_han
from senserank.semantics.measures.query_side import K1
from senserank.semantics.model import Model
from senserank.semantics.queries import Query, Via

MOST_CLAUSES = 800  # for words; with the rest, this stays below the engine's limit of 1,024
MOST_WORDS = 128  # the rest of a long query hardly changes the candidates
MOST_SENSES = 10
MOST_RELATED = 10
MIN_SENSE_ODDS = 0.3
SENSE_BOOST = 0.6
RELATED_BOOST = 0.15
# What the `exact` signal would put first must be a candidate, however common its words.
TITLE_BOOST = NAME_BOOST = 10_000  # far above any BM25 score of a short query

Searched = dict[str | None, list[str]]  # field names, by the nested object that they are in


def candidate_query(
    query: Query, model: Model, fields: Searched, most_clauses: int = MOST_CLAUSES
) -> dict[str, Any]:
    weights = query.weights
    room = min(
        max(most_clauses // sum(map(len, fields.values())) - 2 * MOST_RELATED, 1), MOST_WORDS
    )
    by_weight = np.argsort(-weights, kind="stable")
    words = [
        query.words[row] for row in by_weight.repeat(query.counts[by_weight].clip(1, 3))[:room]
    ]
    by_title = {"field": f"{TITLE_FIELD}.{query.profile.title_keys[0]}", "linear": {}}
    clauses = [*_matches(words, fields, 1), {"rank_feature": {**by_title, "boost": TITLE_BOOST}}]
    if query.may_be_name:
        name = _match([query.text.body.encode(errors="replace").decode()], fields, 1, "phrase")
        clauses.append({"constant_score": {"filter": name, "boost": NAME_BOOST}})
    return {"bool": {"should": [*clauses, *widening_clauses(query, model, fields)]}}


def widening_clauses(query: Query, model: Model, fields: Searched) -> list[dict[str, Any]]:
    """They match by senses and by related words."""
    links, vocabulary = query.links, model.vocabulary
    gains = query.weights[links.rows] * links.strengths**2
    is_new = find(query.terms, links.features) < 0
    related = _best(links.features, gains * (links.via == Via.RELATED) * is_new, MOST_RELATED)
    others = [*query.synonyms, *(vocabulary.spellings[term] for term in related)]
    clauses = _matches(others[: 2 * MOST_RELATED], fields, RELATED_BOOST)

    is_likely = (links.via == Via.SENSE) & (links.strengths >= MIN_SENSE_ODDS)
    for feature, gain in _best(links.features, gains * is_likely, MOST_SENSES).items():
        sense_id = model.wordnet.senses.ids[feature - vocabulary.first_sense].decode()
        by_sense = {"field": f"{SENSES_FIELD}.{sense_id}", "saturation": {"pivot": K1}}
        clauses.append({"rank_feature": {**by_sense, "boost": SENSE_BOOST * gain}})
    return clauses


def _matches(words: list[str], fields: Searched, boost: float) -> list[dict[str, Any]]:
    # The engine matches Chinese by the character, and only a phrase holds a word together.
    phrases = [_match([word], fields, boost, "phrase") for word in words if has_han(word)]
    plain = [word for word in words if not has_han(word)]
    return [_match(plain, fields, boost), *phrases] if plain else phrases


def _match(
    words: list[str], fields: Searched, boost: float, kind: str = "most_fields"
) -> dict[str, Any]:
    match = {"query": " ".join(words), "type": kind, "boost": boost, "lenient": True}
    clauses = [
        within(path, {"multi_match": {**match, "fields": names}}) for path, names in fields.items()
    ]
    return clauses[0] if len(clauses) == 1 else {"bool": {"should": clauses}}


def within(path: str | None, query: Any) -> dict[str, Any]:
    if path is None:
        return query
    return {"nested": {"path": path, "query": query, "score_mode": "max", "ignore_unmapped": True}}


def _best(features: Ints, gains: Floats, most: int) -> dict[int, float]:
    """The distinct features with the highest positive gains."""
    best: dict[int, float] = {}
    order = np.argsort(-gains, kind="stable")[: np.count_nonzero(gains)]
    for feature, gain in zip(features[order].tolist(), gains[order].tolist(), strict=True):
        if len(best) == most:
            break
        best.setdefault(feature, gain)
    return best
