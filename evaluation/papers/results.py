"""An experiment's results as tables and charts, and paper A's measures of a clustering."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from senserank.semantics.arrays import Floats, Ints

_MAX_PRINTED_COLUMNS = 12  # a long curve shows only some of its points
_MIN_UNMARKED_POINTS = 20  # a curve with fewer gets a dot at each
_BARS_WIDTH = 0.85  # of one column's bars together, where columns are 1 apart
_CHART_WIDTH, _CHART_HEIGHT = 10, 3.4  # in inches


@dataclass(frozen=True)
class Table:
    """One result of an experiment: named rows of figures, with one figure for each column."""

    title: str
    columns: Sequence[str] | Sequence[float]  # numbers make a line chart, names a bar chart
    rows: dict[str, list[float]]
    across: str = ""  # what the columns are

    def markdown(self) -> Iterator[str]:
        """Yield the table as lines of Markdown, under its title."""
        step = math.ceil(len(self.columns) / _MAX_PRINTED_COLUMNS)
        columns = self.columns[::step]
        yield f"### {self.title}\n"
        yield f"| {self.across} | {' | '.join(map(str, columns))} |"
        yield "|---" * (len(columns) + 1) + "|"
        for name, values in self.rows.items():
            yield f"| {name} | {' | '.join(f'{value:.3f}' for value in values[::step])} |"
        yield ""


def draw(tables: Sequence[Table], path: Path) -> None:
    """Draw a chart of each table, one below the other, into an image file."""
    figure = Figure((_CHART_WIDTH, _CHART_HEIGHT * len(tables)), dpi=80, layout="constrained")
    for table, axes in zip(tables, figure.subplots(len(tables), squeeze=False).flat, strict=True):
        places, width = np.arange(len(table.columns)), _BARS_WIDTH / len(table.rows)
        are_names = isinstance(table.columns[0], str)
        for row, (name, values) in enumerate(table.rows.items()):
            if are_names:
                axes.bar(places + (row + 0.5) * width - _BARS_WIDTH / 2, values, width, label=name)
            else:
                marker = "." if len(values) < _MIN_UNMARKED_POINTS else ""
                axes.plot(table.columns, values, marker=marker, label=name)
        if are_names:
            axes.set_xticks(places, table.columns, parse_math=False)
        axes.set(title=table.title, xlabel=table.across)
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    figure.savefig(path)


def by_class(classes: Sequence[str], clusters: Ints) -> tuple[Floats, Floats, Floats]:
    """Return the precision, recall and F of each class's best cluster (equations 23 to 25)."""
    rows = np.unique(classes, return_inverse=True)[1]
    shared = np.zeros((rows.max() + 1, clusters.max() + 1))
    np.add.at(shared, (rows, clusters), 1)
    class_sizes, cluster_sizes = shared.sum(axis=1), shared.sum(axis=0)
    scores = 2 * shared / (class_sizes[:, None] + cluster_sizes)
    best = scores.argmax(axis=1)
    found = shared[np.arange(len(best)), best]
    return found / cluster_sizes[best], found / class_sizes, scores.max(axis=1)


def f_measure(classes: Sequence[str], clusters: Ints) -> float:
    """Return the mean of the classes' F, weighted by their sizes (equation 26)."""
    sizes = np.unique(classes, return_counts=True)[1]
    return float(np.average(by_class(classes, clusters)[2], weights=sizes))
