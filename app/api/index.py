"""`senserank.index`, the Python form of the command `index`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from senserank.api.connection import connect
from senserank.api.run_options import run_options
from senserank.indexer.jobs.index import IndexJob, IndexOptions, IndexReport
from senserank.indexer.readers.corpus import Input, PathName, open_corpus
from senserank.mappings import indexes

if TYPE_CHECKING:
    from opensearchpy import OpenSearch


def index(
    documents: Input,
    index: str,
    *,
    fields: Sequence[str] | None = None,
    pwf_fields: Sequence[str] | None = None,
    language: str | None = None,
    encoder: str | None = None,
    id_field: str | None = None,
    folder_name: str | None = None,
    encoding: str | None = None,
    broker: str | None = None,
    processes: int | None = None,
    rate: float | None = None,
    rejects: PathName | None = None,
    progress: bool = False,
    client: "OpenSearch | None" = None,
    url: str | None = None,
) -> IndexReport:
    """Store documents as they are given, and enrich them. They are searchable on return.

    A bad document is logged and counted in the report, and the rest are stored.

    :param documents: The path of a file or folder, several paths, or an iterable of dicts.
    :param index: The index to create or add to.
    :param fields: The text fields. Default: those that the index was enriched with, else title and
        text.
    :param pwf_fields: The text fields in which a word counts more. Default: as enriched, or title.
    :param language: The language of the text, as a name or an ISO 639 code. Default: that which was
        chosen before, else that of the fields' analyzer, else that of a sample of the documents.
    :param encoder: An ONNX encoder, as a folder or a name on Hugging Face, whose vectors add a
        signal; or "none". Default: that which was chosen before, else none.
    :param id_field: The field that holds a document's id. Default: _id, else id.
    :param folder_name: What the ids of a folder's pages begin with. Default: the folder's name.
    :param encoding: The encoding of files that have no byte order mark. Default: UTF-8.
    :param broker: The URL of a Redis whose workers do the work. Default: this machine does it.
    :param processes: How many processes do the work on this machine; 0 keeps it in this one.
        Default: up to 8 for a long job, if there are more than two cores.
    :param rate: The most documents to process in a second. Default: no limit.
    :param rejects: A file, or a folder for a new file, to write rejected documents to.
    :param progress: Whether to show a progress bar on standard error.
    :param client: An opensearch-py client of the cluster. Give this or `url`.
    :param url: The cluster's URL. Default: SENSERANK_URL, else the local stack.
    :return: A report of how many documents were stored and rejected.
    """
    indexes.check_name(index)
    run = run_options(broker, rate, rejects, progress, processes)
    options = IndexOptions(
        fields, pwf_fields, id_field, run, encoding, language, encoder, folder_name
    )
    with open_corpus(documents) as corpus:
        return IndexJob(connect(client, url, may_install=True), index, corpus, options).run()
