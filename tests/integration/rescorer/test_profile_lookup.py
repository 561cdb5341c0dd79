"""Where a search gets its profiles, and that it never matters to the order or to secrecy."""

import random
import re
from hashlib import sha256

import pytest
from corpora import EVERYDAY, random_documents
from gateway import is_ours, refusal
from helpers import ids_of
from opensearchpy import OpenSearch
from shop import words

import senserank
from senserank.rescorer import catalog, profile_lookup
from senserank.semantics.similarity import MEASURE_NAMES

BODY = {"query": words(), "size": 30}


def scored(client, index, body=BODY, **options):
    hits = client.search(index=index.name, body=body, **options)["hits"]["hits"]
    return [(hit["_id"], hit["_score"]) for hit in hits]


def rescored(url, index, body=BODY, **options):
    """By the code of the proxy, with nothing cached; and the reason."""
    hits = scored(senserank.wrap(OpenSearch(url)), index, body, **options)
    return hits, *senserank.last_outcomes()


@pytest.mark.parametrize("seed", range(3))
def test_the_order_never_depends_on_how_far_enrich_has_got(live, choice, seed):
    rng, documents = random.Random(seed), random_documents(seed, 120)
    live.create(documents[:80], settings={"number_of_shards": seed + 1}).enrich()
    others = [item["text"] for item in random_documents(seed + 10, 20)]
    live.add(item | {"text": others.pop()} for item in rng.sample(documents[:80], 20))
    live.add(item | {"price": 1} for item in rng.sample(documents[:80], 20))
    long = {"_id": "long", "text": "bread " * 30_000 + "water river money " * 9}
    live.add([*documents[80:], long])
    live.call("POST", "_forcemerge?max_num_segments=1")  # so that the engine's scores stand still
    live.refresh()

    def results():
        by_measure = [live.ranked("water river money", **choice(name)) for name in MEASURE_NAMES]
        return rescored(live.url, live, BODY | {"size": 100}), live.ranked("bank"), by_measure

    before = results()
    assert (before[0][1], live.counts()[0] < 80) == ("rescored", True)
    live.enrich()
    assert results() == before


def test_a_target_is_looked_up_again_with_fewer_requests_and_a_routing_is_still_found(
    live, gateway, monkeypatch
):
    monkeypatch.setattr(catalog, "FRESH_SECONDS", 0)
    live.create(EVERYDAY).enrich()
    wrapped, counts = senserank.wrap(OpenSearch(gateway.url)), []
    for _ in range(2):
        gateway.seen.clear()
        scored(wrapped, live)
        counts.append(sum(not is_ours(seen) for seen in gateway.seen))
    assert counts[0] - counts[1] == 3  # the mappings, and the two checks on ids

    live.call("PUT", "_doc/routed?routing=r&refresh", {"text": "water river money"})
    found = scored(wrapped, live)
    assert (found, *senserank.last_outcomes()) == rescored(live.url, live)
    assert "routed" in dict(found)


def test_a_word_that_was_edited_out_no_longer_finds_the_document(live):
    live.create(EVERYDAY).enrich()
    searcher = senserank.Searcher(live.name, url=live.url)
    assert ids_of(searcher.search("car")) == ["automobile"]
    live.call("POST", "_update/automobile?refresh", {"doc": {"title": "", "text": "river valley"}})
    assert [searcher.search(query) for query in ("car", "automobile", "For sale")] == [[]] * 3
    ((_, hits),) = searcher.search_batch({"q": "river valley"}, size=1, sources=False)
    assert ids_of(hits) == ["automobile"]


def test_cached_profiles_cost_no_request_and_a_new_price_costs_no_profile(
    live, gateway, monkeypatch
):
    monkeypatch.setattr(catalog, "FRESH_SECONDS", 600)
    monkeypatch.setattr(profile_lookup, "MAX_PROFILED_CHARACTERS", 0)
    live.create(EVERYDAY).enrich()
    live.call("POST", "_update/river?refresh", {"doc": {"price": 3}})
    wrapped = senserank.wrap(OpenSearch(gateway.url))
    first = scored(wrapped, live)
    assert senserank.last_outcomes() == ["rescored"]
    gateway.seen.clear()
    assert (scored(wrapped, live), len(gateway.seen)) == (first, 2)  # query and fetch phase
    uncached = senserank.wrap(OpenSearch(gateway.url), cache_size=0)
    assert [scored(uncached, live) for _ in range(2)] == [first] * 2


