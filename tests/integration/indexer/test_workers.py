"""Jobs on real Celery workers and a real Redis, and the faults that they must outlast."""

import json
import os
import signal
import subprocess
import sys
import textwrap
import time
from dataclasses import replace

import pytest
from corpora import EVERYDAY, random_documents
from gateway import refusal
from helpers import SENSERANK, private_stack, refusing_url, started, wait_until, write_lines
from live import Live
from opensearchpy import OpenSearch
from redis import Redis
from roles import Roles, as_user
from tls_tunnel import tls_tunnel

import senserank
from senserank.engine import cluster as cluster_module
from senserank.indexer import batch_size, tasks
from senserank.indexer.workers import leases, producer
from senserank.local_stack.services import LocalRedis

MANY = [{"text": item["text"]} for item in random_documents(9, 400)]  # with no ids


@pytest.fixture(scope="module")
def redis_server(tmp_path_factory):
    with private_stack(tmp_path_factory.mktemp("redis"), LocalRedis) as server:
        yield server


@pytest.fixture
def broker(redis_server):
    url = redis_server.up()
    Redis.from_url(url).flushall()
    return url


@pytest.fixture(scope="module")
def other_stack(tmp_path_factory):
    with private_stack(tmp_path_factory.mktemp("other")) as stack:
        yield stack


def worker(broker, url, **environment):
    command = ("worker", "--broker", broker, "--url", url, "--concurrency", 1)
    return started(*SENSERANK, *command, **environment)


@pytest.fixture
def modelled(live):
    """An index whose model won't be outgrown."""
    senserank.index(random_documents(8, 150), live.name, url=live.url)
    return live


@pytest.fixture
def loading(modelled, tmp_path):
    def start(*options, index=modelled):
        path = write_lines(tmp_path / "many.jsonl", MANY)
        return started(
            *SENSERANK, "index", path, "--index", index.name, "--url", index.url, *options
        )

    return start


def finishes_with_all(job, index):
    output, _ = job.communicate(timeout=180)
    assert (job.returncode, "Indexed 400 documents" in output) == (0, True), output
    assert index.counts() == (550, 0, 0)


def test_workers_with_only_two_urls_store_what_local_threads_do(live, broker, tmp_path):
    bad = {"_id": "clash", "text": "a", "text.part": "b"}
    path = write_lines(tmp_path / "a.jsonl", [*EVERYDAY, '{"_id":"n","price":1.10}', bad])
    local, theirs = live.named(f"{live.name}-local"), live.named(f"{live.name}-theirs")
    senserank.index(path, local.name, url=live.url)
    with worker(broker, live.url, SENSERANK_CACHE=str(tmp_path / "empty")) as process:
        report = senserank.index(
            path, live.name, url=live.url, broker=broker, rejects=tmp_path / "r"
        )
        assert theirs.create(EVERYDAY).enrich(broker=broker).written == len(EVERYDAY)
        process.terminate()
        assert process.wait(30) == 0
    assert (report.written, report.rejected) == (len(EVERYDAY) + 1, 1)
    (line,) = map(json.loads, (tmp_path / "r").read_text().splitlines())
    assert {"_id": line["id"], **line["document"]} == bad
    for key in ("n", "automobile"):
        assert live.source(key) == local.source(key)
        by_workers, by_threads = (
            senserank.stored_senses(key, i.name, url=i.url) for i in (live, local)
        )
        assert replace(by_workers, index="") == replace(by_threads, index="")
    assert theirs.found("car")[0] == "automobile"


def test_with_no_worker_the_producer_holds_back_and_its_tasks_hold_no_secret(
    modelled, broker, loading
):
    redis, secret = Redis.from_url(broker), modelled.url.replace("//", "//me:hunter2@")
    with loading("--broker", broker, "--rate", 40, index=Live(secret, modelled.name)) as job:
        wait_until(lambda: redis.llen(leases.QUEUE) >= producer.MIN_OPEN)
        time.sleep(1)
        messages = redis.lrange(leases.QUEUE, 0, -1)
        orders = redis.mget(redis.keys("senserank:*"))
        assert len(messages) == len(orders) == producer.MIN_OPEN
        assert {json.loads(message)["content-type"] for message in messages} == {"application/json"}
        assert all(json.loads(order) and b"hunter2" not in order for order in orders)
        job.send_signal(signal.SIGINT)
        output, _ = job.communicate(timeout=30)
    assert (job.returncode, "0 of 400" in output, "hunter2" in output) == (130, True, False)
    with worker(broker, modelled.url):  # what is left in the queue must not be done
        wait_until(lambda: not redis.llen(leases.QUEUE) and not redis.hlen("unacked"))
    assert modelled.count() == 150


