"""Reranking given texts, in Cohere's format."""

import uuid
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from typing import Annotated, Any

import msgspec
import numpy as np

from senserank.engine import wire
from senserank.mappings.fields import Fields
from senserank.rescorer.catalog import Catalog, Scope
from senserank.rescorer.plans import Declined, OverLimit, Plan, Refused, Reply
from senserank.rescorer.proxy.exchange import JSON
from senserank.rescorer.proxy.page import search_path
from senserank.rescorer.target import Target
from senserank.semantics.arrays import Floats
from senserank.semantics.model import Model
from senserank.semantics.no_corpus import model_without_corpus
from senserank.semantics.profiles import Text
from senserank.semantics.ranking.queries import MAX_QUERY_CHARACTERS, Query
from senserank.semantics.ranking.recent_queries import read_query
from senserank.semantics.ranking.relevance import relevance
from senserank.semantics.ranking.steering import steered

PATHS = ("/v1/rerank", "/v2/rerank", "/_senserank/rerank")
MAX_DOCUMENTS = 1000
MAX_CHARACTERS = 50_000  # that are read of each title and text
MAX_RANK_FIELDS = 100
MAX_VALUES = 500_000  # in the JSON; commas within strings count too
_BATCH_CHARACTERS, _DOCUMENT_CHARACTERS = 100_000, 500  # each document costs so many more
_DECIMALS = 8  # OpenSearch's `rerank` processor throws on a longer number


class _RerankRequest(msgspec.Struct):
    query: Annotated[str, msgspec.Meta(max_length=MAX_QUERY_CHARACTERS)]
    documents: Annotated[list[str | dict[str, msgspec.Raw]], msgspec.Meta(max_length=MAX_DOCUMENTS)]
    model: str | None = None
    top_n: Annotated[int, msgspec.Meta(ge=0)] | None = None
    rank_fields: Annotated[list[str], msgspec.Meta(max_length=MAX_RANK_FIELDS)] | None = None
    return_documents: bool | None = False


def rerank(body: bytes, catalog: Catalog, usual_index: str | None, caller: Hashable) -> Plan[Reply]:
    """Answer a request to rank the given documents for a query."""
    if body.count(b",") > MAX_VALUES:
        raise OverLimit(f"the request has more than {MAX_VALUES:,} values or commas", 413)
    try:
        request = wire.decode(body, _RerankRequest)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise OverLimit(f"not a rerank request: {error}") from None
    target = yield from _target_for(request.model, usual_index, partial(_enriched, catalog, caller))
    scores = yield from _scores(request, target)
    results: list[dict[str, Any]] = [
        {"index": row, "relevance_score": float(scores[row])}
        for row in np.argsort(-scores, kind="stable")[: request.top_n or None].tolist()
    ]
    for result in results if request.return_documents else []:
        document = request.documents[result["index"]]
        result["document"] = {"text": document} if isinstance(document, str) else document
    return Reply(200, wire.encode({"id": str(uuid.uuid4()), "results": results}), [JSON])


def _target_for(
    name: str | None, usual_index: str | None, look_up: Callable[[str], Plan[Target | None]]
) -> Plan[Target | None]:
    """Pick the index that the request names, else the usual one, else none.

    The caller must be able to search the index that lends its model.
    """
    if name and "*" not in name:
        try:
            if target := (yield from look_up(name)):
                return target
        except Refused as refusal:
            if refusal.reply.status not in (400, 403, 404):
                raise
        except OverLimit:
            pass
    if usual_index is None:
        yield from Scope("/no-such-index-*/_search").ask({})  # only the cluster's users may ask
        return None
    if target := (yield from look_up(usual_index)):
        return target
    raise OverLimit(f"the proxy's --index {usual_index!r} is not enriched")


def _enriched(catalog: Catalog, caller: Hashable, index: str) -> Plan[Target | None]:
    """Return an index's target, if it is enriched. Raises Refused unless the caller may search."""
    scope = Scope(search_path(index), caller=caller)
    try:
        target = yield from catalog.target(scope)
    except Declined:
        return None
    yield from scope.ask({"track_total_hits": False})  # the target may be some seconds old
    return target


def _scores(request: _RerankRequest, target: Target | None) -> Plan[Floats]:
    """Rate each of the given documents by itself, so many at a time that others get their turn."""
    model = target.stored.model if target else (yield model_without_corpus)
    texts = yield lambda: [Text(*(part[:MAX_CHARACTERS] for part in t)) for t in _texts(request)]
    query = yield partial(_query, request.query, target, model)
    if query is None or not texts:
        return np.zeros(len(texts))
    ends = np.cumsum([text.size + _DOCUMENT_CHARACTERS for text in texts]) // _BATCH_CHARACTERS
    scores = []
    for rows in np.split(np.arange(len(texts)), np.flatnonzero(np.diff(ends)) + 1):
        scores.append((yield partial(relevance, query, [texts[row] for row in rows], model)))
    return np.concatenate(scores).round(_DECIMALS)


def _query(text: str, target: Target | None, model: Model) -> Query | None:
    query = read_query(text, model)
    if not isinstance(query, Query):
        return None
    return steered(query, [], target.lexicon, model) if target else query


def _texts(request: _RerankRequest) -> Iterator[Text]:
    """Yield the text of each given document, which is a string or an object."""
    fields = Fields(tuple(request.rank_fields or ("title", "text")), ("title",))
    for number, document in enumerate(request.documents):
        if not isinstance(document, str) and not (request.rank_fields or fields.any_in(document)):
            raise OverLimit(f"document {number} has no `text`; name its fields in `rank_fields`")
        yield Text("", document) if isinstance(document, str) else fields.text_of(document)
