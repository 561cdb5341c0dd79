"""The peer of `senserank index`: plain_bulk.py URL INDEX FILE."""

import json
import sys

from opensearchpy import OpenSearch, helpers

url, index, path = sys.argv[1:]
client = OpenSearch(url, timeout=600)
with open(path, encoding="utf-8") as lines:  # noqa: PTH123
    helpers.bulk(client, map(json.loads, lines), index=index)
client.indices.refresh(index=index)
