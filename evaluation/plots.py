"""An evaluation or a clustering as a picture."""

import os
import warnings
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from sklearn.manifold import TSNE

from senserank.evaluation.metrics import NDCG
from senserank.evaluation.retrieval import Evaluation
from senserank.semantics.analysis.chinese import has_han
from senserank.semantics.clustering.clusters import Grouping
from senserank.semantics.errors import InputError

_OURS, _THEIRS, _LOSS = "#1f6fb4", "#9a9a9a", "#d1602a"
_MAX_POINTS, _MAX_NAMED = 1500, 30
_CHINESE_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "WenQuanYi Zen Hei",
    "PingFang SC",
    "SimHei",
)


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


def plot_clusters(grouping: Grouping, path: str | os.PathLike[str]) -> None:
    """A t-SNE map of the similarities, with each cluster's key terms."""
    rows = np.random.default_rng(0).permutation(len(grouping.sample))[:_MAX_POINTS]
    labels, similarity = (
        grouping.labels[grouping.sample[rows]],
        grouping.similarity[np.ix_(rows, rows)],
    )
    own = similarity.diagonal()
    distances = np.sqrt((own[:, None] + own - 2 * similarity).clip(0))
    if len(rows) > 3:
        perplexity = min(30, len(rows) / 4)
        tsne = TSNE(metric="precomputed", init="random", perplexity=perplexity, random_state=0)
        points = tsne.fit_transform(distances)
    else:
        points = np.pad(distances, ((0, 0), (0, 1)))[:, :2]

    installed = {font.name for font in fontManager.ttflist}
    fonts = ["DejaVu Sans", *(name for name in _CHINESE_FONTS if name in installed)]
    figure = Figure((12, 7), dpi=120, layout="constrained")
    axes, sizes = figure.subplots(), np.bincount(grouping.labels)
    colours = colormaps["tab10" if len(sizes) <= 10 else "tab20"]
    for label in np.unique(labels):
        terms = [t[:20] for t in grouping.key_terms[label] if len(fonts) > 1 or not has_han(t)]
        name = f"{label} ({sizes[label]:,})  {', '.join(terms[:4])}" if label < _MAX_NAMED else None
        x, y = points[labels == label].T
        axes.scatter(x, y, 14, color=colours(label % colours.N), label=name)
        axes.annotate(str(label), (np.median(x), np.median(y)), weight="bold")
    axes.set_axis_off()
    figure.legend(loc="outside right upper", frameon=False, prop={"family": fonts, "size": 9})
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(path)
