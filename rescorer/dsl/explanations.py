"""A hit's score as a tree, in the form of the engine's own explanations."""

from typing import Any

from senserank.rescorer.explain import MEANINGS, Explanation, Match
from senserank.rescorer.score_merge import Combination


def explanation_tree(
    explanation: Explanation, combination: Combination, row: int, by_engine: Any
) -> dict[str, Any]:
    scale = float(combination.scale[row])
    first, *others = explanation.signals
    words = [_node(scale * match.score, _meeting(match)) for match in explanation.matches]
    textsim = f"{first.name} {first.value:.3f}, with wf = {explanation.wf or 1:.3f}"
    parts = [
        _node(scale * first.score, f"{textsim}, sum of:" if words else first.name, words),
        *(_node(scale * s.score, f"{s.name} {s.value:.3f}: {MEANINGS[s.name]}") for s in others),
        _node(
            scale * combination.by_engine[row],
            "engine: its score of the words, computed from:",
            [by_engine] * (by_engine is not None),
        ),
        _node(combination.floor[row], "the lowest score of the words among the rescored hits"),
        _node(combination.own[row], "the query's other clauses"),
        _node(combination.lift[row], "to stay ahead of hits with a weaker boost, or not rescored"),
    ]
    return _node(combination.scores[row], "senserank, sum of:", parts)


def kept_place_tree(score: float, by_engine: Any) -> dict[str, Any]:
    """For a hit that was not rescored."""
    description = "senserank: its text can't be read, so it keeps the place that it had by:"
    return _node(score, description, [] if by_engine is None else [by_engine])


def _node(value: Any, description: str, details: list[Any] | None = None) -> dict[str, Any]:
    return {"value": float(value), "description": description, "details": details or []}


def _meeting(match: Match) -> str:
    if match.via is None:
        return f"{match.query_word}: not met"
    route = f"sense {match.sense.id}: {match.sense.definition}" if match.sense else match.via
    pair = f"{match.query_word} -> {match.document_word or '?'}"
    return f"{pair}, relevance {match.relevance:.2f} ({route})"
