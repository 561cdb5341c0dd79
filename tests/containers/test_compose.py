"""Our image in the compose stack: jobs through Celery, searches through the proxy, and faults."""

import json
import time

import pytest
import urllib3
from containers import LOOPBACK, published
from corpora import EVERYDAY, random_documents
from helpers import SENSERANK, started, write_lines
from live import Live
from opensearchpy import OpenSearch
from redis import Redis

import senserank

MODELLED, LOADED = 700, 1500  # so few more that the model is not fitted again


@pytest.fixture
def broker(stack):
    return stack.url("redis", "redis")


@pytest.fixture
def workers(stack):
    """Both are running, and are again after the test."""
    pair = stack.containers("worker")
    assert [worker.status for worker in pair] == ["running", "running"]
    yield pair
    for worker in pair:
        worker.start()


@pytest.fixture
def index(stack, request):
    """An index that has its model."""
    live = Live(stack.url("opensearch"), request.node.name)
    senserank.index(random_documents(1, MODELLED), live.name, url=live.url)
    return live


@pytest.fixture
def job(index, broker, workers, tmp_path):
    """A running load. Its documents have no ids, so that a careless retry would double them."""
    documents = ({"text": item["text"]} for item in random_documents(2, LOADED))
    path = write_lines(tmp_path / "documents.jsonl", documents)
    options = ("--index", index.name, "--url", index.url, "--broker", broker, "--rate", 500)
    with started(*SENSERANK, "index", path, *options) as process:
        yield process


def paused_in_a_batch(workers, broker, job):
    """Pauses a worker that has claimed a batch and not answered, and returns it."""
    by_host = {worker.attrs["Config"]["Hostname"].encode(): worker for worker in workers}
    deadline = time.monotonic() + 90
    with Redis.from_url(broker) as redis:
        while job.poll() is None and time.monotonic() < deadline:
            for claim in redis.keys("senserank:*:claim"):
                if worker := by_host.get(redis.get(claim)):
                    worker.pause()
                    time.sleep(1)  # the job deletes the claim of a batch that has its answer
                    if redis.exists(claim):
                        return worker
                    worker.unpause()
            time.sleep(0.005)
    pytest.fail("no worker was caught in a batch")


def assert_finishes_with_each_document_once(job, index):
    output, _ = job.communicate(timeout=180)
    assert (job.returncode, f"Indexed {LOADED:,} documents" in output) == (0, True), output
    assert index.counts() == (MODELLED + LOADED, 0, 0)


def test_ports_are_published_only_on_loopback(stack):
    hosts = [host for container in stack.containers() for host, _ in published(container)]
    assert hosts == [LOOPBACK] * 3


def test_our_image_does_not_run_as_root(stack):
    for container in stack.containers("worker") + stack.containers("proxy"):
        assert container.exec_run(["id", "-u"]) == (0, b"10001\n")


def test_the_proxy_rescores_what_the_workers_have_indexed(stack, broker):
    url, body = stack.url("opensearch"), {"query": {"match": {"text": "bank water money"}}}
    assert senserank.index(EVERYDAY, "everyday", url=url, broker=broker).written == len(EVERYDAY)
    assert Live(url, "everyday").counts() == (len(EVERYDAY), 0, 0)

    def scores(response):
        return {hit["_id"]: hit["_score"] for hit in response["hits"]["hits"]}

    reply = urllib3.request(
        "POST", f"{stack.url('proxy')}/everyday/_search", json=body, timeout=180
    )
    assert reply.headers["X-Senserank-Rescored"] == "true", reply.headers
    proxied = scores(json.loads(reply.data))
    with OpenSearch(url, timeout=60) as client:
        plain = scores(client.search(index="everyday", body=body))
        on_this_host = scores(senserank.wrap(client).search(index="everyday", body=body))
    assert proxied.keys() == plain.keys()
    assert proxied != pytest.approx(plain, rel=1e-3)
    assert proxied == pytest.approx(on_this_host, rel=1e-3)


def test_a_worker_that_is_cut_off_from_redis_costs_nothing_and_comes_back(
    stack, workers, broker, index, job
):
    cut_off, network = paused_in_a_batch(workers, broker, job), stack.network("broker")
    started_at = cut_off.attrs["State"]["StartedAt"]
    network.disconnect(cut_off)
    try:
        cut_off.unpause()  # it still reaches the cluster, so its batch is written twice
        assert_finishes_with_each_document_once(job, index)
    finally:
        network.connect(cut_off)

    (other,) = (worker for worker in workers if worker != cut_off)
    other.stop(timeout=40)
    assert other.wait()["StatusCode"] == 0
    enrich = ("enrich", "--index", index.name, "--url", index.url, "--broker", broker)
    index.add(EVERYDAY)
    with started(*SENSERANK, *enrich) as enriching:
        output, _ = enriching.communicate(timeout=180)
    assert index.counts() == (MODELLED + LOADED + len(EVERYDAY), 0, 0), output
    cut_off.reload()
    assert cut_off.attrs["State"]["StartedAt"] == started_at


def test_a_worker_that_is_killed_in_a_batch_costs_nothing(workers, broker, index, job):
    doomed = paused_in_a_batch(workers, broker, job)
    doomed.kill()
    assert doomed.wait(timeout=30)["StatusCode"] == 137
    assert_finishes_with_each_document_once(job, index)
