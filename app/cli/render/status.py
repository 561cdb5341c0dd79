"""Renders the state of a cluster and of an index, and says what each figure means."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from senserank.api.status import IndexStatus, Status
from senserank.terminal import one_line

_LABEL_WIDTH = 15
_VALUE_WIDTH = 12
_NOTES = {
    "current": "enriched, and not edited since",
    "stale": "edited since they were enriched, or enriched by another model",
    "not_enriched": "not seen by `enrich` yet; a search analyses them as it goes",
    "unchecked": "counted as current, but too many to check for edits here",
    "drift": "the excess share of words that are new to the model",
    "pwf_fields": "a word counts more in these; see pwf below",
    "sample_size": "documents that the model was fitted on",
    "terms": "distinct words that the model knows",
    "svd_rank": "dimensions of the topic space learnt from the documents",
    "turning_point": "how many of those dimensions carry most of the information",
    "companion": "the hidden index that holds what `enrich` adds",
}


def status_lines(status: Status) -> Iterator[str]:
    """Yield a line for each known fact, and for an enriched index the signals that rank it."""
    for name, value in _facts(status).items():
        if value is not None:
            label = f"{name.replace('_', ' ')}:"
            line = f"{label:<{_LABEL_WIDTH}}{_as_text(value):<{_VALUE_WIDTH}}"
            yield f"{line} ({_NOTES[name]})" if name in _NOTES else line.rstrip()
    if status.index and status.index.model:
        yield from _signal_lines(status.index)


def _facts(status: Status) -> dict[str, Any]:
    """Flatten the status into one mapping, in which None marks a fact not to show."""
    facts = asdict(status)
    if index := facts.pop("index"):
        facts["index"] = index.pop("name")
        facts |= index
        facts["unchecked"] = index["unchecked"] or None
        if index["refit"]:
            facts["refit"] += "; run `senserank enrich --refit`"
    return facts


def _as_text(value: Any) -> str:
    if isinstance(value, dict):
        value = tuple(f"{key} {number}" for key, number in value.items())
    return one_line(", ".join(value) if isinstance(value, tuple) else str(value))


def _signal_lines(index: IndexStatus) -> Iterator[str]:
    # These are slow to import, and the status of a cluster alone needs neither.
    from senserank.cli.render.explanations import meaning_lines
    from senserank.semantics.ranking.blend import PART_NAMES

    weights = "tuned" if index.tuned_weights else "default"
    yield f"\nA search adds up these signals, with the {weights} weights:"
    yield from meaning_lines(PART_NAMES)
    yield "Two factors are part of textsim:"
    yield from meaning_lines(["wf", "pwf"])
