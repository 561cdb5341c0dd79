"""Names that come to mean other documents: aliases, rollover, data streams, reloads, restores."""

import pytest
from corpora import EVERYDAY, random_documents
from helpers import ids_of, wait_until
from shop import hits_of, outcome, send, words

import senserank
from senserank.rescorer import catalog

SIZE = len(EVERYDAY)
NOTES = [{"_id": item["_id"], "name": item["title"], "notes": item["text"]} for item in EVERYDAY]
BY_NOTES = {"query": words(fields=["name", "notes"])}
NOTE_FIELDS = {"fields": ["name", "notes"], "pwf_fields": ["name"]}


def rolling(live, **more):
    template = {"index_patterns": [f"{live.name}-0*", f"{live.name}-stream"], "priority": 7, **more}
    live.call("PUT", f"/_index_template/{live.name}", template)


def swap(alias, old, new):
    moves = [{"remove": {"index": old.name}}, {"add": {"index": new.name}}]
    actions = [
        {verb: what | {"alias": alias.name}} for move in moves for verb, what in move.items()
    ]
    alias.call("POST", "/_aliases", {"actions": actions})


def reason(proxy, index, body):
    return outcome(send(proxy.url, "POST", f"/{index.name}/_search", body))


@pytest.mark.parametrize("named", ["the alias", "the index"])
def test_after_an_alias_swap_searches_are_rescored_at_once_and_enrich_catches_up(
    live, proxy, named
):
    old, new = (live.named(f"{live.name}-v{number}") for number in (1, 2))
    old.create(NOTES, aliases={live.name: {}})
    model = (live if named == "the alias" else old).enrich(**NOTE_FIELDS).model
    path = f"/{live.name}/_search"
    expected = [(hit["_id"], hit["_score"]) for hit in hits_of(proxy, BY_NOTES, path)]
    ranked, companion = live.ranked("car water"), live.companion
    swap(live, old, new.create(NOTES))
    for caller in ({}, {"authorization": "new"}):
        hits = hits_of(proxy, BY_NOTES, path, **caller)
        assert [(hit["_id"], hit["_score"]) for hit in hits] == expected
    old.call("DELETE", "")
    assert (live.ranked("car water"), live.counts()) == (ranked, (0, 0, SIZE))
    report = live.enrich()
    assert (report.model, report.written, report.deleted) == (model, SIZE, SIZE)
    assert (live.counts(), companion.count()) == ((SIZE, 0, 0), SIZE)


def test_an_open_searcher_follows_a_swap_of_an_alias_that_was_added_after_enrich(live, monkeypatch):
    monkeypatch.setattr(catalog, "FRESH_SECONDS", 0)
    old, new = (live.named(f"{live.name}-v{number}") for number in (1, 2))
    old.create(NOTES).enrich(**NOTE_FIELDS)
    old.call("PUT", f"_alias/{live.name}")
    searcher = senserank.Searcher(live.name, url=live.url)
    swap(live, old, new.create(NOTES))
    assert [searcher.search("car")[0].index for _ in range(2)] == [new.name] * 2


def test_an_index_that_only_shares_an_alias_with_an_enriched_one_is_left_alone(live, proxy):
    enriched, other = (live.named(f"{live.name}-{kind}") for kind in ("a", "b"))
    for index in (enriched, other):
        index.create(EVERYDAY, aliases={live.name: {}})
    enriched.enrich()
    assert reason(proxy, other, {"query": words()}) == "not-enriched"


