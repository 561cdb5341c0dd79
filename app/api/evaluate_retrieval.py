"""`senserank.evaluate_retrieval`, the Python form of the command `evaluate retrieval`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from opensearchpy import OpenSearch

from senserank.api.connection import connect
from senserank.api.measure_choice import check_measure, query_ranker
from senserank.api.own_query_choice import Template, own_query
from senserank.evaluation import plots, retrieval
from senserank.evaluation.collection import read_collection
from senserank.evaluation.workspace import indexed
from senserank.indexer.jobs.index import IndexOptions
from senserank.indexer.jobs.runner import RunOptions
from senserank.indexer.readers.corpus import PathName
from senserank.mappings import indexes
from senserank.mappings.records import open_index
from senserank.semantics.errors import InputError
from senserank.semantics.parameters import DEFAULTS, Parameters
from senserank.semantics.similarity import DEFAULT_MEASURE


def evaluate_retrieval(
    folder: PathName,
    index: str | None = None,
    *,
    template: Template | None = None,
    window: int = 100,
    widen: bool | Literal["fallback"] = False,
    split: str | None = None,
    measure: str = DEFAULT_MEASURE,
    parameters: Parameters = DEFAULTS,
    fields: Sequence[str] | None = None,
    pwf_fields: Sequence[str] | None = None,
    id_field: str | None = None,
    plot: PathName | None = None,
    progress: bool = False,
    client: OpenSearch | None = None,
    url: str | None = None,
) -> retrieval.Evaluation:
    """Compare senserank's ranking with a baseline's on judged queries.

    The baseline is the template; else, on an index that exists, a multi_match; else plain BM25.

    :param folder: A collection in BEIR's layout: corpus.jsonl, queries.jsonl and qrels/. For an
        index that exists, it needs no corpus, and may be one table of query text, id and grade.
    :param index: An index that exists is only read. Otherwise the corpus is indexed under this
        name. Default: a temporary index.
    :param template: The application's request, as a file or a dict, with {{query}} for the user's
        words. It is sent to `index` as the proxy would send it.
    :param window: With a template, how many of the engine's best hits to rescore.
    :param widen: With a template, as for `serve`.
    :param split: The file of judgments in qrels/. Default: test, else dev.
    :param measure: The name of the measure that scores, such as "blend" or "paper-a".
    :param parameters: The settings of the papers' measures.
    :param fields: The text fields. Default: those that the index was enriched with, else title and
        text.
    :param pwf_fields: The text fields in which a word counts more. Default: as enriched, or title.
    :param id_field: The field that holds a document's id. Default: _id, else id.
    :param plot: A .png, .svg or .pdf file to draw the result in.
    :param progress: Whether to show a progress bar on standard error.
    :param client: An opensearch-py client of the cluster. Give this or `url`.
    :param url: The cluster's URL. Default: SENSERANK_URL, else the local stack.
    :return: The metrics of both rankers, and what each query gained or lost.
    """
    check_measure(measure, parameters)
    own = own_query(template, index, window, widen)
    if own and measure != DEFAULT_MEASURE:
        raise InputError(f"the proxy scores only by {DEFAULT_MEASURE}; leave out --measure")
    if plot is not None:
        plots.check_plot_path(Path(plot))
    options = IndexOptions(fields, pwf_fields, id_field, RunOptions(progress=progress))
    collection = read_collection(Path(folder), split, ["test", "dev"])
    cluster = connect(client, url, may_install=not own)
    is_ours = index is None or not indexes.resolve(cluster, index)
    with indexed(cluster, collection, index, options, must_exist=bool(own)) as name:
        opened = open_index(cluster, name)
        ranker = query_ranker(measure, parameters, opened.leading.fields, opened.stored.model)
        runs = retrieval.compared(cluster, name, collection.queries, own, ranker, is_ours=is_ours)
        evaluation = retrieval.evaluate(cluster, name, collection, measure, *runs)
    if plot is not None:
        plots.plot(evaluation, plot)
    return evaluation
