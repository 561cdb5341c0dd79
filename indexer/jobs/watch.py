"""Keeping every companion in a cluster current, as `serve --enrich-writes` does."""

import logging
import time
from contextlib import suppress
from threading import Event

from senserank.engine.cluster import Cluster
from senserank.engine.errors import EngineError
from senserank.indexer.jobs.dispatcher import Dispatcher
from senserank.indexer.jobs.enrich import Follower, Unenriched
from senserank.indexer.jobs.rejects import Rejects
from senserank.indexer.jobs.runner import Runner, RunOptions
from senserank.mappings.model_store import Store
from senserank.semantics.errors import InputError

log = logging.getLogger(__name__)

MIN_PAUSE, MAX_PAUSE = 2.0, 30.0  # seconds; between these, as long as the last round took


def watch_all(cluster: Cluster, stop: Event) -> None:
    """Follows each name that `index` or `enrich` was given, until `stop` is set."""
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
                if record.is_named or record.format == 1
            }
        except (EngineError, InputError) as error:
            log.warning(f"Cannot list the enriched indexes: {error}")
        for follower in followers.values():
            with suppress(Unenriched):
                if not stop.is_set():
                    follower.catch_up_if_possible()
        pause = min(max(time.monotonic() - start, MIN_PAUSE), MAX_PAUSE)
