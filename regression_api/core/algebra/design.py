"""One training set, centred and scaled once."""

import math
from dataclasses import dataclass

import numpy as np
from propcache import cached_property

from regression_api.core.algebra import spectrum
from regression_api.core.algebra.sample import Sample
from regression_api.core.algebra.spectrum import Spectrum
from regression_api.core.algebra.triangles import condensed
from statbook_kit.arrays import Floats, Indices, Mask
from statbook_kit.errors import InputError

_WIDEST_SPAN = 1e100  # between unstandardised spreads: the smallest one's square must stay well within a double
_CHEAP_QR_CELLS = 2**15  # of X: up to here a QR decomposition costs no more than the calls around it
_FEW_CELLS = 300_000  # of X, times the training sets: passing over so few costs no more than the calls do
_SMALLEST_LENGTH = 1e-290  # its reciprocal must be finite: LAPACK may never return from an infinity


@dataclass(frozen=True)
class Columns:
    """What a design knows of some of its columns. Each array has an entry for each."""

    centre: Floats  # the mean in the data's units, or 0 without an intercept
    spread: Floats  # the standard deviation in the data's units, or the root mean square without an intercept
    scale: Floats  # what the centred column was divided by
    squares: Floats  # its sum of squares after that
    noise: Floats  # the length of its rounding errors after that
    varies: Mask  # false only for a response that is constant in this training set

    def __getitem__(self, some: slice) -> "Columns":
        return Columns(*(values[some] for values in vars(self).values()))


