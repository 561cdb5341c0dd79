"""The page at /_senserank/, in Chromium."""

import csv
import json
import os
import shutil
from contextlib import contextmanager
from decimal import Decimal
from urllib.parse import urlencode

import pytest
from corpora import EVERYDAY
from gateway import gateway_to, is_ours, refusal
from live import Live
from playwright.sync_api import expect, sync_playwright
from shop import WINDOW, hits_of, send, serving, words

import senserank

MARKUP = "<img src=x onerror=alert(1)><b>automobile</b>"
FILLER = "The committee met again and went through the usual agenda. "
DOCUMENTS = [
    *EVERYDAY[1:],
    {"_id": "<i>", "title": MARKUP, "text": "</script> A red one."},
    {"_id": "=1+1", "title": "Leather sofa", "text": "Two sofas in soft leather."},
    {"_id": "long", "title": "Minutes", "text": f"{FILLER * 60}A zebra was bought. {FILLER * 9}"},
    {"_id": "medium", "title": "Notes", "text": f"{FILLER * 9}A zebra fled. {FILLER * 9}"},
]
BOOSTED = {
    "query": {
        "function_score": {
            "query": {"bool": {"must": words("{{query}}"), "should": {"term": {"tags": "eco"}}}},
            "field_value_factor": {"field": "price", "modifier": "log2p", "missing": 1},
        }
    },
    "size": 3,
    "_source": ["sku"],
    "aggs": {"brands": {"terms": {"field": "brand"}}},
}
BASIC = "Basic YW5uOnNlY3JldA=="  # ann:secret

expect.set_options(timeout=30_000)  # on a fresh install, a search may wait for Numba to compile


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        path = os.environ.get("SENSERANK_TEST_CHROMIUM") or shutil.which("chromium")
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="module")
def server(shop):
    """A gateway, and the URL of a proxy in front of it. The page must rescore in shadow mode."""
    Live(shop.url, "page").create(DOCUMENTS).enrich()
    senserank.lexicon("page", match=[["stripey", "zebra"]], url=shop.url)
    with gateway_to(shop.url) as gateway:
        own = gateway.url.replace("//", "//proxy:own@")
        with serving(own, "--index", "page", "--window", WINDOW, "--shadow") as (url, _):
            yield gateway, url


@contextmanager
def tab(browser, url, **options):
    """A tab with its own storage, in which no script fails and no request goes elsewhere."""
    with browser.new_context(base_url=url, **options) as context:
        page, troubles, requested = context.new_page(), [], []
        page.on("request", lambda request: requested.append(request.url))
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("console", lambda line: "Failed to load" in line.text or troubles.append(line))
        yield page
        assert troubles == []
        assert all(request.startswith(url) for request in requested)


@pytest.fixture
def page(browser, server):
    gateway, url = server
    gateway.hook = lambda request, forward: None
    with tab(browser, url) as opened:
        yield opened


def visit(page, /, **parameters):
    page.goto(f"/_senserank/?{urlencode(parameters)}")
    expect(page.get_by_role("searchbox")).to_be_focused()  # the form is ready


def search(page, query):
    page.get_by_role("searchbox").fill(query)
    with page.expect_response("**/compare?*"):
        page.get_by_role("button", name="Search").click()
    expect(status(page)).not_to_have_text("Searching…")


def use_template(page, template):
    if page.locator("#template").is_hidden():
        page.locator("#show-template").click()
    page.locator("#template").fill(template if isinstance(template, str) else json.dumps(template))


def status(page):
    return page.get_by_role("status")


def hits(page, side="senserank"):
    return page.locator(f"#{side} .hit")


def titles(page, side="senserank"):
    return hits(page, side).locator(".title")


def rescored_hits(server, body):
    return hits_of(Live(server[1], ""), body, x_senserank_rescore="true")


def titles_of(found):
    return [hit["_source"].get("title") or hit["_id"] for hit in found]


def test_the_first_screen_says_what_it_does_and_its_examples_find_something(page):
    visit(page)
    expect(page.get_by_role("heading", name="See what senserank does")).to_be_visible()
    examples = page.locator("#examples button")
    expect(examples).to_have_count(4)
    for example in examples.all():
        query = example.text_content()
        example.click()
        expect(page.get_by_role("searchbox")).to_have_value(query)
        expect(hits(page).first.locator("mark").first).to_be_visible()
        page.go_back()


