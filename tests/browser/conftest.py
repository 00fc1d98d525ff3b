import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if not path:
        stop = pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip
        stop("THE WEB PAGE WAS NOT TESTED: there is no Chromium on PATH. Install it, or set CHROMIUM to its path.")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=path, args=quiet)


@pytest.fixture
def page(browser, url):
    """Fails the test on a script error, a breach of the security policy, or a request to another host."""
    page, faults = browser.new_page(base_url=url), []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    page.on("request", lambda request: url in request.url or request.url[:5] == "data:" or faults.append(request.url))
    yield page
    page.close()
    assert faults == []
