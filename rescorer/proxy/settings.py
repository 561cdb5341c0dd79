"""What `senserank serve` was started with."""

import math

import msgspec

from senserank.rescorer.dsl.rescorer import check_window
from senserank.rescorer.dsl.widen import Widening, check_widening
from senserank.rescorer.profile_cache import check_cache_size
from senserank.semantics.errors import InputError


class Settings(msgspec.Struct, frozen=True):
    """The options that each worker process of the proxy needs."""

    url: str  # may hold our own credentials
    index: str | None  # for the page and for reranking
    window: int
    widen: Widening
    cache_size: float  # megabytes of profiles in each process
    max_body: int  # bytes of a search
    timeout: float  # seconds of a search

    def __post_init__(self) -> None:
        check_window(self.window)
        check_widening(self.widen)
        check_cache_size(self.cache_size)
        if not (0 < self.timeout < math.inf and self.max_body > 0):
            raise InputError("the time-out and the largest body must be above 0")
