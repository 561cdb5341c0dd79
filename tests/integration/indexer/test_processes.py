"""Local jobs whose batches are done in processes."""

import sys

import psutil
import pytest
from corpora import random_documents
from gateway import before_first, refusal

import senserank
from senserank.indexer import batch_size
from senserank.indexer.workers import processes, threads
from senserank.indexer.workers.worker import Worker

SIZE, BATCH = 60, 5
DOCUMENTS = random_documents(7, SIZE)


def children():
    return [item for item in psutil.Process().children() if processes._PROGRAM in item.cmdline()]


@pytest.fixture
def in_threads(monkeypatch):
    """Lists the batches that no process did. They are small, and wait for a process's start."""
    batches, do = [], Worker.__call__
    monkeypatch.setattr(batch_size, "BATCH_DOCUMENTS", BATCH)
    monkeypatch.setattr(processes._Process, "has_started", True)
    monkeypatch.setattr(Worker, "__call__", lambda *given: batches.append(given[1]) or do(*given))
    yield batches
    assert children() == []


def third_write():
    """Matches the third bulk request to a companion, by which time a process is at work."""
    numbers = iter(range(1, 999))
    return lambda request: "-write/_bulk" in request.path and next(numbers) == 3


def test_processes_load_through_the_callers_client_just_as_threads_do(live, client, in_threads):
    report = senserank.index(DOCUMENTS, live.name, client=client, processes=2)
    assert (report.written, len(in_threads) <= 1) == (SIZE, True)  # the first is before their start
    other = live.named(f"{live.name}-threads")
    senserank.index(DOCUMENTS, other.name, client=client, processes=0)
    assert live.counts() == (SIZE, 0, 0)
    by_threads = dict(other.ranked("filler car"))  # in another order, so sums are rounded otherwise
    assert dict(live.ranked("filler car")) == pytest.approx(by_threads, abs=1e-3)


def test_processes_start_although_a_script_has_put_a_path_object_on_its_path(
    live, in_threads, monkeypatch, tmp_path
):
    monkeypatch.setattr(sys, "path", [*sys.path, tmp_path])
    assert senserank.index(DOCUMENTS, live.name, url=live.url, processes=1).written == SIZE
    assert len(in_threads) <= 2


def test_a_long_job_takes_processes_only_with_enough_cores_and_memory(
    live, in_threads, monkeypatch
):
    live.create(DOCUMENTS)
    for cores, room, seconds, is_alone in [
        (2, 9, 0, True),
        (4, 0, 0, True),
        (4, 9, 999, True),
        (4, 1, 0, False),
    ]:
        monkeypatch.setattr(threads, "cores", lambda cores=cores: cores)
        monkeypatch.setattr(threads, "room_for_processes", lambda room=room: room)
        monkeypatch.setattr(threads, "_SHORT_RUN_SECONDS", seconds)
        in_threads.clear()
        assert (live.enrich().written, len(in_threads) == SIZE // BATCH) == (SIZE, is_alone)
        senserank.unenrich(live.name, url=live.url)


def test_a_job_outlives_its_process(live, gateway, in_threads, caplog):
    live.create(DOCUMENTS)
    before_first(gateway, third_write(), lambda: children()[0].kill())
    live.enrich(url=gateway.url, processes=1)
    assert (live.counts(), caplog.text.count("has died")) == ((SIZE, 0, 0), 1)


def test_a_process_waits_for_a_busy_cluster_and_passes_a_refusal_on(live, gateway, in_threads):
    live.create(DOCUMENTS)
    is_due, statuses = third_write(), [403, 429]

    def hook(request, _forward):
        is_refused = statuses and (len(statuses) == 1 or is_due(request))
        return refusal(statuses.pop()) if is_refused else None

    gateway.hook = hook
    with pytest.raises(senserank.EngineError, match="403: refused; stopped after") as raised:
        live.enrich(url=gateway.url, processes=1)
    assert (raised.value.status, statuses) == (403, [])


def test_a_warning_of_a_process_reaches_the_callers_log(live, in_threads, caplog):
    senserank.index(DOCUMENTS[:20], live.name, url=live.url)
    companion = live.companion
    failing = {"processors": [{"fail": {"message": "100% full"}}]}
    live.call("PUT", f"/_ingest/pipeline/{live.name}", failing)
    companion.call("PUT", "_settings", {"final_pipeline": live.name})
    senserank.index(DOCUMENTS[20:40], live.name, url=live.url, processes=1)
    assert caplog.text.count("can't be stored: 100% full") == 20


def test_after_ctrl_c_no_process_is_left_and_the_next_run_finishes(live, in_threads, monkeypatch):
    def interrupt(*_):
        if children() and next(answers) == 3:
            raise KeyboardInterrupt

    answers = iter(range(99))
    live.create(DOCUMENTS)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt, match="stopped after"):
        patch.setattr("tqdm.tqdm.update", interrupt)
        live.enrich(processes=2)
    assert children() == []
    live.enrich()
    assert live.counts() == (SIZE, 0, 0)


@pytest.mark.parametrize("count", [-1, 65])
def test_a_number_of_processes_beyond_the_limits_is_refused(run_on_cluster, count):
    assert "give 0 to 64" in run_on_cluster("enrich", "--index", "a", "--processes", count).error
