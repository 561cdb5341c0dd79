"""`senserank.enrich`, the Python form of the command `enrich`."""

from collections.abc import Sequence
from threading import Event
from typing import TYPE_CHECKING

from senserank.api.connection import connect
from senserank.api.run_options import run_options
from senserank.indexer.jobs.enrich import EnrichJob, EnrichOptions, EnrichReport
from senserank.indexer.readers.corpus import PathName
from senserank.semantics.errors import InputError

if TYPE_CHECKING:
    from opensearchpy import OpenSearch

MAX_WATCH_SECONDS = 24 * 60 * 60


def enrich(
    index: str,
    *,
    fields: Sequence[str] | None = None,
    pwf_fields: Sequence[str] | None = None,
    language: str | None = None,
    encoder: str | None = None,
    refit: bool = False,
    watch: float | None = None,
    stop: Event | None = None,
    broker: str | None = None,
    processes: int | None = None,
    rate: float | None = None,
    rejects: PathName | None = None,
    progress: bool = False,
    client: "OpenSearch | None" = None,
    url: str | None = None,
) -> EnrichReport:
    """Profile the new and changed documents of an index, and fit a model if it has none.

    The index is only read. The profiles go into a hidden companion index.

    :param index: The name of an index, alias or data stream.
    :param fields: The text fields. Default: those that the index was enriched with, else title and
        text.
    :param pwf_fields: The text fields in which a word counts more. Default: as enriched, or title.
    :param language: The language of the text, as a name or an ISO 639 code. Default: that which was
        chosen before, else that of the fields' analyzer, else that of a sample of the documents.
    :param encoder: An ONNX encoder, as a folder or a name on Hugging Face, whose vectors add a
        signal; or "none". Default: that which was chosen before, else none.
    :param refit: Whether to fit a new model, which is also how to change the fields.
    :param watch: Go on checking for changes, with this many seconds between checks.
    :param stop: An event that ends the watching when it is set.
    :param broker: The URL of a Redis whose workers do the work. Default: this machine does it.
    :param processes: How many processes do the work on this machine; 0 keeps it in this one.
        Default: up to 8 for a long job, if there are more than two cores.
    :param rate: The most documents to process in a second. Default: no limit.
    :param rejects: A file, or a folder for a new file, to write rejected documents to.
    :param progress: Whether to show a progress bar on standard error.
    :param client: An opensearch-py client of the cluster. Give this or `url`.
    :param url: The cluster's URL. Default: SENSERANK_URL, else the local stack.
    :return: A report of how many profiles were written and removed.
    """
    if watch is not None and not 0 < watch <= MAX_WATCH_SECONDS:
        raise InputError(f"the interval is {watch} seconds; it must be above 0 and at most a day")
    run = run_options(broker, rate, rejects, progress, processes)
    options = EnrichOptions(fields, pwf_fields, refit, run, language, encoder)
    return EnrichJob(connect(client, url), index, options).run(watch, stop)
