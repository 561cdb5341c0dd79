"""Which requests concern us."""

from enum import Enum, auto

_SHOW_DOCUMENTS = {
    *("_search", "_msearch", "_async_search", "_asynchronous_search", "_knn_search"),
    *("_mget", "_source", "_explain", "_update"),
}


class Route(Enum):
    """What a request is, as far as we treat it differently."""

    SEARCH = auto()
    MSEARCH = auto()
    SCROLL = auto()  # and other searches that keep the engine's order
    DOCUMENTS = auto()  # the answer may show old values of ours
    OTHER = auto()


def route_of(method: str, path: str) -> Route:
    """Classify a request by its method and path."""
    parts = path.strip("/").split("/")
    endpoints = set(parts[:2])
    if method in ("GET", "POST"):
        if len(parts) <= 2 and parts[-1] in ("_search", "_msearch"):
            return Route.SEARCH if parts[-1] == "_search" else Route.MSEARCH
        if parts[:2] == ["_search", "scroll"]:
            return Route.SCROLL
        if endpoints & _SHOW_DOCUMENTS or (method == "GET" and "_doc" in endpoints):
            return Route.DOCUMENTS
    return Route.OTHER
