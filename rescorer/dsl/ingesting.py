"""Enriching documents on their way into an index. Whatever is in doubt goes in as it came."""

from collections.abc import Iterator
from functools import partial
from urllib.parse import quote, unquote

import msgspec

from senserank.engine import wire
from senserank.mappings.enrichment import enriched
from senserank.mappings.fields import OUR_OBJECT, Source
from senserank.mappings.store import Record, StoredModel
from senserank.rescorer.dsl.catalog import Catalog
from senserank.rescorer.dsl.plans import Call, Plan
from senserank.rescorer.dsl.rescorer import Request

_MOST_INDEXES = 20  # in one request
_BATCH_DOCUMENTS = 500
_FACTS = (
    f"*.mappings.properties.{OUR_OBJECT}.properties.profile.type,"
    "*.settings.index.uuid,*.settings.index.*_pipeline"
)


class _Action(msgspec.Struct):
    index: str = msgspec.field(name="_index", default="")
    pipeline: str = ""


def with_enrichment(request: Request, catalog: Catalog) -> Plan[bytes]:
    """The request's body, with our object spliced into each whole document."""
    parts = request.path.strip("/").split("/")
    index = "" if parts[0] == "_bulk" else unquote(parts[0])
    if request.parameters.get("pipeline", "_none") != "_none":
        return request.body
    is_bulk = "_bulk" in parts[:2]
    lines = request.body.split(b"\n") if is_bulk else [request.body]
    rows: dict[str, list[int]] = {}
    for name, row in _documents_in(lines, index) if is_bulk else [(index, 0)]:
        rows.setdefault(name, []).append(row)
    for name in list(rows)[:_MOST_INDEXES]:
        if found := (yield from _model_of(name, catalog)):
            for at in range(0, len(rows[name]), _BATCH_DOCUMENTS):
                yield partial(_splice, lines, rows[name][at : at + _BATCH_DOCUMENTS], *found)
    return b"\n".join(lines)


def _documents_in(lines: list[bytes], usual: str) -> Iterator[tuple[str, int]]:
    rows = iter(range(len(lines)))
    for row in rows:
        if lines[row].strip():
            try:
                ((kind, action),) = wire.decode(lines[row], dict[str, _Action]).items()
            except (ValueError, msgspec.DecodeError, RecursionError):
                return  # the engine will refuse the request
            source_row = None if kind == "delete" else next(rows, None)
            if source_row and kind in ("index", "create") and not action.pipeline:
                yield action.index or usual, source_row


def _model_of(name: str, catalog: Catalog) -> Plan[tuple[Record, StoredModel] | None]:
    """Asked afresh each time: in an index without our mapping, each sense would become a field."""
    if not name.strip(".") or name.startswith("_"):
        return None
    reply = yield Call(f"/{quote(name, safe='')}", {"filter_path": _FACTS}, None, "GET")
    states = wire.decode(reply.body) if reply.status == 200 else {}
    for state in states.values():
        has_mapping = b'"binary"' in wire.encode(state.get("mappings"))
        # A pipeline may change the text, or send the document to another index.
        pipelines = {v for k, v in state["settings"]["index"].items() if k.endswith("_pipeline")}
        if not has_mapping or pipelines - {"_none"}:
            return None
    records = yield partial(catalog.records, sorted(states, reverse=True)[:_MOST_INDEXES])
    for index, record in records.items():
        return record, (yield partial(catalog.model, index, record))
    return None


def _splice(lines: list[bytes], rows: list[int], record: Record, stored: StoredModel) -> None:
    sources: dict[int, Source] = {}
    for row in rows:
        try:
            source = wire.decode(lines[row], dict[str, msgspec.Raw])
        except (ValueError, msgspec.DecodeError, RecursionError):
            continue
        if OUR_OBJECT not in source:
            sources[row] = source
    texts = [record.fields.text_of(source) for source in sources.values()]
    for row, source in zip(sources, enriched([*sources.values()], texts, stored), strict=True):
        ours = wire.encode({OUR_OBJECT: source[OUR_OBJECT]})[1:]
        lines[row] = lines[row].rstrip()[:-1] + b"," * bool(sources[row]) + ours
