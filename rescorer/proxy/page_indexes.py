"""What the page offers before a search: the indexes, and for each some queries and a template."""

from functools import partial

from senserank.engine import wire
from senserank.engine.search import EngineHit, hits_in
from senserank.rescorer.catalog import Catalog, Scope
from senserank.rescorer.expansion import match
from senserank.rescorer.plans import Call, OverLimit, Plan, Refused, Reply, ask
from senserank.rescorer.proxy.page import data_reply, search_path
from senserank.rescorer.request_template import RequestTemplate
from senserank.rescorer.target import Target
from senserank.semantics.analysis.analyzer import analyze

_EXAMPLES = 4
_SAMPLED = 20  # documents, since some give no example
_EXAMPLE_WORDS = 3
_READ_CHARACTERS = 200


def names(catalog: Catalog, usual: str | None) -> Plan[Reply]:
    """List the enriched indexes that the caller may search and their aliases, `usual` first."""
    try:
        target = yield from catalog.look(Scope(search_path("*")))
    except Refused as refusal:
        if refusal.reply.status != 403 or usual is None:
            raise
        target = None
    found = set(target.records.own) if target else set()
    reply = yield Call("/_alias", {}, None, "GET")
    if reply.status == 200:  # a caller needs no right but to search
        by_index = wire.decode(reply.body)
        found |= {alias for name in found & by_index.keys() for alias in by_index[name]["aliases"]}
    listed = sorted(found - {usual})
    return data_reply([usual, *listed] if usual else listed)


def examples(catalog: Catalog, index: str) -> Plan[Reply]:
    """Give the default template of an index, and some queries made from its documents."""
    target = yield from enriched_target(catalog, Scope(search_path(index)))
    body = {"size": _SAMPLED, "terminate_after": _SAMPLED, "sort": "_doc"}
    reply = yield from ask(search_path(index), {}, body)
    queries = yield partial(_queries_from, hits_in(reply.body), target)
    return data_reply({"queries": queries, "template": default_template(target).content.decode()})


def enriched_target(catalog: Catalog, scope: Scope) -> Plan[Target]:
    """Look up the indexes that the page was asked to search."""
    if target := (yield from catalog.look(scope)):
        return target
    raise OverLimit("this index is not enriched; run `senserank enrich` on it")


def default_template(target: Target) -> RequestTemplate:
    """Return a plain search of the enriched fields, for a user who gives no template."""
    query = match("{{query}}", target.schema.searched, type="cross_fields")
    return RequestTemplate(wire.encode({"query": query}))


def _queries_from(hits: list[EngineHit], target: Target) -> list[str]:
    """Make a query of the first words of each of some documents."""
    model = target.stored.model
    queries = []
    for hit in hits:
        title, body = target.index(hit.index).fields.text_of(hit.source)
        opening = f"{title}\n\n{body}"[:_READ_CHARACTERS]
        analysis = analyze([opening], model.wordnet.lexicon, model.language)
        words = map(analysis.word_as_written, range(len(analysis.word_spelling)))
        by_lower_case = {word.lower(): word for word in words}
        queries.append(" ".join(list(by_lower_case.values())[:_EXAMPLE_WORDS]))
    distinct = list(dict.fromkeys(filter(None, queries)))
    return distinct[:: max(len(distinct) // _EXAMPLES, 1)][:_EXAMPLES]
