import json
import re

import pytest
from playwright.sync_api import Page, expect

from tests.browser.tool import Tool, chromium_only

A4_WIDTH_IN_PIXELS = 688  # less the margins


def test_a_table_by_pointer_and_keyboard(page):
    tool = Tool(page, "tables")
    tool.view.locator("tbody tr").nth(13).locator("td").nth(2).hover()
    expect(tool.view.locator(".pointed")).to_have_text(["5% (2-sided)2.5% (1-sided)", "14", "2.14"])
    page.mouse.move(0, 0)
    tool.view.locator("td[tabindex]").focus()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowRight")
    expect(tool.view.locator("td.pointed")).to_have_text("2.92")


def test_a_table_of_ones_own_can_be_taken_away(page):
    tool = Tool(page, "tables")
    tool.submit(name="chi2", alpha="0.1%", df="1, 2.5")
    written = page.request.get("/v1/tables/chi2/text?format=csv&alpha=0.001&df=1&df=2.5").body()
    assert tool.download(tool.button("Download CSV")) == written
    tool.view.get_by_label("Numbers in the CSV").select_option("comma")
    assert tool.csv(delimiter=";")[1:] == [["1", "10,83"], ["2,5", "15,08"]]
    assert b"10.83" in tool.download(tool.view.get_by_role("link", name="LaTeX"))
    assert b"10.83" in tool.run_curl()


def test_every_table_and_distribution_in_the_catalogue_is_offered(page, url):
    catalogue = page.request.get(f"{url}/v1/tables").json()
    tool = Tool(page, "tables")
    groups = tool.field("name").locator("optgroup")
    expect(groups).to_have_count(len({table["group"] for table in catalogue["tables"]}))
    for table in catalogue["tables"]:
        tool.set(name=table["name"])
        title = page.request.get(f"{url}/v1/tables/{table['name']}").json()["title"]
        expect(tool.view.locator("caption")).to_have_text(title)
    tool = Tool(page, "lookup")
    for find in ("critical-value", "p-value"):
        tool.set(find=find)
        for distribution in catalogue["distributions"]:
            tool.set(distribution=distribution["name"])
            expect(tool.result.locator(".hint")).to_contain_text(distribution["label"])


def go_away_and_back(page):
    page.goto("/docs")
    page.go_back()


@pytest.mark.parametrize("leave_and_return", [Page.reload, pytest.param(go_away_and_back, marks=chromium_only)])
def test_a_reload_or_back_shows_the_form_with_its_own_result(page, leave_and_return):
    tool = Tool(page, "tables")
    tool.submit(name="f", df1="12", df2="40 inf", alpha="1%")
    leave_and_return(page)
    expect(tool.view.locator("tbody td")).to_have_text(["2.66", "2.18"])
    expect(tool.field("name")).to_have_value("f")
    expect(tool.field("df2")).to_have_value("40 inf")


def test_typing_marks_the_result_until_it_is_updated(page):
    tool = Tool(page, "lookup")
    expect(tool.sentence).to_contain_text("5% level rejects the null hypothesis when the statistic is below -2.14479")
    tool.set(df="∞")
    expect(tool.outdated).to_be_visible()
    expect(tool.view.get_by_text("Download CSV")).to_be_hidden()
    tool.button("Update it").click()
    expect(tool.figure).to_have_text("1.95996")
    expect(tool.outdated).to_be_hidden()
    assert float(dict(zip(*tool.csv(), strict=True))["critical_value"]) == pytest.approx(1.959963984540054)


def test_links_to_look_ups(page):
    for query, expected in {
        "find=p-value&distribution=normal&statistic=50": "p = 10^(-544.6653)",
        "find=p-value&distribution=dickey-fuller&n=inf&statistic=-9": "p < 0.001",
        "distribution=mann-whitney&n1=8&n2=9": "the statistic is 15 or less, or 57 or more",
        "distribution=durbin-watson-upper&n=20&k=1": "inconclusive",
        "distribution=t&df=2,5&alpha=0,1&tail=upper": "is above 1.73025",
    }.items():
        expect(Tool(page, f"lookup?{query}").result).to_contain_text(expected)
    tool = Tool(page, "lookup?distribution=gamma")
    expect(tool.error).to_contain_text("distribution=gamma")
    expect(tool.figure).to_have_count(0)


def test_each_distribution_keeps_what_was_typed_for_it(page):
    tool = Tool(page, "lookup")
    tool.submit(df="7", alpha="1%")
    tool.set(distribution="chi2")
    tool.set(distribution="t")
    expect(tool.figure).to_have_text("3.49948")


def test_errors_stand_beside_their_field_in_the_pages_words(page):
    tool = Tool(page, "lookup")
    for name, typed, message in [
        ("alpha", "5", "Did you mean 5%?"),
        ("df", "fifty", "“fifty” is not a number"),
        ("df", "1,000", "“1,000” can be read in more than one way"),
        ("df", "0", "“Degrees of freedom” is 0"),
        ("df", "", "“Degrees of freedom” is needed"),
    ]:
        tool.submit(**{"alpha": "5%", name: typed})
        expect(tool.field(name)).to_have_accessible_description(re.compile(re.escape(message)))
        expect(tool.figure).to_have_count(0)


def test_headings_stay_in_view(page):
    page.set_viewport_size({"width": 360, "height": 700})
    tool = Tool(page, "tables?name=normal")
    tool.view.locator("tbody td").last.scroll_into_view_if_needed()
    tool.view.locator(".sheet").scroll_into_view_if_needed()
    expect(tool.view.locator("tbody td").first).not_to_be_in_viewport()
    expect(tool.view.locator("thead th").last).to_be_in_viewport()
    expect(tool.view.locator("tbody th").last).to_be_in_viewport()


@chromium_only
@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_the_normal_table_prints_on_one_page(page, paper):
    expect(Tool(page, "tables?name=normal").view.locator("tbody tr")).to_have_count(60)
    assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=paper))) == 1


@chromium_only
def test_a_wide_table_prints_all_its_columns(page):
    columns = list(map(str, range(1, 41)))
    tool = Tool(page, f"tables?name=f&digits=4&df1={'+'.join(columns)}")
    expect(tool.view.locator("caption")).to_be_visible()
    page.set_viewport_size({"width": A4_WIDTH_IN_PIXELS, "height": 1000})
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(tool.view.locator("form")).to_be_hidden()
    expect(tool.view.locator("th[scope=col]:not(:first-child):visible")).to_have_text(columns)
    assert page.evaluate("document.documentElement.scrollWidth") <= A4_WIDTH_IN_PIXELS


def test_a_tables_note_fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    note = Tool(page, "tables?name=durbin-watson").view.get_by_text("the test is inconclusive")
    note.scroll_into_view_if_needed()
    expect(note).to_be_in_viewport(ratio=0.99)


def test_the_bounds_in_a_headline_are_in_its_csv_and_its_call(page):
    tool = Tool(page, "lookup?distribution=durbin-watson&n=20&k=2")
    expect(tool.figure).to_have_text("dL = 1.1004, dU = 1.53668")
    record = dict(zip(*tool.csv(), strict=True))
    assert [float(record["lower_bound"]), float(record["upper_bound"])] == json.loads(tool.run_curl())["bounds"]
