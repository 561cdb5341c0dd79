"""Renders the parts of a score, and the legend that says what they mean."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from senserank.cli.render.text import shortened
from senserank.rescorer.explain import MEANINGS, Explanation, describe_match
from senserank.terminal import one_line

_MAX_MATCHES = 20  # a whole document as the query has hundreds
_REASON_WIDTH = 53  # a sense's id and the start of its definition
_SIGNAL_INDENT = " " * 4
_MATCH_INDENT = " " * 13


def explanation_lines(explanation: Explanation) -> Iterator[str]:
    """Yield a line for each signal, with the matches of the query's words under the first."""
    first, *others = explanation.signals
    wf = "" if explanation.wf is None else f", with wf = {explanation.wf:.3f}"
    yield f"{_SIGNAL_INDENT}{first.score:+7.3f}  {first.name} {first.value:.2f}{wf}"
    for match in explanation.matches[:_MAX_MATCHES]:
        brief = replace(match, reason=shortened(match.reason, _REASON_WIDTH))
        yield f"{_MATCH_INDENT}{match.score:+7.3f}  {one_line(describe_match(brief))}"
    if rest := explanation.matches[_MAX_MATCHES:]:
        yield f"{_MATCH_INDENT}{sum(match.score for match in rest):+7.3f}  {len(rest):,} more"
    for signal in others:
        yield f"{_SIGNAL_INDENT}{signal.score:+7.3f}  {signal.name} {signal.value:.2f}"
    for note in explanation.lexicon:
        yield f"{_MATCH_INDENT}by your lexicon, {one_line(note)}"


def legend_lines(explanation: Explanation | None) -> Iterator[str]:
    """Yield what the terms of an explanation mean, to be printed once after all the hits."""
    if explanation is None:
        return
    first, *others = (signal.name for signal in explanation.signals)
    factors = ["relevance"] if explanation.wf is None else ["relevance", "wf", "pwf"]
    yield "\nA score is the sum of its signals. Each line has what it adds, its name and its value."
    yield from meaning_lines([first, *factors, *others])


def meaning_lines(names: Iterable[str]) -> Iterator[str]:
    """Yield each name of a signal or a factor beside its meaning."""
    for name in names:
        yield f"  {name:<14}{MEANINGS[name]}"
