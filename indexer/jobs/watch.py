"""Keeping every companion in a cluster current, as `serve --enrich-writes` does."""

import logging
import time
from threading import Event

from senserank.engine.cluster import Cluster
from senserank.engine.errors import EngineError
from senserank.indexer.jobs.dispatcher import Dispatcher
from senserank.indexer.jobs.follower import Follower, Unenriched
from senserank.indexer.jobs.rejects import Rejects
from senserank.indexer.jobs.runner import Runner, RunOptions
from senserank.mappings import indexes
from senserank.mappings.model_store import Record, Store
from senserank.mappings.records import records_of
from senserank.semantics.errors import InputError

log = logging.getLogger(__name__)

MIN_PAUSE, MAX_PAUSE = 2.0, 30.0  # seconds; between these, as long as the last round took


def watch_all(cluster: Cluster, stop: Event) -> None:
    """Do what `enrich --watch` does for every enriched name, until `stop` is set."""
    store = Store(cluster, "")
    dispatcher = Dispatcher(Runner(cluster, RunOptions()), Rejects("", None))
    followers: dict[str, Follower] = {}
    pause = 0.0
    while not stop.wait(pause):
        start = time.monotonic()
        try:
            followers = {
                name: followers.get(name) or Follower(store, name, dispatcher)
                for name, record in store.all_records().items()
                if record.is_named or record.format == 1 or _has_moved_on(store, name, record)
            }
        except (EngineError, InputError) as error:
            log.warning(f"Cannot list the enriched indexes: {error}")
        for name, follower in followers.items():
            if stop.is_set():
                return
            try:
                follower.catch_up_if_possible()
            except Unenriched:
                pass
            except Exception:  # the proxy goes on serving, so the other indexes must stay current
                log.exception(f"Cannot enrich {name!r}")
        pause = min(max(time.monotonic() - start, MIN_PAUSE), MAX_PAUSE)


def _has_moved_on(store: Store, name: str, record: Record) -> bool:
    """Whether an alias or data stream of an enriched index has been swapped or rolled over."""
    if record.uuid:
        return False
    try:
        states = indexes.resolve(store.cluster, name)
    except EngineError:  # we may have no right to it
        return False
    records = records_of(store, states)
    if records.leading is None or states[0].name in records.own:
        return False
    return not records.own or bool(states[0].data_stream or states[0].alias.get("is_write_index"))
