"""An index's own vocabulary: how it is kept, and what it does to searches."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import wait_until
from live import Live
from opensearchpy import OpenSearch
from shop import hits_of, send

import senserank

RODENT, DEVICE = "02330245-n", "03793489-n"
TITLES = {
    "couch": "Leather couch",
    "sofa": "Leather sofa",
    "lamp": "Leather lamp",
    "chesterfield": "Leather zibbet",
    "seat": "Velvet love seat",
    "rodent": "Mouse with a tail, for hungry pet snakes",
    "device": "Mouse with cable for a laptop keyboard",
    "market": "Market guide",
    "marketing": "Marketing guide",
    "apple": "Apple charger",
    "pear": "Pear fruit charger",
    "it": "IT desk",
    "pronoun": "Fold it flat: a desk",
    "computing": "Computing desk",
}
MAPPINGS = {"properties": {"title": {"type": "text", "analyzer": "english"}}}


@pytest.fixture(scope="module")
def store(cluster_url):
    documents = [{"_id": key, "title": t, "price": n} for n, (key, t) in enumerate(TITLES.items())]
    index = Live(cluster_url, "steered-1")
    index.create(documents, mappings=MAPPINGS, aliases={"steered": {}})
    index.named("steered").enrich(fields=["title"])
    return index.named("steered")


@pytest.fixture
def steer(store):
    yield lambda **changes: senserank.lexicon(store.name, url=store.url, **changes)
    senserank.lexicon(store.name, url=store.url, clear=True)


def asked(store, text, widen=False, operator="or", **body):
    """The answer to an application's query, by a client that has cached nothing."""
    query = {"match": {"title": {"query": text, "operator": operator}}}
    client = senserank.wrap(OpenSearch(store.url), widen=widen)
    return client.search(index=store.name, body={"query": query, **body})["hits"]


def ids(hits):
    return [hit["_id"] for hit in hits["hits"]]


def test_words_that_should_match_do_so_in_every_kind_of_request(store, steer):
    assert ids(asked(store, "couches")) == ["couch"]
    steer(match=[["Couch", "zibbet", "love seat"]])
    group = ["couch", "chesterfield", "seat"]
    assert sorted(ids(asked(store, "couches"))) == sorted(group)
    assert ids(asked(store, "love seats", sort=["price"])) == group
    assert ids(asked(store, "leather zibbet", operator="and", sort=["price"])) == group[:2]
    assert set(store.found("zibbet")[:3]) == set(group)
    client = senserank.wrap(OpenSearch(store.url))
    assert (
        client.count(index=store.name, body={"query": {"match": {"title": "couch"}}})["count"] == 3
    )
    filled = asked(store, "leather zibbet", "fallback", "and")
    assert set(ids(filled)[:2]) == set(group[:2])
    assert len(set(ids(filled))) == len(ids(filled)) == filled["total"]["value"]


def test_a_change_reaches_a_running_proxy_and_shows_in_explanations(store, steer, proxy):
    body = {"query": {"match": {"title": "zibbet"}}, "explain": True}
    assert len(hits_of(proxy, body, "/steered/_search")) == 1
    steer(match=[["zibbet", "lamp"]])
    wait_until(lambda: len(hits_of(proxy, body, "/steered/_search")) == 2, seconds=20)
    for hit in hits_of(proxy, body, "/steered/_search"):
        assert "by your lexicon, zibbet matches lamp" in json.dumps(hit["_explanation"])
    assert len(hits_of(proxy, body, "/steered/_search", x_senserank_rescore="false")) == 1


def test_a_pair_that_must_never_match_is_no_synonym_either_way(store, steer, proxy):
    def matches(text, key):
        hits = senserank.search(text, store.name, url=store.url, explain=True)
        (hit,) = (hit for hit in hits if hit.id == key)
        return {match.query_word: match.document_word for match in hit.explanation.matches}

    def relevance():
        body = {"model": store.name, "query": "couch", "documents": ["sofa"]}
        return send(proxy.url, "POST", "/v2/rerank", body).json()["results"][0]["relevance_score"]

    assert "sofa" in store.found("couch")
    assert "sofa" in ids(asked(store, "couch", widen=True))
    assert matches("leather couch", "sofa")["couch"] == "sofa"
    before = relevance()
    steer(never=[["sofas", "couch"]])
    assert "sofa" not in store.found("couch")
    assert "couch" not in store.found("sofa")
    assert ids(asked(store, "couch", widen=True)) == ["couch"]
    assert matches("leather couch", "sofa") == {"leather": "Leather", "couch": None}
    assert matches("couch or sofa", "sofa")["sofa"] == "sofa"
    assert before > 0.5
    wait_until(lambda: relevance() < 0.5)


def test_a_pair_with_one_stem_ranks_as_two_words(store, steer):
    def share():
        scores = dict(store.ranked("marketing guide"))
        return scores["market"] / scores["marketing"]

    steer(never=[["guide", "guidance"]])
    before = share()
    steer(never=[["marketing", "market"]])
    assert share() <= min(before, 0.75)


@pytest.mark.parametrize(("sense", "first"), [(RODENT, "rodent"), (DEVICE, "device")])
def test_a_words_sense_decides_what_comes_first(store, steer, sense, first):
    assert steer(senses={"mice": sense}).senses["mice"].id == sense
    assert store.found("mouse")[0] == ids(asked(store, "mouse"))[0] == first
    (hit,) = senserank.search("mouse", store.name, url=store.url, explain=True, size=1)
    assert hit.explanation.lexicon[0].startswith(f"mouse has the sense {sense}: ")


