"""`enrich` on an index that its application goes on using."""

import re
import time
from hashlib import sha256

import pytest
from corpora import EVERYDAY, random_documents
from gateway import before_first, is_ours, refusal, writes_entries

import senserank
from senserank.indexer import batch_size
from senserank.indexer.jobs import status as assessing

SIZE = len(EVERYDAY)


def test_mapping_settings_sources_and_numbers_are_identical_afterwards(live):
    text = (
        '{"sku":1.10,"text":"An automobile \\u00e9 \\ud83d cut","e":1e3,'
        '"big":123456789012345678901,'
        '"deep":{"list":[-0.0, null,  0.12345678901234567890123]},"a.b":""}'
    )
    properties = {"sku": {"type": "keyword"}, "big": {"type": "keyword"}}
    live.create(EVERYDAY[1:], mappings={"properties": properties, "_meta": {"owner": "shop"}})
    live.call("PUT", "_doc/n", text)
    before = live.everything()
    assert live.enrich().written == SIZE
    assert (live.everything(), live.source("n")) == (before, text)
    (hit,) = senserank.search("car", live.name, url=live.url)
    assert hit.source["text"] == "An automobile é \ud83d cut"
    live.enrich(refit=True)
    senserank.unenrich(live.name, url=live.url)
    assert live.everything() == before


def test_it_needs_only_the_right_to_read_and_sees_the_latest_writes(live, gateway):
    reads = re.compile(rf"/{live.name}(/_search|/_mget|/_count)?(\?|$)")
    refused = []

    def read_only(request, _forward):
        is_read = request.method in ("GET", "POST") and reads.match(request.path)
        if is_read or is_ours(request) or request.path == "/":
            return None
        refused.append((request.method, request.path.split("/")[2]))
        return refusal(403)

    gateway.hook = read_only
    live.create(EVERYDAY).call("PUT", "_doc/unrefreshed", {"text": "A physician"})
    assert live.enrich(url=gateway.url).written == SIZE + 1
    assert senserank.status(live.name, url=gateway.url).index.current == SIZE + 1
    assert senserank.unenrich(live.name, url=gateway.url).deleted == SIZE + 1
    assert set(refused) == {("GET", "_stats")}  # which only shortens a wait


@pytest.mark.parametrize(
    "definition",
    [
        {"settings": {"final_pipeline": "_none", "gc_deletes": "0"}},
        {"mappings": {"_source": {"excludes": ["tag"]}}},
        {"mappings": {"_source": {"includes": ["t*"]}}},
    ],
)
def test_an_index_that_could_not_be_written_back_is_enriched(live, definition):
    live.create(EVERYDAY, **definition).call("PUT", "_settings", {"index.blocks.write": True})
    assert (live.enrich().written, live.found("car")[0]) == (SIZE, "automobile")


def test_the_companion_is_hidden_and_outside_the_users_patterns(live):
    live.create(EVERYDAY).enrich()
    assert live.companion.name not in live.call("GET", "/*/_settings")
    assert [*live.call("GET", f"/*{live.name}*/_settings?expand_wildcards=all")] == [live.name]
    with pytest.raises(senserank.InputError, match="senserank's own"):
        live.companion.enrich()


def test_the_applications_deletes_and_updates_by_query_never_conflict_with_a_watch(live):
    live.create(random_documents(1, 50)).enrich()
    with live.watching():
        for turn in range(8):
            live.add(item | {"turn": turn} for item in random_documents(turn + 2, 400))
            time.sleep(0.02 * turn)
            query = {"query": {"term": {"turn": turn}}}
            updated = live.call("POST", "_update_by_query?refresh&scroll_size=50", query)
            deleted = live.call("POST", "_delete_by_query?refresh&scroll_size=50", query)
            assert (updated["updated"], deleted["deleted"], live.count()) == (400, 400, 50)


