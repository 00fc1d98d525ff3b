"""The commands that need no server."""

import io
import json
import shlex
import subprocess
import sys

import pytest

from statbook.cli.main import main
from tables_api.core.distributions.registry import FAMILIES


@pytest.fixture
def run(monkeypatch, capfd):
    """Run a command in this process, and return its status, its output and its messages."""

    def run(command, stdin=""):
        monkeypatch.setattr(sys, "argv", ["statbook", *shlex.split(command)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
        monkeypatch.setattr("gc.freeze", lambda: None)
        with pytest.raises(SystemExit) as end:
            main()
        return end.value.code, *capfd.readouterr()

    return run


@pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)
def test_every_look_up_gives_the_service_s_answer(run, api, family):
    examples = {each.name: each.example for each in family.parameters if each.default is None}
    for kind, given in (("critical-value", examples), ("p-value", examples | {"statistic": family.example_statistic})):
        command = f"{kind} {family.name} " + " ".join(f"--{name} {value}" for name, value in given.items())
        query = {"distribution": family.name, **given}
        answer = api.request("GET", f"/v1/{kind}", params=query).json()
        assert json.loads(run(command + " --json")[1]) == answer
        assert run(command)[1] == api.request("GET", f"/v1/{kind}/text", params=query).text + "\n"
        assert float(run(command)[1]) == answer[kind.replace("-", "_")]


@pytest.mark.parametrize(
    ("command", "printed"),
    [
        ("critical-value T --df inf --confidence 0.99", "2.575829303548"),
        ("critical-value wilcoxon --n 10 --tail lower", "10\n"),
        ("p-value normal --statistic -1.959963984540054e0", "0.0"),
        ("table t --df 10 --df inf --alpha 0.05 --format csv", "df,5% (2-sided) 2.5% (1-sided)\n10,2.23\ninf,1.96\n"),
        ("table f --json", '{"name":"f"'),
        ("power two-sample-t --effect 0.5 --power 0.8", "64\n"),
        ("power two-sample-t --effect 0.5 --n 64", "0.80145"),
        ("power two-sample-t --power 0.8 --n 64 --json", '{"effect":0.49906'),
    ],
)
def test_a_command_prints_its_answer_alone(run, command, printed):
    status, out, err = run(command)
    assert (status, out[: len(printed)], err) == (0, printed, "")


def test_adjust_keeps_each_row_in_its_place_and_its_label_as_text(run):
    status, out, err = run("adjust BH - --tests 4", "gene;p\n=cmd;0,01\nb;\n-3;0,25\n")
    assert out.splitlines()[0] == "label,p_value,adjusted_p_value,rejected"
    assert out.splitlines()[1:] == ['"\'=cmd",0.01,0.04,true', '"b",,,false', '"-3",0.25,0.5,false']
    assert (status, err[:8]) == (0, "warning:")


def test_a_remedy_can_be_added_to_the_command_as_it_is_printed(run):
    table = "metric,first week,later\nsales,0.01,0.3\nvisits,0.2,0.4\n"
    status, out, err = run("adjust holm -", table)
    assert (status, out) == (2, "")
    options = err.splitlines()[1].partition(": ")[2]
    assert json.loads(run(f"adjust holm - --json {options}", table)[1])["rejected_labels"] == ["sales"]


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("critical-value z", "Did you mean normal?"),
        ("critical-value t", "needs df"),
        ("critical-value t --df 3 --df 4", "twice"),
        ("critical-value t --df 3 --alpha 0.1 --confidence 0.9 --json", "leave out --confidence"),
        ("critical-value grubbs --n 9 --tail lower", "--tail upper"),
        ("p-value t --df 3", "--statistic"),
        ("table t --format pdf", "latex"),
        ("power anova --effect 0.2 --n 9 --groups 1.5 --json", "groups"),
        ("adjust bh - --alpha 5", "alpha"),
        ("adjust bh no-such-file.csv", "No such file"),
    ],
)
def test_a_refusal_goes_to_standard_error(run, command, words):
    status, out, err = run(command, "0.1")
    assert (status, out) == (2, "")
    assert words in err


def test_a_look_up_imports_nothing_that_is_slow_to_load():
    command = [sys.executable, "-X", "importtime", "-m", "statbook", "critical-value", "t", "--df", "14"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {".".join(line.rpartition("|")[2].strip().split(".")[:2]) for line in result.stderr.splitlines()}
    assert "numpy" in loaded
    assert not loaded & {"pydantic", "pyarrow", "scipy.stats", "scipy.linalg", "scipy.optimize", "tabulate"}
