"""Storing new documents."""

from functools import partial

from senserank.engine import bulk
from senserank.engine.cluster import Cluster
from senserank.engine.errors import EngineError
from senserank.engine.searching import EngineHit, search_whole
from senserank.indexer.work.orders import Load, Result
from senserank.mappings.enrichment import enriched, have_same_fields, is_current
from senserank.mappings.store import StoredModel


def load(order: Load, cluster: Cluster, stored: StoredModel) -> Result:
    texts = [order.target.fields.text_of(source) for source in order.sources]
    found = _earlier(order, cluster)
    earlier = {row: found[key] for row, key in enumerate(order.ids) if key in found}
    there = {
        row
        for row, hit in earlier.items()
        if have_same_fields(hit.source, order.sources[row])
        and is_current(hit.source, texts[row], stored.id)
    }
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
        in_older_index=sum(
            earlier[row].index != order.target.index for row in earlier.keys() - there
        ),
        rejected=rejected,
    )


def _earlier(order: Load, cluster: Cluster) -> dict[str, EngineHit]:
    """So that a job resumes where it stopped, even if its alias has rolled over since."""
    if order.earlier is None:
        return {}
    body = {"query": {"ids": {"values": order.ids}}, "size": 2 * len(order.ids)}
    try:
        hits = cluster.retrying(partial(search_whole, cluster.once(), order.earlier, body))
    except EngineError as error:
        if error.status not in (200, 400):  # we can't read them, or not so many at once
            raise
        return {}
    hits.sort(key=lambda hit: hit.index == order.target.index)  # there it counts most
    return {hit.id: hit for hit in hits if hit.routing == order.routing}
