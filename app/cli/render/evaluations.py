"""Renders the results of `evaluate` and `tune`."""

from collections.abc import Iterator

from senserank.cli.render.text import excerpt
from senserank.evaluation.changes import Changes
from senserank.evaluation.metrics import NDCG
from senserank.evaluation.retrieval import BM25, Evaluation
from senserank.evaluation.senses import SenseEvaluation
from senserank.evaluation.tuning import FOLDS, Tuning
from senserank.terminal import one_line

_MAX_QUERIES, _MAX_CHANGED = 5, 20
_QUERY_WIDTH = 72


def evaluation_lines(result: Evaluation) -> Iterator[str]:
    """Yield a table of the metrics, and the queries that gained and lost the most."""
    ranker = f"{result.measure} with tuned weights" if result.tuned else result.measure
    yield f"{one_line(result.title)}, {ranker}"
    if result.baseline != BM25:
        yield f"Baseline: {one_line(result.baseline)}"
    yield from _not_rescored_lines(result.not_rescored)
    yield f"\n{'':<12}{result.baseline_label:>7}{'senserank':>11}{'change':>9}{'p':>8}"
    for name, metric in result.metrics.items():
        change = f"{metric.senserank / metric.bm25 - 1:+.1%}" if metric.bm25 else "-"
        means = f"{metric.bm25:7.4f}{metric.senserank:11.4f}"
        yield f"{name:<12}{means}{change:>9}{metric.p_value:8.4f}"
    yield f"{'judged@10':<12}{result.judged['baseline']:7.0%}{result.judged['senserank']:11.0%}"
    yield "judged@10: the share of the top 10s that has a grade. The rest counts as not relevant."
    yield "p: paired randomisation test, two-sided. Below 0.05, a difference is hardly luck."
    for verb, queries in (
        ("gained", [query for query in result.queries if query.gain > 0]),
        ("lost", [query for query in reversed(result.queries) if query.gain < 0]),
    ):
        yield f"\nQueries that {verb} in {NDCG}: {len(queries):,}"
        for query in queries[:_MAX_QUERIES]:
            numbers = f"{query.gain:+.3f} ({query.bm25:.3f} to {query.senserank:.3f})"
            yield f"  {numbers}  {_named(query.id, query.text)}"


def change_lines(result: Changes) -> Iterator[str]:
    """Yield the queries whose top 10 changes most."""
    changed = [query for query in result.queries if query.change]
    yield f"The top 10 changes for {len(changed):,} of {len(result.queries):,} queries"
    yield f"Baseline: {one_line(result.baseline)}"
    yield from _not_rescored_lines(result.not_rescored)
    if changed:
        yield "\nchange  new  query"
        for query in changed[:_MAX_CHANGED]:
            yield f"{query.change:6.2f}{query.new:5}  {_named(query.id, query.text)}"
        yield "change: from 0 for the same order to 1 for no hit in common; the top counts most."
        yield "new: the hits of the top 10 that the baseline's lacks."


def _named(key: str, text: str) -> str:
    return excerpt((text,) if key == text else (key, text), _QUERY_WIDTH)


def _not_rescored_lines(counts: dict[str, int]) -> Iterator[str]:
    if counts:
        yield f"Not rescored: {', '.join(f'{n:,} ({reason})' for reason, n in counts.items())}"


def accuracy_lines(result: SenseEvaluation) -> Iterator[str]:
    """Yield a table of how often senserank and the first-sense baseline chose the right sense."""
    yield f"{'accuracy':<12}{'instances':>10}{'senserank':>11}{'first sense':>13}{'raw text':>10}"
    for name, row in result.accuracy.items():
        figures = f"{row.senserank:11.4f}{row.first_sense:13.4f}{row.raw_text:10.4f}"
        yield f"{name:<12}{row.instances:10,}{figures}"
    yield "Raw text: senserank without the given lemma and part of speech, as when it indexes."


def key_lines(result: SenseEvaluation) -> Iterator[str]:
    """Yield an `instance-id sense-key` line for each disambiguated word."""
    return map(one_line, result.key_lines())


def weight_lines(weights: dict[str, float]) -> Iterator[str]:
    """Yield each signal's weight."""
    return (f"{name:<12}{weight:8.3f}" for name, weight in weights.items())


def tuning_lines(result: Tuning, index: str | None) -> Iterator[str]:
    """Yield what tuning gained, the weights, and whether they were stored for `index`."""
    gain = result.tuned_ndcg - result.default_ndcg
    yield one_line(f"{NDCG} on {result.queries:,} queries ({result.split})".removesuffix(" ()"))
    yield f"  default weights  {result.default_ndcg:.4f}"
    yield f"  tuned weights    {result.tuned_ndcg:.4f}  ({FOLDS}-fold cross-validation)"
    yield f"  gain            {gain:+.4f}  (p = {result.p_value:.4f})"
    yield f"\n{'signal':<12}{'default':>8}{'tuned':>8}"
    for name, weight in result.weights.items():
        yield f"{name:<12}{result.default_weights[name]:8.3f}{weight:8.3f}"
    if result.stored:
        yield f"\nStored for {index}. To undo: senserank tune --reset --index {index}"
    elif result.is_better:
        yield "\nNot stored: name the index that should use these weights with --index"
    else:
        yield "\nNot stored: the tuned weights don't beat the defaults by more than luck would"
