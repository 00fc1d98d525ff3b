import json
import subprocess

import httpx
import pytest
from playwright.sync_api import expect

HOSTILE = "<img src=x>"
CSV = f"{HOSTILE},it's $HOME,y\n1,5,2\n2,3,4.1\n3,8,5.9\n4,1,8.2\n5,4,9.8\n6,9,12.1\n"


def tool(page, name):
    page.goto(f"/#{name}")
    return page.locator(f"#{name}-view")


def run_curl(view):
    return subprocess.run(["sh", "-c", view.locator("pre").inner_text()], capture_output=True, check=True).stdout


def downloaded(page, link):
    with page.expect_download() as download:
        link.click()
    return download.value.path().read_text()


def choose_file(view, content):
    view.get_by_label("Choose a file").set_input_files({"name": "data.csv", "mimeType": "text/csv", "buffer": content})


def test_a_table_by_pointer_and_keyboard(page):
    view = tool(page, "tables")
    view.locator("tbody tr").nth(13).locator("td").nth(2).hover()
    expect(view.locator(".pointed")).to_have_text(["5% (2-sided)2.5% (1-sided)", "14", "2.14"])
    view.get_by_role("link", name="HTML").focus()
    page.mouse.move(0, 0)
    for key in ("Tab", "ArrowDown", "ArrowRight"):
        page.keyboard.press(key)
    expect(view.locator("td.pointed")).to_have_text("2.92")

    view.get_by_role("combobox").select_option("chi2")
    view.get_by_label("Levels").fill("0.1%")
    page.keyboard.press("Enter")
    expect(view.locator("tbody td").first).to_have_text("10.83")
    assert "1,10.83" in downloaded(page, view.get_by_role("link", name="CSV"))
    assert b"10.83" in run_curl(view)
    page.emulate_media(media="print")
    expect(view.locator("form")).to_be_hidden()


def test_a_look_up_and_an_error_beside_its_field(page):
    view = tool(page, "lookup")
    expect(view.locator(".sentence")).to_contain_text("t(14) statistic is below −2.14479 or above 2.14479")
    view.get_by_label("Find").select_option("p-value")
    view.get_by_label("Distribution").select_option("normal")
    view.get_by_label("Statistic").fill("50")
    page.keyboard.press("Enter")
    expect(view.locator(".figure")).to_have_text("p = 10^(−544.6653)")
    view.get_by_label("Statistic").fill("fifty")
    page.keyboard.press("Enter")
    expect(view.get_by_label("Statistic")).to_have_accessible_description(
        "“fifty” is not a number. Write it like 0.05."
    )
    expect(view.locator(".figure")).to_have_count(0)


@pytest.mark.parametrize(
    ("pasted", "first"),
    [
        (f"name p\nsize 0.31\n{HOSTILE} 0.0004\nfactor 2 0.012", HOSTILE),
        ("0.31, 0.0004,0.012", "Test 2"),
        ("1\t0.31\n2\t4e-4\n3\t0.012", "2"),
    ],
)
def test_multiple_testing(page, pasted, first):
    view = tool(page, "testing")
    view.locator("textarea").fill(pasted)
    view.get_by_role("button", name="See what survives").click()
    expect(view.locator(".figure")).to_have_text("2 of 3 survive")
    expect(view.locator(".survives th").first).to_have_text(first)
    assert json.loads(run_curl(view))["n_rejected"] == 2


@pytest.mark.parametrize(
    ("pasted", "cause"),
    [
        ("0,03\n0,2", "with a point"),
        ("0.1\n4.66", "from 0 to 1"),
        ("0.o3", "not a number"),
        ("Gene 1\t0.01\nGene 0\t", "missing"),
        ("101 0.01\n102 0.5", "one value"),
    ],
)
def test_unclear_tests_are_not_guessed_at(page, pasted, cause):
    view = tool(page, "testing")
    view.locator("textarea").fill(pasted)
    view.get_by_role("button", name="See what survives").click()
    expect(view.get_by_role("alert")).to_contain_text(cause)
    expect(view.locator("textarea")).to_have_attribute("aria-invalid", "true")


def test_from_a_file_to_a_ridge_trace_and_a_model(page, url):
    view = tool(page, "regression")
    choose_file(view, CSV.encode())
    expect(view.get_by_label("Target")).to_have_value("y")
    view.get_by_role("button", name="Fit").click()
    expect(view.get_by_alt_text("Coefficients along the penalty")).not_to_have_js_property("naturalWidth", 0)
    expect(view.get_by_role("rowheader")).to_have_text(["(intercept)", HOSTILE, "it's $HOME"])
    expect(page.locator("img[src=x]")).to_have_count(0)
    model = json.loads(downloaded(page, view.get_by_role("link", name="Download the model")))
    assert model == json.loads(run_curl(view))["model"]
    assert httpx.post(f"{url}/v1/regression/predict", json={"model": model, "csv": CSV}).status_code == 200


def test_a_dropped_file(page):
    view = tool(page, "tables")
    files = page.evaluate_handle(
        "text => { const d = new DataTransfer(); d.items.add(new File([text], 'a.csv')); return d }", CSV
    )
    view.dispatch_event("drop", {"dataTransfer": files})
    expect(page.get_by_text("6 rows and 3 columns.")).to_be_visible()


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"PK\x03\x04\x00\xff", "CSV UTF-8"), (CSV.replace("8.2", "8.z").encode(), "'8.z'"), (b"", "Drop a CSV")],
)
def test_a_bad_file(page, content, cause):
    view = tool(page, "regression")
    choose_file(view, content)
    if b"8.z" in content:
        expect(view.get_by_label("Target")).to_be_visible()
        view.get_by_role("button", name="Fit").click()
    expect(view.get_by_role("alert")).to_contain_text(cause)
    expect(view.locator("textarea")).to_have_attribute("aria-invalid", "true")


def test_the_example_on_a_phone_in_the_dark(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    view = tool(page, "regression")
    view.get_by_role("button", name="Load an example").click()
    expect(view.locator(".sentence")).to_contain_text("Ridge")
    held = []
    page.route("**/pcr", lambda route: held.append(route))
    view.get_by_label("Method").select_option("pcr")
    view.get_by_role("button", name="Fit").click()
    expect(view.get_by_text("Working…")).to_be_visible()
    page.unroute("**/pcr")
    expect(view.get_by_alt_text("Scree plot")).to_be_visible()
    expect(page.locator("body")).to_have_css("background-color", "rgb(19, 21, 23)")
    for name in ("Tables", "Look-up", "Multiple testing", "Regression"):
        page.get_by_role("link", name=name).click()
        expect(page.get_by_role("heading", name=name)).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_api_docs_need_no_other_host(page):
    page.goto("/docs")
    expect(page.get_by_text("/v1/regression/ridge").first).to_be_visible()
