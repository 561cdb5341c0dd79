"""The requests of one search: its query phase, its fetch phase, and all the rest."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec
from msgspec import Raw

from senserank.engine import wire
from senserank.engine.search import MAX_HITS, EngineHit
from senserank.rescorer.plans import Declined, Headers, Plan, Refused, ask
from senserank.rescorer.request import BESIDES, MATCHING, SETTING, SHOWING, Search
from senserank.rescorer.response_format import is_on

Shown = dict[str, Raw]  # a hit, as the engine wrote it

T = TypeVar("T")

_MAX_ROUTINGS = 100  # in one request; each takes three clauses
_JOINS = ("nested", "has_child", "has_parent")
# Without the query, a hit would lack what these give it.
_NEEDS_QUERY = (b'"_name"', b'"inner_hits"', b'"wrapper"', b'"percolate"')
_COUNTING = {"track_total_hits", "stats"}
_SORTING = {"sort", "track_scores"}
_EVERY_HIT = "senserank"  # the name of a query


class Moved(Exception):
    """A document changed between two requests, or its id alone doesn't tell it from another."""


class Found(msgspec.Struct, gc=False):
    """One hit of the query phase."""

    index: str = msgspec.field(name="_index")
    id: str = msgspec.field(name="_id", default="")
    routing: str | None = msgspec.field(name="_routing", default=None)
    seq_no: int = msgspec.field(name="_seq_no", default=-1)
    primary_term: int = msgspec.field(name="_primary_term", default=0)
    score: float | None = msgspec.field(name="_score", default=None)
    fields: dict[str, Any] = {}
    matched_queries: dict[str, float | str] | list[str] | None = None
    sort: list[Raw] | None = None


class _Identity(msgspec.Struct, gc=False):
    """What tells a hit of the fetch phase from others."""

    index: str = msgspec.field(name="_index")
    id: str = msgspec.field(name="_id")
    routing: str | None = msgspec.field(name="_routing", default=None)
    seq_no: int = msgspec.field(name="_seq_no", default=-1)


class _Shards(msgspec.Struct):
    failed: int = 0


@dataclass(frozen=True)
class Envelope:
    """An answer, opened as far as its list of hits."""

    members: dict[str, Raw]
    about_hits: dict[str, Raw]
    headers: Headers

    def hits(self, kind: Any) -> Any:
        """Decode the list of hits as the type `kind`."""
        return wire.decode(self.about_hits.get("hits", b"[]"), kind)


