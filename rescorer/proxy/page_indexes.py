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
from senserank.semantics.model import Model

_EXAMPLES = 4
_SAMPLED = 20  # documents, since some give no good example
_MAX_SHUFFLED = 100_000  # documents of each shard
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
    shuffled = {"function_score": {"random_score": {"seed": 1, "field": "_seq_no"}}}
    body = {"query": shuffled, "size": _SAMPLED, "terminate_after": _MAX_SHUFFLED}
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
    query = match("{{query}}", target.schema.searched)  # the baseline of `evaluate` too
    return RequestTemplate(wire.encode({"query": query}))


def _queries_from(hits: list[EngineHit], target: Target) -> list[str]:
    """Make queries of some documents' first words. Those of several words show more."""
    texts = (target.index(hit.index).fields.text_of(hit.source) for hit in hits)
    openings = [_first_words(title or body, target.stored.model) for title, body in texts]
    openings.sort(key=lambda words: len(words) < 2)
    return list(dict.fromkeys(" ".join(words) for words in openings if words))[:_EXAMPLES]


def _first_words(text: str, model: Model) -> list[str]:
    """Return the first few words of a text's first sentence, without stop words."""
    analysis = analyze([text[:_READ_CHARACTERS]], model.wordnet.lexicon, model.language)
    sentences = analysis.word_sentence[:_EXAMPLE_WORDS].tolist()
    return [analysis.word_as_written(at) for at, own in enumerate(sentences) if own == sentences[0]]
