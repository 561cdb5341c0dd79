"""Small inputs after public bug reports, each with its model-labelled right answer.

With `mapping`, an index is created and enriched; without, `senserank index` makes it. A `query`
goes to `senserank search`, and a `request` to the proxy.
"""

import json
from pathlib import Path
from urllib.parse import urlencode

import pytest
from shop import outcome, send

import senserank

CASES = sorted((Path(__file__).parents[2] / "cases").glob("*.json"))


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_a_case(path, live, proxy):
    case = json.loads(path.read_bytes())
    fields, expected = {"fields": case["fields"], "pwf_fields": case["fields"][:1]}, case["expect"]
    if "mapping" in case:
        live.create(case["docs"], **case["mapping"]).enrich(**fields)
    else:
        senserank.index(case["docs"], live.name, url=live.url, **fields)
    if "query" in case:
        ids = live.found(case["query"])
    else:
        target = f"/{live.name}/{case.get('path', '_search')}?{urlencode(case.get('params', {}))}"
        response = send(proxy.url, "POST", target, case["request"])
        ids = [hit["_id"] for hit in response.json()["hits"]["hits"]]
        assert outcome(response) == "true" or "rescored" not in expected
    assert ids[:1] == [expected["first"]] if "first" in expected else ids
    assert expected.get("absent") not in ids
    if pair := expected.get("before"):
        assert [key for key in ids if key in pair][:1] == pair[:1]
