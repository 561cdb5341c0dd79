"""The published roles: enough for every command, and no more than that."""

import pytest
from corpora import EVERYDAY
from helpers import write_collection
from opensearchpy import OpenSearch
from roles import Roles, as_user
from shop import outcome, send, serving

import senserank

SIZE = len(EVERYDAY)
TEMPLATE = {"query": {"match": {"text": "{{query}}"}}}
SYNONYMS = {
    "filter": {"own": {"type": "synonym", "synonyms": ["zork, automobile"]}},
    "analyzer": {"default_search": {"tokenizer": "standard", "filter": ["lowercase", "own"]}},
}
# They shorten a wait, speed up a new index, and name the version.
OPTIONAL = {"_stats", "_forcemerge", "cluster:monitor/main"}


@pytest.fixture
def roles(gateway, live):
    gateway.hook = Roles(live.name)
    return gateway.hook


def load(live, url):
    assert senserank.index(EVERYDAY, live.name, url=url).written == SIZE
    old = live.named(f"{live.name}-old").create([{"_id": "a", "text": "car", "_senserank": {}}])
    assert senserank.unenrich(old.name, old_values=True, url=url).written == 1


def enrich(live, url):
    live.call("DELETE", "_doc/automobile?refresh")
    assert live.enrich(url=url).deleted == 1
    assert live.add(EVERYDAY).enrich(url=url).written == 1
    assert senserank.lexicon(live.name, match=[["zonk", "automobile"]], url=url).match
    assert senserank.set_weights(live.name, {"textsim": 0.5}, url=url)["textsim"] == 0.5
    theirs = live.named(f"{live.name}-theirs").create(EVERYDAY, settings={"analysis": SYNONYMS})
    assert theirs.enrich(url=url).written == SIZE


def search(live, url):
    for index, word in ((live.name, "zonk"), (f"{live.name}-theirs", "zork")):
        assert senserank.search(word, index, url=url)[0].id == "automobile"
    assert senserank.similar("automobile", live.name, url=url)
    assert senserank.stored_senses("automobile", live.name, url=url)
    assert senserank.status(live.name, url=url).index.current == SIZE
    assert senserank.lexicon(live.name, url=url).match
    with OpenSearch(url) as client:
        body = {"source": TEMPLATE, "params": {"query": "automobile"}}
        senserank.wrap(client).search_template(index=live.name, body=body)
        assert senserank.last_outcomes() == ["rescored"]


def evaluate(live, url, folder):
    queries = {"q": "automobile", "r": "red automobile"}
    write_collection(folder, EVERYDAY, queries, {key: {"automobile": 1} for key in queries})
    for index, template in ((None, None), (live.name, TEMPLATE)):
        result = senserank.evaluate_retrieval(folder, index, template=template, url=url)
        assert result.metrics["nDCG@10"].senserank == 1
    assert not live.call("GET", "/senserank-scratch-*?expand_wildcards=all")


def clean_up(live, url):
    theirs = live.named(f"{live.name}-theirs")
    theirs.call("DELETE", "")
    assert senserank.prune(url=url).records == [theirs.name]
    assert senserank.unenrich(live.name, url=url).deleted == SIZE


def test_each_command_runs_with_its_roles_and_each_right_is_needed(
    gateway, roles, live, everyday_index, tmp_path
):
    load(live, as_user(gateway, "search+enrich+index"))
    enrich(live, as_user(gateway, "search+enrich"))
    search(live, as_user(gateway, "search"))
    evaluate(live, as_user(gateway, "search+evaluate"), tmp_path)
    assert roles.refused <= OPTIONAL
    clean_up(live, as_user(gateway, "search+enrich"))
    # `prune` could not see this one, and so has left it alone.
    assert senserank.search("car", everyday_index, url=live.url)[0].id == "automobile"
    # Only a document that is deleted while its old values are taken out needs this one.
    unused = {(grant.role, grant.right) for grant in roles.grants - roles.used}
    assert unused == {("index", "indices:data/write/delete")}


def test_a_missing_role_is_named_in_one_line_and_changes_nothing(gateway, roles, live, run, saved):
    before = live.create(EVERYDAY).everything()
    options = ("--index", live.name, "--url")
    refused = run("enrich", *options, as_user(gateway, "search"))
    assert (refused.status, "403: no permissions for [" in refused.messages[-1]) == (1, True)
    path = saved("a.jsonl", '{"text": "A physician"}')
    refused = run("index", path, *options, as_user(gateway, "search+enrich"))
    assert (refused.status, "403: no permissions for [" in refused.messages[-1]) == (1, True)
    assert live.everything() == before


def test_the_proxy_needs_only_the_search_role_and_takes_a_password_as_a_bearer_key(
    gateway, everyday_index
):
    gateway.hook = Roles(everyday_index)
    request = {"model": everyday_index, "query": "car", "documents": ["Bread", "An automobile"]}
    basic = "Basic c2VhcmNoOnNlY3JldA=="
    with serving(as_user(gateway, "search"), "--index", everyday_index) as (url, _):

        def rerank(key, path="/v2/rerank"):
            return send(url, "POST", path, request, authorization=f"Bearer {key}")

        for reply in (rerank("search:secret"), rerank(basic, "/v1/rerank")):
            assert [result["index"] for result in reply.json()["results"]] == [1, 0]
        assert rerank("nobody:secret").status == 403
        for key, sent in (("ApiKey aWQ6a2V5", "ApiKey aWQ6a2V5"), ("a.j.wt", "Bearer a.j.wt")):
            assert rerank(key).status == 401
            assert gateway.seen[-1].headers["authorization"] == sent
        path = f"/{everyday_index}/_search?q=automobile"
        assert outcome(send(url, "GET", path, authorization=basic)) == "true"
        assert send(url, "GET", path, authorization="Bearer search:secret").status == 401
