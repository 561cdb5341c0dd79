"""The Python equivalents of the commands that write to a cluster."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from senserank.api.connection import connect, greet, named_cluster
from senserank.indexer.field_checks import no_text
from senserank.indexer.jobs import cleanup, status
from senserank.indexer.jobs.enrich import EnrichJob, EnrichOptions, EnrichReport
from senserank.indexer.jobs.index import IndexJob, IndexOptions, IndexReport
from senserank.indexer.jobs.runner import RunOptions
from senserank.indexer.readers.corpus import Input, PathName, open_corpus
from senserank.mappings import indexes
from senserank.semantics.errors import InputError

if TYPE_CHECKING:
    from opensearchpy import OpenSearch

log = logging.getLogger(__name__)


def index(
    documents: Input,
    index: str,
    *,
    fields: Sequence[str] | None = None,
    pwf_fields: Sequence[str] | None = None,
    id_field: str = "_id",
    encoding: str | None = None,
    broker: str | None = None,
    rate: float | None = None,
    rejects: PathName | None = None,
    progress: bool = False,
    client: "OpenSearch | None" = None,
    url: str | None = None,
) -> IndexReport:
    """Store documents as given, and enrich them: files, folders, or an iterable of dicts.

    They are searchable on return. A bad document is logged and counted in the report, and the
    rest are stored.
    """
    indexes.check_name(index)
    run = _run_options(broker, rate, rejects, progress)
    options = IndexOptions(fields, pwf_fields, id_field, run, encoding)
    with open_corpus(documents) as corpus:
        return IndexJob(connect(client, url, may_install=True), index, corpus, options).run()


def enrich(
    index: str,
    *,
    fields: Sequence[str] | None = None,
    pwf_fields: Sequence[str] | None = None,
    refit: bool = False,
    watch: float | None = None,
    stop: Event | None = None,
    broker: str | None = None,
    rate: float | None = None,
    rejects: PathName | None = None,
    progress: bool = False,
    client: "OpenSearch | None" = None,
    url: str | None = None,
) -> EnrichReport:
    """Enrich the new and changed documents of an index, which is only read.

    With `watch`, it looks again every so many seconds until `stop` is set.
    """
    if watch is not None and not 0 < watch <= 86400:
        raise InputError(f"the interval is {watch} seconds; it must be above 0 and at most a day")
    options = EnrichOptions(
        fields, pwf_fields, refit, _run_options(broker, rate, rejects, progress)
    )
    return EnrichJob(connect(client, url), index, options).run(watch, stop)


def plan_enrich(
    index: str,
    *,
    fields: Sequence[str] | None = None,
    pwf_fields: Sequence[str] | None = None,
    refit: bool = False,
    client: "OpenSearch | None" = None,
    url: str | None = None,
) -> status.EnrichPlan:
    """The work and the disk that `enrich` would need. Writes nothing, and refuses as it would."""
    job = EnrichJob(connect(client, url), index, EnrichOptions(fields, pwf_fields, refit))
    texts = status.drawn_texts(job.cluster, job.states, job.fields)
    if job.must_fit and not any(map(any, texts)):
        raise no_text(index, job.fields, job.states)
    return status.plan(job.store, job.states, job.records, texts, fits_model=job.must_fit)


def unenrich(
    index: str,
    *,
    old_values: bool = False,
    broker: str | None = None,
    rate: float | None = None,
    rejects: PathName | None = None,
    progress: bool = False,
    client: "OpenSearch | None" = None,
    url: str | None = None,
) -> EnrichReport:
    """Remove all that senserank has stored for an index.

    With `old_values`, only take what releases 0.1 and 0.2 added out of its documents.
    """
    options = _run_options(broker, rate, rejects, progress)
    return cleanup.unenrich(connect(client, url), index, options, only_old_values=old_values)


def prune(
    *, dry_run: bool = False, client: "OpenSearch | None" = None, url: str | None = None
) -> cleanup.Pruning:
    """Remove the profiles of deleted documents and indexes, and the models that no index uses."""
    return cleanup.prune(connect(client, url), dry_run=dry_run)


def worker(
    broker: str,
    *,
    concurrency: int | None = None,
    check: bool = False,
    client: "OpenSearch | None" = None,
    url: str | None = None,
) -> None:
    """Run a Celery worker until it is told to stop. `check` only tries the two URLs."""
    from senserank.indexer import tasks
    from senserank.indexer.workers import leases

    broker, cluster = leases.checked_url(broker), named_cluster(client, url)
    if cluster is None:
        raise InputError("a worker needs its cluster's URL: give --url or SENSERANK_URL")
    greet(cluster)
    leases.greet_broker(broker)
    log.info(f"Broker: {leases.shown(broker)}")
    if check:
        return
    if client is not None:
        client.close()  # or the worker's processes would share its sockets
        tasks.use_client(lambda: client)
    elif url is not None:
        os.environ["SENSERANK_URL"] = url
    tasks.run_worker(broker, concurrency)


def _run_options(
    broker: str | None, rate: float | None, rejects: PathName | None, progress: bool
) -> RunOptions:
    return RunOptions(broker, rate, None if rejects is None else Path(rejects), progress)