@pytest.mark.parametrize("limit", ["MAX_PROFILED_CHARACTERS", "MAX_READ_BYTES"])
def test_past_the_cap_on_text_the_engines_order_stands(live, client, monkeypatch, caplog, limit):
    live.create(EVERYDAY).enrich()
    monkeypatch.setattr(profile_lookup, limit, 1000)
    live.add(item | {"text": f"water {item['text']}"} for item in random_documents(1, 40))
    assert rescored(live.url, live) == (scored(client, live), "too-much-text")
    hits = senserank.search("water", live.name, url=live.url, explain=True)
    assert (len(hits), hits[0].explanation, "run `senserank enrich`" in caplog.text) == (
        10,
        None,
        True,
    )
    live.enrich()
    assert rescored(live.url, live)[1] == "rescored"


def test_a_hit_whose_text_cannot_be_read_keeps_its_place(live, client):
    readable, hidden = (live.named(f"{live.name}-{kind}") for kind in ("readable", "hidden"))
    readable.create(random_documents(1, 40), aliases={live.name: {}})
    readable.call("PUT", "_doc/comment", '{"text": "water river" /* the engine allows this */}')
    readable.enrich()
    unreadable = [item | {"_id": f"hidden-{item['_id']}"} for item in EVERYDAY]
    hidden.create(unreadable, mappings={"_source": {"enabled": False}}, aliases={live.name: {}})
    live.refresh()
    body = BODY | {"size": 99, "explain": True}
    theirs = [key for key, _ in scored(client, live, body | {"_source": False})]
    hits, reason = rescored(live.url, live, body)
    ours, scores = zip(*hits, strict=True)
    kept = [row for row, key in enumerate(theirs) if key.startswith(("hidden", "comment"))]
    assert (reason, len(kept) > 5, list(ours) != theirs) == ("rescored", True, True)
    assert [ours[row] for row in kept] == [theirs[row] for row in kept]
    assert (sorted(ours), list(scores)) == (sorted(theirs), sorted(scores, reverse=True))
    assert "comment" in readable.found("water river")


@pytest.mark.parametrize(
    ("in_body", "parameters"),
    [
        ({"_source": False}, {}),
        ({"_source": ["title"]}, {}),
        ({"stored_fields": []}, {}),
        ({}, {"_source": "false"}),
        ({}, {"_source_excludes": "text"}),
    ],
)
def test_a_requests_own_source_filter_changes_no_score(live, in_body, parameters):
    live.create(EVERYDAY).enrich()
    live.add(random_documents(1, 30))
    assert rescored(live.url, live, BODY | in_body, params=parameters) == rescored(live.url, live)


def hiding(how):
    """A gateway's hook: the caller "limited" sees no `text`, or sees it masked."""

    def replacement(found):
        return b',"text":"%b"' % sha256(found[1]).hexdigest().encode() if how == "masked" else b""

    def hook(request, forward):
        status, headers, body = forward(request)
        if "limited" in request.headers.values():
            body = re.sub(rb', ?"text": ?"([^"]*)"', replacement, body)
            if how == "unmapped":
                body = re.sub(rb'"text":\{"type":"text".*?\}\}\},', b"", body)
        return status, headers, body

    return hook


@pytest.mark.parametrize("header", ["authorization", "x-proxy-roles"])
@pytest.mark.parametrize("how", ["hidden", "masked"])
def test_a_caller_who_may_not_see_a_field_is_passed_through(live, gateway, client, how, header):
    live.create(EVERYDAY).enrich()
    gateway.hook, wrapped = hiding(how), senserank.wrap(OpenSearch(gateway.url))
    expected = rescored(live.url, live)[0]
    for _ in range(2):  # the second time with the profiles that the other caller has cached
        assert scored(wrapped, live, headers={header: "limited"}) == scored(client, live)
        assert senserank.last_outcomes() == ["hidden-fields"]
        assert scored(wrapped, live, headers={header: "full"}) == expected


def test_a_field_that_only_one_hit_has_is_checked_too(live, gateway):
    titled = [{"_id": str(number), "title": f"water {number}"} for number in range(20)]
    live.create([*titled, {"_id": "x", "title": "money", "text": "secret"}]).enrich()
    gateway.hook, wrapped = hiding("masked"), senserank.wrap(OpenSearch(gateway.url))
    for text, reason in (("water", "rescored"), ("water money", "hidden-fields")):
        scored(wrapped, live, {"query": words(text)}, headers={"authorization": "limited"})
        assert senserank.last_outcomes() == [reason]


