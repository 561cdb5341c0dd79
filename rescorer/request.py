"""A search request taken apart."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import msgspec

from senserank.engine import wire
from senserank.mappings.indexes import as_list
from senserank.rescorer import response_format
from senserank.rescorer.plans import Declined, OverLimit
from senserank.rescorer.response_format import is_on
from senserank.rescorer.size_limits import check_size

MAX_DEPTH = 200
USUAL_SIZE = 10
_PROBED_BYTES = 100_000  # of a request that is too large to be read

_KEEPS_ORDER = {
    **{name: name for name in ("scroll", "rescore")},
    **dict.fromkeys(("knn", "retriever", "rank", "sub_searches"), "vector"),
    **{name: name.replace("_", "-") for name in ("search_pipeline", "terminate_after", "profile")},
}
# Which documents match, and their scores.
MATCHING = {"query", "post_filter", "min_score", "indices_boost"}
# What every request needs in order to see the same documents and fields.
SETTING = {"pit", "timeout", "runtime_mappings", "derived"}
# What a hit shows.
SHOWING = {
    *("_source", "_source_includes", "_source_excludes", "stored_fields", "docvalue_fields"),
    *("fields", "script_fields", "highlight", "version", "seq_no_primary_term", "explain"),
    "include_named_queries_score",
}
# What the answer has besides hits.
BESIDES = {"aggs", "aggregations", "suggest", "suggest_field"}
BESIDES |= {"suggest_text", "suggest_mode", "suggest_size"}
_KNOWN = MATCHING | SETTING | SHOWING | BESIDES
_KNOWN |= {"from", "size", "collapse", "track_total_hits", "track_scores", "stats"}
_KNOWN |= {"sort", "search_after"}
_WITH_Q = {
    "df": "default_field",
    **{name: name for name in ("default_operator", "analyzer", "analyze_wildcard", "lenient")},
}


@dataclass(frozen=True)
class Search:
    """A search request, with its paging taken out of the body and the parameters."""

    path: str
    parameters: dict[str, str]  # less those that are now in the body
    body: dict[str, Any]
    start: int
    size: int
    keeps_order: str | None  # the reason
    after: list[Any] | None = None  # its `search_after`

    def part(self, names: set[str]) -> dict[str, Any]:
        """Return the members of the body that have these names."""
        return {name: value for name, value in self.body.items() if name in names}

    def parameters_without(self, names: set[str]) -> dict[str, str]:
        """Return the parameters that don't have these names."""
        return {name: value for name, value in self.parameters.items() if name not in names}

    def has_any(self, names: set[str]) -> bool:
        """Whether the body or the parameters have any of these names."""
        return not (names.isdisjoint(self.body) and names.isdisjoint(self.parameters))


def read_object(content: bytes) -> dict[str, Any]:
    """Decode a JSON object. Raises Declined if it is none, and OverLimit if it is too deep."""
    try:
        check_size(content)
    except Declined:
        with suppress(Declined):
            _decoded(content[:_PROBED_BYTES])  # which refuses it if its very start is too deep
        raise
    return _decoded(content)


def _decoded(content: bytes) -> dict[str, Any]:
    try:
        body = wire.decode_exactly(content) if content.strip() else {}
    except (msgspec.DecodeError, UnicodeError):
        raise Declined("not-json") from None
    except RecursionError:
        body = None
    may_be_deep = content.count(b"{") + content.count(b"[") > MAX_DEPTH
    if may_be_deep and (body is None or (isinstance(body, dict | list) and _is_deep(body))):
        raise OverLimit(f"the request is nested more than {MAX_DEPTH} deep")
    if not isinstance(body, dict):
        raise Declined("not-json")
    return body


def read_search(path: str, given: Mapping[str, str], content: bytes) -> Search:
    """Take a search request apart. Raises Declined if it has anything that we don't know."""
    body = read_object(content)
    parameters = {
        name: value for name, value in given.items() if name not in response_format.PARAMETERS
    }
    reasons = [why for name, why in _KEEPS_ORDER.items() if parameters.get(name) or body.get(name)]
    if "vector" in reasons:
        raise Declined("vector")
    if "source" in parameters or not body.keys() <= _KNOWN | _KEEPS_ORDER.keys():
        raise Declined(next(iter(reasons), "unknown-feature"))
    if "q" in parameters:
        options = {inner: parameters.pop(name) for name, inner in _WITH_Q.items() if name in given}
        body["query"] = {"query_string": {"query": parameters.pop("q"), **options}}
    for name in ("explain", "seq_no_primary_term"):
        if parameters.get(name) in ("", "true", "false"):
            body[name] = is_on(parameters.pop(name))
    start, size = (
        _count(parameters.pop(name, body.pop(name, usual))) for name, usual in _PAGING.items()
    )
    if "sort" in parameters:
        body["sort"] = [*as_list(body.get("sort", [])), *_sort_in(parameters.pop("sort"))]
    after = body.pop("search_after", None)
    if after is not None and not (isinstance(after, list) and after and not start):
        raise Declined("search-after")  # the engine will say what is wrong
    if body.get("sort") and not _is_by_score(as_list(body["sort"])[0]):
        reasons.append("sort")
    elif after and "collapse" in body:
        reasons.append("search-after")
    keeps_order = next(iter(reasons), None if size else "no-hits-asked")
    return Search(path, parameters, body, start, size, keeps_order, after)


def read_count(path: str, given: Mapping[str, str], content: bytes) -> Search:
    """Read a `_count` as the search that counts the same hits."""
    if not read_object(content).keys() <= {"query"} or "size" in given:
        raise Declined("unknown-feature")  # the engine will say what is wrong
    search = read_search(f"{path.removesuffix('_count')}_search", {**given, "size": "0"}, content)
    search.body["track_total_hits"] = True
    if "min_score" in search.parameters:
        search.body["min_score"] = search.parameters.pop("min_score")
    return search


_PAGING = {"from": 0, "size": USUAL_SIZE}


def _sort_in(parameter: str) -> list[Any]:
    """Spell the parameter `sort`, such as "_score,price:asc", as a body does."""
    keys = (key.rpartition(":") for key in parameter.split(",") if key)
    return [{field: order} if colon else order for field, colon, order in keys]


def _is_by_score(key: Any) -> bool:
    """Whether a key of a sort is the score, descending."""
    order = key["_score"] if isinstance(key, dict) and [*key][:1] == ["_score"] else None
    if isinstance(order, dict):
        order = order.get("order", "desc")
    return key == "_score" or str(order).lower() == "desc"


def _count(value: Any) -> int:
    """Read a `from` or a `size`."""
    text = str(value)
    if not (text.isascii() and text.isdigit() and len(text) < 10):
        raise Declined("unknown-feature")  # the engine will say what is wrong
    return int(text)


def _is_deep(body: Any) -> bool:
    """Whether a body is nested more than `MAX_DEPTH` deep."""
    level = [body]
    for _ in range(MAX_DEPTH):
        members = (item.values() if isinstance(item, dict) else item for item in level)
        level = [one for many in members for one in many if isinstance(one, dict | list)]
        if not level:
            return False
    return True
