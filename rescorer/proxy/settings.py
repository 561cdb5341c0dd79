"""What `senserank serve` was started with."""

import math
import re

import msgspec

from senserank.rescorer.dsl.rescorer import check_window
from senserank.rescorer.dsl.widen import Widening, check_widening
from senserank.rescorer.profile_cache import check_cache_size
from senserank.semantics.errors import InputError

USER_HEADER = "X-Senserank-User"
STANDARD_OUTPUT = "-"
LOG_LEVELS = ("debug", "info", "warning", "error")


class Settings(msgspec.Struct, frozen=True):
    """The options that each worker process of the proxy needs."""

    url: str  # may hold our own credentials
    index: str | None  # for the page and for reranking
    window: int
    widen: Widening
    cache_size: float  # megabytes of profiles in each process
    max_body: int  # bytes of a search
    timeout: float  # seconds of a search
    shadow: bool = False
    percent: float = 100  # of users, whose searches are rescored
    sticky_header: str = USER_HEADER  # tells users apart
    access_log: str | None = None  # a path, or STANDARD_OUTPUT
    log_queries: bool = False
    log_level: str = "info"

    def __post_init__(self) -> None:
        check_window(self.window)
        check_widening(self.widen)
        check_cache_size(self.cache_size)
        if not (0 < self.timeout < math.inf and self.max_body > 0):
            raise InputError("the time-out and the largest body must be above 0")
        if not 0 <= self.percent <= 100:
            raise InputError(f"the percentage is {self.percent:g}; it must be from 0 to 100")
        if not re.fullmatch(r"[\w-]+", self.sticky_header, re.ASCII):
            raise InputError(f"{self.sticky_header!r} is not the name of a header")
        if self.log_level not in LOG_LEVELS:
            raise InputError(f"the log level must be one of {', '.join(LOG_LEVELS)}")
        if self.log_queries and not (self.access_log or self.shadow):
            raise InputError("queries are logged only with --access-log or --shadow")
