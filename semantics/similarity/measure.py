"""The one interface of the measures between documents."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
from scipy import sparse

from senserank.semantics.arrays import Floats, Ints, offsets_of
from senserank.semantics.counts import Counts
from senserank.semantics.hownet.space import SememeSpace
from senserank.semantics.model import Model
from senserank.semantics.parameters import Parameters
from senserank.semantics.profiles import Profiles, words_of
from senserank.semantics.similarity.best_matches import best_matches
from senserank.semantics.similarity.comparison import Comparison, Scoring
from senserank.semantics.similarity.word_knowledge import WordLookup

T = TypeVar("T")
WeightedSignal = tuple[str, float, Floats]  # name, weight, and a value for each pair


@dataclass(frozen=True)
class Setting:
    """All that a measure needs apart from the texts that it compares."""

    model: Model
    words: WordLookup
    parameters: Parameters
    reference: Profiles  # the texts that a measure may learn co-occurrence from
    selected: Ints | None = None  # paper C's features
    sememes: SememeSpace | None = None


@dataclass(frozen=True, eq=False)
class Side:
    """Some texts, with one column for each feature that any text of the comparison has."""

    profiles: Profiles
    table: Counts
    columns: Ints  # per cell of the table
    width: int

    def __len__(self) -> int:
        return len(self.table)

    def matrix(self, values: Floats) -> sparse.csr_array:
        """Return the text × column matrix that has these values in the table's cells."""
        cells = values.astype(np.float32), self.columns, self.table.offsets
        return sparse.csr_array(cells, (len(self), self.width))


class Measure(ABC):
    """Compares every left text with every right one. The score is a weighted sum of signals."""

    def __init__(self, left: Profiles, right: Profiles, setting: Setting) -> None:
        self.setting, self.model = setting, setting.model
        given = left, right, setting.reference
        # Profiles that are given twice get one side, so that its work is done once.
        tables = {id(profiles): (profiles, self.terms(profiles)) for profiles in given}
        cells = [table.features for _, table in tables.values()]
        self.features, columns = np.unique(np.concatenate(cells), return_inverse=True)
        by_side = np.split(columns, offsets_of(list(map(len, cells)))[1:-1])
        sides = {
            key: Side(profiles, table, own, len(self.features))
            for (key, (profiles, table)), own in zip(tables.items(), by_side, strict=True)
        }
        self.left, self.right, self.reference = (sides[id(profiles)] for profiles in given)

    def terms(self, profiles: Profiles) -> Counts:
        """Return the features that this measure compares texts by: by default, their words."""
        return words_of(profiles, self.model)

    @abstractmethod
    def weights(self, side: Side) -> sparse.csr_array:
        """Return the weight of each term in each text of a side, as text × column."""

    @abstractmethod
    def relevance(self, rows: Ints, columns: Ints) -> Floats:
        """Return how well each term of `rows` matches each of `columns`, from 0 to 1."""

    @abstractmethod
    def signals(self) -> Iterator[WeightedSignal]:
        """Yield each signal's name, its weight and its values, as left × right."""

    @abstractmethod
    def amounts(self, relevance: Floats, matched: Ints, matched_weight: Floats) -> Floats:
        """Return the proportions in which the one left text's terms make the first signal.

        The arguments describe each term's best match. Like the result, they are right text × left
        term.
        """

    def wf(self) -> Floats | None:
        """Return TextSim's weighting factor as left × right, or None for another measure."""
        return None

    def matrix(self) -> Floats:
        """Return the score of every pair, as left × right."""
        total = np.zeros((len(self.left), len(self.right)), np.float32)
        for _, weight, values in self.signals():
            total += weight * values
        return total

    def scoring(self) -> Scoring:
        """Return the scores of a single left text, split by signal and by word."""
        names, weights, matrices = zip(*self.signals(), strict=True)
        values = np.vstack(matrices).T.astype(float)
        return Scoring(names, values, values * weights, lambda: self._by_word(values[:, 0]))

    def each_side(self, work: Callable[[Side], T]) -> tuple[T, T]:
        """Apply `work` to the left and the right side, only once if they are the same."""
        result = work(self.left)
        return result, result if self.right is self.left else work(self.right)

    def both_ways(self, work: Callable[[Side, Side], Floats]) -> tuple[Floats, Floats]:
        """Apply `work` to (left, right) and to (right, left).

        The last two axes of each result are left × right.
        """
        forth = work(self.left, self.right)
        back = forth if self.right is self.left else work(self.right, self.left)
        return forth, back.swapaxes(-1, -2)

    @cached_property
    def left_weights(self) -> Floats:
        """The weights of the terms of a single left text."""
        return self.weights(self.left).data

    def _by_word(self, totals: Floats) -> Comparison:
        """Split `totals`, one for each right text, among the terms of the one left text."""
        shape = len(self.right), len(self.left.columns)
        relevance, matched_weight, matched = np.zeros(shape), np.zeros(shape), np.full(shape, -1)
        for block in best_matches(*self.each_side(self.weights), self.relevance):
            at = self.left.columns.searchsorted(block.columns)
            relevance[:, at], matched[:, at] = block.relevance.T, block.matched.T
            matched_weight[:, at] = block.weight.T
        amounts = self.amounts(relevance, matched, matched_weight)
        parts = amounts * ratio(totals, amounts.sum(axis=1))[:, None]
        features, wf = np.append(self.features, -1), self.wf()
        return Comparison(
            features[self.left.columns],
            features[matched],
            relevance,
            parts,
            None if wf is None else wf[0],
        )


def ratio(above: Floats, below: Floats) -> Floats:
    """Divide, giving 0 where the divisor is not positive."""
    return above / np.where(below > 0, below, np.inf)
