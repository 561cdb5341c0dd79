"""Where managed clusters and Elasticsearch differ from a plain OpenSearch."""

import json
import re
from dataclasses import replace

import pytest
from corpora import EVERYDAY
from gateway import documents_read, refusal

import senserank
from senserank.engine.cluster import Cluster
from senserank.evaluation.workspace import scratch_index
from senserank.mappings import indexes
from senserank.mappings.model_store import Store

ZONE = "shard_indexing_pressure_enabled"  # an attribute that every node of OpenSearch has


@pytest.fixture
def zones(live, request):
    """The engine itself demands as many copies as there are zones."""
    if "opensearch" not in Cluster.at(live.url).version():
        pytest.skip("only OpenSearch balances zones")
    values = ["true", "b", "c"][: request.param]
    given = {"attributes": ZONE, f"force.{ZONE}.values": ",".join(values), "balance": True}
    settings = {f"cluster.routing.allocation.awareness.{k}": v for k, v in given.items()}
    live.call("PUT", "/_cluster/settings", {"persistent": settings})
    yield request.param
    live.call("PUT", "/_cluster/settings", {"persistent": dict.fromkeys(settings)})


@pytest.mark.parametrize("zones", [2, 3], indirect=True)
def test_every_index_that_we_make_has_a_copy_for_each_zone(gateway, live, zones):
    def setting(index, name):
        (found,) = live.call("GET", f"/{index}?flat_settings").values()
        return found["settings"][f"index.{name}"]

    cluster = Cluster.at(gateway.url)
    assert senserank.index(EVERYDAY, live.name, url=gateway.url).written == len(EVERYDAY)
    assert live.found("car")[0] == "automobile"
    with scratch_index(cluster) as baseline:
        indexes.create(cluster, baseline, indexes.definition("baseline"))
        (store := Store(cluster, baseline)).create()
        for index in (live.name, baseline):
            assert setting(index, "number_of_replicas") == str(zones - 1)
        for index in (live.companion.name, store.name):
            assert setting(index, "auto_expand_replicas") == f"0-{zones - 1}"


def test_entries_are_read_from_padded_base64_as_elasticsearch_sends_it(gateway, everyday_index):
    paddings = set()

    def padded(found):
        paddings.add(padding := b"=" * (-len(found[0]) % 4))
        return found[0] + padding

    def hook(request, forward):
        status, headers, body = forward(request)
        return status, headers, re.sub(rb'(?<="entry":\[")[^"]+', padded, body)

    gateway.hook = hook
    hits = senserank.search("car doctor water bank", everyday_index, url=gateway.url)
    assert hits
    assert paddings - {b""}
    assert not documents_read(gateway)  # as they would be for entries that seemed damaged


ELASTIC = json.dumps({"version": {"number": "8.11.0", "build_flavor": "serverless"}}, indent=2)


@pytest.mark.parametrize(
    ("greeting", "line"),
    [
        ((404, {}, b""), "Amazon OpenSearch Serverless, which lacks the refresh API"),
        ((200, {}, ELASTIC.encode()), "Elastic Cloud Serverless, which lacks hidden indexes"),
    ],
)
def test_a_serverless_product_gets_one_line_and_no_other_request(gateway, run, greeting, line):
    gateway.hook = lambda request, _: greeting if request.path == "/" else None
    for command in (("status",), ("enrich",), ("search", "car"), ("serve", "--port", 0)):
        assert line in run(*command, "--index", "x", "--url", gateway.url).error
    assert {request.path for request in gateway.seen} == {"/"}


def test_amazons_serverless_product_is_known_by_its_name_when_it_refuses_us(gateway):
    gateway.hook = lambda *_: refusal(403)
    cluster = replace(Cluster.at(gateway.url), url="https://a.aoss.amazonaws.com")  # only a label
    with pytest.raises(senserank.EngineError, match="Amazon OpenSearch Serverless"):
        cluster.version()
