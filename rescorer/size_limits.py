"""How large a search may be. A larger one would hold others up while it is taken apart."""

from senserank.rescorer.plans import Declined

MAX_BYTES = 1_000_000
MAX_VALUES = 100_000  # a `terms` query may have 65,536
MAX_CONTAINERS = 4000  # objects and arrays; the engine's 1,024 clauses take about 3,000
MAX_SEARCHES, MAX_CONTAINERS_OF_ALL = 500, 20_000  # of one multi-search


def check_size(content: bytes, max_containers: int = MAX_CONTAINERS) -> None:
    """Raise Declined for JSON that is too large. Signs within strings count too."""
    if (
        len(content) > MAX_BYTES
        or content.count(b"{") + content.count(b"[") > max_containers
        or content.count(b",") > MAX_VALUES
    ):
        raise Declined("too-large")


def check_multi_search(content: bytes) -> None:
    """Raise Declined for the lines of a multi-search that is too large."""
    check_size(content, MAX_CONTAINERS_OF_ALL)
    if content.count(b"\n") > 2 * MAX_SEARCHES:
        raise Declined("too-large")
