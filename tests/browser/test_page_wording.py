"""The page rewords the service's messages by their phrases, so a message that changes can bring a field's name back."""

import re

from playwright.sync_api import expect

from tests.browser.tool import Tool, as_text, linear_rows

NAMES, ROWS = ["a", "b", "c", "y"], linear_rows(12, 3)
TABLE = as_text(NAMES, ROWS)
QUOTED = re.compile(r"(?<!\w)'.*?'(?!\w)|“.*?”")  # the user's text, and the page's labels
FIELD_NAME = re.compile(
    r"\b[a-z]+[_.][a-z]+|(?<!\w)/[a-z]"
    r"|\b(cv|csv|alpha|df|categorical|exclude|targets|delimiter|select|include)\b"
    r"|\b([Ss]et|it in) (decimal|header|missing|features|encoding|sheet|tests)\b"
)


def with_column(values):
    return as_text(["g", *NAMES], [[value, *row] for value, row in zip(values, ROWS, strict=True)])


# The table, the controls to set, and words that show it to be the error meant.
REGRESSION_ERRORS = [
    ("a;y\n1,000;2\n2,500;3\n3,100;5", {}, "decimal or thousands"),
    (TABLE + "\n1,2,3,4,5", {}, "line 14 has 5"),
    (TABLE + "\nn.d.,1,1,1\n1,2,3,4", {}, "not a number"),
    (with_column(f"s{at}" for at in range(12)) + "\nTotal,9,9,9,9", {}, "looks like a total"),
    (with_column("xXz" * 4), {}, "Spell them alike"),
    (with_column(["x\ufffd", "w"] * 6), {}, "characters were lost"),
    (as_text(NAMES, ROWS[:2]), {}, "training set needs"),
    (TABLE, {"test_fraction": "0.99"}, "rows to train on"),
    (TABLE, {"test_fraction": "", "method": "ridge", "penalty": "-1"}, "not -1"),
    (TABLE, {"penalty": "1", "select": "one_se"}, "does not apply"),
    (TABLE, {"method": "ols", "cv__method": "groups"}, "which group"),
    (TABLE, {"cv__method": "forward", "cv__folds": "40"}, "is 40"),
]
TESTING_ERRORS = [
    ("a,b\n0.1,0.2\n0.3,0.4", {}, "'b'"),
    ("2.5\n3.1", {}, "2.5"),
    ("0.1\n0.2\n0.3", {"tests": "2"}, "is 2"),
]


def field_names_shown(tool, cases):
    """Each case keeps the controls of the one before."""
    found = []
    for table, controls, words in cases:
        tool.paste(table)
        tool.view.locator("form details").evaluate_all("all => all.forEach(each => each.open = true)")
        tool.submit(**controls)
        expect(tool.error).to_contain_text(words)
        if FIELD_NAME.search(QUOTED.sub("", message := tool.error.text_content())):
            found.append(message)
    return found


def test_errors_of_a_regression_name_no_field(page):
    assert field_names_shown(Tool(page, "regression"), REGRESSION_ERRORS) == []


def test_errors_of_multiple_testing_name_no_field(page):
    assert field_names_shown(Tool(page, "testing"), TESTING_ERRORS) == []
