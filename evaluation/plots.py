"""An evaluation as a picture."""

import os
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from senserank.evaluation.metrics import NDCG
from senserank.evaluation.retrieval import Evaluation
from senserank.semantics.errors import InputError

_OURS, _THEIRS, _LOSS = "#1f6fb4", "#9a9a9a", "#d1602a"


def check_plot_path(path: Path) -> None:
    """Called before the work, so that a slip costs no time."""
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"can't tell the plot's format from {path}; end it in .png, .svg or .pdf")
    if not path.parent.is_dir():
        raise InputError(f"cannot write the plot: there is no folder {path.parent}")
    if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError(f"cannot write the plot to {path}")


def plot(evaluation: Evaluation, path: str | os.PathLike[str]) -> None:
    """The means side by side, and what each query gained or lost."""
    figure = Figure((11, 4), dpi=120, layout="constrained")
    means, each = figure.subplots(1, 2, width_ratios=(2, 3))
    figure.suptitle(evaluation.title, parse_math=False)

    metrics, places = evaluation.metrics, np.arange(len(evaluation.metrics))
    for shift, label, colour, values in (
        (-0.2, "BM25", _THEIRS, [metric.bm25 for metric in metrics.values()]),
        (0.2, "senserank", _OURS, [metric.senserank for metric in metrics.values()]),
    ):
        means.bar_label(
            means.bar(places + shift, values, 0.4, label=label, color=colour), fmt="%.3f"
        )
    means.set_xticks(places, [f"{name}\np = {m.p_value:.2g}" for name, m in metrics.items()])
    means.set_yticks(np.linspace(0, 1, 6))
    means.set_ylim(0, 1.2)
    means.legend(loc="upper left", ncols=2, frameon=False)

    gains = np.array([query.gain for query in evaluation.queries])
    each.stairs(np.maximum(gains, 0), fill=True, color=_OURS)
    each.stairs(np.minimum(gains, 0), fill=True, color=_LOSS)
    each.axhline(0, color="black", linewidth=0.6)
    each.set_xlabel(f"queries: {(gains > 0).sum():,} gained, {(gains < 0).sum():,} lost")
    each.set_ylabel(f"{NDCG}, senserank minus BM25")
    figure.savefig(path)
