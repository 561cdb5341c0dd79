"""Storing new documents."""

from functools import partial

import msgspec

from senserank.engine import bulk
from senserank.engine.cluster import Cluster
from senserank.engine.errors import Unreadable
from senserank.engine.searching import search_whole
from senserank.indexer.work.orders import Load, Result
from senserank.mappings.enrichment import enriched, is_current, theirs_in
from senserank.mappings.store import StoredModel
from senserank.semantics.profiles import Text


def load(order: Load, cluster: Cluster, stored: StoredModel) -> Result:
    texts = [order.target.fields.text_of(source) for source in order.sources]
    there = _already_there(order, texts, cluster)
    rows = [row for row in range(len(texts)) if row not in there]
    sources = enriched([order.sources[row] for row in rows], [texts[row] for row in rows], stored)
    routing = {} if order.routing is None else {"routing": order.routing}
    actions = [
        bulk.index_action(source, _id=order.ids[row], **routing)
        for row, source in zip(rows, sources, strict=True)
    ]
    outcomes = zip(rows, bulk.write(cluster, order.target.index, actions), strict=True)
    rejected = {row: outcome.reason for row, outcome in outcomes if outcome.error}
    return Result(
        written=len(rows) - len(rejected),
        unchanged=len(there),
        empty=sum(not any(text) for row, text in enumerate(texts) if row not in rejected),
        rejected=rejected,
    )


def _already_there(order: Load, texts: list[Text], cluster: Cluster) -> set[int]:
    """So that a job resumes where it stopped, even if its alias has rolled over since."""
    if order.earlier is None:
        return set()
    body = {"query": {"ids": {"values": order.ids}}, "size": len(order.ids)}
    try:
        hits = cluster.retrying(partial(search_whole, cluster.once(), order.earlier, body))
    except Unreadable:
        return set()
    rows = {key: row for row, key in enumerate(order.ids)}
    return {
        row
        for hit in hits
        for row in [rows[hit.id]]
        if is_current(hit.source, texts[row], order.target.model)
        and msgspec.json.encode(theirs_in(hit.source)) == msgspec.json.encode(order.sources[row])
    }
