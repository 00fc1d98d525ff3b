"""Swagger UI in a real browser, behind a path prefix."""

import httpx
import pytest
from playwright.sync_api import expect

from tests.browser.conftest import browser  # noqa: F401  (a fixture)


@pytest.fixture
def docs(browser, url):  # noqa: F811
    """Only what is under /prefix reaches the service, as behind a proxy."""

    def forward(route):
        if route.request.url.startswith(f"{url}/prefix/"):
            route.continue_(url=route.request.url.replace("/prefix", "", 1))
        else:
            route.abort()

    page = browser.new_page()
    page.route("**/*", forward)
    page.goto(f"{url}/prefix/docs")
    yield page
    page.close()


def try_out(docs, name):
    operation = docs.locator(f".opblock[id$='-{name}']")
    operation.locator(".opblock-summary-control").click()
    operation.get_by_role("button", name="Try it out").click()
    return operation


def execute(docs, operation):
    with docs.expect_response("**/v1/**") as call:
        operation.get_by_role("button", name="Execute").click()
    assert call.value.status == 200, call.value.text()
    return call.value.json()


def test_it_links_back_to_the_page(docs, url):
    docs.get_by_role("link", name="Back to statbook").click()
    expect(docs).to_have_url(f"{url}/prefix/")


def test_a_look_up_works_as_it_is_filled_in(docs):
    assert execute(docs, try_out(docs, "p_value"))["p_value"] == pytest.approx(0.01241933)


def test_it_sends_an_infinite_df(docs):
    operation = try_out(docs, "critical_value")
    operation.locator("tr[data-param-name=distribution] select").select_option("t")
    operation.get_by_placeholder("df", exact=True).fill("inf")
    assert execute(docs, operation)["critical_value"] == pytest.approx(1.959963984540054)


def test_it_sends_a_file_and_nothing_that_was_not_typed(docs, url):
    table = b"a,b,y,z\n1,2,3,1\n2,1,5,4\n3,5,6,2\n4,3,9,7\n5,8,9,3\n6,1,14,9\n"
    operation = try_out(docs, "fit_ridge")
    operation.get_by_label("Request content type").select_option("multipart/form-data")
    operation.locator("input[type=file]").set_input_files({"name": "a.csv", "mimeType": "text/csv", "buffer": table})
    targets = operation.locator("tr[data-property-name=targets]")
    for name in ("y", "z"):
        targets.get_by_role("button", name="Add string item").click()
        targets.get_by_role("textbox").last.fill(name)
        docs.wait_for_timeout(500)  # Swagger UI takes in what is typed after a pause
    as_json = {"csv": table.decode(), "targets": ["y", "z"]}
    assert execute(docs, operation) == httpx.post(f"{url}/v1/regression/ridge", json=as_json).json()
