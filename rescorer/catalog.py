"""Finding the target of a search: its indexes, their records and their model."""

import threading
import time
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from cachetools import LRUCache

from senserank.engine import wire
from senserank.engine.cluster import Cluster
from senserank.engine.errors import EngineError
from senserank.mappings.indexes import IndexState, states_in
from senserank.mappings.lexicon_store import read_entries
from senserank.mappings.model_store import Record, Store, StoredModel
from senserank.mappings.records import choose_records, read_records
from senserank.rescorer.plans import Call, Declined, Plan, ask
from senserank.rescorer.target import Target
from senserank.semantics.ranking.index_lexicon import IndexLexicon

FRESH_SECONDS = 5  # so a new model, a restored index or a changed right is noticed this soon
MAX_IDS_ON_HEAP = 200_000  # ids from doc values cost the engine up to 50 bytes of heap each
_ABSENT_SECONDS = 1
_IDS_SECONDS = 60  # between checks; a hit that has gained a routing only makes its search run again
_MAX_DESCRIBED = 20  # indexes whose mappings are read
_MAX_LISTED = 1000  # indexes, where only a search can name them
_MAX_CACHED_INDEXES = 20_000  # in all targets together
_MAX_MODELS = 32  # they are mapped, not loaded
_WHICH_INDEXES = ("ignore_unavailable", "allow_no_indices", "expand_wildcards")
_PER_SEARCH = ("routing", "preference", "suggest_text")  # these say nothing about the caller
_FLAT = {"flat_settings": "true"}


@dataclass(frozen=True)
class Scope:
    """Where a search looks, and for whom."""

    path: str  # ends with "/_search"
    parameters: Mapping[str, str] = field(default_factory=dict)
    pit: Any = None
    caller: Hashable = None  # what is learnt as one caller serves no other

    @property
    def expression(self) -> str:
        """The indexes, as the path spells them."""
        return self.path.strip("/").removesuffix("_search").strip("/") or "_all"

    @property
    def which_indexes(self) -> dict[str, str]:
        """Those of the parameters that change which indexes the path stands for."""
        return {name: value for name, value in self.parameters.items() if name in _WHICH_INDEXES}

    @property
    def identity(self) -> Hashable:
        """Tells callers apart, also by parameters, since one may hold a token."""
        return self.caller, *(p for p in self.parameters.items() if p[0] not in _PER_SEARCH)

    def ask(self, body: dict[str, Any]) -> Plan[Any]:
        """Run a search for no hits as the caller, and return its answer."""
        body = body | {"size": 0} | ({"pit": self.pit} if self.pit else {})
        reply = yield from ask(self.path, self.which_indexes, body)
        return wire.decode(reply.body)


class _Kept(NamedTuple):
    """A target in the cache, or None for indexes that are not enriched."""

    until: float
    target: Target | None


