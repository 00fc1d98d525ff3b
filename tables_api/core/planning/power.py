"""Solving for whichever of the effect, the sample size and the power is not given."""

import math
from bisect import bisect_left
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from statbook_kit.arrays import Floats, Indices
from statbook_kit.errors import InputError, Remedy, require
from tables_api.core.numerics.roots import invert
from tables_api.core.parameters import checked_parameters, single
from tables_api.core.planning.designs import ALPHA, EFFECT, POWER, N, design_named


class Plan(NamedTuple):
    effect: float
    n: int
    power: float


def power(
    test: str,
    *,
    effect: float | None = None,
    n: int | None = None,
    power: float | None = None,
    alpha: float = 0.05,
    **parameters: Any,
) -> Plan:
    """Given two of `effect`, `n` and `power`, return all three.

    test: one of these, with what its effect is, what n counts, and its parameters.
        "one-sample-t": Cohen's d; observations or pairs; tail, "two-sided" (the default) or "upper".
        "two-sample-t": Cohen's d; each group; tail.
        "proportions": the second proportion less the first; each group; baseline, the first proportion; tail.
        "anova": Cohen's f; each group; groups.
        "regression": Cohen's f²; rows; restrictions tested; k predictors in all (by default the same).
        "chi2": Cohen's w; all observations; df.
    alpha: the significance level, as a fraction.

    A solved n is the smallest that reaches the power, and `power` is then what that n gives.
    """
    experiment = Experiment(test, alpha, **parameters)
    asked = {"effect": effect, "n": n, "power": power}
    if len(given := [name for name, value in asked.items() if value is not None]) != 2:
        remedies = [Remedy(f"Solve for {name}", {name: None}) for name in given if len(given) == 3]
        detail = f"Give two of effect, n and power, and the third is solved for. There are {len(given)}."
        raise InputError(detail, "power", remedies=remedies)
    if effect is None:
        n, power = experiment.checked_n(n), experiment.checked_power(power)
        return Plan(experiment.least_effect(n, power), n, power)
    effect = experiment.checked_effect(effect)
    n = experiment.least_n(effect, experiment.checked_power(power)) if n is None else experiment.checked_n(n)
    return Plan(effect, n, experiment.power(effect, n))


class Experiment:
    """A test at one level."""

    def __init__(self, test: str, alpha: float = 0.05, **parameters: Any) -> None:
        design = design_named(test)
        checked = checked_parameters(design.parameters, parameters, f"the {design.name} test")
        self._sides = 1 if checked.pop("tail", None) == "upper" else 2
        self._law = design.law(**{name: single(value, name) for name, value in checked.items()})
        self._alpha = single(ALPHA.checked(alpha), "alpha")

    def checked_effect(self, given: Any) -> float:
        effect, (least, most) = single(EFFECT.checked(given), "effect"), self._law.effects
        rule = f"for this test it must be from {least:g} to {most:g}"
        require(least <= effect <= most, effect, "effect", rule + ", so that both are proportions" * (most < 1))
        if effect < 0 and self._sides == 1:
            detail = f"effect is {effect}, but an upper-tail test looks only for a rise. Swap the groups, or the tail."
            raise InputError(detail, "effect", remedies=[Remedy("Look in both directions", {"tail": "two-sided"})])
        return effect

    def checked_n(self, given: Any) -> int:
        n, fewest = int(single(N.checked(given), "n")), self._law.fewest
        require(n >= fewest, n, "n", f"this test needs at least {fewest}, to estimate a variance", "too_few_rows")
        return n

    def checked_power(self, given: Any) -> float:
        target = single(POWER.checked(given), "power")
        rule = f"it must be above alpha, {self._alpha:g}, which is the power against no effect at all"
        require(target > self._alpha, target, "power", rule, "no_solution")
        return target

    def power(self, effect: float, n: float) -> float:
        return self._law.power(effect, n, self._alpha, self._sides)

    def curve(self, effect: float, n: int) -> tuple[list[int], list[float]]:
        """Return some sample sizes around n, and their powers."""
        sizes = sorted({max(math.ceil(n * step / 20), self._law.fewest) for step in range(61)})
        return sizes, [self.power(effect, size) for size in sizes]

    def least_n(self, effect: float, target: float) -> int:
        """Step away from the large-sample answer in strides that double, and bisect once the answer is passed."""
        law, most = self._law, int(N.high)
        for_each_n = law.weight * abs(effect) ** law.exponent
        guess = self._noncentrality(target) / for_each_n + law.fewest / 2 if for_each_n else most
        too_few, enough = law.fewest - 1, most + 1
        probe, stride = max(math.ceil(min(guess, most)), law.fewest), 1
        while too_few < probe < enough:
            if self.power(effect, probe) >= target:
                enough, probe = probe, probe - stride
            else:
                too_few, probe = probe, probe + stride
            stride *= 2
        n = bisect_left(range(enough), target, too_few + 1, key=lambda n: self.power(effect, n))
        require(n <= most, effect, "effect", f"no n up to {most:,} has that power against so little", "no_solution")
        return n

    def least_effect(self, n: int, target: float) -> float:
        """Solve on the odds of rejecting, which keep their digits near a power of 1."""
        law, largest = self._law, self._law.effects[1]
        if (best := self.power(largest, n)) < target:
            rule = f"with n = {n} even an effect of {largest:g} gives only {best:.4g}. Use a larger n"
            require(False, target, "power", rule, "no_solution")

        def log_odds(effect: Floats, at: Indices) -> Floats:
            return special.logit([self.power(effect.item(), n)])

        guess = np.array([self._noncentrality(target) / (n * law.weight)]) ** (1 / law.exponent)
        odds, bracket = np.array([target / (1 - target)]), (np.array([1e-30]), np.array([largest]))
        return invert(log_odds, odds, (guess, 1.02 * guess), bracket, upper=False).item()

    def _noncentrality(self, target: float) -> float:
        """Return roughly the noncentrality that gives this power in a large sample, where the statistic is χ²."""
        hurdle = special.chdtri(self._law.df1, 2 * self._alpha / self._sides)
        return float(np.fmax(special.chndtrinc(hurdle, self._law.df1, 1 - target), 1e-6))