@pytest.mark.parametrize("dynamic", ["true", "strict"])
def test_an_enriched_index_can_be_reindexed(live, dynamic):
    live.create(random_documents(1, 300)).enrich()
    properties = {"title": {"type": "text"}, "text": {"type": "text"}}
    copy = live.named(f"{live.name}-copy")
    copy.create(mappings={"dynamic": dynamic, "properties": properties})
    live.call("POST", "/_reindex", {"source": {"index": live.name}, "dest": {"index": copy.name}})
    assert copy.count() == 300


@pytest.mark.parametrize("pattern", ["*.title", "*.model", "*.*"])
def test_field_patterns_match_what_they_did(live, pattern):
    live.create([*EVERYDAY, {"_id": "x", "car": {"title": "zorblat", "model": "zorblat"}}]).enrich()
    assert live.count({"multi_match": {"query": "zorblat", "fields": [pattern]}}) == 1


def test_a_reload_during_a_delayed_bulk_request_keeps_its_content(live, gateway):
    old = random_documents(1, 200)
    new = [item | {"text": f"zorblat {item['_id']}"} for item in old]
    live.create(old)

    def reload():
        live.call("DELETE", "")
        live.create(new)

    before_first(gateway, writes_entries, reload)
    live.enrich(url=gateway.url)
    hits = live.call("GET", "_search?size=999")["hits"]["hits"]
    assert [{"_id": hit["_id"], **hit["_source"]} for hit in hits] == new
    assert (live.counts(), live.companion.count()) == ((200, 0, 0), 200)


def test_writes_and_deletions_during_a_delayed_bulk_request_all_last(live, gateway):
    live.create(EVERYDAY[3:]).enrich()
    path = "_doc/x?version=7&version_type=external_gte&refresh"
    live.add(EVERYDAY[:3]).call("PUT", path, {"text": "old"})

    def application():
        live.call("PUT", "_doc/automobile", {"text": "A ripe banana"})
        live.call("DELETE", "_doc/river")
        live.call("PUT", path, {"text": "new"})  # at the same external version

    before_first(gateway, writes_entries, application)
    assert live.enrich(url=gateway.url).rejected == 0
    assert (live.source("x"), live.raw("GET", "_doc/river")[0]) == ('{"text": "new"}', 404)
    assert (live.counts(), live.companion.count(), live.found("car")) == ((SIZE, 0, 0), SIZE, [])


def test_a_masked_credential_is_refused_and_changes_nothing(live, gateway):
    def hashed(found):
        return b'"text":"%b"' % sha256(found[1]).hexdigest().encode()

    def mask(request, forward):
        status, headers, body = forward(request)
        return status, headers, re.sub(rb'"text": "([^"]*)"', hashed, body)

    gateway.hook = mask
    before = live.create(EVERYDAY).everything()
    with pytest.raises(senserank.InputError, match="sees 'text' masked"):
        live.enrich(url=gateway.url)
    assert (live.everything(), live.status().model) == (before, None)
    live.enrich()
    before = live.add(random_documents(1, 5)).everything()
    report = live.enrich(url=gateway.url)
    assert (report.rejected, "sees 'text' masked" in report.problems[0].reason) == (5, True)
    assert (live.everything(), live.counts(), live.enrich().written) == (before, (SIZE, 0, 5), 5)


def test_a_document_that_holds_hashes_is_not_taken_for_a_masked_one(live):
    hashes = [sha256(bytes(number)).hexdigest() for number in range(3)]
    live.create([*EVERYDAY, {"_id": "x", "text": "zorblat", "tags": hashes}])
    assert live.enrich(fields=["text", "tags"]).written == SIZE + 1


@pytest.mark.parametrize("refit", [False, True])
def test_a_credential_that_may_not_see_a_field_is_refused(live, gateway, refit):
    def hide_text(request, forward):
        status, headers, body = forward(request)
        mapping_or_value = rb'"text":\{"type":"text".*?\}\}\},|, "text": "[^"]*"'
        return status, headers, body if is_ours(request) else re.sub(mapping_or_value, b"", body)

    live.create(EVERYDAY).enrich()
    live.add(random_documents(1, 5))
    gateway.hook = hide_text
    with pytest.raises(senserank.InputError, match="may not see 'text'"):
        live.enrich(url=gateway.url, refit=refit)
    assert live.counts() == (SIZE, 0, 5)