@dataclass(frozen=True)
class Fetcher:
    """Builds and sends the requests of one search, as its caller."""

    search: Search
    parameters: dict[str, str]  # for every request
    by_doc_values: bool  # ids come three times faster, but with no routing
    resends: bool  # the query goes with each fetch
    max_size: int = MAX_HITS  # hits in one answer; the index's `max_result_window` may be lower

    def window(
        self, size: int, named: dict[str, Any], with_scores: bool, meanwhile: Callable[[], object]
    ) -> Plan[tuple[Envelope, list[Found]]]:
        """Run the query phase. Each hit says which of the `named` queries it matches.

        Those queries change no match or score. `meanwhile` is called while the engine works.
        """
        body = without_inner_hits(self.search.part(MATCHING | SETTING | _COUNTING | _SORTING))
        body |= {"size": size, "seq_no_primary_term": True}
        parameters = self._parameters(SHOWING | BESIDES)
        if self.by_doc_values:
            body |= {"stored_fields": "_none_", "docvalue_fields": ["_id"]}
        else:
            body["_source"] = False
        if collapse := self.search.body.get("collapse"):
            body["collapse"] = {"field": collapse["field"]}
        if named:
            labelled = [{"bool": {"must": query, "_name": name}} for name, query in named.items()]
            always = [{"match_all": {"_name": _EVERY_HIT}}, *without_inner_hits(labelled)]
            # Document-level security drops the names in the query, but not those in here.
            body["post_filter"] = _beside(body.get("post_filter"), {"bool": {"should": always}})
        if with_scores:
            parameters["include_named_queries_score"] = "true"
        envelope = yield from self._ask(parameters, body, meanwhile)
        found = envelope.hits(list[Found])
        if self.by_doc_values:
            for hit in found:
                hit.id = hit.fields["_id"][0]
        if named and not all(_has_names(hit, with_scores) for hit in found):
            raise Declined("no-named-queries")
        if len(set(map(self._key, found))) < len(found):
            raise Moved
        total = wire.decode(envelope.about_hits.get("total", b"0"))
        least = min(total["value"] if isinstance(total, dict) else total, size)
        if len(found) > size or (len(found) < least and not collapse):
            raise Declined("search-pipeline")  # one that the caller may not know of
        return envelope, found

    def rest(self, start: int, size: int, after: list[Any] | None = None) -> Plan[Envelope]:
        """Send the request as it came, but for another page."""
        body = self.search.body | {"from": start * bool(size), "size": size}
        body |= {"search_after": after} if after else {}
        return self._ask_leniently(self._parameters(set()), body)

    def check_apart(self, window: list[Found], rest: Envelope) -> None:
        """Raise Moved unless the hits beyond the window do lie beyond it."""
        taken = {self._key(hit)[:3] for hit in window}
        for hit in rest.hits(list[Found]):
            if (
                not window
                or self._key(hit)[:3] in taken
                or (hit.score or 0) > (window[-1].score or 0)
            ):
                raise Moved

    def documents(self, wanted: Sequence[Found]) -> Plan[list[EngineHit]]:
        """Read each hit's whole source as it is now, whatever the request asks to be shown."""
        if not wanted:
            return []
        if _has_many_routings(wanted):
            return (yield from _in_halves(self.documents, wanted))
        body = self.search.part(SETTING) | {
            "query": _query_for(wanted),
            "seq_no_primary_term": True,
        }
        body |= {"size": min(2 * len(wanted), self.max_size), "track_total_hits": False}
        try:
            envelope = yield from self._ask(self._parameters(SHOWING | BESIDES | _COUNTING), body)
            found = {
                (hit.index, hit.id, hit.routing): hit for hit in envelope.hits(list[EngineHit])
            }
        except (msgspec.DecodeError, RecursionError):  # the engine stores JSON with comments
            if len(wanted) == 1:
                return [EngineHit(seq_no=wanted[0].seq_no, primary_term=wanted[0].primary_term)]
            return (yield from _in_halves(self.documents, wanted))
        keys = [(hit.index, hit.id, hit.routing) for hit in wanted]
        if not all(key in found for key in keys):
            raise Moved
        return [found[key] for key in keys]

    def page(self, wanted: Sequence[Found]) -> Plan[list[Shown]]:
        """Run the fetch phase: returns each hit with all that the request asks to be shown."""
        if _has_many_routings(wanted):
            return (yield from _in_halves(self.page, wanted))
        showing = self.search.part(SHOWING | {"collapse"})
        parameters = self._parameters(BESIDES | _COUNTING)
        unasked = [] if is_on(showing.get("seq_no_primary_term")) else ["_seq_no", "_primary_term"]
        if parameters.get("stored_fields", showing.get("stored_fields")) in ("_none_", ["_none_"]):
            parameters.pop("stored_fields", None)
            showing |= {"stored_fields": [], "_source": False}  # we need the ids
            unasked += ["_id", "_routing", "_ignored"]
        hits = yield from self._fetch(wanted, showing, parameters)
        for hit in hits:
            for name in unasked:
                hit.pop(name, None)
        return hits

    def _fetch(
        self, wanted: Sequence[Found], showing: dict[str, Any], parameters: dict[str, str]
    ) -> Plan[list[Shown]]:
        """Get the `wanted` hits again, in that order. Raises Moved if one is gone or changed."""
        if not wanted:
            return []
        body = self.search.part(SETTING) | showing
        # Under collapse a filter on ids would leave each group's inner hits with one document.
        collapse = showing.get("collapse")
        chosen = groups_of(wanted, collapse["field"]) if collapse else _query_for(wanted)
        room = 1 if self.by_doc_values else len(wanted)  # for others with the same id
        body |= {
            "query": chosen,
            "size": min(len(wanted) + room, self.max_size),
            "track_total_hits": False,
        }
        if self.resends:
            body |= self.search.part(MATCHING)
            # In the query itself our terms might be highlighted. Only the ids go there, for speed.
            body["post_filter"] = _beside(body.get("post_filter"), chosen)
            if collapse:
                body |= self.search.part(_SORTING)  # it chooses each group's hit
            else:
                ids = {"ids": {"values": [hit.id for hit in wanted]}}
                body["query"] = {"bool": {"must": body["query"], "filter": ids}}
        else:
            body["seq_no_primary_term"] = True
        envelope = yield from self._ask_leniently(parameters, body)
        keys = list(map(self._key, envelope.hits(list[_Identity])))
        by_key = dict(zip(keys, envelope.hits(list[Shown]), strict=True))
        hits = [by_key[key] for key in map(self._key, wanted) if key in by_key]
        if len(hits) < len(wanted) or len(by_key) < len(keys):
            raise Moved
        return hits

    def _key(self, hit: Found | _Identity) -> tuple[object, ...]:
        """Identify a hit across requests.

        Without the query, only an unchanged document is sure to pass its filters still.
        """
        routing = None if self.by_doc_values else hit.routing
        return hit.index, hit.id, routing, None if self.resends else hit.seq_no

    def _parameters(self, without: set[str]) -> dict[str, str]:
        return self.parameters | self.search.parameters_without(without)

    def _ask_leniently(self, parameters: dict[str, str], body: dict[str, Any]) -> Plan[Envelope]:
        try:
            return (yield from self._ask(parameters, body))
        except msgspec.DecodeError:  # a source has comments, which any filter makes the engine drop
            return (yield from self._ask(parameters | {"filter_path": "**"}, body))

    def _ask(
        self, parameters: dict[str, str], body: dict[str, Any], meanwhile: Any = None
    ) -> Plan[Envelope]:
        """Send one request. Raises Declined if a shard failed or timed out."""
        reply = yield from ask(
            self.search.path, parameters, body, meanwhile=meanwhile, may_bundle=True
        )
        members = wire.decode(reply.body, dict[str, Raw])
        if (
            wire.decode(members["_shards"], _Shards).failed
            or bytes(members["timed_out"]) == b"true"
        ):
            # Where ids in doc values are forbidden, only the shards with hits fail.
            raise Refused(reply) if b"id_field_data" in reply.body else Declined("partial-answer")
        return Envelope(members, wire.decode(members["hits"], dict[str, Raw]), reply.headers)


