"""Reading a table. The page changes no input of the user's unless its data is gone, and then it says so."""

import pytest
from playwright.sync_api import expect

from tests.browser.tool import Tool, as_text, chromium_only, linear_rows, workbook

ROWS = linear_rows(12, 3)
TABLE = as_text(["a", "b", "c", "y"], ROWS)
OTHER_ROWS = linear_rows(12, 3, seed=1)


def test_a_correction_keeps_every_choice_and_other_data_drops_the_settings(page):
    tool = Tool(page, "regression")
    tool.paste(TABLE)
    tool.open("Reading options")
    tool.set(decimal="point", method="ridge", penalty="7", targets="a")
    tool.tick("c").uncheck()

    tool.paste(TABLE + "5")
    for name, value in {"decimal": "point", "penalty": "7", "targets": "a"}.items():
        expect(tool.field(name)).to_have_value(value)
    expect(tool.tick("c")).not_to_be_checked()

    tool.paste(as_text(["a", "b", "c", "y"], OTHER_ROWS))
    for name, value in {"decimal": "", "penalty": "", "targets": "a"}.items():
        expect(tool.field(name)).to_have_value(value)
    expect(tool.tick("c")).not_to_be_checked()
    expect(tool.cleared).to_contain_text("Decimal mark: Point: 1,234.5; Penalty λ: 7")

    tool.paste(as_text(["a", "e", "c", "z"], ROWS))
    expect(tool.field("targets")).to_have_value("z")
    expect(tool.tick("c")).to_be_checked()


def test_arrowing_through_a_menu_changes_nothing_else(page):
    tool = Tool(page, "regression")
    tool.paste(TABLE)
    tool.open("More options")
    tool.set(method="ridge", penalty="7", cv__method="groups")
    for menu in ("cv.group_column", "method"):
        tool.field(menu).focus()
        for key in ["ArrowDown"] * 3 + ["ArrowUp"] * 3:
            page.keyboard.press(key)
    expect(tool.view.locator(".count")).to_have_text("3 of 3")
    expect(tool.field("penalty")).to_have_value("7")
    tool.set(method="lasso")
    expect(tool.field("penalty")).to_have_value("")


def test_typing_tests_keeps_the_options_and_a_closed_disclosure_shows_them(page):
    tool = Tool(page, "testing")
    tool.open("More options")
    tool.set(tests="316", df="30")
    tool.open("More options")
    tool.field("csv").press_sequentially("n t\na 3\nb 2.9\nc 1")
    tool.submit(values="t or z statistics in t")
    expect(tool.figure).to_have_text("0 of 316 survive")
    expect(tool.view.get_by_text("Tests tried in all: 316; Degrees of freedom: 30")).to_be_visible()


def test_a_mended_workbook_keeps_its_sheet_but_not_the_tick_for_its_bad_cell(page):
    def book(cell):
        return workbook(first=[["k", "v"], [1, 2], [2, 5]], data=[["a", "b", "c", "y"], [cell, 1, 1, 1], *ROWS])

    tool = Tool(page, "regression")
    tool.choose_file("data.xlsx", book("1.o"))
    tool.set(sheet="data")
    tool.tick("a is a category").check()
    tool.tick("b is a category").check()
    tool.choose_file("data.xlsx", book(1.0))
    expect(tool.field("sheet")).to_have_value("data")
    expect(tool.tick("a is a category")).not_to_be_checked()
    expect(tool.tick("b is a category")).to_be_checked()
    expect(tool.cleared).to_contain_text("“a” as a category")


def test_a_guessed_target_goes_with_its_table(page):
    tool = Tool(page, "regression")
    tool.paste(as_text(["a", "b", "c"], [row[:3] for row in ROWS]))
    expect(tool.field("targets")).to_have_value("c")
    tool.paste(TABLE)
    expect(tool.field("targets")).to_have_value("y")
    expect(tool.cleared).to_be_hidden()


def test_collinearity_leaves_out_only_a_target_that_the_user_chose(page):
    tool = Tool(page, "regression")
    tool.paste(as_text(["a", "b", "rest"], [[a, b, round(9 - a - b + c / 50, 2)] for a, b, c, _ in ROWS]))
    tool.submit(method="collinearity")
    expect(tool.figure).to_have_text("Severe collinearity")
    expect(tool.field("targets")).to_have_value("")
    tool.press("Take “rest” as the target")
    expect(tool.figure).to_have_text("Weak collinearity")
    expect(tool.field("targets")).to_have_value("rest")


