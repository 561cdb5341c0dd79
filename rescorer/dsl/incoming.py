"""A request as a caller sent it: its switches, who sent it, and the searches in it."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import quote, unquote

from senserank.rescorer.catalog import Scope
from senserank.rescorer.dsl.query_text import QueryText
from senserank.rescorer.dsl.routes import without_template
from senserank.rescorer.dsl.widen import FALLBACK, Widening
from senserank.rescorer.dsl.wrappers import unwrapped
from senserank.rescorer.plans import Declined, OverLimit
from senserank.rescorer.request import read_object, read_search
from senserank.rescorer.size_limits import check_multi_search

# As the parameter senserank_NAME or the header X-Senserank-NAME.
SWITCHES = {
    "widen": ("true", "false", FALLBACK),
    "rescore": ("true", "false"),
    "ranks": ("true", "false"),
}

_NO_CREDENTIALS = (  # beginnings of header names
    *("accept", "content-", "user-agent", "referer", "x-senserank-", "x-elastic-client-meta"),
    *("x-opaque-id", "x-request-id", "x-correlation-id", "x-amzn-trace-id", "x-cloud-trace-"),
    *("traceparent", "tracestate", "baggage", "b3", "x-b3-", "x-datadog-", "sentry-trace"),
    *("elastic-apm-", "uber-trace-id"),
)
HEADER_KEYS = {  # those of a multi-search that mean the same as a search's parameters
    *("index", "routing", "preference", "search_type", "request_cache", "expand_wildcards"),
    *("ignore_unavailable", "allow_no_indices", "allow_partial_search_results"),
}


@dataclass(frozen=True)
class Request:
    """A search or multi-search as a caller sent it."""

    path: str
    parameters: Mapping[str, str]  # without our switches
    body: bytes
    switches: Mapping[str, Widening] = field(default_factory=dict)
    caller: Hashable = None  # what is learnt as one caller serves no other

    @property
    def is_multi_search(self) -> bool:
        """Whether its body has several searches, each after a header line."""
        return without_template(self.path).endswith("_msearch")

    @property
    def index(self) -> str:
        """The indexes that its path names."""
        path = without_template(self.path).removesuffix("_msearch").removesuffix("_count")
        return unquote(Scope(path).expression)

    @property
    def words(self) -> str | None:
        """The user's words in a plain search, or None if it has none that can be told."""
        try:
            search = read_search(self.path, self.parameters, self.body)
            return QueryText(unwrapped(search.body.get("query")), None).text
        except (Declined, OverLimit):
            return None

    def switched(self, **switches: Widening) -> "Request":
        """Return the request with these switches set."""
        return replace(self, switches={**self.switches, **switches})

    def line_pairs(self) -> list[tuple[bytes, bytes]]:
        """Return the header and the body of each search of a multi-search. Raises Declined."""
        check_multi_search(self.body)
        *lines, last = self.body.split(b"\n")
        if last.strip() or not lines or len(lines) % 2 or not lines[0].strip():
            raise Declined("not-json")
        return list(zip(lines[::2], lines[1::2], strict=True))

    def single(self, header: bytes, body: bytes) -> "Request":
        """Return one search of a multi-search as a request of its own. Raises Declined."""
        options = {name: _as_text(value) for name, value in read_object(header).items()}
        if not options.keys() <= HEADER_KEYS or not options.get("index", "*").strip("."):
            raise Declined("unknown-feature")
        index = quote(options.pop("index", ""), safe=",*")
        usual, _, template = self.path.rstrip("/").rpartition("/_msearch")
        parameters = {**self.parameters, **options}
        parameters.pop("max_concurrent_searches", None)
        path = f"{f'/{index}' if index else usual}/_search{template}"
        return replace(self, path=path, parameters=parameters, body=body)

    def searches(self) -> list["Request"]:
        """Return its searches. One that can't be read has the request's own path, and no body."""
        try:
            pairs = self.line_pairs() if self.is_multi_search else []
        except Declined:
            pairs = []
        searches = []
        for pair in pairs:
            try:
                searches.append(self.single(*pair))
            except (Declined, OverLimit):
                searches.append(replace(self, body=b""))
        return searches or [self]


def caller_of(headers: Iterable[tuple[str, str]]) -> Hashable:
    """Tell callers apart by their headers. Any may be a credential, unless known to be none."""
    return hash(frozenset(pair for pair in headers if not pair[0].startswith(_NO_CREDENTIALS)))


def switches_in(parameters: dict[str, str], headers: Mapping[str, str]) -> dict[str, Widening]:
    """Read our switches, and take them out of the parameters, which the engine would refuse."""
    given = {
        name: parameters.pop(f"senserank_{name}", headers.get(f"x-senserank-{name}"))
        for name in SWITCHES
    }
    switches = {name: value.lower() for name, value in given.items() if value is not None}
    for name, value in switches.items():
        if value not in (allowed := SWITCHES[name]) and value:
            raise OverLimit(f"senserank_{name} must be {' or '.join(allowed)}")
    return {name: FALLBACK if v == FALLBACK else v != "false" for name, v in switches.items()}


def _as_text(value: Any) -> str:
    """Spell a value of a multi-search's header as the parameter of a search."""
    if isinstance(value, list):
        return ",".join(map(_as_text, value))
    if not isinstance(value, str | bool):
        raise Declined("unknown-feature")
    return value if isinstance(value, str) else str(value).lower()
