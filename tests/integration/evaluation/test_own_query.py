"""Evaluating and tuning with an application's own request, on its own index."""

import json
import random

import pytest
from corpora import EVERYDAY
from shop import WINDOW, hits_of, words

import senserank
from senserank.evaluation.metrics import NDCG, per_query

INDEX = "shop-b"
TEMPLATE = {
    "query": {
        "function_score": {
            "query": words("{{query}}", fields=["title^3", "text"]),
            "functions": [{"filter": {"term": {"tags": "sale"}}, "weight": 1.3}],
        }
    },
    "aggs": {"brands": {"terms": {"field": "brand"}}},
    "from": 0,
    "size": 10,
}
WORDS = sorted({word for item in EVERYDAY for word in item["text"].split() if word.isalpha()})


def ranked(server, text):
    body = json.loads(json.dumps(TEMPLATE).replace("{{query}}", json.dumps(text)[1:-1]))
    return [hit["_id"] for hit in hits_of(server, body | {"size": 100}, f"/{INDEX}/_search")]


@pytest.fixture(scope="module")
def judgments(shop):
    """For each query, grades for some of the engine's first hits."""
    rng = random.Random(0)
    texts = ['water "river" \\ {{query}}', *(" ".join(rng.sample(WORDS, 3)) for _ in range(24))]
    found = {text: ranked(shop, text)[:12] for text in texts}
    return {
        text: dict(zip(rng.sample(hits, 4), (3, 2, 1, 0), strict=True))
        for text, hits in found.items()
        if len(hits) > 4
    }


@pytest.fixture
def table(judgments, tmp_path):
    quoted = {text: '"{}"'.format(text.replace('"', '""')) for text in judgments}
    rows = [f"{quoted[q]},{key},{n}\n" for q, own in judgments.items() for key, n in own.items()]
    (tmp_path / "template.json").write_text(json.dumps(TEMPLATE))
    (path := tmp_path / "quepid.csv").write_text("query,docid,rating\n" + "".join(rows))
    return path


def test_the_figures_are_those_of_the_engine_and_the_proxy_and_nothing_is_copied(
    shop, proxy, gateway, judgments, table
):
    result = senserank.evaluate_retrieval(
        table, INDEX, template=TEMPLATE, window=WINDOW, url=gateway.url
    )
    runs = [{text: ranked(server, text) for text in judgments} for server in (shop, proxy)]
    expected = [per_query(run, judgments)[NDCG].mean() for run in runs]
    assert [result.metrics[NDCG].bm25, result.metrics[NDCG].senserank] == pytest.approx(expected)
    assert expected[0] != expected[1]
    tops = [[key in judgments[q] for q, hits in run.items() for key in hits[:10]] for run in runs]
    assert list(result.judged.values()) == [sum(top) / len(top) for top in tops]
    assert not [seen for seen in gateway.seen if seen.method == "PUT" or "_bulk" in seen.path]


def test_the_report_names_its_baseline_and_what_was_not_rescored(run_on_cluster, table):
    def report(*arguments):
        command = ("evaluate", "retrieval", table, "--index", INDEX, "--no-plot")
        return run_on_cluster(*command, *arguments).out

    assert "Baseline: a multi_match on title, text, reviews.body" in report()
    assert "Baseline: template.json on the engine" in report("--template", "template.json")
    (table.parent / "sorted.json").write_text(json.dumps(TEMPLATE | {"sort": ["price"]}))
    by_price = report("--template", "sorted.json")
    assert " (sort)" in by_price.partition("Not rescored: ")[2]
    assert "+0.0%" in by_price


def test_without_judgments_it_lists_the_queries_that_change_most(
    run_on_cluster, shop, proxy, judgments, table
):
    (table.parent / "queries.txt").write_text("\n".join([*judgments, "", "nothinghasthis"]))
    options = ("--index", INDEX, "--template", "template.json", "--window", WINDOW)
    command = ("evaluate", "retrieval", "queries.txt", *options)
    (result,) = run_on_cluster(*command, "--format", "json").json_lines
    most, *_, least = result["queries"]
    assert (most["baseline"], most["senserank"]) == (
        ranked(shop, most["text"])[:10],
        ranked(proxy, most["text"])[:10],
    )
    assert most["change"] > least["change"] == 0
    assert run_on_cluster(*command).out.splitlines()[4].endswith(most["text"])


def test_a_full_page_gets_no_fallback_and_hits_may_be_collapsed(shop, table):
    def metrics(**options):
        template = {"query": words("{{query}}"), "size": 1, "collapse": {"field": "stock"}}
        return senserank.evaluate_retrieval(
            table, INDEX, template=template, url=shop.url, **options
        )

    assert metrics(widen="fallback") == metrics()


def test_tuning_measures_what_evaluating_does(shop, table, monkeypatch):
    monkeypatch.setattr("senserank.evaluation.tuning.MAX_P_VALUE", -1)  # so that it stores nothing
    options = {"template": TEMPLATE, "url": shop.url}
    expected = senserank.evaluate_retrieval(table, INDEX, **options).metrics[NDCG].senserank
    assert senserank.tune(table, INDEX, **options).default_ndcg == pytest.approx(expected, abs=1e-3)


def test_a_weight_set_by_hand_acts_and_leaves_the_others(run_on_cluster, live):
    def parts():
        hit = senserank.search("car", live.name, url=live.url, explain=True)[0]
        return {signal.name: signal.score for signal in hit.explanation.signals}

    live.create(EVERYDAY).enrich()
    before, usual = parts(), senserank.set_weights(live.name, {}, url=live.url)
    run_on_cluster("tune", "--index", live.name, "--set", f"textsim={2 * usual['textsim']}")
    run_on_cluster("tune", "--index", live.name, "--set", "Topic=0")
    assert parts() == pytest.approx(before | {"textsim": 2 * before["textsim"], "topic": 0})
    for wrong, message in (("colour=1", "is no signal"), ("topic=-1", "from 0 to 100")):
        assert message in run_on_cluster("tune", "--index", live.name, "--set", wrong).error


@pytest.mark.parametrize(
    ("template", "index", "message"),
    [
        ('{"query": {"match_all": {}}}', INDEX, "has no {{query}}"),
        ('{"query": {"match": {"text": {{query}}}}}', INDEX, "inside quotes"),
        ('{"query": {"mach": {"text": "{{query}}"}}}', INDEX, "the engine refuses wrong.json"),
        ('{"query": {"match": {"text": "{{query}}"}}}', "shop-plain", "has no model yet"),
        ('{"query": {"match": {"text": "{{query}}"}}}', "absent", "no index"),
        ('{"query": {"match": {"text": "{{query}}"}}}', None, "needs the --index"),
    ],
)
def test_a_slip_gets_one_line(run_on_cluster, table, template, index, message):
    (table.parent / "wrong.json").write_text(template)
    options = ("--template", "wrong.json", *(("--index", index) if index else ()))
    failed = run_on_cluster("evaluate", "retrieval", table, *options)
    assert (failed.status, failed.out) == (1, "")
    assert message in failed.messages[-1]
