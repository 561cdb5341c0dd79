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
from suite import open_suite, print_table

import senserank
from senserank.evaluation.collection import Collection
from senserank.evaluation.metrics import NDCG, per_query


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


def filled(template: str, text: str) -> str:
    return template.replace("{{query}}", json.dumps(text)[1:-1])


def ndcg(url: str, index: str, template: str, collection: Collection, **params: str) -> float:
    client, run = OpenSearch(url, timeout=60), {}
    for key, text in collection.queries.items():
        answer = client.search(index=index, body=filled(template, text), params=dict(params))
        run[key] = [hit["_id"] for hit in answer["hits"]["hits"]]
    return float(per_query(run, collection.judgments)[NDCG].mean())


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("application", type=Path)
    parser.add_argument("--template", help="only this one")
    parser.add_argument("--widen", default="false", help="the value of senserank_widen")
    suite = open_suite(__doc__, parser)
    url, options = suite.cluster.url, suite.options
    application = Application(options.application)
    templates = {k: v for k, v in application.templates.items() if options.template in (None, k)}
    rows, gains = [], []
    with serving("--url", url) as (proxy, _):
        for collection in suite.collections.values():
            index = application.index(url, collection)
            rows.append([collection.name])
            for template in templates.values():
                theirs = ndcg(url, index, template, collection)
                ours = ndcg(proxy, index, template, collection, senserank_widen=options.widen)
                gains.append(ours / theirs - 1)
                rows[-1].append(f"{theirs:.3f} → {ours:.3f} ({gains[-1]:+.1%})")
    print_table(["collection", *templates], rows)
    print(f"Mean {mean(gains):+.2%}; worst {min(gains):+.2%}")


if __name__ == "__main__":
    main()
