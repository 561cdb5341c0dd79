"""`senserank.evaluate_retrieval`, the Python form of the command `evaluate retrieval`."""

from collections.abc import Sequence
from pathlib import Path

from opensearchpy import OpenSearch

from senserank.api.connection import connect
from senserank.api.measure_choice import check_measure, query_ranker
from senserank.evaluation import plots, retrieval
from senserank.evaluation.collection import read_collection
from senserank.evaluation.workspace import indexed
from senserank.indexer.jobs.index import IndexOptions
from senserank.indexer.jobs.runner import RunOptions
from senserank.indexer.readers.corpus import PathName
from senserank.mappings.records import open_index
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
    """Compare senserank's ranking with BM25's on judged queries.

    :param folder: A collection in BEIR's layout: corpus.jsonl, queries.jsonl and qrels/.
    :param index: An index that exists is only read. Otherwise the corpus is indexed under this
        name. Default: a temporary index.
    :param split: The file of judgments in qrels/. Default: test, else dev.
    :param measure: The name of the measure that scores, such as "blend" or "paper-a".
    :param parameters: The settings of the papers' measures.
    :param fields: The text fields. Default: those that the index was enriched with, else title and
        text.
    :param pwf_fields: The text fields in which a word counts more. Default: as enriched, or title.
    :param id_field: The field that holds a document's id.
    :param plot: A .png, .svg or .pdf file to draw the result in.
    :param progress: Whether to show a progress bar on standard error.
    :param client: An opensearch-py client of the cluster. Give this or `url`.
    :param url: The cluster's URL. Default: SENSERANK_URL, else the local stack.
    :return: The metrics of both rankers, and what each query gained or lost.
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
