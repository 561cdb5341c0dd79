"""A hit's score as the page explains it: parts in plain words that add up as they are shown."""

import math
from itertools import accumulate, pairwise
from typing import Any

from senserank.rescorer.explain import MEANINGS, Explanation, Match

_MIN_DECIMALS = 2
_SIGNIFICANT_DIGITS = 3  # of a score below 1


def explained_score(score: float, explanation: Explanation, tree: Any) -> dict[str, Any]:
    """Return a score, its parts and its matching words. `tree` is the hit's `_explanation`."""
    count = len(explanation.signals)  # the tree starts with these
    signals = [
        (node["value"], signal.name, MEANINGS[signal.name])
        for signal, node in zip(explanation.signals, tree["details"][:count], strict=True)
    ]
    others = [(node["value"], "", node["description"]) for node in tree["details"][count:]]
    parts = [part for part in [*sorted(signals, reverse=True), *others] if part[0]]
    magnitude = math.floor(math.log10(score)) if score > 0 else 0
    decimals = max(_MIN_DECIMALS, _SIGNIFICANT_DIGITS - 1 - magnitude)
    rounded = _rounded_to_sum([value for value, _, _ in parts], score, decimals)
    return {
        "score": f"{sum(rounded):.{decimals}f}",
        "parts": [
            {"points": f"{points:+.{decimals}f}", "signal": signal, "meaning": meaning}
            for points, (_, signal, meaning) in zip(rounded, parts, strict=True)
            if points
        ],
        "matches": list(map(_shown_match, explanation.matches)),
        "lexicon": list(explanation.lexicon),
    }


def _rounded_to_sum(values: list[float], total: float, decimals: int) -> list[float]:
    """Round values that add up to `total` so that they still do, by rounding the running sums."""
    sums = [*accumulate(values, initial=0.0)][:-1]
    steps = [round(value, decimals) for value in [*sums, total]]
    return [after - before for before, after in pairwise(steps)]


def _shown_match(match: Match) -> dict[str, str | None]:
    reason = match.reason
    if match.sense:
        reason = reason.replace(f"sense {match.sense.id}", "same meaning")
    return {"query_word": match.query_word, "document_word": match.document_word, "reason": reason}
