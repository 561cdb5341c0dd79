"""A plan is a generator that yields what it needs done, so sync and async callers share it."""

import asyncio
from collections.abc import Awaitable, Callable, Generator, Sequence
from concurrent.futures import Executor
from functools import partial
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urlencode

from senserank.engine import wire
from senserank.engine.cluster import Cluster
from senserank.engine.errors import reason_in

T = TypeVar("T")

Headers = Sequence[tuple[str, str]]

_MAX_AT_ONCE = 8


class Call(NamedTuple):
    """A request to the engine, made as the caller."""

    path: str
    parameters: dict[str, str]
    body: bytes | None
    method: str = "POST"
    meanwhile: Callable[[], object] | None = None  # work that may be done while the engine works
    may_bundle: bool = False  # with other searches, in one multi-search

    @property
    def is_lines(self) -> bool:
        """Whether the body is JSON lines."""
        return self.path.endswith(("_msearch", "_msearch/template"))


class Reply(NamedTuple):
    """An HTTP response."""

    status: int
    body: bytes
    headers: Headers = ()


# A call; other plans, which may run side by side; or work that would block an event loop.
Step = Call | list["Plan[Any]"] | Callable[[], Any]
Plan = Generator[Step, Any, T]


class Declined(Exception):
    """The request is to go to the engine as it is. The message is a short, fixed reason."""


class Refused(Exception):
    """The engine did not answer a call of ours."""

    def __init__(self, reply: Reply) -> None:
        super().__init__(f"the engine answered {reply.status}: {reason_in(reply.body)}")
        self.reply = reply


class OverLimit(Exception):
    """The request is refused with this message and status."""

    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status


def ask(path: str, parameters: dict[str, str], body: Any, **options: Any) -> Plan[Reply]:
    """Send a `Call` with these options. Raises Refused unless the engine answers 200."""
    content = body if isinstance(body, bytes) else wire.encode(body)
    reply = yield Call(path, parameters, content, **options)
    if reply.status != 200:
        raise Refused(reply)
    return reply


def ask_with_own_rights(call: Call, cluster: Cluster) -> Plan[Reply]:
    """Send a request as the caller or, if it lacks the right, with the credential of `cluster`.

    Only for requests that show no document. Raises Refused unless the engine answers 200.
    """
    reply = yield call
    if reply.status == 403:
        reply = yield partial(_send_on, cluster, call)
    if reply.status != 200:
        raise Refused(reply)
    return reply


def together(*plans: Plan[Any] | None) -> Plan[list[Any]]:
    """Run plans side by side, and return their results. None stands for nothing to do."""
    given = [plan for plan in plans if plan]
    results = iter((yield given) if len(given) != 1 else [(yield from given[0])])
    return [plan and next(results) for plan in plans]


def drive_on(cluster: Cluster, plan: Plan[T]) -> T:
    """Run a plan whose caller is whoever `cluster` speaks for."""
    try:
        return drive(plan, partial(_send_on, cluster))
    except Refused as refusal:
        raise cluster.refusal(refusal.reply.status, refusal.reply.body) from None


def _send_on(cluster: Cluster, call: Call) -> Reply:
    query = f"?{urlencode(call.parameters)}" if call.parameters else ""
    return Reply(*cluster.exchange(call.method, call.path + query, call.body))


def drive(plan: Plan[T], send: Callable[[Call], Reply]) -> T:
    """Run a plan to its end, sending its calls one after another, and return its result."""
    resume: Callable[[Any], Step] = plan.send
    value: Any = None
    while True:
        try:
            step = resume(value)
        except StopIteration as end:
            return end.value
        try:
            if isinstance(step, list):
                value = [drive(part, send) for part in step]
            else:
                value = send(step) if isinstance(step, Call) else step()
            resume = plan.send
        except Exception as error:
            resume, value = plan.throw, error


async def drive_async(
    plan: Plan[T], send: Callable[[Call], Awaitable[Reply]], threads: Executor | None = None
) -> T:
    """Run a plan in an event loop, with blocking work on the loop's threads or on these."""
    resume: Callable[[Any], Step] = plan.send
    value: Any = None
    while True:
        try:
            step = resume(value)
        except StopIteration as end:
            return end.value
        try:
            if isinstance(step, Call) and step.meanwhile:
                soon = asyncio.get_running_loop().call_soon
                soon(soon, step.meanwhile)  # two turns of the loop, in which the request goes out
            if isinstance(step, list):
                value = await _side_by_side(step, send)
            elif isinstance(step, Call):
                value = await send(step)
            else:
                value = await asyncio.get_running_loop().run_in_executor(threads, step)
            resume = plan.send
        except Exception as error:
            resume, value = plan.throw, error


async def _side_by_side(plans: list[Plan[T]], send: Callable[[Call], Awaitable[Reply]]) -> list[T]:
    """Run several plans at once, and raise the first failure after all have ended."""
    results: list[Any] = []
    for at in range(0, len(plans), _MAX_AT_ONCE):
        running = (drive_async(plan, send) for plan in plans[at : at + _MAX_AT_ONCE])
        results += await asyncio.gather(*running, return_exceptions=True)
        if failure := next(
            (item for item in results[at:] if isinstance(item, BaseException)), None
        ):
            raise failure
    return results
