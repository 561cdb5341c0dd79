"""The Python equivalents of the commands that read judged data."""

from collections.abc import Sequence
from pathlib import Path

from opensearchpy import OpenSearch

from senserank.api.connection import connect
from senserank.api.measure_choice import check_measure, query_ranker
from senserank.evaluation import all_words, plots, retrieval, senses, tuning
from senserank.evaluation.collection import read_collection
from senserank.evaluation.papers import EXPERIMENT_NAMES, runner
from senserank.evaluation.papers.results import Table
from senserank.evaluation.workspace import indexed
from senserank.indexer.jobs.index import IndexOptions
from senserank.indexer.jobs.runner import RunOptions
from senserank.indexer.readers.corpus import PathName
from senserank.mappings.records import open_index
from senserank.semantics.errors import InputError
from senserank.semantics.parameters import DEFAULTS, Parameters
from senserank.semantics.similarity import DEFAULT_MEASURE


def evaluate_retrieval(
    folder: PathName,
    index: str | None = None,
    *,
    split: str | None = None,
    measure: str = DEFAULT_MEASURE,
    parameters: Parameters = DEFAULTS,
    fields: Sequence[str] | None = None,
    pwf_fields: Sequence[str] | None = None,
    id_field: str = "_id",
    plot: PathName | None = None,
    progress: bool = False,
    client: OpenSearch | None = None,
    url: str | None = None,
) -> retrieval.Evaluation:
    """senserank against BM25 on a collection in BEIR's layout.

    An `index` that exists is only read. Otherwise the corpus is indexed: into `index`, or with
    none into one that is deleted afterwards.
    """
    check_measure(measure, parameters)
    if plot is not None:
        plots.check_plot_path(Path(plot))
    options = IndexOptions(fields, pwf_fields, id_field, RunOptions(progress=progress))
    collection = read_collection(Path(folder), split, ["test", "dev"])
    cluster = connect(client, url, may_install=True)
    with indexed(cluster, collection, index, options) as name:
        opened = open_index(cluster, name)
        ranker = query_ranker(measure, parameters, opened.leading.fields, opened.stored.model)
        evaluation = retrieval.evaluate(cluster, name, collection, measure, ranker)
    if plot is not None:
        plots.plot(evaluation, plot)
    return evaluation


def evaluate_senses(
    data: PathName, gold: PathName | None = None, *, keys_out: PathName | None = None
) -> senses.SenseEvaluation:
    """Disambiguate an all-words task. `gold` defaults to the key file beside it, if any."""
    gold_file = Path(gold) if gold else all_words.gold_beside(Path(data))
    documents = all_words.read_task(Path(data))
    keys = all_words.read_keys(gold_file) if gold_file else None
    out = None if keys_out is None else Path(keys_out)
    if out and out.exists() and any(out.samefile(path) for path in (data, gold_file) if path):
        raise InputError(f"{out} is an input; name another file for the keys")
    evaluation = senses.evaluate(documents, keys)
    if out:
        out.write_text("".join(f"{line}\n" for line in evaluation.key_lines()), "utf-8")
    return evaluation


def evaluate_papers(
    data: PathName, out: PathName, *, only: Sequence[str] = EXPERIMENT_NAMES, seeds: int = 5
) -> list[Table]:
    """Run the papers' experiments on a data folder, and write tables and figures to `out`."""
    return list(runner.run(Path(data), Path(out), only, seeds))


def tune(
    folder: PathName,
    index: str | None = None,
    *,
    split: str | None = None,
    fields: Sequence[str] | None = None,
    pwf_fields: Sequence[str] | None = None,
    id_field: str = "_id",
    progress: bool = False,
    client: OpenSearch | None = None,
    url: str | None = None,
) -> tuning.Tuning:
    """Fit the blend's weights to a collection; store them for `index` if they beat the defaults.

    The index is chosen as by `evaluate_retrieval`. With none, nothing is stored.
    """
    options = IndexOptions(fields, pwf_fields, id_field, RunOptions(progress=progress))
    collection = read_collection(Path(folder), split, ["train", "dev", "test"])
    cluster = connect(client, url)
    with indexed(cluster, collection, index, options) as name:
        return tuning.tune(cluster, name, collection, store=index is not None)


def reset_weights(index: str, *, client: OpenSearch | None = None, url: str | None = None) -> None:
    """Put an index back on the default weights."""
    tuning.store_weights(connect(client, url), index, {})