def test_it_compares_and_explains_and_text_stays_text(page):
    visit(page, q="motorcar", widen="true")
    first = hits(page).first
    expect(first.locator(".title")).to_have_text(MARKUP)
    expect(first.locator(".move")).to_have_text("new")
    first.locator("summary").click()
    expect(first.locator(".matches")).to_contain_text("same meaning: a motor vehicle with four")
    assert page.locator("main img, main b, main i").count() == 0


def test_it_pages_through_the_users_template_as_the_engine_and_the_proxy_answer_it(
    page, server, shop
):
    body = json.loads(json.dumps(BOOSTED).replace("{{query}}", "water money"))
    body |= {"size": 99, "_source": True}
    plain, ours = hits_of(shop, body), rescored_hits(server, body)
    assert titles_of(plain) != titles_of(ours)
    engine_rank = 1 + [hit["_id"] for hit in plain].index(ours[10]["_id"])
    visit(page, index="shop")
    use_template(page, json.dumps(BOOSTED) + " " * 70_000)  # too long for a URL
    search(page, "water money")
    expect(page.get_by_role("button", name="Previous")).to_be_disabled()
    for start in range(0, WINDOW + 10, 10):
        expect(hits(page).first.locator(".rank")).to_have_text(str(start + 1))
        expect(titles(page, "engine")).to_have_text(titles_of(plain[start : start + 10]))
        expect(titles(page)).to_have_text(titles_of(ours[start : start + 10]))
        if start == 10:
            move = "same" if engine_rank == 11 else f"{engine_rank} → 11"
            expect(hits(page).first.locator(".move")).to_contain_text(move)
            page.reload()  # keeps the template and the page
        page.get_by_role("button", name="Next").click()
    visit(page, q="zebra")
    expect(hits(page)).to_have_count(2)
    expect(page.get_by_role("button", name="Next")).to_be_disabled()


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ({"query": {"match_all": {}}}, "has no {{query}}"),
        ('{"query": {{query}}}', "is not a JSON object"),
        ({"query": {"mtch": {"text": "{{query}}"}}}, "refused the search: unknown query [mtch]"),
        ({"query": words("{{query}}"), "sort": "price"}, "keeps the engine's order: the template"),
        ({"query": {"match": {"author": "{{query}}"}}}, "fields that are not enriched"),
    ],
)
def test_a_template_that_cannot_be_compared_gets_a_message(page, template, message):
    visit(page, index="shop")
    use_template(page, template)
    search(page, "water")
    expect(status(page)).to_contain_text(message)


def test_grades_last_show_in_both_lists_and_download_as_text_that_evaluate_reads(page, shop):
    def grade(side, name):
        return hits(page, side).first.get_by_role("button", name=name)

    visit(page)
    search(page, '+leather, "sofa"')
    grade("senserank", "Grade 1").click()
    grade("senserank", "Grade 3").click()
    expect(grade("engine", "Grade 3")).to_have_attribute("aria-pressed", "true")
    search(page, "salmon")
    grade("engine", "Grade 0").click()
    search(page, "bread")
    for _ in range(2):  # the second press takes it back
        grade("engine", "Grade 2").click()
    page.reload()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download 2 grades").click()
    with download.value.path().open(newline="") as file:
        assert list(csv.reader(file)) == [
            ["query", "docid", "rating"],
            ['\'+leather, "sofa"', "'=1+1", "3"],
            ["salmon", "salmon", "0"],
        ]
    template = {"query": words("{{query}}")}
    report = senserank.evaluate_retrieval(
        download.value.path(), "page", template=template, url=shop.url
    )
    assert [(item.text, item.senserank) for item in report.queries] == [('+leather, "sofa"', 1)]
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Clear").click()
    expect(page.locator("#grades")).to_be_hidden()


def test_the_matching_passage_is_shown_with_its_words_marked(page):
    visit(page, q="the zebra")
    for side in ("engine", "senserank"):
        for title, sentence in (("Minutes", "… A zebra was bought."), ("Notes", "… A zebra fled.")):
            passage = hits(page, side).filter(has_text=title).locator(".passage")
            expect(passage).to_contain_text(sentence)
            expect(passage.locator("mark")).to_have_text(["zebra"])
    search(page, "leather couch")
    marked = ["Leather", "sofa", "sofas", "leather"]
    expect(hits(page).first.locator("mark")).to_have_text(marked)
    expect(hits(page, "engine").first.locator("mark")).to_have_text(["Leather", "leather"])


