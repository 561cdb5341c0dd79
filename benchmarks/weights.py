"""Fits the default weights; then refits them without each collection, and without each idea."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from suite import NEVER_FITTED, SEVEN, Suite, open_suite, print_table

from senserank.evaluation.baseline import bm25_run
from senserank.evaluation.metrics import NDCG, per_query
from senserank.evaluation.weight_fit import JudgedWindow, fit_weights
from senserank.rescorer.pipeline import Ranking
from senserank.rescorer.searcher import IndexSearcher
from senserank.semantics.arrays import Floats
from senserank.semantics.model import Model
from senserank.semantics.profiles import Profiles
from senserank.semantics.ranking.blend import SIGNAL_NAMES, all_signals, first_signals
from senserank.semantics.ranking.exact import exactness
from senserank.semantics.ranking.queries import Expansions, Query, Via, read_queries
from senserank.semantics.ranking.query_side import query_side
from senserank.semantics.ranking.window import Window
from senserank.semantics.similarity.comparison import Comparison

PULL = 0.05  # towards equal weights
ROUNDS = 3  # the weights also make the first pass, which two of the signals read
OTHER_KINDS_IMPORTANCE = 0.5
EQUAL = np.full(len(SIGNAL_NAMES), 1 / len(SIGNAL_NAMES))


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
        full = query_side(self.query, self.documents, self.model, self.respelt)
        return replace(full, parts=full.parts / full.wf[:, None])


def without_expansions(via: Via) -> Callable[[Query, Model], Query]:
    def change(query: Query, _model: Model) -> Query:
        kept = query.expansions.via != via
        return replace(
            query, expansions=Expansions(*(part[kept] for part in vars(query.expansions).values()))
        )

    return change


VARIANTS = {
    "senses": Variant(("senses",), query=without_expansions(Via.SENSE)),
    "SVD": Variant(
        ("topic",),
        model=lambda m: replace(m, space=replace(m.space, word_vectors=0 * m.space.word_vectors)),
        query=without_expansions(Via.RELATED),
        documents=lambda documents: replace(documents, vectors=0 * documents.vectors),
    ),
    "`wf` and `share`": Variant(("share",), window=WithoutWf),
    "`wf`": Variant(window=WithoutWf),
    "`pwf`": Variant(
        documents=lambda d: replace(d, table=replace(d.table, prominent_counts=0 * d.table.counts))
    ),
    "the corrections to idf": Variant(
        query=lambda query, model: replace(query, weights=query.counts * model.idf(query.terms))
    ),
    **{f"the `{name}` signal": Variant((name,)) for name in SIGNAL_NAMES},
}


class Trial:
    """One variant's windows on every collection."""

    def __init__(self, suite: Suite, variant: Variant) -> None:
        self._collections = suite.collections
        self._kept = np.array([name not in variant.dropped for name in SIGNAL_NAMES])
        self._windows = {name: dict(gather(suite, name, variant)) for name in suite.collections}
        self._first = {
            (name, key): (first_signals(item.window), exactness(item.window))
            for name, items in self._windows.items()
            for key, item in items.items()
        }

    def fit(self, names: list[str]) -> Floats:
        prior = weights = EQUAL * self._kept
        for _ in range(ROUNDS):
            judged = {name: self._judged(name, weights) for name in names}
            importance = [
                np.full(len(items), (1 if name in SEVEN else OTHER_KINDS_IMPORTANCE) / len(items))
                for name, items in judged.items()
            ]
            windows = [item for items in judged.values() for item in items.values()]
            weights = fit_weights(windows, prior, PULL, np.concatenate(importance))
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
            first, exact = self._first[name, key]
            values = all_signals(item.window, first, named) * self._kept
            grades = self._collections[name].judgments[key]
            judged[key] = JudgedWindow.of(item.ids, values, exact, grades).within(item.window)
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
    names = list(suite.collections)
    fitted_on = [name for name in names if name not in NEVER_FITTED]
    bm25 = {}
    for name, collection in suite.collections.items():
        run = bm25_run(suite.cluster, suite.index(name), collection.queries)
        bm25[name] = per_query(run, collection.judgments)[NDCG].mean()

    def summary(ndcg: Callable[[str], float]) -> list[object]:
        gains = [ndcg(name) / bm25[name] - 1 for name in names if name not in SEVEN] or [0]
        mean = np.mean([ndcg(name) for name in names if name in SEVEN])
        return [f"{mean:.4f}", f"{np.mean(gains):+.1%}", f"{np.median(gains):+.1%}"]

    trial = Trial(suite, Variant())
    weights = trial.fit(fitted_on)
    print_table(["signal", "weight"], zip(SIGNAL_NAMES, weights.tolist(), strict=True))

    left_out = {}
    for name in fitted_on:
        others = [other for other in fitted_on if other.split("-")[0] != name.split("-")[0]]
        left_out[name] = trial.ndcg(name, trial.fit(others))
    left_out["mean of the seven"] = float(np.mean([left_out[n] for n in names if n in SEVEN]))
    print_table(["left out", "nDCG@10"], left_out.items())

    def ablation(label: str, trial: Trial) -> list[object]:
        weights = trial.fit(fitted_on)
        return [label, *summary({name: trial.ndcg(name, weights) for name in names}.__getitem__)]

    rows = [ablation("nothing", trial)]
    rows += (ablation(label, Trial(suite, variant)) for label, variant in VARIANTS.items())
    print_table(["without", "mean of the seven", "other kinds: mean gain", "median gain"], rows)


if __name__ == "__main__":
    main()
