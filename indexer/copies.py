"""One run of `enrich --into`, which only reads the original."""

import logging
from contextlib import suppress
from functools import partial
from typing import Any

import msgspec

from senserank.engine.cluster import Cluster
from senserank.engine.errors import EngineError
from senserank.indexer import modelling
from senserank.indexer.enriching import EnrichJob, EnrichOptions
from senserank.indexer.passes import Passes
from senserank.indexer.work.orders import Copy
from senserank.mappings import indexes, pruning
from senserank.mappings.fields import OUR_OBJECT
from senserank.mappings.hazards import FINAL_PIPELINE, has_source, source_gap
from senserank.mappings.indexes import IndexState
from senserank.mappings.store import FORMAT, Record
from senserank.semantics.errors import InputError
from senserank.semantics.model import Model

log = logging.getLogger(__name__)

# The engine sets these itself, or they would stop the copying or start the copy's deletion.
_NOT_COPIED = tuple(
    f"index.{name}"
    for name in """
    uuid creation_date provided_name version. history. verified_ resize. shrink. hidden blocks.
    routing.allocation.initial_recovery remote_store. append_only. gc_deletes final_pipeline
    lifecycle. plugins.index_state_management opendistro.index_state_management
    """.split()  # noqa: SIM905
)


class _Origin(msgspec.Struct, frozen=True):
    uuid: str
    copy_uuid: str
    final_pipeline: str  # which the copy goes without while we write
    format: int = FORMAT


class CopyJob(EnrichJob):
    def __init__(self, cluster: Cluster, index: str, into: str, options: EnrichOptions) -> None:
        modelling.check_not_the_store(into)
        self._into = into
        self._theirs = 0  # documents that others have added to the copy
        self._copy = next(iter(indexes.resolve(cluster, into)), None)
        self._origin: _Origin | None = None
        super().__init__(cluster, index, options)
        self.report.index = into

    def _known_record(self) -> Record | None:
        own = self.store.record(self._copy) if self._copy else None
        if own or self.options.fields or self.options.pwf_fields:
            return own
        return super()._known_record()

    def _check(self) -> None:
        original, copy = self.states[0], self._copy
        if len(self.states) > 1:
            raise InputError(f"{self.index!r} stands for several indexes; copy them one by one")
        if not has_source(original):
            raise InputError(f"{self.index!r} keeps no _source, so its documents can't be read")
        if copy is not None:
            if copy.name != self._into or copy.uuid == original.uuid:
                raise InputError(f"--into needs the name of another index, not {self._into!r}")
            indexes.check_room_for_ours(copy)
            origin = self.store.read(f"copy:{self._into}", _Origin)
            if origin and (origin.uuid, origin.copy_uuid) == (original.uuid, copy.uuid):
                self._origin = origin
            elif copy.measure(self.cluster).has_been_written_to:
                raise InputError(f"{self._into!r} has documents of its own; name a new index")
        if gap := source_gap(original):
            log.warning(
                f"The copy gets only what is in _source, and {self.index!r} has more: {gap}"
            )

    def _prepare(self, model: Model | None) -> None:
        original = self.states[0]
        final = (self._copy or original).settings.get(FINAL_PIPELINE, "_none")
        if self._copy is None:
            indexes.create(self.cluster, self._into, _definition_like(original))
        (copy,) = indexes.existing(self.cluster, self._into)
        if self._origin is None:
            pruning.forget(self.store, self._into)
            self.store.create()
        if self._origin is None or final != "_none":
            self._origin = _Origin(original.uuid, copy.uuid, final)
            self.store.write(f"copy:{self._into}", self._origin)
        if copy.settings.get(FINAL_PIPELINE, "_none") != "_none":
            self._set_final_pipeline("_none")
        if model is not None:
            self._use(model, [copy])
        elif self.record is not None:
            modelling.adopt(self.store, copy, self.record)

    def _finish(self) -> None:
        if self._origin and self._origin.final_pipeline != "_none":
            with suppress(EngineError):
                self._set_final_pipeline(self._origin.final_pipeline)
                return
            log.warning(f"{self._into!r} lacks its final pipeline until this is run again")

    def _set_final_pipeline(self, name: str) -> None:
        self.cluster.request("PUT", (self._into, "_settings"), {FINAL_PIPELINE: name})

    def _pass(self, passes: Passes) -> bool:
        original, (copy,) = self.states[0], indexes.existing(self.cluster, self._into)
        if (record := self.store.record(copy)) is None:
            raise InputError(f"{self._into!r} has been unenriched")
        self.report.model = record.model
        follower = self._follower(original, self._into, record)
        order_for = partial(Copy, follower.target, origin=original.name)
        is_first, has_changed = follower.is_new, passes.follow(follower, order_for)
        # A deletion leaves nothing to find in the original, so the copy is gone through.
        is_due = is_first and has_changed and self._copy is not None
        if is_due or (
            (has_changed or is_first) and self._surplus(copy) + passes.rejects.count > self._theirs
        ):
            passes.over_matches(copy, {"match_all": {}}, order_for)
            self._theirs = self._surplus(copy) + passes.rejects.count
        return has_changed

    def _surplus(self, copy: IndexState) -> int:
        return copy.count(self.cluster) - self.states[0].count(self.cluster)


def _definition_like(original: IndexState) -> dict[str, Any]:
    settings = {k: v for k, v in original.settings.items() if not k.startswith(_NOT_COPIED)}
    mapping = {k: v for k, v in original.mapping.items() if k != "_data_stream_timestamp"}
    mapping["properties"] = (
        mapping.get("properties", {}) | indexes.definition("enrichment")["properties"]
    )
    if includes := mapping.get("_source", {}).get("includes"):
        mapping["_source"] = {**mapping["_source"], "includes": [*includes, OUR_OBJECT]}
    return {"settings": settings, "mappings": mapping}