def test_chinese_words_are_marked_between_overlapping_ones(page, live):
    live.create([{"_id": "1", "text": "北京大学的医院就在北京大学里面。"}]).enrich()
    visit(page, index=live.name, q="医院")
    expect(hits(page).locator("mark")).to_have_text(["医院"])


def test_a_hit_that_the_lexicon_found_says_so(page):
    visit(page, q="stripey")
    expect(hits(page).locator(".move")).to_have_text(["new", "new"])
    expect(hits(page).locator("mark")).to_have_text(["zebra", "zebra"])
    hits(page).first.locator("summary").click()
    expect(hits(page).first).to_contain_text("By your lexicon, stripey matches zebra")


def test_it_finds_what_search_finds_whatever_the_fields_are(page, live):
    capitals, nested = live.named(f"{live.name}-capitals"), live.named(f"{live.name}-nested")
    capitals.create([{"_id": "1", "Title": "Bread", "Text": "Fresh loaf."}]).enrich()
    nested.create(
        [{"_id": "2", "reviews": [{"body": "Good bread."}]}],
        mappings={"properties": {"reviews": {"type": "nested"}}},
    ).enrich(fields=["reviews.body"])
    assert (capitals.found("bread"), nested.found("bread")) == (["1"], ["2"])
    visit(page, q="bread")
    for index, title in ((capitals, "Bread"), (nested, "2")):
        page.get_by_label("Index").select_option(index.name)
        expect(titles(page)).to_have_text([title])
        expect(titles(page, "engine")).to_have_text([title])
    page.get_by_label("Index").select_option(label="Another name or pattern…")
    page.get_by_label("Name or pattern").fill(f"{live.name}-*")
    search(page, "bread")
    assert sorted(titles(page).all_text_contents()) == ["2", "Bread"]
    expect(hits(page).locator("summary")).to_have_count(2)


def test_back_and_forward_return_to_a_search_with_its_template(page):
    visit(page)
    search(page, "bread")
    use_template(page, {"query": {"match": {"title": "{{query}}"}}})
    search(page, "salmon")
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("bread")
    expect(page.locator("#template")).to_have_value("")
    expect(titles(page)).to_have_text(["Bread"])
    page.go_forward()
    expect(titles(page)).to_have_text(["Salmon"])
    expect(page.locator("#template")).not_to_have_value("")


@pytest.mark.parametrize("template", ["", BOOSTED], ids=["plain", "with business rules"])
def test_the_parts_of_a_score_are_in_plain_words_and_add_up(page, server, template):
    visit(page, index="shop")
    use_template(page, template)
    search(page, "water river money")
    expect(hits(page)).to_have_count(10)
    scores = []
    for hit in hits(page).all():
        hit.locator("summary").click()
        *parts, (score, _) = (row.split("\t") for row in hit.locator("tr").all_inner_texts())
        assert sum(Decimal(points) for points, _ in parts) == Decimal(score)
        assert all(len(meaning.split()) > 4 for _, meaning in parts)
        scores.append(float(score))
    if template:
        body = json.loads(json.dumps(template).replace("{{query}}", "water river money"))
        given = rescored_hits(server, body | {"size": 10})
        assert scores == pytest.approx([hit["_score"] for hit in given], abs=0.0051)
        expect(page.locator("#senserank")).to_contain_text("business rules")


def test_the_list_has_all_of_37_indexes_and_a_stable_default(page, browser, proxy, live):
    names = [f"{live.name}-{number:02}" for number in range(37)]
    for name in names:
        live.named(name).create(settings={"number_of_replicas": 0}, aliases={live.name: {}})
    live.named(names[0]).add(EVERYDAY[:1])
    live.enrich()
    try:
        visit(page)
        options = page.get_by_label("Index").locator("option").all_text_contents()
        assert {*names, live.name} <= set(options)
        assert "shop-plain" not in options
        expect(page.get_by_label("Index")).to_have_value("page")
        with tab(browser, proxy.url) as without_usual:
            visit(without_usual)
            expect(without_usual.get_by_label("Index")).to_have_value(min(options[:-1]))
    finally:
        live.call("DELETE", f"/{','.join(names)}")


