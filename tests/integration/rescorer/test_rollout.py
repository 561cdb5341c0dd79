"""Rolling the proxy out: shadow mode, a share of users, ranks, logs and alarms."""

import json
import threading

import pytest
from corpora import EVERYDAY
from helpers import wait_until
from live import Live
from shop import WINDOW, hits_of, keys_of, outcome, send, serving, words

BODY = {"query": words()}


def lines_of(path, event):
    entries = map(json.loads, path.read_text().splitlines())
    return [entry for entry in entries if entry["event"] == event]


def multi_search(*searches):
    return "".join(f"{json.dumps(line)}\n" for search in searches for line in search)


@pytest.fixture(scope="module")
def half(shop, tmp_path_factory):
    """A proxy for half of the users, set up by the environment alone, and its access log."""
    log = tmp_path_factory.mktemp("half") / "access.log"
    options = {"PERCENT": "50", "STICKY_HEADER": "X-Visitor", "ACCESS_LOG": str(log)}
    with serving(shop.url, **{f"SENSERANK_SERVE_{k}": v for k, v in options.items()}) as (url, _):
        yield url, log


@pytest.mark.parametrize("start", [0, WINDOW - 4, WINDOW + 2])
def test_each_hit_can_say_where_the_engine_had_it(shop, proxy, start):
    by_engine = keys_of(hits_of(shop, BODY | {"size": 60}))
    hits = hits_of(proxy, BODY | {"from": start}, x_senserank_ranks="true")
    assert [by_engine[hit["_engine_rank"] - 1] for hit in hits] == keys_of(hits)
    assert len(hits) == 10
    assert "_engine_rank" not in hits_of(proxy, BODY)[0]


def test_a_hit_that_only_the_fallback_finds_has_no_rank_on_the_engine(proxy):
    body = {"query": words("twin water", operator="and")}
    hits = hits_of(proxy, body, "/shop/_search?senserank_ranks&senserank_widen=fallback")
    assert {hit["_engine_rank"] for hit in hits[:2]} == {1, 2}
    assert [hit["_engine_rank"] for hit in hits[2:]] == [None] * 8


def test_shadow_mode_answers_as_the_engine_without_waiting_and_logs_the_moves(
    shop, proxy, gateway, tmp_path
):
    log, may_go_on = tmp_path / "access.log", threading.Event()
    options = ("--shadow", "--access-log", log, "--log-queries", "--window", WINDOW)
    with serving(gateway.url, *options) as (url, _):
        gateway.hook = lambda request, _: (
            None if is_callers(request) else may_go_on.wait(60) and None
        )
        response = send(url, "POST", "/shop/_search?stats=caller", BODY)
        assert outcome(response) == "shadow"
        assert response.json()["hits"]["hits"] == hits_of(shop, BODY)
        assert not lines_of(log, "shadow")
        may_go_on.set()
        wait_until(lambda: lines_of(log, "shadow"))
        assert outcome(send(url, "POST", "/shop/_search?senserank_rescore=true", BODY)) == "true"
    (entry,) = lines_of(log, "shadow")
    rescored = hits_of(proxy, BODY, x_senserank_ranks="true")
    moved = [
        {"id": hit["_id"], "rank": rank, "engine_rank": hit["_engine_rank"]}
        for rank, hit in enumerate(rescored, 1)
        if rank != hit["_engine_rank"]
    ]
    assert moved
    assert (entry["index"], entry["query"], entry["moved"]) == ("shop", "water river money", moved)
    assert entry["new_on_page"] == sum(hit["_engine_rank"] > 10 for hit in rescored)


def test_a_wrong_search_in_shadow_is_the_callers_error_and_its_words_are_not_logged(shop):
    wrong = {"query": {"query_string": {"query": "confidential AND ("}}}
    with serving(shop.url, "--shadow") as (url, process):
        send(url, "POST", "/shop/_msearch", multi_search(*[({}, wrong)] * 4))
        lines = (line for line in process.stdout if "shadow" in line or "confidential" in line)
        assert [json.loads(next(lines))["outcome"] for _ in range(4)] == ["engine-error"] * 4
        assert send(url, "GET", "/_senserank/health").json() == {"status": "ok"}


