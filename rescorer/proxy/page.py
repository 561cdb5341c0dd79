"""Serving the page that shows a query's hits with and without senserank."""

import re
from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import Any
from urllib.parse import quote

import aiohttp

from senserank.engine import wire
from senserank.rescorer.plans import Call, OverLimit, Plan, Refused, Reply, ask
from senserank.rescorer.proxy.exchange import JSON

_PRIVATE = [("cache-control", "no-store"), ("x-content-type-options", "nosniff")]
_INCLUDED = re.compile(r'<(style|script) data-file="([\w.]+)">')


def search_path(index: str) -> str:
    """Return the path that searches an index or pattern that a caller has named."""
    if not index.strip(".") or len(index) > 1000:
        raise OverLimit("name an index")
    return f"/{quote(index, safe=',*', errors='replace')}/_search"


def data_reply(data: Any) -> Reply:
    """Build the answer to one of the page's requests."""
    return Reply(200, wire.encode(data), [JSON, *_PRIVATE])


def page(index: str | None) -> Plan[Reply]:
    """Serve the page, unless the cluster wants the caller to sign in first.

    After any other failure the page, which holds no data, comes with that failure's status. It
    then meets the failure itself, and puts it in words.
    """
    try:
        yield from _check_admitted(index)
    except Refused as refusal:
        if refusal.reply.status <= 401:  # a redirect or a challenge
            raise
        return _assembled()._replace(status=refusal.reply.status)
    except (aiohttp.ClientError, OSError):
        return _assembled()._replace(status=502)
    return _assembled()


def _check_admitted(index: str | None) -> Plan[None]:
    """Raise Refused unless the cluster admits the caller, if only to one index."""
    reply = yield Call("/", {}, None, "GET")
    if reply.status == 403:
        yield from ask(search_path(index or "*"), {}, {"size": 0, "terminate_after": 1})
    elif reply.status != 200:
        raise Refused(reply)


@cache
def _assembled() -> Reply:
    """Put the style and scripts into the page, with a policy that lets nothing else run."""
    allowed: dict[str, list[str]] = {"style": [], "script": []}

    def include(found: re.Match[str]) -> str:
        tag, code = found[1], _read(found[2])
        allowed[tag].append(f"'sha256-{b64encode(sha256(code.encode()).digest()).decode()}'")
        return f"<{tag}>{code}"

    html = _INCLUDED.sub(include, _read("page.html"))
    policy = "; ".join(
        [
            "default-src 'none'",
            *(f"{tag}-src {' '.join(hashes)}" for tag, hashes in allowed.items()),
            "connect-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'",
        ]
    )
    kind = ("content-type", "text/html; charset=utf-8")
    return Reply(200, html.encode(), [kind, ("content-security-policy", policy), *_PRIVATE])


def _read(name: str) -> str:
    return (files(__package__) / name).read_text("utf-8")
