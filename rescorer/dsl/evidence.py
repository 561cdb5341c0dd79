"""Telling a query's evidence from its business rules.

Every clause on the user's words is *evidence*, whatever its fields, boosts and kind. All else that
changes the score is a *business rule*.
"""

from typing import Any, NamedTuple

from senserank.rescorer.dsl.clauses import Node, listed, read_clauses
from senserank.rescorer.dsl.compounds import (
    SCORING,
    UNDER_FUNCTIONS,
    multiplies,
    opened,
    scored_query,
    with_inner,
)
from senserank.rescorer.dsl.query_text import QueryText
from senserank.rescorer.score_merge import Rules

_SHARED_WITH_MATCH = ("analyzer", "tie_breaker", "boost", "type")


class _Part(NamedTuple):
    """What one query within a request does to the score."""

    evidence: Node | None
    adds: bool = False  # a rule in it adds to the score
    multiplies: bool = False  # a rule in it multiplies its evidence's score
    is_conditional: bool = False  # it scores only documents that pass a filter too


_RULE = _Part(None, adds=True)


def rules_of(query: Node, words: QueryText, *, has_index_boosts: bool) -> Rules:
    """Build the queries whose scores show what the rules do.

    They share their clauses with the request, so widening those changes them too.
    """
    part = _part(query, words)
    if not (part.multiplies or has_index_boosts):
        return Rules(part.evidence if part.adds else None)
    unmultiplied = _unmultiplied(query, words) if part.adds else None
    return Rules(part.evidence, multiply=True, unmultiplied=unmultiplied)


def _part(node: Any, words: QueryText) -> _Part:
    kind, body = opened(node)
    if kind in ("bool", "dis_max"):
        return _of_several(kind, body, words)
    if kind == "nested" and body.get("score_mode") != "none":
        inner = _part(body.get("query"), words)
        return inner._replace(evidence=inner.evidence and {kind: body | {"query": inner.evidence}})
    if kind == "constant_score":
        inner = _part(body.get("filter"), words)
        return _Part(node) if inner == _Part(inner.evidence) and inner.evidence else _RULE
    if kind in UNDER_FUNCTIONS:
        inner = _part(scored_query(kind, body), words)
        is_multiplied = inner.evidence and multiplies(kind, body)
        return inner._replace(multiplies=True) if is_multiplied else inner._replace(adds=True)
    clauses = read_clauses(node, None) if kind else []
    own = [clause for clause in clauses if clause.words in words.wordings]
    if not own or len(own) == len(clauses):
        return _Part(node) if own else _RULE
    # A query string with rules in it can't be taken apart, so matches stand in for its words.
    matches = [
        {"query": clause.text, "fields": clause.fields, "lenient": True}
        | _only(clause.options, *_SHARED_WITH_MATCH)
        for clause in own
    ]
    return _Part({"bool": {"should": [{"multi_match": match} for match in matches]}}, adds=True)


def _of_several(kind: str, body: Node, words: QueryText) -> _Part:
    """Join the parts of a `bool` or a `dis_max`.

    An optional clause that has the words only for some documents, as for a sponsor's, is a rule.
    """
    required_name, optional_name = SCORING if kind == "bool" else ("", "queries")
    required, optional = (
        [_part(item, words) for item in listed(body, name)]
        for name in (required_name, optional_name)
    )
    kept = [part for part in required if part.evidence]
    kept += [part for part in optional if part.evidence and not part.is_conditional]
    kept = kept or [part for part in optional if part.evidence][:1]
    parts, has_filter = required + optional, listed(body, "filter") or listed(body, "must_not")
    if not parts:
        return _Part(None, is_conditional=True) if has_filter else _RULE
    inner = _only(body, "boost", "tie_breaker") | {optional_name: [part.evidence for part in kept]}
    return _Part(
        {kind: inner} if kept else None,
        adds=any(part.adds or (part.evidence and part not in kept) for part in parts),
        multiplies=any(part.multiplies for part in parts),
        is_conditional=bool(has_filter)
        or any(part.is_conditional or not part.evidence for part in required),
    )


def _unmultiplied(node: Any, words: QueryText) -> Any:
    """Return a query without the functions that multiply the score of its evidence."""
    kind, body = opened(node)
    if kind in UNDER_FUNCTIONS and multiplies(kind, body) and _part(node, words).evidence:
        return _unmultiplied(body[UNDER_FUNCTIONS[kind]], words)
    if kind == "constant_score":
        return node
    return with_inner(node, lambda inner: _unmultiplied(inner, words))


def _only(body: Node, *names: str) -> Node:
    return {name: body[name] for name in names if name in body}
