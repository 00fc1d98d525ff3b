"""One training set, centred and scaled once."""

import math
from dataclasses import replace
from itertools import compress

import numpy as np
from propcache import cached_property

from core_kit.errors import InputError, quote, quote_all
from regression_api.core.algebra import spectrum
from regression_api.core.algebra.numerics import Floats, norms
from regression_api.core.algebra.sample import Sample
from regression_api.core.algebra.spectrum import TRUSTED_CONDITION, Spectrum
from regression_api.core.dataset import Dataset, Note

_WIDEST_SPAN = 1e100  # of unstandardised columns: the squares of the smallest must stay well within a double
_SMALLEST_LENGTH = 1e-290  # its reciprocal must be finite: LAPACK may never return from an infinity


class Design:
    """`x` holds the features that vary, and `y` the responses, each with unit spread.

    Without `standardize` the features share one `unit`, which keeps their squares in range.
    For data known to be `hard`, cross-products are not tried.
    """

    def __init__(self, sample: Sample, standardize: bool = True, intercept: bool = True, hard: bool = False) -> None:
        self.sample, self.standardize, self.intercept, self._hard = sample, standardize, intercept, hard
        self.n = sample.n
        self.divisor = self.n - intercept
        rows, self._mean, self._correction = sample.centred() if intercept else _uncentred(sample)
        self.centre = sample.origin + self._mean + self._correction
        lengths = norms(rows)
        rounding = sample.rounding * np.hypot(lengths, math.sqrt(self.n) * self.centre)
        self.varies = lengths > rounding
        if (self.varies & (lengths < _SMALLEST_LENGTH)).any():
            column = np.argmax(self.varies & (lengths < _SMALLEST_LENGTH))
            raise InputError(f"Column {column} (counting from 0) varies by less than 1e-290. Change its unit.")
        self.kept = np.flatnonzero(self.varies[: sample.n_features])
        self.p, self.q = len(self.kept), rows.shape[1] - sample.n_features

        self._columns: slice | np.ndarray = slice(None)
        if self.p < sample.n_features:
            self._columns = np.r_[self.kept, sample.n_features : rows.shape[1]]
        varies, lengths = self.varies[self._columns], lengths[self._columns]
        self.spread = np.where(varies, lengths / math.sqrt(self.divisor), 1)
        self.scale, self.unit = self.spread, 1.0
        if not standardize and self.p:
            self.unit = float(self.spread[: self.p].max())
            self.scale = np.concatenate([np.full(self.p, self.unit), self.spread[self.p :]])
            if self.unit > self.spread[: self.p].min() * _WIDEST_SPAN:
                raise InputError("The features' spreads differ by more than 1e100. Standardise them.", "standardize")
        self.rows = rows[:, self._columns]
        self.rows *= varies / self.scale
        self.x, self.y = self.rows[:, : self.p], self.rows[:, self.p :]
        self.noise = (rounding[self._columns] + sample.resolution * lengths) / self.scale
        self.squares = (lengths * varies / self.scale) ** 2
        self.most_components = min(self.p, self.divisor, len(rows) - intercept)
        self.tall = self.most_components == self.p

    def scaled(self, other: Sample) -> Floats:
        """Other rows, with this training set's centre and scale."""
        rows = other.minus(self.sample.origin - other.origin)
        rows -= other.repeated(self._mean)
        rows -= other.repeated(self._correction)
        return rows[:, self._columns] / self.scale

    def spread_over_features(self, values: Floats, fill: float = 0.0) -> Floats:
        """Along the last axis, a place for every feature, with `fill` for the constant ones."""
        if self.p == self.sample.n_features:
            return values
        result = np.full((*values.shape[:-1], self.sample.n_features), fill)
        result[..., self.kept] = values
        return result

    def standardized(self, coefficients: Floats) -> Floats:
        """Coefficients of `x`, along the last axis, as b·s_x/s_y for every feature."""
        return self.spread_over_features(coefficients * (self.spread / self.scale)[: self.p])

    @cached_property
    def gram(self) -> Floats:
        return self.x.T @ self.x

    @cached_property
    def cross(self) -> Floats:
        return (self.y.T @ self.x).T

    @cached_property
    def response_weights(self) -> Floats:
        """What turns a sum of squares of `y` into a multiple of that response's variance."""
        if self.intercept:
            return np.ones(self.q)
        return (self.spread[self.p :] / _responses_of(self.sample).spread) ** 2

    @cached_property
    def spectrum(self) -> Spectrum:
        return self.fast_spectrum or self.stable_spectrum

    @cached_property
    def fast_spectrum(self) -> Spectrum | None:
        """From cross-products. None if they would lose digits."""
        if not self.p:
            return Spectrum(np.empty(0), np.empty((0, 0)), np.empty((0, self.q)))
        if self._hard:
            return None
        floor = float(spectrum.noise_floor(self.noise[: self.p]))
        if not self.tall:
            return spectrum.from_kernel(self.x, self.y, self.most_components, floor)
        result, sound = spectrum.from_cross_products(self.gram, self.cross, floor, TRUSTED_CONDITION)
        return result if sound else None

    @cached_property
    def stable_spectrum(self) -> Spectrum:
        return spectrum.from_rows(self.rows, self.p, self.most_components, self.noise[: self.p])


class FullDesign(Design):
    """All of the data, checked and with its names."""

    def __init__(self, data: Dataset, standardize: bool = True, intercept: bool = True) -> None:
        super().__init__(data.sample, standardize, intercept)
        self.data = data
        responses_vary = self.varies[data.sample.n_features :] if intercept else _responses_of(data.sample).varies
        if not responses_vary.all():
            name = quote(data.target_names[int(np.argmin(responses_vary))])
            raise InputError(f"The response {name} is constant, so there is nothing to explain. Check that column.")
        if not self.p:
            raise InputError("Every feature is constant. Send at least one that varies.")
        self.notes = list(data.notes)
        if self.p < len(data.feature_names):
            constant = quote_all(compress(data.feature_names, ~self.varies))
            self.notes.append(Note("constant_feature", f"Set aside because they are constant: {constant}."))

    @property
    def centre_parts(self) -> Floats:
        """Two rows whose exact sum is the centre."""
        return np.stack([self._mean, self._correction])

    @cached_property
    def kept_names(self) -> list[str]:
        return [self.data.feature_names[index] for index in self.kept]


def _responses_of(sample: Sample) -> Design:
    return Design(replace(sample, rows=sample.rows[:, sample.n_features :], n_features=0))


def _uncentred(sample: Sample) -> tuple[Floats, Floats, Floats]:
    zeros = np.zeros(sample.rows.shape[1])
    return sample.minus(-sample.origin), zeros - sample.origin, zeros
