"""Fits the default weights; then refits them without each collection, and without each idea."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np
from suite import GROUPS, Suite, open_suite, print_table

from senserank.evaluation.metrics import NDCG, per_query
from senserank.evaluation.weight_fit import JudgedWindow, fit_weights
from senserank.rescorer.pipeline import Ranking
from senserank.rescorer.searcher import IndexSearcher
from senserank.semantics.arrays import Floats
from senserank.semantics.model import Model
from senserank.semantics.profiles import Profiles
from senserank.semantics.ranking.blend import SIGNAL_NAMES, all_signals, first_signals, in_order
from senserank.semantics.ranking.expansions import Via
from senserank.semantics.ranking.queries import Query, read_queries
from senserank.semantics.ranking.weights import DEFAULT_WEIGHTS
from senserank.semantics.ranking.window import Window
from senserank.semantics.similarity.comparison import Comparison
from senserank.semantics.word_vectors import WordVectors

PULL = 0.05  # towards the prior
ROUNDS = 2  # the weights also make the first pass, which some of the signals read
# `search` has no such signals by default, and `passage` is in another unit.
NOT_FITTED = ("encoder", "engine", "passage")
PRIOR = in_order(
    {name: DEFAULT_WEIGHTS[name] if name in NOT_FITTED else 0.11 for name in SIGNAL_NAMES}
)
TITLE_SIGNALS = ("title", "gist", "focus", "head")


@dataclass(frozen=True)
class Variant:
    dropped: tuple[str, ...] = ()  # signals
    model: Callable[[Model], Model] = lambda model: model
    query: Callable[[Query, Model], Query] = lambda query, _: query
    documents: Callable[[Profiles], Profiles] = lambda documents: documents
    window: type[Window] = Window


class WithoutWf(Window):
    @cached_property
    def comparison(self) -> Comparison:
        full = super().comparison
        return replace(full, parts=full.parts / full.wf[:, None])


def without_expansions(via: Via) -> Callable[[Query, Model], Query]:
    def change(query: Query, _model: Model) -> Query:
        return replace(query, expansions=query.expansions.where(query.expansions.via != via))

    return change


VARIANTS = {
    "senses": Variant(("senses",), query=without_expansions(Via.SENSE)),
    "SVD": Variant(
        ("topic",),
        model=lambda m: replace(m, space=replace(m.space, word_vectors=0 * m.space.word_vectors)),
        query=without_expansions(Via.RELATED),
        documents=lambda documents: replace(documents, vectors=0 * documents.vectors),
    ),
    "word vectors": Variant(
        ("gist",), model=lambda model: replace(model, word_vectors=WordVectors.none())
    ),
    "`wf` and `share`": Variant(("share",), window=WithoutWf),
    "`pwf`": Variant(
        documents=lambda d: replace(d, table=replace(d.table, prominent_counts=0 * d.table.counts))
    ),
    "the corrections to idf": Variant(
        query=lambda query, model: replace(query, weights=query.counts * model.idf(query.terms))
    ),
}
DROPPED = {
    "all four title signals": TITLE_SIGNALS,
    **{f"`{name}`": (name,) for name in SIGNAL_NAMES if name not in ("encoder", "engine")},
}


class Trial:
    """One variant's windows on every collection."""

    def __init__(self, suite: Suite, variant: Variant) -> None:
        self._collections = suite.collections
        self._windows = {name: dict(gather(suite, name, variant)) for name in suite.collections}
        self._first = {
            (name, key): first_signals(item.window)
            for name, items in self._windows.items()
            for key, item in items.items()
        }

    def fit(self, names: list[str], dropped: tuple[str, ...] = ()) -> Floats:
        prior = weights = np.where(np.isin(SIGNAL_NAMES, dropped), 0, PRIOR)
        is_fitted = (prior > 0) & ~np.isin(SIGNAL_NAMES, NOT_FITTED)
        for _ in range(ROUNDS):
            judged = [list(self._judged(name, weights).values()) for name in names]
            importance = np.concatenate([np.full(len(items), 1 / len(items)) for items in judged])
            windows = [replace(w, signals=w.signals * is_fitted) for items in judged for w in items]
            weights = fit_weights(windows, prior, PULL, importance)
        return weights

    def ndcg(self, name: str, weights: Floats) -> float:
        run = {
            key: [self._windows[name][key].ids[row] for row in judged.ranking(weights)]
            for key, judged in self._judged(name, weights).items()
        }
        return float(per_query(run, self._collections[name].judgments)[NDCG].mean())

    def _judged(self, name: str, weights: Floats) -> dict[str, JudgedWindow]:
        judged, named = {}, dict(zip(SIGNAL_NAMES, weights, strict=True))
        for key, item in self._windows[name].items():
            points = all_signals(item.window, self._first[name, key], named).points
            grades = self._collections[name].judgments[key]
            judged[key] = JudgedWindow.of(item.ids, points, item.window, grades)
        return judged


def gather(suite: Suite, name: str, variant: Variant) -> Iterable[tuple[str, Ranking]]:
    searcher = IndexSearcher(suite.cluster, suite.index(name))
    model, texts = variant.model(searcher.target().stored.model), suite.collections[name].queries
    for key, reading in zip(texts, read_queries(list(texts.values()), model), strict=True):
        query = variant.query(reading, model) if isinstance(reading, Query) else None
        if query and (ranking := searcher.ranking(query)):
            documents = variant.documents(ranking.window.documents)
            window = variant.window(query, documents, model, ranking.window.exact_matches)
            yield key, replace(ranking, window=window)


def main() -> None:
    suite = open_suite(__doc__)
    names, trial = list(suite.collections), Trial(suite, Variant())

    def means(ndcg: dict[str, float]) -> list[str]:
        groups = ([ndcg[name] for name in group if name in ndcg] for group in GROUPS.values())
        return [f"{np.mean(figures):.4f}" if figures else "" for figures in groups]

    def ablation(label: str, trial: Trial, dropped: tuple[str, ...]) -> list[str]:
        weights = trial.fit(names, dropped)
        return [label, *means({name: trial.ndcg(name, weights) for name in names})]

    print_table(["signal", "weight"], zip(SIGNAL_NAMES, trial.fit(names).tolist(), strict=True))
    left_out = {
        name: trial.ndcg(name, trial.fit([n for n in names if n != name])) for name in names
    }
    print_table(
        ["left out", "nDCG@10"], [*left_out.items(), *zip(GROUPS, means(left_out), strict=True)]
    )
    rows = chain(
        (ablation(label, trial, dropped) for label, dropped in {"nothing": (), **DROPPED}.items()),
        (ablation(label, Trial(suite, item), item.dropped) for label, item in VARIANTS.items()),
    )
    print_table(["without", *GROUPS], rows)


if __name__ == "__main__":
    main()
