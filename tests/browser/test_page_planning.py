"""Power and sequential looks. The figures are Cohen's, and Jennison and Turnbull's."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.tool import Tool


def test_each_of_size_power_and_effect_from_the_other_two(page):
    tool = Tool(page, "power")
    tool.submit(effect="0,5")
    expect(tool.figure).to_have_text("64 in each group")
    expect(tool.view.get_by_alt_text("Power against the sample size")).not_to_have_js_property("naturalWidth", 0)
    assert tool.figures()["n"] == json.loads(tool.run_curl())["n"] == 64
    page.reload()
    expect(tool.figure).to_have_text("64 in each group")
    tool.submit(find="power", n="64")
    expect(tool.figure).to_have_text("Power 80.1%")
    tool.submit(find="effect")
    expect(tool.figure).to_have_text("An effect of 0.4991")


def test_every_test_in_the_catalogue_is_offered(page):
    tool = Tool(page, "power")
    for test in page.request.get("/v1/tables").json()["power_tests"]:
        tool.set(test=test["name"])
        expect(tool.result.locator(".hint").first).to_contain_text(test["label"])


def test_the_hurdles_of_equal_looks_and_of_ones_own(page):
    tool = Tool(page, "sequential")
    tool.submit(boundary="pocock", looks="5")
    expect(tool.figure).to_have_text("|z| ≥ 2.413 at the last look")
    expect(tool.view.get_by_alt_text("The hurdle at each look")).not_to_have_js_property("naturalWidth", 0)
    tool.submit(spacing="own", information="30% 0,6")
    tool.press("Spend alpha as the looks come")
    _, *looks = tool.csv("Looks")
    assert [float(look[2]) for look in looks] == json.loads(tool.run_curl())["critical_values"]
    assert [float(look[1]) for look in looks] == pytest.approx([0.3, 0.6])