def test_the_indexes_of_a_rollover_alias_share_one_companion(live, proxy):
    first = live.named(f"{live.name}-01")
    first.create(NOTES, aliases={live.name: {"is_write_index": True}})
    model = live.enrich(**NOTE_FIELDS).model
    assert reason(proxy, live, BY_NOTES) == "true"
    newest = live.named(live.call("POST", "_rollover")["new_index"])
    first.call("PUT", "_settings", {"index.blocks.write": True})
    live.add([{"_id": "automobile", "notes": "A blue automobile by the river"}])  # an id of both
    assert [reason(proxy, index, BY_NOTES) for index in (live, newest)] == ["true"] * 2
    hits = senserank.search("automobile", live.name, url=live.url)
    assert {(hit.index, "blue" in hit.source["notes"]) for hit in hits} == {
        (first.name, False),
        (newest.name, True),
    }
    report = live.enrich()
    assert (report.written, report.model, live.counts()) == (1, model, (SIZE + 1, 0, 0))
    assert (first.companion.name, newest.companion.count()) == (newest.companion.name, SIZE + 1)
    loaded = senserank.index([*NOTES, {"_id": "n", "notes": "new"}], live.name, url=live.url)
    assert (loaded.unchanged, newest.count()) == (SIZE - 1, 2)
    edited = senserank.index([NOTES[1] | {"notes": "edited"}], live.name, url=live.url)
    assert edited.in_older_index == 1
    first.call("DELETE", "")
    assert (live.enrich().deleted, live.companion.count()) == (SIZE, 3)


def test_indexing_after_a_rollover_keeps_the_model(live):
    live.named(f"{live.name}-01").create(aliases={live.name: {"is_write_index": True}})
    model = senserank.index(EVERYDAY[1:], live.name, url=live.url).model
    live.call("POST", "_rollover")
    assert senserank.index(EVERYDAY[:1], live.name, url=live.url).model == model
    assert (live.found("car")[0], live.counts()) == ("automobile", (SIZE, 0, 0))


def test_search_and_the_proxy_both_take_the_model_of_the_newest_index(live, proxy, client):
    v9, v10 = (live.named(f"{live.name}-v{number}") for number in (9, 10))
    for index, part in ((v9, EVERYDAY[:8]), (v10, EVERYDAY[8:])):
        senserank.index(part, index.name, url=live.url)
        index.call("PUT", f"_alias/{live.name}")
    assert (live.found("red automobile")[0], live.found("zorblat")[0]) == ("automobile", "cluster")
    (hit, *_) = senserank.search("patient medicine", live.name, url=live.url, explain=True)
    (alone, *_) = senserank.search("patient medicine", v10.name, url=live.url, explain=True)
    body = {"query": words("patient medicine"), "explain": True}
    (proxied, *_) = hits_of(proxy, body, f"/{live.name}/_search")
    textsim = f"textsim {alone.explanation.signals[0].value:.3f},"
    assert hit.explanation.signals[0].value == alone.explanation.signals[0].value
    assert proxied["_explanation"]["details"][0]["description"].startswith(textsim)
    live.enrich(refit=True)
    assert len({(index.status().model, index.companion.name) for index in (v9, v10)}) == 1


def test_a_filtered_alias_limits_the_work_and_hides_nothing_from_a_later_run(live):
    alias = live.named(f"{live.name}-some")
    live.create(EVERYDAY, aliases={alias.name: {"filter": {"ids": {"values": ["automobile"]}}}})
    assert (alias.enrich().written, live.counts()) == (1, (1, 0, SIZE - 1))
    assert (live.enrich().written, alias.enrich().deleted) == (SIZE - 1, 0)
    assert alias.found("car garage") == ["automobile"]
    with pytest.raises(senserank.InputError, match="by that name"):
        alias.enrich(refit=True)
    assert senserank.unenrich(alias.name, url=live.url).deleted == 1
    assert live.counts() == (SIZE - 1, 0, 1)


