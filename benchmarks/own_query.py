"""nDCG@10 through the proxy, against that of the same request sent to the engine.

An application is a folder with `index.json` and request templates that have `{{query}}` in them.
"""

import argparse
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

from bench import serving
from opensearchpy import OpenSearch, helpers
from suite import print_table

import senserank
from senserank.api.connection import connect
from senserank.evaluation.collection import Collection, read_collection
from senserank.evaluation.metrics import NDCG, per_query

MAX_QUERIES, SAMPLED_QUERIES = 400, 300


@dataclass(frozen=True)
class Application:
    folder: Path

    @property
    def templates(self) -> dict[str, str]:
        paths = sorted(path for path in self.folder.glob("*.json") if path.stem != "index")
        return {path.stem: path.read_text() for path in paths}

    def index(self, url: str, collection: Collection) -> str:
        """Made on first use and kept. Delete `bench-*` after a change to enriching."""
        client, index = OpenSearch(url, timeout=300), f"bench-{self.folder.name}-{collection.name}"
        if not client.indices.exists(index=index):
            client.indices.create(index=index, body=(self.folder / "index.json").read_text())
            helpers.bulk(client, products(collection), index=index)
            client.indices.forcemerge(index=index, max_num_segments=1)
            client.indices.refresh(index=index)
            senserank.enrich(index, url=url, fields=["name", "description"], pwf_fields=["name"])
        return index


def products(collection: Collection) -> Iterator[dict[str, Any]]:
    for document in map(json.loads, collection.corpus.read_bytes().splitlines()):
        title, text = document.get("title"), document.get("text", "")
        source = {"name": title, "description": text} if title else {"name": text}
        yield {"_id": document["_id"], "_source": source}


def sampled(collection: Collection) -> dict[str, str]:
    queries = list(collection.queries.items())
    if len(queries) > MAX_QUERIES:
        queries = queries[:: len(queries) // SAMPLED_QUERIES][:SAMPLED_QUERIES]
    return dict(queries)


def filled(template: str, text: str) -> str:
    return template.replace("{{query}}", json.dumps(text)[1:-1])


def ndcg(url: str, index: str, template: str, collection: Collection, **params: str) -> float:
    client, queries, run = OpenSearch(url, timeout=60), sampled(collection), {}
    for key, text in queries.items():
        answer = client.search(index=index, body=filled(template, text), params=dict(params))
        run[key] = [hit["_id"] for hit in answer["hits"]["hits"]]
    return float(per_query(run, {key: collection.judgments[key] for key in queries})[NDCG].mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("application", type=Path)
    parser.add_argument("folders", nargs="+", type=Path, help="collections in BEIR's layout")
    parser.add_argument("--widen", default="false", help="the value of senserank_widen")
    options = parser.parse_args()
    url, application = connect(None, None, may_install=True).url, Application(options.application)
    rows, gains = [], []
    with serving("--url", url) as (proxy, _):
        for folder in options.folders:
            collection = read_collection(folder, None, ["test"])
            index = application.index(url, collection)
            rows.append([collection.name])
            for template in application.templates.values():
                theirs = ndcg(url, index, template, collection)
                ours = ndcg(proxy, index, template, collection, senserank_widen=options.widen)
                gains.append(ours / theirs - 1)
                rows[-1].append(f"{theirs:.3f} → {ours:.3f} ({gains[-1]:+.1%})")
    print_table(["collection", *application.templates], rows)
    print(f"Mean {mean(gains):+.1%}; worst {min(gains):+.1%}")


if __name__ == "__main__":
    main()
