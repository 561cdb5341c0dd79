"""`senserank.changed_queries`, the Python form of `evaluate retrieval` without judgments."""

from pathlib import Path
from typing import Literal

from opensearchpy import OpenSearch

from senserank.api.connection import connect
from senserank.api.own_query_choice import Template, own_query
from senserank.evaluation.changes import Changes, changes_in
from senserank.evaluation.collection import read_queries
from senserank.evaluation.retrieval import compared
from senserank.indexer.readers.corpus import PathName


def changed_queries(
    queries: PathName,
    index: str,
    *,
    template: Template | None = None,
    window: int = 100,
    widen: bool | Literal["fallback"] = False,
    client: OpenSearch | None = None,
    url: str | None = None,
) -> Changes:
    """List the queries whose results senserank changes most. It needs no judgments.

    :param queries: A file with a query on each line, a table with a column "query", a
        queries.jsonl, or a folder that has one.
    :param index: The name of an enriched index, alias or data stream.
    :param template: The application's request, as a file or a dict, with {{query}} for the user's
        words. Default: `search` is compared with a multi_match on the enriched fields.
    :param window: With a template, how many of the engine's best hits to rescore.
    :param widen: With a template, as for `serve`.
    :param client: An opensearch-py client of the cluster. Give this or `url`.
    :param url: The cluster's URL. Default: SENSERANK_URL, else the local stack.
    :return: Both top 10s of each query, the most changed first.
    """
    own, texts = own_query(template, index, window, widen), read_queries(Path(queries))
    baseline, answers = compared(connect(client, url), index, texts, own)
    return changes_in(answers, texts, baseline)