def test_one_id_under_two_routings_has_two_profiles(live):
    live.create(mappings={"_routing": {"required": True}}, settings={"number_of_shards": 3})
    for routing, text in (("a", "automobile"), ("b", "physician")):  # each has _seq_no 0
        live.call("PUT", f"_doc/1?routing={routing}", {"text": text})
    assert live.enrich().written == 2
    searcher = senserank.Searcher(live.name, url=live.url)
    for query, text in (("car", "automobile"), ("doctor", "physician")) * 2:
        (hit,) = searcher.search(query, explain=True)
        assert hit.source["text"] == hit.explanation.matches[0].document_word == text
    live.call("DELETE", "_doc/1?routing=a&refresh")
    assert (live.enrich().deleted, live.counts()) == (1, (1, 0, 0))


@pytest.mark.parametrize(
    ("mappings", "field", "reason"),
    [
        ({"_source": {"enabled": False}}, "text", "no _source"),
        ({"_source": {"excludes": ["te*"]}}, "text", "keeps 'text' out of _source"),
        ({"_source": {"includes": ["title"]}}, "Text", "keeps 'text' out of _source"),
        ({}, "text.keyword", "name 'text' instead"),
        (
            {"properties": {"text": {"type": "text"}, "b": {"type": "alias", "path": "text"}}},
            "b",
            "name 'text' instead",
        ),
        (
            {"properties": {"text": {"type": "text", "copy_to": "all"}, "all": {"type": "text"}}},
            "all",
            "copy_to fills; name text instead",
        ),
    ],
)
def test_a_field_that_source_lacks_is_refused_before_any_write(
    live, gateway, run, mappings, field, reason
):
    live.create(EVERYDAY, mappings=mappings)
    command = ("enrich", "--index", live.name, "--fields", f"title,{field}", "--url", gateway.url)
    for more in ([], ["--dry-run"]):
        assert reason in run(*command, *more).error
    assert not gateway.to("_bulk") + [seen for seen in gateway.seen if seen.method == "PUT"]


def test_fields_may_be_dotted_nested_arrays_null_or_missing(live):
    documents = [
        {"_id": "deep", "Name": "Sofa", "about": {"notes": ["soft", None, "automobile seat"]}},
        {"_id": "flat", "about.notes": "A physician", "Name": None},
        {"_id": "nested", "parts": [{"body": "zorblat"}, {"body": None}]},
        {"_id": "bare"},
    ]
    live.create(documents, mappings={"properties": {"parts": {"type": "nested"}}})
    live.enrich(fields=["name", "about.notes", "parts.body"], pwf_fields=["name"])
    assert [*map(live.found, ["car", "doctor", "zorblat"])] == [["deep"], ["flat"], ["nested"]]
    assert (live.counts(), live.status().pwf_fields) == ((4, 0, 0), ("Name",))


def test_the_wrong_fields_are_refused_with_the_right_ones_named(live):
    live.create([{"_id": "1", "body": "words"}])
    with pytest.raises(senserank.InputError, match=r"--fields \(found: body\)"):
        live.enrich()
    assert live.status().model is None


def test_a_dry_run_writes_nothing_and_foresees_the_work_and_the_disk(live, gateway):
    documents = random_documents(3, 2000)
    live.create(documents, settings={"number_of_replicas": 0})
    plan = senserank.plan_enrich(live.name, url=gateway.url)
    assert (plan.to_write, plan.fits_model) == (2000, True)
    assert not [seen for seen in gateway.seen if seen.method in ("PUT", "DELETE")]
    assert not gateway.to("_bulk")
    live.enrich()
    foreseen = plan.added_bytes - assessing.MODEL_BYTES + plan.passing_bytes
    assert 0.66 < foreseen / live.companion.size() < 1.5
    plan = senserank.plan_enrich(live.add(EVERYDAY).name, url=live.url)
    assert (plan.to_write, plan.fits_model) == (SIZE, False)


