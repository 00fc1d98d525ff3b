import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.tool import DOWNLOADS

expect.set_options(timeout=60_000)  # a cold server on a busy machine


def launch(playwright):
    """Chromium or, if FIREFOX holds its path, Firefox."""
    if path := os.environ.get("FIREFOX"):
        return playwright.firefox.launch(channel="moz-firefox", executable_path=path, downloads_path=DOWNLOADS.name)
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if not path:
        stop = pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip
        stop("THE WEB PAGE WAS NOT TESTED: there is no Chromium on PATH. Install it, or set CHROMIUM to its path.")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    return playwright.chromium.launch(executable_path=path, args=quiet, downloads_path=DOWNLOADS.name)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def page(browser, url, request):
    """Fails the test on a script error, a breach of the security policy, or a request to another host.

    An indirect parameter sets the browser's language.
    """
    page, faults = browser.new_page(base_url=url, locale=getattr(request, "param", "en-US")), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: "Security" in message.text and faults.append(message.text))
    page.on("request", lambda request: url in request.url or request.url[:5] == "data:" or faults.append(request.url))
    yield page
    page.close()
    assert faults == []