def needs_query(search: Search) -> bool:
    """Whether the fetch phase needs the query, as for highlights or inner hits."""
    if search.has_any({"highlight", "collapse", "script_fields"}) or is_on(
        search.body.get("explain")
    ):
        return True
    text = wire.encode(search.part(MATCHING))
    return any(mark in text for mark in _NEEDS_QUERY)


def _beside(theirs: Any, ours: dict[str, Any]) -> dict[str, Any]:
    """Add a filter of ours to the request's `post_filter`, if it has one."""
    return ours if theirs is None else {"bool": {"filter": [theirs, ours]}}


def _has_names(hit: Found, with_scores: bool) -> bool:
    """Whether the engine has said which of our named queries a hit matches."""
    matched = hit.matched_queries or ()
    return _EVERY_HIT in matched and (isinstance(matched, dict) or not with_scores)


def _has_many_routings(wanted: Sequence[Found]) -> bool:
    """Whether one query for all of these hits would come near the engine's limit on clauses."""
    return len({(hit.index, hit.routing) for hit in wanted}) > _MAX_ROUTINGS


def _in_halves(
    fetch: Callable[[Sequence[Found]], Plan[list[T]]], wanted: Sequence[Found]
) -> Plan[list[T]]:
    first, second = yield [fetch(wanted[: len(wanted) // 2]), fetch(wanted[len(wanted) // 2 :])]
    return first + second


def _query_for(wanted: Sequence[Found]) -> dict[str, Any]:
    """Build a query for just these hits."""
    ids: dict[tuple[str, str | None], list[str]] = {}
    for hit in wanted:
        ids.setdefault((hit.index, hit.routing), []).append(hit.id)

    def filters(index: str, routing: str | None) -> Iterator[Any]:
        yield {"ids": {"values": ids[index, routing]}}
        yield {"term": {"_index": index}}
        if routing is not None:
            yield {"term": {"_routing": routing}}

    groups = [{"bool": {"filter": [*filters(*place)]}} for place in ids]
    return groups[0] if len(groups) == 1 else {"bool": {"should": groups}}


def groups_of(wanted: Sequence[Found], field: str) -> dict[str, Any]:
    """Build a query for the collapsed groups of these hits."""
    keys = [(hit.fields.get(field) or [None])[0] for hit in wanted]
    groups: list[Any] = [{"terms": {field: [key for key in keys if key is not None]}}]
    if None in keys:
        groups.append({"bool": {"must_not": {"exists": {"field": field}}}})
    return {"bool": {"should": groups}}


def without_inner_hits(value: Any, is_join: bool = False) -> Any:
    """Copy a query without its inner hits, which the query phase doesn't need."""
    if isinstance(value, dict):
        return {
            name: without_inner_hits(member, name in _JOINS)
            for name, member in value.items()
            if not (is_join and name == "inner_hits")
        }
    return [*map(without_inner_hits, value)] if isinstance(value, list) else value
