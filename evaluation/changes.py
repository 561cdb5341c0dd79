"""Which queries senserank changes most, for when nothing has been judged yet."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from senserank.evaluation.metrics import PAGE_SIZE
from senserank.evaluation.own_query import Answers, not_rescored


@dataclass(frozen=True)
class ChangedQuery:
    """The top 10 of one query without senserank and with it."""

    id: str
    text: str
    change: float  # from 0 for the same order to 1 for no hit in common
    new: int  # hits in senserank's top 10 that are not in the baseline's
    baseline: list[str]
    senserank: list[str]


@dataclass(frozen=True)
class Changes:
    """How senserank changes the results of some queries."""

    baseline: str
    not_rescored: dict[str, int]  # queries, by the reason
    queries: list[ChangedQuery]  # the most changed first


def changes_in(
    answers: Mapping[str, Answers], queries: Mapping[str, str], baseline: str
) -> Changes:
    """Compare the two top 10s of each query."""
    changed = []
    for key, item in answers.items():
        before, after = item.engine[:PAGE_SIZE], item.senserank[:PAGE_SIZE]
        new = len(set(after) - set(before))
        changed.append(ChangedQuery(key, queries[key], change(before, after), new, before, after))
    return Changes(baseline, not_rescored(answers), sorted(changed, key=lambda item: -item.change))


def change(first: Sequence[str], second: Sequence[str]) -> float:
    """Return 1 minus the share of hits that two lists have in common, averaged over all depths.

    So a change at the top counts most. This is the "average overlap" of Webber and others (2010).
    """
    tops = [
        (set(first[:depth]), set(second[:depth]))
        for depth in range(1, max(len(first), len(second)) + 1)
    ]
    differences = [1 - len(one & other) / max(len(one), len(other)) for one, other in tops]
    return sum(differences) / max(len(differences), 1)
