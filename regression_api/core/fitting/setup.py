"""A dataset made ready for any method: checked, centred and scaled, and with its folds."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from propcache import cached_property

from regression_api.core.algebra.dependence import find_dependence
from regression_api.core.algebra.design import Design
from regression_api.core.algebra.spectrum import Spectrum
from regression_api.core.dataset import Dataset
from regression_api.core.folds import Split, deal, make_folds
from regression_api.core.solvers import least_squares
from regression_api.core.solvers.solution import Solution, in_data_units
from regression_api.core.tuning.cross_validation import Validator
from regression_api.core.tuning.penalties import Convention, Penalised, given_grid
from regression_api.core.tuning.replicates import find_replicates
from regression_api.core.tuning.training_sets import Folds
from statbook_kit.arrays import Floats, Indices
from statbook_kit.errors import InputError, check_flags, quote, quote_all
from statbook_kit.notes import Note


class Setup:
    """The options that all methods share.

    standardize: divide each centred feature by its standard deviation.
    intercept: if false, nothing is centred, and scales are root mean squares.
    cv: how to cross-validate. By default in ten shuffled folds, which keep replicate measurements together.
    held_out: cross-validate even if nothing is to be chosen, as giving `cv` does.
    uncertainty: keep in the model what `Model.assess` needs. It cross-validates too.
    weights: of the rows, with mean 1.
    """

    def __init__(
        self,
        data: Dataset,
        *,
        standardize: bool = True,
        intercept: bool = True,
        cv: Split | None = None,
        held_out: bool = False,
        uncertainty: bool = False,
        weights: Floats | None = None,
    ) -> None:
        check_flags(standardize=standardize, intercept=intercept, held_out=held_out, uncertainty=uncertainty)
        if not isinstance(cv, Split | None):
            raise InputError("cv must be a Split, such as Split(folds=5).", "cv")
        for name, wanted in (("held_out", held_out), ("uncertainty", uncertainty)):
            if wanted:
                data.require_rows(name, "include")
        self.data, self.split, self.uncertainty, self.weights = data, cv, uncertainty, weights
        self._always_validates = cv is not None or held_out or uncertainty
        self._folds: Folds | None = None

        sample = data.sample if weights is None else data.sample.with_weights(weights)
        self.design = Design(sample, bool(standardize), bool(intercept))
        if not (varies := self.design.centred_targets.varies).all():
            name = quote(data.target_names[int(np.argmin(varies))])
            raise InputError(f"The response {name} is constant, so there is nothing to explain. Check that column.")
        if not self.design.p:
            raise InputError("Every feature is constant. Send at least one that varies.")

    @cached_property
    def kept_names(self) -> list[str]:
        """The names of the design's features."""
        return [self.data.feature_names[index] for index in self.design.kept.tolist()]

    @property
    def notes(self) -> list[Note]:
        if not self._constant_names:
            return self.data.notes
        message = f"Set aside because they are constant: {quote_all(self._constant_names)}."
        return [*self.data.notes, Note("constant_feature", message)]

    @cached_property
    def replicates(self) -> Indices | None:
        """Each row's sample, if the folds are ours to choose and some samples were measured several times."""
        if self.split is not None or self.data.block_of_row is not None or self.weights is not None:
            return None
        return find_replicates(self.design.x, self.data.sample.rows[:, -self.design.q :])

    def make_folds(self) -> Folds:
        """Once: every later call gives the same folds."""
        if self._folds is None:
            samples = self.replicates
            self._folds = make_folds(self.data, self.split or Split()) if samples is None else deal(samples)
        return self._folds

    @cached_property
    def validator(self) -> Validator:
        return Validator(self.design, self.make_folds())

    @property
    def validator_if_asked(self) -> Validator | None:
        """For a setting that cross-validation need not choose."""
        return self.validator if self._always_validates else None

    def of_target(self, target: int) -> "Setup":
        """For one response alone, on the same folds."""
        if self.design.q == 1:
            return self
        sample, names = self.data.sample, self.data.target_names
        columns = np.append(np.arange(sample.n_features), sample.n_features + target)
        data = replace(self.data, sample=sample.of_columns(columns, sample.n_features), target_names=[names[target]])
        alone = Setup(data, standardize=self.design.standardize)
        alone._folds = self.make_folds()
        return alone

    def given_penalties(
        self, method: Penalised, penalty: float | None, penalties: ArrayLike | None, convention: Convention
    ) -> tuple[float | None, Floats | None]:
        """As textbook λ, the grid largest first. A 0 needs independent features."""
        found = {
            field: given_grid(self.design, method, given, convention, field)
            for field, given in (("penalty", penalty), ("penalties", penalties))
        }
        for field, grid in found.items():
            if grid is not None and grid[-1] == 0:
                self.require_independent(
                    self.design.spectrum, "Use a penalty above 0, or leave one of them out.", field
                )
        return None if found["penalty"] is None else float(found["penalty"][0]), found["penalties"]

    def least_squares(self, spectrum: Spectrum) -> Solution:
        """For a design of full rank, to the last digit that the data allow."""
        if self.data.block_of_row is not None:  # moments have no unrounded data to refine against
            return in_data_units(self.design, spectrum.least_squares)
        return least_squares.solve(self.design, spectrum, self.data.sample.rows, self.weights)

    def require_independent(self, spectrum: Spectrum, remedy: str, *where: str) -> None:
        design = self.design
        if not design.intercept and self._constant_names:
            zero = quote_all(self._constant_names)
            raise InputError(f"These features are 0 in every row, so they are dependent: {zero}. {remedy}", *where)
        if spectrum.rank == design.p:
            return
        cause = "" if design.tall else f"{design.n} rows can't determine {design.p + design.intercept} coefficients. "
        if len(self.data.dropped_rows) > design.n:
            cause = f"{len(self.data.dropped_rows)} rows were left out. {cause}"
        names = quote_all(self.kept_names[column] for column in find_dependence(design, spectrum).involved)
        rank = f"rank {spectrum.rank} of {design.p}"
        raise InputError(f"{cause}These features are linearly dependent ({rank}): {names}. {remedy}", *where)

    @cached_property
    def _constant_names(self) -> list[str]:
        names = self.data.feature_names
        if self.design.p == len(names):
            return []
        return [names[index] for index in np.delete(np.arange(len(names)), self.design.kept)]
