"""The searches of a multi-search in step, so that each phase of them all is one request."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar
from urllib.parse import unquote

import msgspec

from senserank.engine import wire
from senserank.rescorer.catalog import Scope
from senserank.rescorer.dsl.incoming import HEADER_KEYS
from senserank.rescorer.plans import Call, Plan, Reply

T = TypeVar("T")

MAX_BUNDLED = 25  # searches; their windows are all in memory at once

_FOR_ALL = {"typed_keys", "rest_total_hits_as_int", "max_concurrent_searches"}
_SENDABLE = HEADER_KEYS | _FOR_ALL  # the engine takes no others in a multi-search


class _Ended(NamedTuple):
    result: Any


class _Answers(msgspec.Struct):
    responses: list[msgspec.Raw]


class _Answer(msgspec.Struct):
    status: int = 200


def in_step(plans: Sequence[Plan[T]], path: str, parameters: Mapping[str, str]) -> Plan[list[T]]:
    """Run the plans of a multi-search, which came to this path with these parameters."""
    shared = {name: value for name, value in parameters.items() if name in _FOR_ALL}
    results: list[T] = []
    for start in range(0, len(plans), MAX_BUNDLED):
        results += yield from _in_step(plans[start : start + MAX_BUNDLED], path, shared)
    return results


def _in_step(plans: Sequence[Plan[T]], path: str, shared: dict[str, str]) -> Plan[list[T]]:
    states = yield [_until_phase(plan, None) for plan in plans]
    while waiting := [row for row, state in enumerate(states) if isinstance(state, Call)]:
        calls = [states[row] for row in waiting]
        replies: Sequence[Reply | Exception]
        try:
            replies = yield from _as_one(calls, path, shared)
        except Exception as error:  # each search deals with it as if it had been sent alone
            replies = [error] * len(calls)
        resumed = yield list(map(_until_phase, (plans[row] for row in waiting), replies))
        for row, state in zip(waiting, resumed, strict=True):
            states[row] = state
    return [state.result for state in states]


def _until_phase(plan: Plan[T], given: Any) -> Plan[Call | _Ended]:
    """Resume a plan with a result or an exception, until it has a call to bundle or ends."""
    while True:
        try:
            step = plan.throw(given) if isinstance(given, Exception) else plan.send(given)
        except StopIteration as end:
            return _Ended(end.value)
        if isinstance(step, Call) and step.may_bundle and step.parameters.keys() <= _SENDABLE:
            return step
        try:
            given = yield step
        except Exception as error:
            given = error


def _as_one(calls: list[Call], path: str, shared: dict[str, str]) -> Plan[list[Reply]]:
    """Send searches as one multi-search or, if the engine won't have that, one by one."""
    usual = path.rpartition("/_msearch")[0]
    body = b"".join(b"%b\n%b\n" % (_header(call, usual), call.body or b"{}") for call in calls)
    works = [call.meanwhile for call in calls if call.meanwhile]
    reply = yield Call(f"{usual}/_msearch", shared, body, meanwhile=_all_of(works))
    try:
        answers = wire.decode(reply.body, _Answers).responses if reply.status == 200 else []
    except msgspec.DecodeError:  # a source has comments
        answers = []
    if len(answers) != len(calls):
        return (yield list(map(_alone, calls)))
    return [Reply(wire.decode(a, _Answer).status, bytes(a), reply.headers) for a in answers]


def _header(call: Call, usual: str) -> bytes:
    """Write the line that goes before a search, in a multi-search of the `usual` indexes."""
    header = {name: value for name, value in call.parameters.items() if name in HEADER_KEYS}
    if call.path != f"{usual}/_search":
        header["index"] = unquote(Scope(call.path).expression)
    return wire.encode(header)


def _all_of(works: list[Callable[[], object]]) -> Callable[[], object] | None:
    return (lambda: [work() for work in works]) if works else None


def _alone(call: Call) -> Plan[Reply]:
    return (yield call)