def test_a_data_stream_has_one_companion(live):
    rolling(live, data_stream={})
    stream = live.named(f"{live.name}-stream")
    for part in (EVERYDAY[5:10], EVERYDAY[10:]):
        stream.add(({**item, "@timestamp": "2020-01-01"} for item in part), "create")
        stream.call("POST", "_rollover")
    assert stream.enrich().written == SIZE - 5
    stream.call("POST", "_rollover")
    stream.add(({**item, "@timestamp": "2020-01-01"} for item in EVERYDAY[:5]), "create")
    assert stream.found("car")[0] == "automobile"
    assert (stream.enrich().written, stream.companion.count()) == (5, SIZE)
    with pytest.raises(senserank.InputError, match="data stream"):
        senserank.index(EVERYDAY, stream.name, url=live.url)


def test_nothing_of_a_dropped_index_is_current_in_one_made_under_its_name(live, monkeypatch):
    monkeypatch.setattr(catalog, "FRESH_SECONDS", 1)
    live.create(EVERYDAY).enrich()
    searcher = senserank.Searcher(live.name, url=live.url)
    assert searcher.search("water money patient oven car", size=SIZE)
    live.call("DELETE", "")
    # The same ids with the same numbers, but each with the text of the next.
    shifted = zip(EVERYDAY, [*EVERYDAY[1:], EVERYDAY[0]], strict=True)
    live.create(after | {"_id": item["_id"]} for item, after in shifted)
    assert live.counts() == (0, 0, SIZE)
    expected = senserank.search("water money", live.name, url=live.url)
    wait_until(lambda: searcher.search("water money") == expected, 5)
    report = live.enrich()
    assert (report.written, report.deleted, report.fitted) == (SIZE, SIZE, True)
    assert live.counts() == (SIZE, 0, 0)


def test_loading_an_index_that_was_made_again_starts_afresh(live):
    live.create(NOTES).enrich(**NOTE_FIELDS)
    live.call("DELETE", "")
    assert senserank.index(EVERYDAY, live.create().name, url=live.url).fitted
    assert (live.status().fields, live.companion.count()) == (("title", "text"), SIZE)


@pytest.mark.parametrize("keeps_one", [False, True])
def test_an_index_made_under_an_old_name_inherits_no_fields_that_it_lacks(live, proxy, keeps_one):
    live.create(NOTES).enrich(**NOTE_FIELDS)
    live.call("DELETE", "")
    live.create(item | ({"name": "x"} if keeps_one else {}) for item in EVERYDAY)
    assert (live.status().fields, reason(proxy, live, BY_NOTES)) == (None, "not-enriched")
    assert (live.enrich().fitted, live.status().fields) == (True, ("title", "text"))
    assert ids_of(senserank.search("car", live.name, url=live.url))[0] == "automobile"


def test_after_a_restore_in_place_nothing_outdated_is_current(live, monkeypatch):
    monkeypatch.setattr(catalog, "FRESH_SECONDS", 1)
    (node,) = live.call("GET", "/_nodes/_local/settings")["nodes"].values()
    if "repo" not in node["settings"]["path"]:
        pytest.skip("the cluster has no path.repo")
    repository = f"/_snapshot/{live.name}"
    live.call("PUT", repository, {"type": "fs", "settings": {"location": live.name}})
    documents = random_documents(1, 200)
    live.create(documents, settings={"number_of_replicas": 0})
    live.call("PUT", f"{repository}/s?wait_for_completion=true", {"indices": live.name})
    live.add(item | {"text": "bread water"} for item in documents[:100]).enrich()
    searcher = senserank.Searcher(live.name, url=live.url)
    assert searcher.search("water")
    live.call("POST", "_close")
    live.call("POST", f"{repository}/s/_restore?wait_for_completion=true")
    # These get the numbers of the writes that the restore has undone, and go past them.
    live.add(item | {"text": f"river water {item['_id']}"} for item in documents[:150])
    assert live.counts() == (50, 150, 0)
    expected = senserank.search("water", live.name, url=live.url)
    wait_until(lambda: searcher.search("water") == expected, 5)
    assert (live.enrich().written, live.counts()) == (150, (200, 0, 0))
    assert senserank.search("water", live.name, url=live.url) == expected
