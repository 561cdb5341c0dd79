"""Running a coroutine from ordinary code."""

import asyncio
import time
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Any, TypeVar

T = TypeVar("T")

_SECONDS_TO_STOP = 0.5  # rattler's threads report back, and panic if Python has exited by then


def run_to_end(work: Coroutine[Any, Any, T]) -> T:
    """Return a coroutine's result, or cancel it on Ctrl-C.

    It gets a thread of its own, since the caller's may run an event loop, as notebooks do.
    """
    with closing(asyncio.new_event_loop()) as loop, ThreadPoolExecutor(1) as thread:
        task = loop.create_task(work)
        try:
            return thread.submit(loop.run_until_complete, task).result()
        except KeyboardInterrupt:
            loop.call_soon_threadsafe(task.cancel)  # or we would wait here for it to end
            time.sleep(_SECONDS_TO_STOP)
            raise
