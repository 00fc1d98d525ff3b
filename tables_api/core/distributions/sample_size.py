"""The table of sample sizes."""

from contextlib import suppress
from typing import Any

import numpy as np

from statbook_kit.arrays import Floats
from statbook_kit.errors import InputError
from tables_api.core.page import Cells, Page, labels, percents
from tables_api.core.parameters import Choice
from tables_api.core.planning.designs import ALPHA, DESIGNS, EFFECT, POWER
from tables_api.core.planning.power import Experiment


def _cells(effect: Floats, power: Floats, **design: Any) -> Cells:
    experiment, values = Experiment(**design), np.full((len(effect), len(power)), np.nan)
    targets = list(map(experiment.checked_power, power))
    for row, column in np.ndindex(values.shape):
        with suppress(InputError):
            values[row, column] = experiment.least_n(experiment.checked_effect(effect[row]), targets[column])
    return Cells(labels(effect), percents(power), values)


PAGE = Page(
    name="sample-size",
    label="Sample size",
    aliases=("power", "n"),
    title="Sample sizes",
    setting="{alpha} level, {test}",
    row_heading="Effect",
    column_heading="Power",
    note="Each cell is the smallest n that reaches the power. "
    + " ".join(f"For {each.name}, the effect is {each.effect}, and n is {each.counted}." for each in DESIGNS.values())
    + " A test that takes a tail is two-sided unless the title says otherwise. Printed tables often round to the "
    "nearest n, which can fall short of the power. A dash means that the test can't detect that effect.",
    cells=_cells,
    defaults={
        Choice("test", "Test", tuple(DESIGNS), "two-sample-t"): "two-sample-t",
        EFFECT: (0.02, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5, 0.6, 0.7, 0.8, 1),
        POWER: (0.8, 0.9, 0.95, 0.99),
        ALPHA: 0.05,
        **{parameter: None for design in DESIGNS.values() for parameter in design.parameters},
    },
    digits=0,
)