@pytest.mark.parametrize(
    "target", ["/test-", "/senserank-companion-"], ids=["documents", "entries"]
)
def test_a_worker_that_is_killed_in_a_write_costs_nothing(
    modelled, broker, loading, gateway, target
):
    with worker(broker, gateway.url) as doomed, loading("--broker", broker, "--rate", 400) as job:

        def kill(request, _forward):
            if "_bulk" in request.path and request.path.startswith(target):
                os.killpg(doomed.pid, signal.SIGKILL)

        gateway.hook = kill
        doomed.wait(60)
        with worker(broker, modelled.url):
            finishes_with_all(job, modelled)


def test_a_job_outlasts_a_restart_of_redis(modelled, broker, redis_server, loading):
    with worker(broker, modelled.url), loading("--broker", broker, "--rate", 100) as job:
        wait_until(lambda: modelled.count() > 150)
        redis_server.down()
        assert modelled.count() < 550
        assert redis_server.up() == broker
        finishes_with_all(job, modelled)


def test_jobs_outlast_a_restart_of_opensearch(other_stack, broker, loading):
    loaded, enriched = Live(other_stack.up(), "loaded"), Live(other_stack.url, "enriched")
    senserank.index(random_documents(8, 150), loaded.name, url=loaded.url)
    enriched.create(EVERYDAY).enrich()
    enriched.add(random_documents(3, 300))
    enrich = ("enrich", "--index", enriched.name, "--url", enriched.url, "--rate", 30)
    with (
        worker(broker, loaded.url),
        loading("--broker", broker, "--rate", 50, index=loaded) as job,
        started(*SENSERANK, *enrich) as local_job,
    ):
        wait_until(lambda: loaded.count() > 150)
        other_stack.down()
        assert job.poll() is local_job.poll() is None
        assert other_stack.up() == loaded.url
        finishes_with_all(job, Live(loaded.url, loaded.name))
        assert local_job.wait(120) == 0
    assert Live(loaded.url, enriched.name).counts() == (300 + len(EVERYDAY), 0, 0)


def test_a_worker_refuses_the_tasks_of_another_cluster(modelled, other_stack, broker, monkeypatch):
    monkeypatch.setattr(producer, "_REFUSED_SECONDS", 1)
    with (
        worker(broker, other_stack.up()),
        pytest.raises(senserank.EngineError, match="another cluster"),
    ):
        senserank.index(MANY[:5], modelled.name, url=modelled.url, broker=broker)
    assert Live(other_stack.url, modelled.name).raw("GET", "")[0] == 404


def test_ctrl_c_stops_a_job_and_the_next_run_resumes_it(modelled, loading):
    with loading("--rate", 100) as job:
        wait_until(lambda: modelled.count() > 150)
        job.send_signal(signal.SIGINT)
        output, _ = job.communicate(timeout=60)
    assert (job.returncode, "of 400 documents; run it again" in output) == (130, True), output
    assert "Traceback" not in output
    with loading() as job:
        finishes_with_all(job, modelled)
    assert modelled.writes() == 550


def test_requests_and_items_that_get_429_are_sent_again(modelled, gateway, monkeypatch):
    def hook(request, forward):
        turn = len(gateway.to(request.path))
        if "_bulk" not in request.path or "-store" in request.path or turn > 8:
            return None
        if turn % 2:
            return refusal(429)
        status, headers, body = forward(request._replace(body=request.body.split(b"\n", 2)[2]))
        items = [{"index": json.loads(refusal(429)[2])}, *json.loads(body)["items"]]
        return status, headers, json.dumps({"items": items}).encode()

    gateway.hook = hook
    monkeypatch.setattr(batch_size, "BATCH_DOCUMENTS", 50)
    assert senserank.index(MANY, modelled.name, url=gateway.url).written == 400
    assert (modelled.counts(), modelled.writes()) == ((550, 0, 0), 550)


def test_a_cluster_that_stays_busy_ends_the_job_with_its_count(modelled, gateway, monkeypatch):
    monkeypatch.setattr(cluster_module, "PATIENT_PAUSES", (0.01,) * 3)
    gateway.hook = lambda request, _: refusal(429) if "_bulk" in request.path else None
    with pytest.raises(senserank.EngineError, match=r"429.* 0 of 400 documents"):
        senserank.index(MANY, modelled.name, url=gateway.url)


def test_a_request_that_is_too_large_is_split(modelled, gateway):
    gateway.hook = lambda request, _: refusal(413) if len(request.body) > 30_000 else None
    report = senserank.index([*MANY[:99], {"text": "word " * 9000}], modelled.name, url=gateway.url)
    assert (report.written, report.rejected, modelled.count()) == (99, 1, 249)


