"""The manual's examples are run, and must give the answers that it shows."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest

from statbook.settings import Settings
from statbook_kit.codes import ErrorCode

ROOT = Path(__file__).parents[2]
WITH_STATBOOK = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
PAGES = {path.name: path for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}


def with_examples(kind):
    return sorted(name for name, path in PAGES.items() if f"```{kind}" in path.read_text())


def text_for(name, url):
    return PAGES[name].read_text().replace("http://127.0.0.1:8000", url)


def comparable(answer):
    """Round every number to ten digits, since the last ones depend on the machine."""
    return re.sub(r"\d+\.\d+(e-?\d+)?", lambda number: f"{float(number[0]):.9e}", answer.strip())


@pytest.mark.parametrize("name", with_examples("console"))
def test_curl_examples(name, url):
    if "| jq" in PAGES[name].read_text() and not shutil.which("jq"):
        pytest.skip("jq is not installed")
    for block in re.findall(r"```console\n(.*?)```", text_for(name, url), re.DOTALL):
        for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
            printed = subprocess.run(["sh", "-c", command], capture_output=True, text=True, env=WITH_STATBOOK).stdout
            assert comparable(printed) == comparable(shown)


@pytest.mark.parametrize("name", with_examples("pycon"))
def test_python_examples(name, url):
    assert (
        doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text_for(name, url), {}, name, name, 0)).failed
        == 0
    )


@pytest.mark.parametrize("name", sorted(PAGES))
def test_links_lead_somewhere(name):
    for target in re.findall(r"\]\(([^)#:]+)[)#]", PAGES[name].read_text()):
        assert (PAGES[name].parent / target).exists(), target


@pytest.mark.parametrize("name", sorted(PAGES))
def test_anchors_lead_to_a_heading(name):
    for file, anchor in re.findall(r"\]\(([^)#:]*)#([^)]+)\)", PAGES[name].read_text()):
        headings = re.findall(r"^#+ (.*)", (PAGES[name].parent / (file or name)).read_text(), re.MULTILINE)
        assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_the_manual_lists_every_error_code():
    assert re.findall(r"^\| `(\w+)` \|", PAGES["errors.md"].read_text(), re.MULTILINE) == list(get_args(ErrorCode))


def test_the_table_of_settings_has_every_default():
    rows = dict(re.findall(r"^\| `([A-Z_]+)` \| ?([^|]*?) ?\|", PAGES["deployment.md"].read_text(), re.MULTILINE))
    defaults = {
        name.upper(): "" if field.default_factory or field.default in (None, []) else str(field.default).lower()
        for name, field in Settings.model_fields.items()
    }
    assert {name: default.replace(",", "").removesuffix(" †") for name, default in rows.items()} == defaults
