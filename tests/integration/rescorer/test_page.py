"""The page at /_senserank/, in Chromium."""

import os
import shutil

from corpora import EVERYDAY
from playwright.sync_api import expect, sync_playwright


def test_the_page_compares_and_explains_and_text_stays_text(proxy, live):
    markup = "<img src=x onerror=alert(1)><b>automobile</b>"
    live.create(
        [*EVERYDAY[1:], {"_id": "<i>", "title": markup, "text": "</script> A red one."}]
    ).enrich()
    with sync_playwright() as playwright:
        path = os.environ.get("SENSERANK_TEST_CHROMIUM") or shutil.which("chromium")
        page = playwright.chromium.launch(executable_path=path).new_page()
        requested, troubles = [], []
        page.on("request", lambda request: requested.append(request.url))
        for event in ("dialog", "pageerror", "console"):
            page.on(event, lambda trouble: troubles.append(trouble))
        page.goto(f"{proxy.url}/_senserank")
        expect(page.get_by_label("Index")).not_to_be_empty()
        page.get_by_label("Index").fill(live.name)
        page.get_by_label("Query").fill("motorcar")
        page.get_by_role("button", name="Search").click()
        expect(page.get_by_role("status")).to_have_text("No document matches.")
        page.get_by_label("Match by senses too").check()
        first = page.locator("#senserank li").first
        expect(first.locator(".title")).to_have_text(markup)
        expect(first.locator(".move")).to_have_text("new")
        first.locator("summary").click()
        expect(first.locator(".why")).to_contain_text("wf 1.500")
        expect(first.locator("table")).to_contain_text("a motor vehicle with four wheels")
        assert (page.locator("main img, main b, main i").count(), troubles) == (0, [])
        assert all(url.startswith(proxy.url) for url in requested)