class Design:
    """The matrices X and Y of the formulas, and the way back to the data's units.

    Y is always scaled. Without `standardize` the features share one scale, which keeps their squares in range.
    For data known to be `ill_conditioned`, the spectrum is not tried from cross-products.
    """

    n: int  # observations
    p: int  # features that vary; the constant ones are set aside
    q: int  # responses
    divisor: int  # what a variance is divided by: n − 1, or n without an intercept
    rows: Floats  # [X, Y]
    x: Floats
    y: Floats
    columns: Columns  # what is known of each column of `rows`
    features: Columns  # the part of that for X
    targets: Columns  # the part for Y
    kept: Indices  # where X's columns are among the sample's features
    unit: float  # the features' shared scale, or 1 if they are standardised
    most_components: int  # the highest rank that X could have
    tall: bool  # whether there are enough rows for that rank to be p

    def __init__(
        self, sample: Sample, standardize: bool = True, intercept: bool = True, ill_conditioned: bool = False
    ) -> None:
        self.sample, self.standardize, self.intercept = sample, standardize, intercept
        self._ill_conditioned = ill_conditioned
        self.n, self.divisor = sample.n, sample.n - intercept

        # 1. Centre and standardise.
        found = sample.standardized if intercept else sample.standardize(intercept=False)
        rows, self._mean, self._correction, lengths, rounding, _ = found
        centre = sample.origin + self._mean + self._correction
        varies = lengths > rounding
        if (too_small := varies & (lengths < _SMALLEST_LENGTH)).any():
            cause = f"Column {np.argmax(too_small)} (counting from 0) varies by less than 1e-290."
            raise InputError(f"{cause} Change its unit.", code="beyond_double")

        # 2. Set aside the constant features.
        self.kept = varies[: sample.n_features].nonzero()[0]
        self.p, self.q = len(self.kept), rows.shape[1] - sample.n_features
        self.in_use: slice | Indices = slice(None)  # where the columns of `rows` are in the sample
        if self.p < sample.n_features:
            self.in_use = np.r_[self.kept, sample.n_features : rows.shape[1]]
            centre, lengths, rounding = centre[self.in_use], lengths[self.in_use], rounding[self.in_use]
            varies = varies[self.in_use]

        # 3. Without `standardize`, give the features back their relative sizes.
        spread = np.where(varies, lengths / math.sqrt(self.divisor), 1)
        scale, self.unit = (spread, 1.0) if standardize or not self.p else _shared_scale(spread, self.p)
        noise = (rounding + sample.resolution * lengths) / scale
        self.columns = Columns(centre, spread, scale, (lengths * varies / scale) ** 2, noise, varies)
        self.features, self.targets = self.columns[: self.p], self.columns[self.p :]
        self.rows = rows[:, self.in_use] if standardize else rows[:, self.in_use] * (spread / scale)
        self.x, self.y = self.rows[:, : self.p], self.rows[:, self.p :]
        self.most_components = min(self.p, self.divisor, len(rows) - intercept)
        self.tall = self.most_components == self.p

    def of_columns(self, features: Indices, targets: Indices) -> "Design":
        """Make the design of only some columns of X and of Y."""
        columns = np.concatenate([self.kept[features], self.sample.n_features + targets])
        return Design(self.sample.of_columns(columns, len(features)), self.standardize, self.intercept)

    def scaled(self, other: Sample) -> Floats:
        """Return other rows as [X, Y], with this training set's centre and scale."""
        rows = other.minus(self.sample.origin - other.origin)
        rows -= other.repeated(self._mean)
        rows -= other.repeated(self._correction)
        return rows[:, self.in_use] / self.columns.scale

    def pad_constants(self, values: Floats, fill: float = 0.0) -> Floats:
        """Give every feature of the sample a place along the last axis, with `fill` for the constant ones."""
        if self.p == self.sample.n_features:
            return values
        result = np.full((*values.shape[:-1], self.sample.n_features), fill)
        result[..., self.kept] = values
        return result

    def standardized(self, coefficients: Floats) -> Floats:
        """Turn coefficients of X, along the last axis, into b·s_x/s_y for every feature."""
        return self.pad_constants(coefficients * (self.features.spread / self.features.scale))

    @property
    def centre_parts(self) -> Floats:
        """Three rows whose exact sum is the centre of each column."""
        parts = np.empty((3, len(self._mean)))
        parts[0], parts[1], parts[2] = self.sample.origin, self._mean, self._correction
        return parts[:, self.in_use]

    @cached_property
    def gram(self) -> Floats:
        """X′X."""
        return self.x.T @ self.x

    def gram_pays_for(self, products: int, sets: int = 1) -> bool:
        """Say whether forming X′X is quicker than taking so many products with it through the rows, for each set.

        It costs as much as p/24 such products for one training set, or p/100 for many.
        """
        pays = "gram" in vars(self) or self.p < 24 * products * min(sets, 4)
        return pays and self.tall and self.x.size * sets > _FEW_CELLS

    @cached_property
    def kernel(self) -> Floats:
        """XX′."""
        return self.x @ self.x.T

    @property
    def root(self) -> Floats:
        """Few rows R with R′R = X′X. They come from a QR decomposition, so they have digits that X′X has lost."""
        return self._condensed_rows[:, : self.p]

    @cached_property
    def _condensed_rows(self) -> Floats:
        """[X, Y] in about as many rows as there are features, with the same X′X and X′Y."""
        few_already = len(self.rows) <= self.p + min(self.p, self.q)
        return self.rows if few_already else condensed(self.rows, self.p)[: self.p]

    @cached_property
    def cross(self) -> Floats:
        """X′Y."""
        return (self.y.T @ self.x).T

    @cached_property
    def centred_targets(self) -> Columns:
        """What is known of the responses about their means, even for a fit without an intercept."""
        if self.intercept:
            return self.targets
        return Design(self.sample.of_columns(self.sample.n_features + np.arange(self.q), 0)).targets

    @cached_property
    def response_weights(self) -> Floats:
        """What turns a sum of squares of Y into a multiple of that response's variance."""
        return (self.targets.spread / self.centred_targets.spread) ** 2

    @cached_property
    def spectrum(self) -> Spectrum:
        """The singular value decomposition of X, by the quickest route that keeps about ten digits."""
        return self._spectrum_of_products or self.stable_spectrum

    @property
    def precise_spectrum(self) -> Spectrum:
        """The spectrum for standard errors. A small table takes it from the rows, which costs it no more."""
        return self.spectrum if self._many_rows or not self.p else self.stable_spectrum

    @cached_property
    def stable_spectrum(self) -> Spectrum:
        """The spectrum from the rows, which serves any conditioning and finds the rank."""
        return spectrum.from_rows(self._condensed_rows, self.p, self.most_components, self.features.noise)

    @property
    def well_conditioned(self) -> bool:
        """Whether X has the highest rank that it could, with no component too small for cross-products."""
        found = self._spectrum_of_products
        return found is not None and found.condition < spectrum.TRUSTED_CONDITION

    @property
    def needed_its_rows(self) -> bool:
        """Whether cross-products are known not to give the spectrum, so that a training set need not try them."""
        return "stable_spectrum" in vars(self) and self.stable_spectrum.condition > spectrum.TRUSTED_CONDITION

    @cached_property
    def _spectrum_of_products(self) -> Spectrum | None:
        if not self.p:
            return Spectrum(np.empty(0), np.empty((0, 0)), np.empty((0, self.q)))
        if self._ill_conditioned:
            return None
        floor = float(spectrum.noise_floor(self.features.noise))
        if not self.tall:
            return spectrum.from_kernel(self.kernel, self.x, self.y, self.most_components, floor)
        return spectrum.from_cross_products(self.gram, self.cross, floor, self.rows if self._many_rows else None)

    @property
    def _many_rows(self) -> bool:
        return self.x.size > _CHEAP_QR_CELLS

    def known_condition(self, components: int) -> float:
        """Return the condition number of X′X along its leading components, or 1 if the spectrum is not known yet."""
        if "spectrum" not in vars(self):
            return 1
        values = self.spectrum.values
        return float(values[0] / values[components - 1]) ** 2 if components <= len(values) else math.inf


def _shared_scale(spread: Floats, p: int) -> tuple[Floats, float]:
    unit = float(spread[:p].max())
    if unit > spread[:p].min() * _WIDEST_SPAN:
        raise spectrum.units_too_far_apart()
    return np.concatenate([np.full(p, unit), spread[p:]]), unit