def test_a_users_own_celery_application_can_run_the_tasks_with_its_broker_settings(
    modelled, broker, gateway, tmp_path
):
    gateway.hook, ca = Roles(modelled.name), tmp_path / "ca.pem"
    url = as_user(gateway, "search+enrich+index")
    command = (sys.executable, "-m", "celery", "-A", "shop", "worker", "-Q", "senserank", "-c", 1)
    with tls_tunnel(broker, ca) as port:
        application = f"""
            import celery, ssl, senserank.indexer.tasks
            app = celery.Celery("shop", broker="redis://127.0.0.1:{port}")
            app.conf.broker_use_ssl = dict(ssl_cert_reqs=ssl.CERT_REQUIRED, ssl_ca_certs="{ca}")
            app.conf.broker_transport_options = dict(global_keyprefix="shop:")
        """
        write_lines(tmp_path / "shop.py", [line.strip() for line in application.splitlines()])
        ours = f"rediss://127.0.0.1:{port}?global_keyprefix=shop:"
        with pytest.raises(senserank.EngineError, match="verify failed"):
            senserank.worker(ours, check=True, url=url)
        ours += f"&ssl_cert_reqs=CERT_REQUIRED&ssl_ca_certs={ca}"
        senserank.worker(ours, check=True, url=url)
        with pytest.raises(senserank.EngineError, match="cluster:monitor/main"):
            senserank.worker(ours, check=True, url=as_user(gateway, "search"))
        with started(*command, SENSERANK_URL=url, PYTHONPATH=str(tmp_path)):
            assert senserank.index(MANY[:5], modelled.name, url=url, broker=ours).written == 5
            modelled.add(EVERYDAY[:1])
            call = f"tasks.enrich_documents.delay({modelled.name!r}, ['automobile'])"
            program = f"import shop; from senserank.indexer import tasks; {call}"
            subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
            wait_until(lambda: modelled.counts() == (156, 0, 0))


@pytest.mark.parametrize("cluster", ["client=OpenSearch(url)", "url=url"])
def test_a_worker_keeps_its_cluster_where_processes_are_spawned(
    modelled, broker, gateway, monkeypatch, cluster
):
    monkeypatch.setattr(producer, "_IDLE_SECONDS", 60)
    program = f"""
        import billiard, senserank
        from opensearchpy import OpenSearch
        billiard.set_start_method("spawn")
        url = {gateway.url!r}
        senserank.worker({broker!r}, concurrency=1, {cluster})
    """
    with started(sys.executable, "-c", textwrap.dedent(program)) as process:
        assert (
            senserank.index(MANY[:5], modelled.name, url=modelled.url, broker=broker).written == 5
        )
        process.terminate()
        assert process.wait(30) == 0
    assert gateway.to(f"{modelled.name}/_bulk")


def test_the_task_enriches_documents_in_every_index_of_a_rollover_alias(live, gateway, monkeypatch):
    first = live.named(f"{live.name}-000001")
    first.create(EVERYDAY[2:], aliases={live.name: {"is_write_index": True}})
    live.enrich()
    monkeypatch.setattr(tasks, "_make_client", None)
    tasks.use_client(lambda: OpenSearch(gateway.url))
    try:
        for document in EVERYDAY[:2]:
            live.call("POST", "_rollover")
            assert tasks.enrich_documents(live.name, [document["_id"]])["written"] == 0
            live.add([document])
            assert tasks.enrich_documents(live.name, [document["_id"]])["written"] == 1
        live.call("POST", "_rollover")
        first.add([{"_id": "late", "text": "A physician"}])
        live.add([{"_id": "new", "text": "A surgeon"}])
        report = tasks.enrich_documents(live.name, ["late", "new", "absent"])
        assert report == {"written": 2, "rejected": {}}
        live.companion.refresh()  # the task leaves that to the engine
        assert live.enrich().written == 0
        first.call("POST", "_close")
        live.add([{"_id": "last", "text": "A nurse"}])
        assert tasks.enrich_documents(live.name, ["last"])["written"] == 1
    finally:
        tasks._cluster.cache_clear()
        first.call("DELETE", "")


def test_a_broker_that_cannot_be_used_is_named_without_its_password(run_on_cluster, run, broker):
    with refusing_url() as url:
        for bad in (
            url.replace("http://", "redis://:hunter2@"),
            "amqp://a:hunter2@b",
            "redis://:a/hunter2@b",
        ):
            for command in (("worker",), ("enrich", "--index", "everyday")):
                outcome = run_on_cluster(*command, "--broker", bad)
                assert (outcome.status, "hunter2" in outcome.err) == (1, False)
    assert "needs its cluster's URL" in run("worker", "--broker", broker).error
    assert run_on_cluster("worker", "--broker", broker, "--check").status == 0


def test_workers_run_the_encoder_that_is_stored_with_the_model(live, broker, encoder, tmp_path):
    documents, local = random_documents(8, 30), live.named(f"{live.name}-local")
    with worker(broker, live.url, SENSERANK_CACHE=str(tmp_path)):
        senserank.index(documents, live.name, encoder=encoder, broker=broker, url=live.url)
    senserank.index(documents, local.name, encoder=encoder, url=live.url)
    (hit,) = senserank.search("water", live.name, size=1, explain=True, url=live.url)
    assert "encoder" in [signal.name for signal in hit.explanation.signals]
    assert dict(live.ranked("water")) == pytest.approx(dict(local.ranked("water")), abs=1e-3)