def test_a_word_with_no_sense_matches_only_itself(store, steer):
    steer(senses={"couch": None})
    assert store.found("couch") == ids(asked(store, "couch", widen=True)) == ["couch"]
    (hit,) = senserank.search("couch", store.name, url=store.url, explain=True)
    assert hit.explanation.lexicon == ["couch has no sense"]
    assert {signal.name: signal.value for signal in hit.explanation.signals}["senses"] == 0


def test_an_entry_for_an_acronym_leaves_the_stop_word_alone(store, steer):
    steer(match=[["IT", "computing"]])
    assert "computing" in ids(asked(store, "IT support"))
    assert "computing" not in ids(asked(store, "fold it flat"))


def test_the_command_adds_replaces_lists_and_removes(run_on_cluster, store, steer):
    def lexicon(*arguments):
        return run_on_cluster("lexicon", "--index", store.name, *arguments).out.splitlines()

    assert lexicon() == ["The lexicon is empty."]
    lexicon("--match", "couch, love seat", "--never", "pear,apple", "--sense", f"mouse={RODENT}")
    assert lexicon("--sense", "Mouse=none", "--match", "love seats,couch") == [
        "match  love seats, couch",
        "never  pear, apple",
        "sense  Mouse = none",
    ]
    assert lexicon("--remove", "apples", "--remove", "mouse") == ["match  love seats, couch"]
    listed = run_on_cluster("senses", "--all", "mice").out
    assert listed.index(RODENT) < listed.index(DEVICE)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"match": [["couch"]]}, "give 2 to 12 different words"),
        ({"match": ["couch", "sofa"]}, "give 2 to 12 different words"),
        ({"never": [["a b", "c", "d"]]}, "give 2 different words"),
        ({"never": [["couch", "couches"]]}, "are one word"),
        ({"never": [["lamp", "zibbet"]]}, "can't both match and never match"),
        ({"match": [["couch", "?!"]]}, "must have from 1 to 8 words"),
        ({"match": [["couch", "x" * 101]]}, "longer than 100"),
        ({"senses": {"mouse": "rodent"}}, "is no sense's id"),
        ({"remove": ["pear"]}, "no entry with 'pear'"),
        ({"match": [[f"a{n}", f"b{n}"] for n in range(5000)]}, "5,000 entries"),
    ],
)
def test_a_wrong_change_is_refused_and_changes_nothing(steer, changes, message):
    before = steer(match=[["zibbet", "lamp"]])
    with pytest.raises(senserank.InputError, match=message):
        steer(**{"senses": {"apple": None}} | changes)
    assert steer() == before


def test_changes_at_the_same_time_are_all_kept(steer):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: steer(match=[[f"a{n}", f"b{n}"]]), range(12)))
    assert len(steer().match) == 12


def test_it_outlasts_a_refit_a_swap_of_the_alias_and_unenrich(live):
    documents = [{"_id": key, "title": title} for key, title in TITLES.items()]
    live.named(f"{live.name}-1").create(documents, aliases={live.name: {}})
    live.enrich()
    kept = senserank.lexicon(live.name, url=live.url, match=[["zibbet", "lamp"]])
    live.named(f"{live.name}-2").create(documents)
    actions = [
        {verb: {"index": f"{live.name}-{number}", "alias": live.name}}
        for verb, number in (("remove", 1), ("add", 2))
    ]
    live.call("POST", "/_aliases", {"actions": actions})
    assert "lamp" in live.found("zibbet")
    live.enrich(refit=True)
    senserank.prune(url=live.url)
    assert "lamp" in live.found("zibbet")
    senserank.unenrich(live.name, url=live.url)
    live.enrich()
    assert senserank.lexicon(live.name, url=live.url) == kept


@pytest.mark.parametrize(
    "query",
    [
        {"match": {"title": {"query": "velvet couch", "minimum_should_match": "2<75%"}}},
        {"query_string": {"query": "velvet couch", "default_operator": "and"}},
    ],
)
def test_a_longer_phrase_meets_a_strict_query_and_any_entry_stays_text(store, steer, query):
    steer(match=[["couch", "love seat", r"pipe\tube\d", "1/2 (AND lamp"]])
    answer = senserank.wrap(OpenSearch(store.url)).search(index=store.name, body={"query": query})
    assert (ids(answer["hits"]), senserank.last_outcomes()) == (["seat"], ["rescored"])


def test_the_engines_ranks_are_those_without_the_lexicon(store, steer):
    steer(match=[["couch", "zibbet"]])
    body = {"query": {"match": {"title": "couch"}}}
    client = senserank.wrap(OpenSearch(store.url))
    hits = client.search(index=store.name, body=body, params={"senserank_ranks": "true"})["hits"]
    ranks = {hit["_id"]: hit["_engine_rank"] for hit in hits["hits"]}
    assert ranks == {"couch": 1, "chesterfield": None}


def test_a_phrase_of_the_lexicon_may_hold_a_synonym_of_the_index(live):
    rules = {"type": "synonym_graph", "synonyms": ["sofa, couch"]}
    analyzer = {"tokenizer": "standard", "filter": ["lowercase", "rules"]}
    settings = {"analysis": {"filter": {"rules": rules}, "analyzer": {"default_search": analyzer}}}
    titles = ("Sofa bed", "Futon frame", "Dog bed", "Oak table")
    live.create([{"_id": title, "title": title} for title in titles], settings=settings).enrich()
    senserank.lexicon(live.name, url=live.url, match=[["sofa bed", "futon"]])
    assert ids(asked(live, "sofa bed")) == live.found("sofa bed")[:3] == list(titles[:3])