def test_stop_words_spaces_and_a_wrong_address_get_a_message_in_plain_words(page):
    visit(page)
    search(page, "the of and")
    expect(status(page)).to_contain_text("the query has no word to rank by, only stop words")
    page.get_by_role("searchbox").fill("   ")
    page.keyboard.press("Enter")
    expect(status(page)).to_have_text("Type a word to search for.")
    for parameters, message in (
        ({"index": "shop-plain"}, "This index is not enriched"),
        ({"index": "absent"}, "no such index [absent]"),
        ({"page": "x"}, "The page must be a number from 1 to 999."),
        ({"page": "9"}, "The hits end before this page."),
    ):
        visit(page, q="bread", **parameters)
        expect(status(page)).to_contain_text(message)


@pytest.mark.parametrize(
    ("hook", "message"),
    [
        (lambda *_: 1 / 0, "The cluster did not answer."),  # it drops the connection
        (lambda *_: (503, {}, b"<h1>Down</h1>"), "no usable answer (HTTP status 503)"),
    ],
    ids=["gone", "behind a gateway"],
)
def test_a_reload_with_the_cluster_down_says_so_and_keeps_the_search(page, server, hook, message):
    gateway, _ = server
    visit(page, q="bread")
    expect(titles(page)).to_have_text(["Bread"])
    gateway.hook = hook
    page.reload()
    expect(status(page)).to_contain_text(message)
    gateway.hook = lambda request, forward: None
    page.get_by_role("button", name="Search").click()
    expect(titles(page)).to_have_text(["Bread"])


def test_a_narrow_window_shows_both_lists_and_an_explanation(page):
    page.set_viewport_size({"width": 390, "height": 700})
    visit(page, index="shop", q="water river money")
    first = hits(page).first
    expect(first).to_be_in_viewport(ratio=1)
    first.locator("summary").click()
    expect(first.locator("table")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.get_by_label("Without senserank").check()
    expect(hits(page, "engine").first).to_be_in_viewport(ratio=1)


def test_with_no_hits_it_says_whether_matching_by_senses_would_find_some(page):
    visit(page, q="xylophone")
    expect(status(page)).to_have_text("No document matches.")
    search(page, "lounge")
    expect(status(page)).to_contain_text("some have a synonym")
    status(page).get_by_role("button", name="Match by senses").click()
    expect(titles(page)).to_have_text(["Leather sofa"])
    expect(page.get_by_label("Match by senses too")).to_be_checked()


def test_an_address_without_the_slash_keeps_its_search(page):
    page.goto("/_senserank?q=fresh+bread%26butter")
    expect(page.get_by_role("searchbox")).to_have_value("fresh bread&butter")
    expect(titles(page).first).to_have_text("Bread")


def test_behind_a_password_every_search_is_the_callers(browser, server):
    gateway, url = server

    def ask_for_password(request, _forward):
        if "origin" in request.headers:  # as a cluster with CORS rules does
            return refusal(403)
        if is_ours(request) or request.headers.get("authorization") == BASIC:
            return None
        return 401, {"www-authenticate": 'Basic realm="cluster"'}, b"Unauthorized"

    gateway.hook = ask_for_password
    assert send(url, "GET", "/_senserank/").status == 401
    with tab(browser, url, http_credentials={"username": "ann", "password": "secret"}) as page:
        visit(page)
        expect(page.locator("#examples button, #message:not(:empty)").first).to_be_visible()
        expect(status(page)).to_be_empty()
        expect(page.locator("#examples button")).to_have_count(4)
        gateway.seen.clear()
        use_template(page, {"query": words("{{query}}")})
        search(page, "bread")
        expect(hits(page).locator("summary")).to_have_count(1)
        expect(titles(page, "engine")).to_have_text(["Bread"])
    searches = gateway.to("/page/_search")
    assert {seen.headers["authorization"] for seen in searches} == {BASIC}


def test_a_caller_who_may_search_only_one_index_can_use_it(page, server):
    gateway, _ = server

    def only_shop(request, _forward):
        return None if is_ours(request) or request.path.startswith("/shop") else refusal(403)

    gateway.hook = only_shop
    visit(page, index="shop", q="water")
    expect(hits(page)).to_have_count(10)
    page.get_by_label("Index").select_option("page")
    expect(status(page)).to_have_text("The cluster does not let you search there.")
