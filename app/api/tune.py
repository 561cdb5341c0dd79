"""`senserank.tune`, the Python form of the command `tune`."""

from collections.abc import Sequence
from pathlib import Path

from opensearchpy import OpenSearch

from senserank.api.connection import connect
from senserank.api.own_query_choice import Template, own_query
from senserank.evaluation import tuning
from senserank.evaluation.collection import read_collection
from senserank.evaluation.workspace import indexed
from senserank.indexer.jobs.index import IndexOptions
from senserank.indexer.jobs.runner import RunOptions
from senserank.indexer.readers.corpus import PathName


def tune(
    folder: PathName,
    index: str | None = None,
    *,
    template: Template | None = None,
    split: str | None = None,
    fields: Sequence[str] | None = None,
    pwf_fields: Sequence[str] | None = None,
    id_field: str | None = None,
    progress: bool = False,
    client: OpenSearch | None = None,
    url: str | None = None,
) -> tuning.Tuning:
    """Fit the signals' weights to judged queries, and store them if they beat the defaults.

    :param folder: A collection in BEIR's layout: corpus.jsonl, queries.jsonl and qrels/. For an
        index that exists, it needs no corpus, and may be one table of query text, id and grade.
    :param index: An index that exists is only read. Otherwise the corpus is indexed under this
        name. Default: a temporary index, and no weights are stored.
    :param template: The application's request, as a file or a dict, with {{query}} for the user's
        words. It is sent to `index` as the proxy would send it.
    :param split: The file of judgments in qrels/. Default: train, else dev, else test.
    :param fields: The text fields. Default: those that the index was enriched with, else title and
        text.
    :param pwf_fields: The text fields in which a word counts more. Default: as enriched, or title.
    :param id_field: The field that holds a document's id. Default: _id, else id.
    :param progress: Whether to show a progress bar on standard error.
    :param client: An opensearch-py client of the cluster. Give this or `url`.
    :param url: The cluster's URL. Default: SENSERANK_URL, else the local stack.
    :return: The weights, their cross-validated nDCG@10, and whether they were stored.
    """
    options = IndexOptions(fields, pwf_fields, id_field, RunOptions(progress=progress))
    collection = read_collection(Path(folder), split, ["train", "dev", "test"])
    own = own_query(template, index)
    cluster = connect(client, url)
    with indexed(cluster, collection, index, options, must_exist=bool(own)) as name:
        return tuning.tune(cluster, name, collection, own, store=index is not None)