def is_callers(request):
    return request.path.endswith("/_search?stats=caller")


def test_each_user_stays_in_one_group_and_the_control_group_gets_the_engines_answer(shop, half):
    def outcomes():
        users = (f"user-{number}" for number in range(60))
        return [outcome(send(half[0], "POST", "/shop/_search", BODY, x_visitor=u)) for u in users]

    first = outcomes()
    assert outcomes() == first
    assert 20 <= first.count("true") == 60 - first.count("control") <= 40
    control = f"user-{first.index('control')}"
    assert hits_of(Live(half[0], ""), BODY, x_visitor=control) == hits_of(shop, BODY)
    both = multi_search(({}, BODY), ({}, BODY))
    response = send(half[0], "POST", "/shop/_msearch", both, x_visitor=control)
    assert outcome(response) == "control, control"


def test_without_the_header_all_pages_of_a_query_are_in_one_group(half):
    groups = [
        {
            outcome(send(half[0], "POST", "/shop/_search", {"query": words(f"water {n}")} | page))
            for page in ({}, {"from": 10}, {"from": 20, "size": 5})
        }
        for n in range(12)
    ]
    assert {frozenset(group) for group in groups} == {frozenset(["true"]), frozenset(["control"])}


def test_the_access_log_has_each_request_but_no_words_or_credentials(half):
    url, log = half
    secret = {"query": words("water confidential")}
    both = multi_search(({"index": "shop-a"}, secret), ({"index": "shop-plain"}, secret))
    send(url, "POST", "/_msearch?senserank_rescore=true", both, authorization="Bearer hush")
    send(url, "GET", "/shop/_search?q=confidential")
    send(url, "GET", "/absent/_doc/1")
    wait_until(lambda: lines_of(log, "request")[-1]["status"] == 404)
    several, _, other = lines_of(log, "request")[-3:]
    assert several["searches"] == [
        {"index": "shop-a", "outcome": "rescored"},
        {"index": "shop-plain", "outcome": "not-enriched"},
    ]
    assert (other["method"], other["path"], other["searches"]) == ("GET", "/absent/_doc/1", [])
    assert not {"confidential", "hush"} & set(log.read_text().replace('"', " ").split())


def test_metrics_name_only_indexes_that_the_cluster_has_answered_for(proxy):
    for name in ("shop-b", "no-such-index"):
        send(proxy.url, "POST", f"/{name}/_search", BODY)
    metrics = send(proxy.url, "GET", "/_senserank/metrics").data.decode()
    assert 'senserank_searches_total{index="shop-b",outcome="rescored"}' in metrics
    assert "no-such-index" not in metrics


def test_health_and_log_say_when_an_index_is_no_longer_rescored(live):
    live.create(EVERYDAY).enrich()
    live.call("PUT", "/_search/pipeline/nothing", {"request_processors": []})

    def search_and_ask(times):
        for _ in range(times):
            send(url, "POST", f"/{live.name}/_search", BODY)
            send(url, "POST", f"/{live.name}/_search", BODY | {"size": 0})
        return send(url, "GET", "/_senserank/health").json()

    with serving(live.url) as (url, process):
        assert search_and_ask(4) == {"status": "ok"}
        live.call("PUT", "_settings", {"index.search.default_pipeline": "nothing"})
        stopped = {"status": "degraded", "not_rescored": {live.name: "search-pipeline"}}
        wait_until(lambda: search_and_ask(1) == stopped)
        live.call("PUT", "_settings", {"index.search.default_pipeline": None})
        wait_until(lambda: search_and_ask(1) == {"status": "ok"})
        process.terminate()
        logged = process.stdout.read()
    assert logged.count("are no longer being rescored: search-pipeline") == 1
    assert "are being rescored again" in logged


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--percent", "101"], "from 0 to 100"),
        (["--percent", "nan"], "from 0 to 100"),
        (["--sticky-header", "a b"], "not the name of a header"),
        (["--access-log", "absent/log"], "cannot write absent/log"),
        (["--log-queries"], "only with --access-log or --shadow"),
    ],
)
def test_a_wrong_option_gets_one_line(run_on_cluster, arguments, message):
    assert message in run_on_cluster("serve", "--port", 0, *arguments).error
