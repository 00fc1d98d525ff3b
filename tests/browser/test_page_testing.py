import json

import pytest
from playwright.sync_api import expect

from tests.browser.tool import HOSTILE, Tool, as_text


def submitted(tool, text, **values):
    tool.start_paste(text)
    tool.submit(**values)


def test_pastes_are_read_by_the_service(page):
    tool = Tool(page, "testing")
    for pasted, expected in {
        ",001\n,5": [["1", "0,001"], ["2", "0,5"]],
        "0.31 0.0004": [["1", "0.31"], ["2", "0.0004"]],
        "a\tNA\nb\t0.01": [["a", ""], ["b", "0.01"]],
        "ID\tt\n101\t0.5": [["101", "0.5"]],
        "Gen;p\nMüller, A;0,03\nB;0,2": [["Müller, A", "0,03"], ["B", "0,2"]],
        f"name p\nfactor 2 0.012\n{HOSTILE} 0.0004": [["factor 2", "0.012"], [HOSTILE, "0.0004"]],
    }.items():
        submitted(tool, pasted)
        rows = tool.csv("Tests", delimiter=";" if "," in pasted else ",")
        assert [row[:2] for row in rows[1:]] == expected
    expect(tool.view.locator(".marked th").first).to_have_text(HOSTILE)
    assert json.loads(tool.run_curl())["n_rejected"] == 2


def test_unclear_pastes_are_not_guessed_at(page):
    tool = Tool(page, "testing")
    for pasted, cause in {
        "GeneA,0,001\nGeneB,0,5": "decimal comma",
        "0.1\n4.66": "a p-value is from 0 to 1",
        "a\t0.o3\nb\t0.2\nc\t<0.001\nd\t0.1\ne\t0.3": "'0.o3'",
    }.items():
        submitted(tool, pasted)
        expect(tool.error).to_contain_text(cause)
        expect(tool.figure).to_have_count(0)


def test_the_user_picks_the_columns_and_the_result_names_its_inputs(page):
    tool = Tool(page, "testing")
    submitted(tool, "code\tfirst\tsecond\n7\t0.9\t3.5\n8\t0.8\t0.5")
    expect(tool.field("values")).to_have_attribute("aria-invalid", "true")
    tool.submit(values="t or z statistics in second", label_column="code", method="holm", alpha="1%")
    expect(tool.view.locator(".marked th")).to_have_text(["7"])
    expect(tool.sentence).to_contain_text("Holm, at a family-wise error rate of 1%")
    tool.set(method="by")
    expect(tool.outdated).to_be_visible()
    assert page.url.endswith("#testing")
    expect(tool.view.get_by_text("not stored or put in the address")).to_be_visible()


def test_ties_are_in_order_of_significance(page):
    tool = Tool(page, "testing")
    names = tool.listing("Tests").get_by_role("rowheader")
    submitted(tool, "c 0.03\nd NA\na 0.01\nb 0.02")
    expect(names).to_have_text(["a", "b", "c", "d"])
    submitted(tool, "name z\nb 50\nc 2\na -60")  # two p-values underflow to 0
    expect(names).to_have_text(["a", "b", "c"])


def test_a_missing_p_value_is_no_test(page):
    tool = Tool(page, "testing")
    submitted(tool, "gene,p\na,0.02\nb,NA\nc,0.4", method="bonferroni")
    expect(tool.figure).to_have_text("1 of 2 survives")
    assert tool.csv("Tests")[1:3] == [["a", "0.02", "0.04", "yes"], ["b", "", "", "no test"]]


def test_a_long_list_is_sorted_filtered_and_downloaded_whole(page):
    rows = [(f"gene{number}", (1200 - number) / 1250) for number in range(1200)]
    tool = Tool(page, "testing")
    tool.choose_file("genes.csv", as_text(["gene", "p"], rows).encode())
    tool.submit()
    tests = tool.listing("Tests")
    first = tests.locator("tbody th").first
    expect(first).to_have_text("gene1199")
    expect(tests).to_contain_text("Showing 500 of 1,200 rows.")
    tests.get_by_text("Show more").click()
    expect(tests.locator("tbody tr")).to_have_count(1000)
    tests.locator("thead button").first.click()
    expect(first).to_have_text("gene0")
    tests.locator("input").fill("GENE777")
    expect(tests.locator("tbody th")).to_have_text(["gene777"])
    assert [(row[0], float(row[1])) for row in tool.csv("Tests")[1:]] == rows


@pytest.mark.parametrize("page", ["de-DE"], indirect=True)
def test_a_download_suits_the_spreadsheet_and_holds_no_formula(page):
    tool = Tool(page, "testing")
    submitted(tool, 'name\tp\n=1+1\t0.25\n-A1\t0.5\n北京; "Süd"\t0.5', method="bonferroni")
    lines = ['"Test";"p";"Adjusted p";"Survives"', '"\'=1+1";0,25;0,75;"no"', '"\'-A1";0,5;1;"no"']
    expected = "\ufeff" + "\r\n".join([*lines, '"北京; ""Süd""";0,5;1;"no"', ""])
    assert tool.download(tool.button("Download CSV")).decode() == expected
    tool.view.get_by_label("Numbers in the CSV").select_option("point")
    assert tool.csv("Tests")[1] == ["'=1+1", "0.25", "0.75", "no"]
