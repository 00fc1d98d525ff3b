"""One of the page's tools, used as a person would use it."""

import csv
import io
import json
import os
import shlex
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import openpyxl
import pytest
from playwright.sync_api import expect

HOSTILE = "<img src=x>"
DOWNLOADS = TemporaryDirectory()
UNFINISHED = (".crdownload", ".part")

chromium_only = pytest.mark.skipif(
    "FIREFOX" in os.environ,
    reason="Playwright can't emulate paper or dark mode, or follow Back, in an unpatched Firefox",
)


class Tool:
    def __init__(self, page, address):
        """`address` is a fragment, such as `tables?name=f`."""
        self.page = page
        page.goto(f"/#{address}")
        self.view = page.locator(f"#{address.partition('?')[0]}-view")
        self.figure = self.view.locator(".figure")
        self.sentence = self.view.locator(".sentence").first
        self.result = self.view.locator(".result")
        self.error = self.view.get_by_role("alert")
        self.remedies = self.view.locator(".error button")
        self.answers = self.view.locator(".answers li span")
        self.cleared = self.view.locator(".cleared")
        self.outdated = self.view.get_by_text("This result is for earlier inputs.")

    def field(self, name):
        return self.view.locator(f'form [name="{name}"]:not([hidden] *)')

    def button(self, name):
        return self.view.get_by_role("button", name=name, exact=True)

    def tick(self, name):
        return self.view.get_by_role("checkbox", name=name, exact=True)

    def open(self, summary):
        self.view.locator("summary", has_text=summary).first.click()

    def set(self, **values):
        """`cv__folds` stands for the field `cv.folds`."""
        for name, value in values.items():
            field = self.field(name.replace("__", "."))
            if field.evaluate("field => field.matches('select')"):
                field.select_option(value)
            else:
                field.fill(value)

    def paste(self, text):
        self.start_paste(text)
        self.wait_until_read()

    def start_paste(self, text):
        """In one step: in Firefox, Playwright's `fill` types key by key."""
        script = "(box, text) => { box.value = text; box.dispatchEvent(new Event('input', { bubbles: true })) }"
        self.field("csv").evaluate(script, text)

    def choose_file(self, name, content):
        self.view.get_by_label("Choose a file").set_input_files(upload(name, content))
        self.wait_until_read()

    def wait_until_read(self):
        expect(self.view.locator(".preview:visible, .error")).to_have_count(1)

    def submit(self, **values):
        self.set(**values)
        self.view.locator(".primary").click()
        self.wait()

    def press(self, button):
        """`button` is a button's name, or the button itself."""
        (self.button(button) if isinstance(button, str) else button).click()
        self.wait()

    def sent(self):
        """The fields of the JSON request that the result came from."""
        return json.loads(shlex.split(self.view.locator("pre").text_content())[-1])

    def wait(self):
        expect(self.view.locator(".working")).to_have_count(0)

    def listing(self, title):
        return self.view.locator(".listing").filter(has=self.page.get_by_role("heading", name=title, exact=True))

    def download(self, button):
        """Watches the folder, because Playwright's download events don't work with an unpatched Firefox."""
        folder = Path(DOWNLOADS.name)
        earlier = set(folder.iterdir())
        button.click()
        for _ in range(600):
            files = set(folder.iterdir()) - earlier
            if len(files) == 1 and (file := files.pop()).suffix not in UNFINISHED and (content := file.read_bytes()):
                return content
            self.page.wait_for_timeout(50)
        raise AssertionError("Nothing was downloaded.")

    def csv(self, title=None, delimiter=","):
        content = self.download((self.listing(title) if title else self.view).get_by_text("Download CSV"))
        return list(csv.reader(io.StringIO(content.decode("utf-8-sig")), delimiter=delimiter))

    def figures(self):
        """The numbers in the CSV of the headline's figures, by name."""
        content = self.download(self.button("Download CSV of the headline's figures")).decode("utf-8-sig")
        return dict(zip(*csv.reader(io.StringIO(content), quoting=csv.QUOTE_NONNUMERIC), strict=True))

    def post(self, operation, **body):
        """Ask the service directly, to compare."""
        return self.page.request.post(f"/v1/regression/{operation}", data=body).json()

    def run_curl(self, folder=None):
        command = self.view.locator("pre").text_content()
        return subprocess.run(["sh", "-c", command], capture_output=True, check=True, cwd=folder).stdout


def upload(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def workbook(**sheets):
    book, file = openpyxl.Workbook(write_only=True), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def as_text(names, rows, separator=","):
    return "\n".join(separator.join(map(str, row)) for row in [names, *rows])


def linear_rows(count, features, seed=0):
    """The last column is 3 × the first − 2 × the second, and noise."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(count, features))
    return np.column_stack([x, 3 * x[:, 0] - 2 * x[:, 1] + 0.3 * random.normal(size=count)]).round(2).tolist()
