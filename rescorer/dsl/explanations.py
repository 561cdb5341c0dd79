"""Writes a hit's score as a tree, in the form of the engine's own `_explanation`."""

from typing import Any

from senserank.rescorer.explain import MEANINGS, Explanation, Signal, describe_match
from senserank.rescorer.score_merge import Combination


def explanation_tree(
    explanation: Explanation, combination: Combination, row: int, by_engine: Any
) -> dict[str, Any]:
    """Build the `_explanation` of the rescored hit in `row` of `combination`.

    `by_engine` is the engine's own explanation of the hit, or None.
    """
    scale = float(combination.scale[row])
    parts = [
        _textsim_node(explanation, scale),
        *(
            _node(scale * signal.score, _describe(signal), _details_of(signal, by_engine))
            for signal in explanation.signals[1:]
        ),
        _node(combination.floor[row], "added to bring the signals to the engine's range of scores"),
        _node(combination.rules[row], "added by the query's business rules"),
        _node(
            combination.lift[row],
            "added to keep it ahead of hits that have a weaker boost or were not rescored",
        ),
    ]
    parts += [_node(0, f"by your lexicon, {note}") for note in explanation.lexicon]
    if explanation.passage:
        parts.append(_node(0, f"best passage: {explanation.passage}"))
    return _node(combination.scores[row], "senserank, sum of:", parts)


def kept_place_tree(score: float, by_engine: Any) -> dict[str, Any]:
    """Build the `_explanation` of a hit that was not rescored."""
    description = "senserank: its text can't be read, so it keeps the place that it had by:"
    return _node(score, description, _engine_details(by_engine))


def lifted_tree(tree: Any, score: float, lead: float) -> dict[str, Any]:
    """Build the `_explanation` of a strict match that comes before looser ones."""
    lift = _node(lead, "added to keep it ahead of the hits that only the widened query matches")
    return _node(score, "senserank, sum of:", [tree, lift])


def _textsim_node(explanation: Explanation, scale: float) -> dict[str, Any]:
    """Build the node of the first signal, with one child for each word of the query."""
    signal = explanation.signals[0]
    if not explanation.matches:
        return _node(scale * signal.score, _describe(signal))
    description = (
        f"{signal.name} {signal.value:.3f}, with wf = {explanation.wf or 1:.3f} "
        f"({MEANINGS[signal.name]}; wf, the {MEANINGS['wf']}), sum of:"
    )
    words = [_node(scale * match.score, describe_match(match)) for match in explanation.matches]
    return _node(scale * signal.score, description, words)


def _describe(signal: Signal) -> str:
    return f"{signal.name} {signal.value:.3f}: {MEANINGS[signal.name]}"


def _details_of(signal: Signal, by_engine: Any) -> list[Any]:
    return _engine_details(by_engine) if signal.name == "engine" else []


def _engine_details(by_engine: Any) -> list[Any]:
    return [] if by_engine is None else [by_engine]


def _node(value: Any, description: str, details: list[Any] | None = None) -> dict[str, Any]:
    return {"value": float(value), "description": description, "details": details or []}
