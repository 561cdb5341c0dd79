"""Which requests concern us."""

from enum import Enum, auto

_SHOW_DOCUMENTS = {"_mget", "_source", "_update"}
_OTHER_SEARCHES = {
    *("_rank_eval", "_async_search", "_asynchronous_search", "_knn_search", "_rollup_search"),
    *("_fleet_search", "_fleet_msearch", "_mvt", "_sql", "_ppl", "_eql", "_query", "_explain"),
    *("_search", "_msearch"),  # below another path, as of a search application
}
_NOT_SEARCHES = {"point_in_time", "pipeline"}  # below `_search`


class Route(Enum):
    """What a request is, as far as we treat it differently."""

    SEARCH = auto()  # by a template too
    MSEARCH = auto()
    COUNT = auto()
    SCROLL = auto()
    OTHER_SEARCH = auto()  # an endpoint whose hits keep the engine's order
    DOCUMENTS = auto()  # the answer may show old values of ours
    OTHER = auto()


_RESCORABLE = {"_search": Route.SEARCH, "_msearch": Route.MSEARCH, "_count": Route.COUNT}
RESCORABLE = tuple(_RESCORABLE.values())
REASONS = {Route.SCROLL: ["scroll"], Route.OTHER_SEARCH: ["endpoint"]}


def route_of(method: str, path: str) -> Route:
    """Classify a request by its method and path."""
    if method not in ("GET", "POST"):
        return Route.OTHER
    parts = without_template(path).strip("/").split("/")
    if len(parts) <= 2 and parts[-1] in _RESCORABLE:
        return _RESCORABLE[parts[-1]]
    if parts[:2] == ["_search", "scroll"]:
        return Route.SCROLL
    endpoints = set(parts[:2])
    if "_doc" in endpoints:
        return Route.DOCUMENTS if method == "GET" else Route.OTHER
    if endpoints & _SHOW_DOCUMENTS:
        return Route.DOCUMENTS
    is_search = not _OTHER_SEARCHES.isdisjoint(parts) and _NOT_SEARCHES.isdisjoint(parts)
    return Route.OTHER_SEARCH if is_search else Route.OTHER


def without_template(path: str) -> str:
    """Return the path of the plain search or multi-search that a template's path stands for."""
    path = path.rstrip("/")
    is_template = path.endswith(("/_search/template", "/_msearch/template"))
    return path.removesuffix("/template") if is_template else path