@pytest.mark.parametrize("how", ["unmapped", "masked"])
def test_a_hidden_field_shows_without_any_stored_profile_too(live, gateway, how):
    live.create(EVERYDAY).enrich()
    live.companion.call("DELETE", "")
    gateway.hook = hiding(how)
    assert rescored(gateway.url, live, headers={"authorization": "limited"})[1] == "hidden-fields"


@pytest.mark.parametrize("first", ["limited", "full"])
def test_what_one_callers_view_produced_never_serves_another(live, gateway, first):
    live.create(EVERYDAY[9:]).enrich()
    live.add(EVERYDAY[:9])
    body = {"query": words("canoe flood sale"), "explain": True}  # these have no entries
    gateway.hook, wrapped = hiding("hidden"), senserank.wrap(OpenSearch(gateway.url))
    scored(wrapped, live, body, headers={"authorization": first})
    results = {}
    for caller in ("full", "limited"):
        headers = {"authorization": caller}
        results[caller] = scored(wrapped, live, body, headers=headers)
        assert results[caller] == rescored(gateway.url, live, body, headers=headers)[0]
    assert results["full"] != results["limited"]


def test_an_explanation_shows_no_word_that_the_caller_can_no_longer_read(live, gateway):
    live.create(EVERYDAY).enrich()
    wrapped = senserank.wrap(OpenSearch(gateway.url))
    asking = {"body": {"query": words("sale car"), "explain": True}, "headers": {"x": "limited"}}
    assert "car -> automobile" in str(wrapped.search(index=live.name, **asking))
    gateway.hook = hiding("hidden")
    assert not re.search("-> automobile|02958343", str(wrapped.search(index=live.name, **asking)))
    assert senserank.last_outcomes() == ["hidden-fields"]


@pytest.mark.parametrize("we_may", ["see the index", "read only ours", "read only the store"])
def test_a_caller_needs_no_right_but_to_search(live, gateway, client, we_may):
    def rights(request, _forward):
        if request.headers.get("authorization") == "caller":
            is_allowed = request.path.startswith(f"/{live.name}/_search")
        elif we_may == "read only the store":
            is_allowed = request.path.startswith("/senserank-store/")
        else:
            is_allowed = is_ours(request) or (we_may == "see the index" and request.method == "GET")
        return None if is_allowed else refusal(403)

    live.create(EVERYDAY).enrich()
    gateway.hook, caller = rights, {"headers": {"authorization": "caller"}}
    assert rescored(gateway.url, live, **caller) == rescored(live.url, live)
    live.call("DELETE", "")
    live.create(item | {"text": item["text"][::-1] + " water"} for item in EVERYDAY)
    hits, reason = rescored(gateway.url, live, **caller)
    # Where nobody may see its uuid, a new index can't be told from a caller who sees other text.
    if we_may == "read only ours":
        assert (hits, reason) == (scored(client, live), "hidden-fields")
    else:
        assert (hits, reason) == rescored(live.url, live)


def test_similar_finds_a_document_by_key_senses_that_no_word_of_the_query_leads_to(live):
    documents = [
        {"_id": "asked", "text": "automobile"},
        {"_id": "found", "text": "the cars"},
        *EVERYDAY[9:],
    ]
    live.create(documents, mappings={"properties": {"text": {"type": "keyword"}}}).enrich()
    assert ids_of(senserank.similar("asked", live.name, url=live.url)) == ["found"]
    live.call("PUT", "_doc/found?refresh", {"text": "the bananas"})
    assert senserank.similar("asked", live.name, url=live.url) == []


@pytest.mark.parametrize("analyzer", ["standard", "english"])
def test_a_sense_is_found_in_all_its_written_forms_but_not_in_a_rare_one(live, analyzer):
    texts = ["two automobiles", "red cars", "a washing machine", "mice", "a myocardial infarction"]
    documents = [{"_id": text, "text": text} for text in texts]
    live.create(
        documents, mappings={"properties": {"text": {"type": "text", "analyzer": analyzer}}}
    )
    live.enrich()
    assert sorted(live.found("car")) == ["red cars", "two automobiles"]
    assert (live.found("mouse"), live.found("myocardial infarct")) == (["mice"], texts[-1:])
