"""Documents read back from an index, to sample them or to enrich them with a new model."""

from collections.abc import Iterator
from typing import Any

from senserank.engine.cluster import Cluster
from senserank.engine.searching import scan
from senserank.indexer.corpus import Document
from senserank.mappings.fields import Fields


def stored_documents(
    cluster: Cluster, index: str, fields: Fields, query: Any
) -> Iterator[Document]:
    """Each may be written back only if nobody has changed or deleted it since."""
    for hit in scan(cluster, index, query):
        conditions: dict[str, Any] = {"if_seq_no": hit.seq_no, "if_primary_term": hit.primary_term}
        if hit.routing is not None:
            conditions["routing"] = hit.routing
        size = sum(map(len, hit.source.values()))
        place, text = f"stored document {hit.id!r}", fields.text_of(hit.source)
        yield Document(place, hit.id, hit.source, text, size, conditions=conditions)
