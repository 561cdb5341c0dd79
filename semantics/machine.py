"""What this process may use."""

import math
import os
import sys
from contextlib import suppress
from pathlib import Path

_CGROUP = Path("/sys/fs/cgroup")  # in a container, its own
# In cgroup v2 and v1: the CPU time that may be used in each period, and that period's length.
_QUOTA_FILES = (("cpu.max",), ("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"))


def cores() -> int:
    """Return the number of CPU cores that this process may keep busy."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    for names in _QUOTA_FILES:
        with suppress(OSError):
            quota, period = " ".join((_CGROUP / name).read_text() for name in names).split()
            if quota not in ("max", "-1"):
                return min(count or 1, math.ceil(int(quota) / int(period)))
    return count or 1


def cache_root() -> Path:
    """Return the folder for things that can be obtained again."""
    from platformdirs import user_cache_path  # `import senserank` seldom needs it

    return Path(os.environ.get("SENSERANK_CACHE") or user_cache_path("senserank"))


def place_compiled_code() -> None:
    """Have Numba keep its code in our cache if it can't do so beside the source.

    Its own second choice is the home folder, and if that is read-only too it raises.
    """
    beside = Path(__file__).with_name("__pycache__")
    is_writable = os.access(beside if beside.exists() else beside.parent, os.W_OK | os.X_OK)
    if not is_writable and not os.environ.get("NUMBA_CACHE_DIR"):
        os.environ["NUMBA_CACHE_DIR"] = str(cache_root() / "numba")
        if numba := sys.modules.get("numba"):  # it has read its settings already
            numba.config.reload_config()
