"""The page that shows BM25 beside senserank, and the data behind it."""

import re
from base64 import b64encode
from collections.abc import Hashable, Mapping
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import Any
from urllib.parse import quote

from senserank.engine import wire
from senserank.engine.search import EngineHit, hits_in
from senserank.rescorer.catalog import Scope
from senserank.rescorer.dsl.incoming import Request
from senserank.rescorer.dsl.rescorer import Rescorer
from senserank.rescorer.explain import MEANINGS
from senserank.rescorer.plans import Call, Declined, OverLimit, Plan, Refused, Reply, ask
from senserank.rescorer.proxy.exchange import JSON
from senserank.rescorer.target import Target

_SHOWN = 10
_EXCERPT = 300
_PRIVATE = [("cache-control", "no-store"), ("x-content-type-options", "nosniff")]


def search_path(index: str) -> str:
    """Return the path that searches an index or pattern that a caller has named."""
    if not index.strip(".") or len(index) > 1000:
        raise OverLimit("name an index")
    return f"/{quote(index, safe=',*', errors='replace')}/_search"


def page(index: str | None) -> Plan[Reply]:
    """Serve the page to a caller whom the cluster admits, if only to one index."""
    reply = yield Call("/", {}, None, "GET")
    if reply.status == 403:
        yield from ask(search_path(index or "*"), {}, {"size": 0, "terminate_after": 1})
    elif reply.status != 200:
        raise Refused(reply)
    return _page()


@cache
def _page() -> Reply:
    """Load the page, with a policy that lets only its own script and style run."""
    html = (files(__package__) / "page.html").read_bytes()
    style, script = (
        b64encode(sha256(code).digest()).decode()
        for code in re.findall(rb"<(?:style|script)>(.*?)</(?:style|script)>", html, re.DOTALL)
    )
    policy = (
        f"default-src 'none'; style-src 'sha256-{style}'; script-src 'sha256-{script}'; "
        "connect-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'"
    )
    kind = ("content-type", "text/html; charset=utf-8")
    return Reply(200, html, [kind, ("content-security-policy", policy), *_PRIVATE])


def indexes(rescorer: Rescorer, usual: str | None) -> Plan[Reply]:
    """List the enriched indexes that the caller may search."""
    target = yield from rescorer.catalog.look(Scope(search_path(usual or "*")))
    names = [usual] if usual else sorted(target.records.own) if target else []
    return Reply(200, wire.encode(names), [JSON, *_PRIVATE])


def comparison(rescorer: Rescorer, parameters: Mapping[str, str], caller: Hashable) -> Plan[Reply]:
    """Run the page's query with and without rescoring, and return both lists."""
    path = search_path(parameters.get("index", ""))
    target = yield from rescorer.catalog.look(Scope(path))
    if target is None:
        raise OverLimit("this index is not enriched; run `senserank enrich` on it")
    match = {
        "query": parameters.get("q", ""),
        "fields": target.leading.fields.names,
        "type": "cross_fields",
    }
    body = {"query": {"multi_match": match | {"lenient": True}}, "size": _SHOWN}
    switches = {"widen": parameters.get("widen") == "true"}
    request = Request(path, {"explain": "true"}, wire.encode(body), switches, caller)
    try:
        rescored, plain, places = yield [
            rescorer.rescore(request),
            ask(path, {}, body),
            ask(path, {}, body | {"size": rescorer.window, "_source": False}),
        ]
    except Declined as reason:
        raise OverLimit(f"this query can't be rescored ({reason})") from None
    bm25, ours, ranked = map(hits_in, (plain.body, wire.encode(rescored.answer), places.body))
    rescored_hits = [_shown(hit, ranked, target) for hit in ours]
    for hit, explanation in zip(rescored_hits, rescored.explanations, strict=False):
        if explanation:
            hit["explanation"] = explanation
    shown = {
        "bm25": [_shown(hit, ours, target) for hit in bm25],
        "senserank": rescored_hits,
        "meanings": MEANINGS,
    }
    return Reply(200, wire.encode(shown), [JSON, *_PRIVATE])


def _shown(hit: EngineHit, others: list[EngineHit], target: Target) -> dict[str, Any]:
    """Return what the page shows of a hit, with its rank among the `others`."""
    title, text = target.index(hit.index).fields.text_of(hit.source)
    keys = [(other.index, other.id, other.routing) for other in others]
    key = (hit.index, hit.id, hit.routing)
    return {
        "id": hit.id,
        "score": hit.score,
        "title": title[:_EXCERPT],
        "text": f"{text[:_EXCERPT]}…" if len(text) > _EXCERPT else text,
        "other_rank": keys.index(key) + 1 if key in keys else None,
    }
