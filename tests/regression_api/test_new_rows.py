"""A table of new rows against a model's columns and levels."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from regression_api.core import ols
from regression_api.core.dataset import Category
from regression_api.data.csv_reader import read_csv
from regression_api.data.new_rows import from_table
from regression_api.data.roles import to_dataset
from statbook_kit.errors import InputError

MODEL = ols.fit(to_dataset(read_csv("g,x,y\na,1,2\nb,2,3\na,3,7\nb,5,4\n"), ["y"])).model
FLAWED = "x,g,y\n1,a,5\n,a,6\n2,c,7\nn.d.,b,8\n3,b,?\n"


def test_bad_rows_are_skipped_only_on_request():
    rows = from_table(MODEL, read_csv(FLAWED), skip_bad_rows=True)
    assert (rows.x.tolist(), rows.n_rows, list(rows.skipped)) == ([[0, 1], [1, 3]], 5, [1, 2, 3])
    assert "'g' on line 4 is 'c'" in rows.skipped[2]
    assert_array_equal(rows.truth, [[5], [np.nan]])
    with pytest.raises(InputError, match=r"line 3 is missing.*line 4 is 'c'.*line 5 is 'n\.d\.'"):
        from_table(MODEL, read_csv(FLAWED))


@pytest.mark.parametrize(
    "csv", ["x,g\n1,a\n", "x,g,y\n1,a,\n", "x,g,y\n1,a,soon\n", "x,g,y,y\n1,a,1,2\n", "x;g;y\n1;a;1.200\n"]
)
def test_a_target_that_cannot_be_read_does_not_stop_a_prediction(csv):
    rows = from_table(MODEL, read_csv(csv))
    assert (rows.x.tolist(), rows.truth) == ([[0, 1]], None)


def test_a_total_keeps_its_place_and_is_not_scored():
    values = np.random.default_rng(0).uniform(1, 99, (9, 2)).round(2)
    lines = [f"{'' if x < 99 else 'Total'},{x:.2f},{y:.2f},a" for x, y in [*values, values.sum(0)]]
    rows = from_table(MODEL, read_csv("\n".join(["name,x,y,g", *lines])))
    assert (len(rows.x), np.isnan(rows.truth).ravel().tolist()) == (10, [False] * 9 + [True])
    assert "line 11 (a summary)" in rows.notes[0].message


@pytest.mark.parametrize(
    ("levels", "cells", "expected"),
    [
        (["3.1", "3.2"], ["3.10", "3.20", "3.1"], [0, 1, 0]),
        (["Bonn", "Ko\u0308ln"], ["Köln", "Ko\u0308ln", "Bonn"], [1, 1, 0]),
        (["Ko\u0308ln", "Köln"], ["Köln", "Ko\u0308ln"], [1, 0]),
        (["EU", "NA"], ["NA"], [1]),
        ([".", "x"], [".", "x"], [0, 1]),
        (["1", "1e+16"], ["1e16", "1.0"], [1, 0]),
        (["9007199254740992", "9007199254740993"], ["9007199254740993", "9007199254740992"], [1, 0]),
    ],
)
def test_a_stored_model_finds_its_levels(api, levels, cells, expected):
    model = {
        "format_version": 1,
        "method": "ols",
        "feature_names": [f"g={levels[1]}"],
        "categories": [{"column": "g", "levels": levels}],
        "equations": [{"target": "y", "intercept": 0, "coefficients": [1]}],
    }
    for data in ({"csv": "\n".join(["g", *cells])}, {"records": [{"g": cell} for cell in cells]}):
        assert api.fit("predict", model=model, **data)["predictions"][0]["values"] == expected


def test_a_level_that_sounds_like_a_summary_is_predicted(api):
    model = api.fit("ols", csv="g,y\nAverage,1\nGood,3\nAverage,1.5\nGood,4\n", targets=["y"])["model"]
    values = api.fit("predict", model=model, csv="g,y\nGood,3\nGood,4\nAverage,1\n")["predictions"][0]["values"]
    assert values == pytest.approx([3.5, 3.5, 1.25])


def test_a_model_may_list_its_features_in_any_order():
    model = replace(MODEL, feature_names=["g=c", "x", "g=b"], categories=[Category("g", ["a", "b", "c"])])
    assert from_table(model, read_csv("x,g\n5,b\n7,c\n")).x.tolist() == [[0, 5, 1], [1, 7, 0]]
