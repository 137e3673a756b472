"""The built book, read from file:// in Chromium at the width of a phone."""

import re
import shutil
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from playwright.sync_api import sync_playwright
from support import ROOT

HTML = ROOT / "_build/html"
PAGES = re.findall(r"(?:file|root): (\S+)", (ROOT / "_toc.yml").read_text())


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        program = shutil.which("google-chrome") or shutil.which("chromium")
        yield playwright.chromium.launch(executable_path=program)


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_whole_and_offline(browser, name):
    page, faults = browser.new_page(viewport={"width": 390, "height": 800}), []
    page.route(re.compile("^https?:"), lambda route: route.abort())
    page.on("requestfailed", lambda request: faults.append(request.url))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.goto((HTML / f"{name}.html").as_uri())
    if page.locator(".math").count():
        page.wait_for_selector("mjx-container")

    assert page.evaluate("[...document.images].filter(i => !i.naturalWidth || !i.alt).length") == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.locator(".stderr, mjx-merror").count() == 0
    assert not re.search(r"\bnan\b", page.inner_text("article.bd-article"))
    for link in map(urlsplit, set(page.evaluate("[...document.links].map(a => a.href)"))):
        if link.scheme == "file":
            target = Path(unquote(link.path))
            assert target.exists()
            assert not link.fragment or f'id="{unquote(link.fragment)}"' in target.read_text()
    assert faults == []
    page.close()
