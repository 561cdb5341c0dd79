"""Draws an evaluation or a clustering."""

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
from senserank.semantics.arrays import Floats
from senserank.semantics.clustering.clusters import Grouping
from senserank.semantics.errors import InputError

_SENSERANK_COLOUR = "#1f6fb4"
_BM25_COLOUR = "#9a9a9a"
_LOSS_COLOUR = "#d1602a"
_DPI = 120
_BAR_WIDTH = 0.4
_MAX_POINTS = 1500  # t-SNE is slow on more
_MIN_TSNE_POINTS = 4
_MAX_PERPLEXITY = 30
_MAX_LEGEND_CLUSTERS = 30
_MAX_LEGEND_TERMS = 4
_MAX_TERM_LENGTH = 20
_CHINESE_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "WenQuanYi Zen Hei",
    "PingFang SC",
    "SimHei",
)


def check_plot_path(path: Path) -> None:
    """Raise InputError if a plot can't be written to `path`, so that no work is done in vain."""
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"can't tell the plot's format from {path}; end it in .png, .svg or .pdf")
    if not path.parent.is_dir():
        raise InputError(f"cannot write the plot: there is no folder {path.parent}")
    if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError(f"cannot write the plot to {path}")


def plot(evaluation: Evaluation, path: str | os.PathLike[str]) -> None:
    """Draw both rankers' mean metrics side by side, and what each query gained or lost."""
    figure = Figure((11, 4), dpi=_DPI, layout="constrained")
    means, by_query = figure.subplots(1, 2, width_ratios=(2, 3))
    figure.suptitle(evaluation.title, parse_math=False)

    metrics, places = evaluation.metrics, np.arange(len(evaluation.metrics))
    for shift, label, colour, values in (
        (
            -_BAR_WIDTH / 2,
            evaluation.baseline_label,
            _BM25_COLOUR,
            [metric.bm25 for metric in metrics.values()],
        ),
        (
            _BAR_WIDTH / 2,
            "senserank",
            _SENSERANK_COLOUR,
            [metric.senserank for metric in metrics.values()],
        ),
    ):
        means.bar_label(
            means.bar(places + shift, values, _BAR_WIDTH, label=label, color=colour), fmt="%.3f"
        )
    means.set_xticks(places, [f"{name}\np = {m.p_value:.2g}" for name, m in metrics.items()])
    means.set_yticks(np.linspace(0, 1, 6))
    means.set_ylim(0, 1.2)  # leaves room for the legend
    means.legend(loc="upper left", ncols=2, frameon=False)

    gains = np.array([query.gain for query in evaluation.queries])
    by_query.stairs(np.maximum(gains, 0), fill=True, color=_SENSERANK_COLOUR)
    by_query.stairs(np.minimum(gains, 0), fill=True, color=_LOSS_COLOUR)
    by_query.axhline(0, color="black", linewidth=0.6)
    by_query.set_xlabel(f"queries: {(gains > 0).sum():,} gained, {(gains < 0).sum():,} lost")
    by_query.set_ylabel(f"{NDCG}, senserank minus {evaluation.baseline_label}")
    figure.savefig(path)


def plot_clusters(grouping: Grouping, path: str | os.PathLike[str]) -> None:
    """Draw a t-SNE map of the documents, coloured by cluster, with each cluster's key terms."""
    rows = np.random.default_rng(0).permutation(len(grouping.sample))[:_MAX_POINTS]
    labels = grouping.labels[grouping.sample[rows]]
    points = _map_points(grouping.similarity[np.ix_(rows, rows)])

    installed = {font.name for font in fontManager.ttflist}
    fonts = ["DejaVu Sans", *(name for name in _CHINESE_FONTS if name in installed)]
    figure = Figure((12, 7), dpi=_DPI, layout="constrained")
    axes, sizes = figure.subplots(), np.bincount(grouping.labels)
    colours = colormaps["tab10" if len(sizes) <= 10 else "tab20"]
    for label in np.unique(labels):
        name = None
        if label < _MAX_LEGEND_CLUSTERS:
            terms = _legend_terms(grouping.key_terms[label], has_chinese_font=len(fonts) > 1)
            name = f"{label} ({sizes[label]:,})  {terms}"
        x, y = points[labels == label].T
        axes.scatter(x, y, s=14, color=colours(label % colours.N), label=name)
        axes.annotate(str(label), (np.median(x), np.median(y)), weight="bold")
    axes.set_axis_off()
    figure.legend(loc="outside right upper", frameon=False, prop={"family": fonts, "size": 9})
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(path)


def _map_points(similarity: Floats) -> Floats:
    """Place the documents on a plane, so that similar ones are close."""
    own = similarity.diagonal()
    distances = np.sqrt((own[:, None] + own - 2 * similarity).clip(0))
    if len(distances) < _MIN_TSNE_POINTS:  # use the distances to the first two as coordinates
        return np.pad(distances, ((0, 0), (0, 1)))[:, :2]
    perplexity = min(_MAX_PERPLEXITY, len(distances) / _MIN_TSNE_POINTS)
    tsne = TSNE(metric="precomputed", init="random", perplexity=perplexity, random_state=0)
    return tsne.fit_transform(distances)


def _legend_terms(terms: list[str], *, has_chinese_font: bool) -> str:
    """List the first of a cluster's key terms that the installed fonts can draw."""
    drawable = [term for term in terms if has_chinese_font or not has_han(term)]
    return ", ".join(term[:_MAX_TERM_LENGTH] for term in drawable[:_MAX_LEGEND_TERMS])
