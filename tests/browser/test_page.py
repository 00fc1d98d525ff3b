from playwright.sync_api import expect

from tests.browser.tool import Tool, chromium_only


def test_the_example_on_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    tool = Tool(page, "regression")
    tool.button("Load an example").click()
    expect(tool.figure).to_contain_text("does best")
    expect(tool.figure).to_be_in_viewport()
    for name in ("Tables", "Look-up", "Power", "Sequential looks", "Multiple testing", "Regression", "Predict"):
        page.get_by_role("link", name=name, exact=True).click()
        expect(page.get_by_role("heading", name=name, exact=True)).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    unlabelled = "all => all.filter((each) => !each.labels.length && !each.ariaLabel).map((each) => each.outerHTML)"
    assert page.locator("input, select, textarea").evaluate_all(unlabelled) == []


@chromium_only
def test_the_page_is_dark_on_request_but_not_on_paper(page):
    page.emulate_media(color_scheme="dark")
    page.goto("/#predict")
    expect(page.locator("body")).to_have_css("color", "rgb(230, 228, 223)")
    page.emulate_media(media="print")
    expect(page.locator("body")).to_have_css("color", "rgb(31, 35, 40)")


def test_the_page_works_under_a_path_prefix(page, url):
    def proxy(route):
        _, prefix, path = route.request.url.partition("/stats/")
        if prefix:
            route.fulfill(response=route.fetch(url=f"{url}/{path}"))
        else:
            route.abort()

    page.route(f"{url}/**", proxy)
    page.goto("/stats/#lookup")
    expect(page.locator(".figure")).to_have_text("2.14479")
    expect(page.locator("pre")).to_contain_text("/stats/v1/critical-value")
    assert "/stats/#lookup?" in page.url