class Catalog:
    """Looks up the targets of searches, and keeps them and their models.

    `cluster` has our own credential. Safe to share between threads.
    """

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._targets: LRUCache[Hashable, _Kept] = LRUCache(_MAX_CACHED_INDEXES, _weight)
        self._models: LRUCache[str, StoredModel] = LRUCache(_MAX_MODELS)
        self._lexicons: LRUCache[tuple[str, str], IndexLexicon] = LRUCache(_MAX_MODELS)
        self._lock, self._loading = threading.Lock(), threading.Lock()

    def target(self, scope: Scope, *, afresh: bool = False) -> Plan[Target]:
        """Return a search's target, from the cache unless `afresh`.

        Raises Declined if no index is enriched.
        """
        key, now = (scope.path, str(scope.pit), scope.identity), time.monotonic()
        with self._lock:
            until, target = self._targets.get(key, (0.0, None))
            if target and now - _ABSENT_SECONDS < until <= now:  # others go on while we look
                self._targets[key] = _Kept(now + _ABSENT_SECONDS, target)
        if afresh or until <= now:
            target = yield from self.look(scope, target)
            with self._lock:
                seconds = FRESH_SECONDS if target else _ABSENT_SECONDS
                self._targets[key] = _Kept(time.monotonic() + seconds, target)
        if target is None:
            raise Declined("not-enriched")
        return target

    def look(self, scope: Scope, previous: Target | None = None) -> Plan[Target | None]:
        """Look a target up. Returns None if no index is enriched.

        With no `previous` one, this also checks that the caller may search there.
        """
        has_few_indexes = previous is not None and previous.size <= _MAX_DESCRIBED
        states = yield from self._listed(scope, with_mappings=has_few_indexes)
        asked = unquote(scope.expression).split(",")
        store = Store(self._cluster, asked[0])
        # An alias that was added after `enrich` has no record that would outlast a swap.
        if previous and previous.predecessor and len(asked) == 1 and "*" not in asked[0]:
            asked.append(previous.predecessor)
        stored = (yield partial(read_records, store, states, *asked)) if states else {}
        if not stored:
            return None
        wanted = [state for state in states if state.name in stored] or states[:1]
        states = yield from self._with_mappings(states, wanted[:_MAX_DESCRIBED])
        records = choose_records(stored, states, *asked)
        if records.leading is None:
            return None
        model, lexicon = yield partial(self._model_and_lexicon, store, records.leading)
        target = Target(states, records, records.leading, model, lexicon, scope.identity)
        now = time.monotonic()
        if previous and now < previous.ids_known_until and target.has_indexes_of(previous):
            target.has_plain_ids = previous.has_plain_ids
            target.ids_known_until = previous.ids_known_until
        else:
            target.has_plain_ids = yield from _has_plain_ids(scope)
            target.ids_known_until = now + _IDS_SECONDS
        target.predecessor = next(iter(records.own), asked[-1])
        return target

    def model(self, store: Store, model_id: str) -> StoredModel:
        """Return a model, which is loaded only once."""
        if stored := self._loaded(model_id):
            return stored
        with self._loading:  # whoever waited here finds it loaded
            stored = self._loaded(model_id) or store.load_model(model_id)
            with self._lock:
                self._models[model_id] = stored
        return stored

    def _model_and_lexicon(self, store: Store, record: Record) -> tuple[StoredModel, IndexLexicon]:
        """Return an index's model, and its lexicon, whose words are read again only on a change."""
        stored = self.model(store, record.model)
        entries, key = read_entries(store, record), (record.companion, stored.id)
        with self._lock:
            lexicon = self._lexicons.get(key)
        if lexicon is None or lexicon.entries != entries:
            lexicon = IndexLexicon(entries, stored.model)
            with self._lock:
                self._lexicons[key] = lexicon
        return stored, lexicon

    def _loaded(self, model_id: str) -> StoredModel | None:
        with self._lock:
            return self._models.get(model_id)

    def _listed(self, scope: Scope, *, with_mappings: bool) -> Plan[list[IndexState]]:
        """List the indexes of a search, newest first. A caller who may only search gets names."""
        if not scope.pit:
            parameters = {**scope.which_indexes, **_FLAT}
            parameters |= {} if with_mappings else {"filter_path": "-*.mappings"}
            reply = yield Call(f"/{scope.expression}", parameters, None, "GET")
            if reply.status == 200:
                return states_in(wire.decode(reply.body), "")
        # The caller needs no right but to search.
        names = {"terms": {"field": "_index", "size": _MAX_LISTED, "order": {"_key": "desc"}}}
        answer = yield from scope.ask({"terminate_after": 1, "aggs": {"names": names}})
        buckets = answer.get("aggregations", {}).get("names", {}).get("buckets", [])
        return states_in({bucket["key"]: {} for bucket in buckets}, "")

    def _with_mappings(
        self, states: list[IndexState], wanted: list[IndexState]
    ) -> Plan[list[IndexState]]:
        """Add the mappings of the `wanted` indexes: as the caller sees them, else as we do."""
        if all(state.mapping for state in wanted):  # they came with the list
            kept = {state.name for state in wanted}
            return [s if s.name in kept else replace(s, mapping={}) for s in states]
        names = ",".join(state.name for state in wanted)
        reply = yield Call(f"/{quote(names, safe=',')}", _FLAT, None, "GET")
        answer = wire.decode(reply.body) if reply.status == 200 else None
        if answer is None:
            answer = yield partial(self._get_if_allowed, names)
        described = states_in(answer, "")
        if all(state.settings for state in states):
            by_name = {state.name: state for state in described}
            return [by_name.get(state.name, state) for state in states]
        return [*described, *(state for state in states if state.name not in answer)]

    def _get_if_allowed(self, names: str) -> dict[str, Any]:
        try:
            return self._cluster.get(names, **_FLAT) or {}
        except EngineError as error:
            if error.status not in (401, 403):
                raise
            return {}


def _has_plain_ids(scope: Scope) -> Plan[bool]:
    """Whether hits' ids can come from doc values, which is three times faster.

    That costs the engine heap for each document, and gives no routing.
    """
    answer = yield from scope.ask({"track_total_hits": MAX_IDS_ON_HEAP})
    if answer["hits"]["total"]["value"] >= MAX_IDS_ON_HEAP:
        return False
    answer = yield from scope.ask({"query": {"exists": {"field": "_routing"}}})
    return not answer["hits"]["total"]["value"]


def _weight(kept: _Kept) -> int:
    return min(1 + (kept.target.size if kept.target else 0), _MAX_CACHED_INDEXES)