def test_stray_keys_do_not_discard_a_file(page):
    tool = Tool(page, "regression")
    tool.choose_file("mine.csv", TABLE.encode())
    tool.field("csv").press("Space")
    tool.submit(method="ols")
    expect(tool.result).to_contain_text("of mine.csv")
    tool.field("csv").press("x")
    tool.submit()
    expect(tool.figure).to_have_count(0)
    tool.press("Keep mine.csv")
    tool.submit()
    expect(tool.result).to_contain_text("of mine.csv")


def test_the_example_asks_before_it_replaces_a_table_and_nothing_carries_over(page):
    tool = Tool(page, "regression")
    tool.paste(TABLE)
    tool.set(method="pls", components="1")
    tool.press("Load an example")
    tool.press("Keep my table")
    expect(tool.field("csv")).to_have_value(TABLE)
    tool.press("Load an example")
    tool.press("Replace it with the example")
    expect(tool.sentence).to_contain_text("PLS with 2 components, chosen by cross-validation")


@chromium_only
def test_a_long_paste_is_kept_out_of_the_box(page):
    page.context.grant_permissions(["clipboard-write"])
    tool = Tool(page, "regression")
    page.evaluate("text => navigator.clipboard.writeText(text)", as_text("abcy", linear_rows(20_000, 3), "\t"))
    tool.field("csv").press("Control+v")
    expect(tool.view).to_contain_text("20,000 rows and 4 columns.")
    expect(tool.field("csv")).to_have_value("")
    tool.press("Remove the table")
    tool.submit()
    expect(tool.error).to_contain_text("Paste some cells")


def test_the_button_covers_no_control(page):
    page.set_viewport_size({"width": 1280, "height": 800})
    tool = Tool(page, "regression")
    tool.paste(as_text([*"abcdefghijklmno", "y"], linear_rows(20, 15)))
    tool.set(method="ridge")
    page.evaluate("scrollTo(0, 0)")
    box, button = tool.field("penalty").bounding_box(), tool.button("Fit").bounding_box()
    assert box["y"] + box["height"] < button["y"]
    expect(tool.button("Fit")).to_be_in_viewport()


def test_a_file_in_any_encoding_is_named_and_previewed(page):
    text = "Größe;Länge;Preis\n" + "".join(f"{row},5;{row * row % 7};{3 * row}\n" for row in range(1, 9))
    tool = Tool(page, "regression")
    tool.choose_file("Häuser.csv", f"Erhebung 2024\n{text}".encode("utf-16"))
    expect(tool.view).to_contain_text("Häuser.csv: 8 rows and 3 columns.")
    expect(tool.view).to_contain_text("semicolons between cells, a decimal comma")
    expect(tool.listing("Columns").locator("tbody tr").first).to_contain_text("Größenumbers01.52.5")
    expect(tool.listing("Left out, as not observations")).to_contain_text("Erhebung 2024")


def test_a_dropped_file(page):
    tool = Tool(page, "tables")
    script = "text => { const data = new DataTransfer(); data.items.add(new File([text], 'a.csv')); return data }"
    tool.view.dispatch_event("drop", {"dataTransfer": page.evaluate_handle(script, TABLE)})
    expect(page.get_by_text("a.csv: 12 rows and 4 columns.")).to_be_visible()


@pytest.mark.parametrize(("others", "target"), [(["octane"], "octane"), (["fat", "water"], "")])
def test_a_wavelength_is_not_guessed_as_the_target(page, others, target):
    names = others + [f"nm{900 + 2 * step}" for step in range(30)]
    tool = Tool(page, "regression")
    tool.paste(as_text(names, linear_rows(8, len(names) - 1)))
    expect(tool.field("targets")).to_have_value(target)


def test_errors_list_the_bad_cells_and_scroll_into_view(page):
    page.set_viewport_size({"width": 360, "height": 500})
    tool = Tool(page, "regression")
    rows = [[*row] for row in ROWS]
    rows[2][0], rows[7][1] = "set header", "8.z"
    tool.paste(as_text(["a", "b", "c", "y"], rows))
    tool.submit()
    for words in ("'set header'", "line 4", "'8.z'", "line 9"):
        expect(tool.error).to_contain_text(words)
    expect(tool.error).to_be_in_viewport()

    for content, cause in [(b"PK\x03\x04\x00\xff", "damaged"), (b"", "empty")]:
        tool.choose_file("data.xlsx", content)
        expect(tool.error).to_contain_text(cause)
        expect(tool.field("csv")).to_have_attribute("aria-invalid", "true")
