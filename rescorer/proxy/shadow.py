"""Rescoring searches after they have been answered, to log what would have moved."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from senserank.engine import wire
from senserank.rescorer.dsl.answers import Rescored
from senserank.rescorer.dsl.incoming import Request
from senserank.rescorer.dsl.rescorer import RESCORED, Rescorer, given_up
from senserank.rescorer.fetch import Found
from senserank.rescorer.plans import Call, Refused, Reply, drive
from senserank.rescorer.proxy.reports import Reports

MAX_WAITING = 32  # searches; more are left out
MAX_WAITING_BYTES = 100_000  # in the body of each
BUSY = "busy"

Sender = Callable[[Call], Awaitable[Reply]]


class Shadow:
    """Rescores on a thread of its own, one search at a time. Make it in the event loop."""

    def __init__(self, rescorer: Rescorer, reports: Reports) -> None:
        self._rescorer, self._reports = rescorer, reports
        self._loop, self._thread = asyncio.get_running_loop(), ThreadPoolExecutor(1)
        self._waiting: set[asyncio.Future[Any]] = set()

    def follow(self, request: Request, send: Sender) -> None:
        """Queue the searches of a request that has been answered. `send` speaks for its caller."""
        for search in request.searches():
            if len(self._waiting) >= MAX_WAITING or len(search.body) > MAX_WAITING_BYTES:
                self._reports.shadow_skipped(search, BUSY)
            else:
                running = self._loop.run_in_executor(self._thread, self._rescore, search, send)
                self._waiting.add(running)
                running.add_done_callback(self._waiting.discard)

    async def close(self) -> None:
        """Finish the searches that wait."""
        await asyncio.gather(*self._waiting, return_exceptions=True)
        self._thread.shutdown()

    def _rescore(self, search: Request, send: Sender) -> None:
        async def call(step: Call) -> Reply:
            return await send(step._replace(meanwhile=None))

        def on_loop(step: Call) -> Reply:
            return asyncio.run_coroutine_threadsafe(call(step), self._loop).result()

        try:
            rescored = drive(self._rescorer.rescore(search.switched(ranks=True)), on_loop)
            outcome, moves = rescored.kept_order or RESCORED, _moves(rescored)
        except Exception as error:
            # One search of a multi-search may be wrong, though the whole was answered.
            is_callers = isinstance(error, Refused) and error.reply.status in (400, 403, 404)
            (outcome,), moves = given_up(error).settled(400 if is_callers else 200), {}
        self._loop.call_soon_threadsafe(self._reports.shadowed, search, outcome, moves)


def _moves(rescored: Rescored) -> dict[str, Any]:
    """Describe how a page would have differed from the engine's."""
    if rescored.kept_order:
        return {}
    hits = wire.decode(wire.encode(rescored.hits), list[Found])
    ranks = range(rescored.start + 1, rescored.start + len(hits) + 1)
    moved = [
        {"id": hit.id, "rank": rank, "engine_rank": engine_rank}
        for hit, rank, engine_rank in zip(hits, ranks, rescored.engine_ranks, strict=False)
        if rank != engine_rank
    ]
    new = sum(move["engine_rank"] not in ranks for move in moved)
    return {"hits": len(hits), "new_on_page": new, "moved": moved}
