"""Renders a clustering."""

from collections.abc import Iterator

from senserank.api.cluster import Clustering
from senserank.cli.render.text import WIDTH, shortened
from senserank.terminal import one_line

_MAX_IDS = 5
_INDENT = " " * 4


def cluster_lines(result: Clustering) -> Iterator[str]:
    """Yield each cluster's size and key terms, and under them its first ids."""
    for cluster in result.clusters:
        terms = one_line(", ".join(cluster.key_terms))
        yield f"Cluster {cluster.number}, {len(cluster.ids):,} documents: {terms}"
        ids = ", ".join(cluster.ids[:_MAX_IDS])
        if len(cluster.ids) > _MAX_IDS:
            ids += ", ..."
        yield _INDENT + shortened(ids, WIDTH - len(_INDENT))