def test_a_rate_limit_spaces_the_work(live, gateway):
    live.create(EVERYDAY).enrich()
    live.add(random_documents(4, 30))
    moments = []
    gateway.hook = lambda request, _: moments.append((time.monotonic(), request))
    start = time.monotonic()
    assert live.enrich(url=gateway.url, rate=20).written == 30
    written = 0
    for moment, request in moments:
        written += request.body.count(b"\n") // 2 * writes_entries(request)
        assert written <= 20 * (moment - start) + 5
    assert written == 30


def test_search_gives_the_same_order_at_every_step_of_a_refit(live, gateway, monkeypatch):
    old = live.create(EVERYDAY).enrich().model
    live.add(random_documents(6, 20))
    companion, orders = live.companion, []
    monkeypatch.setattr(batch_size, "BATCH_DOCUMENTS", 10)

    def hook(request, _forward):
        if writes_entries(request):
            companion.refresh()
            orders.append(live.ranked("red car in a dry garage"))

    gateway.hook = hook
    report = live.enrich(url=gateway.url, refit=True)
    assert (report.fitted, report.written) == (True, SIZE + 20)
    assert orders == [live.ranked("red car in a dry garage")] * 5
    assert old != report.model == live.status().model


def test_a_refit_may_change_the_fields(live):
    live.create([{"_id": "1", "text": "bread", "notes": "automobile"}]).enrich()
    with pytest.raises(senserank.InputError, match="--refit"):
        live.enrich(fields=["notes"])
    live.enrich(fields=["notes"], refit=True)
    assert live.found("car") == ["1"]


def test_status_counts_before_any_model_and_says_what_it_did_not_check(live, monkeypatch):
    assert (live.create(EVERYDAY).counts(), live.status().model) == ((0, 0, SIZE), None)
    live.enrich()
    monkeypatch.setattr(assessing, "MAX_CHECKED", 4)
    live.add(item | {"price": 1} for item in EVERYDAY).add(random_documents(1, 6))
    assert (live.counts(), live.status().unchecked) == ((SIZE, 0, 6), SIZE - 4)
    assert (live.enrich().written, live.status().unchecked) == (6, 0)


def test_status_advises_a_refit_for_new_words_or_growth_but_not_for_more_of_the_same(live):
    live.create(random_documents(1, 100)).enrich()
    assert live.add(random_documents(2, 100)).status().refit is None
    live.add({"_id": f"n{n}", "text": " ".join(f"w{n}x{k}" for k in range(30))} for n in range(99))
    assert live.status().refit == "the vocabulary has drifted"
    assert "only 100" in live.add(random_documents(3, 300)).status().refit
    live.enrich(refit=True)
    assert live.status().refit is None


def test_senses_shows_what_is_stored_for_a_document(live, run_on_cluster):
    live.create(EVERYDAY).enrich()
    command = ("senses", "--index", live.name, "--id")
    shown = run_on_cluster(*command, "automobile").out
    assert re.search(r"; current\).*02958343-n +1  car, auto.*SVD vector: -?\d", shown, re.DOTALL)
    live.call("POST", "_update/truck?refresh", {"doc": {"text": "A ripe banana"}})
    (stored,) = run_on_cluster(*command, "truck", "--format", "json").json_lines
    assert (stored["is_current"], max(map(abs, stored["vector"]))) == (False, 127)
    assert "no document" in run_on_cluster(*command, "absent").error
    live.add([{"_id": "new", "text": "car"}])
    assert "no stored profile" in run_on_cluster(*command, "new").error
    assert "needs the document's --index" in run_on_cluster("senses", "--id", "new").error
    assert "either words" in run_on_cluster(*command, "new", "car").error
