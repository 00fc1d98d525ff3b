"""A dataset made ready for any method: checked, centred and scaled, and with its folds."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, fields, replace
from typing import Annotated, Any

import numpy as np
from propcache import cached_property

from regression_api.core.algebra.dependence import find_dependence
from regression_api.core.algebra.design import Design
from regression_api.core.algebra.spectrum import Spectrum
from regression_api.core.dataset import Dataset
from regression_api.core.folds import Split
from regression_api.core.folds.assignment import make_folds
from regression_api.core.folds.evidence import Evidence, against_shuffling
from regression_api.core.folds.scheme import Scheme, choose_scheme, notes_on_parted_replicates
from regression_api.core.folds.training_sets import Folds
from regression_api.core.options import Group, Option, changed_values, checked
from regression_api.core.solvers import least_squares
from regression_api.core.solvers.solution import Solution, in_data_units
from regression_api.core.tuning.cross_validation import Validator
from regression_api.core.tuning.driver import HeldOut
from regression_api.core.tuning.rules import Rule
from statbook_kit.arrays import Floats, Indices, Mask
from statbook_kit.errors import InputError, Remedy, quote, quote_all
from statbook_kit.notes import Note

_MOST_REMEDIES = 4

Select = Annotated[
    Rule | None,
    Option(
        "The rule that chooses the setting. `min`, the default, takes the least cross-validated error, and `one_se` "
        "the simplest model within one standard error of it."
    ),
]


@dataclass(frozen=True, kw_only=True)
class Extras:
    """What a fit is asked to work out beyond its coefficients. A method ignores the flags for what it does not have.

    cv: how to cross-validate. Giving it makes cross-validation run even if there is nothing to choose.
    held_out: cross-validate in any case, so that each row has a held-out prediction.
    uncertainty: keep in the model what `Model.assess` needs. This cross-validates too.
    trace: return the coefficients of ridge or the lasso along the grid of penalties.
    scores, distances: return each row's scores on the components, and its held-out T² and Q.
    """

    cv: Split | None = None
    held_out: bool = False
    uncertainty: bool = False
    trace: bool = False
    scores: bool = False
    distances: bool = False

    def __post_init__(self) -> None:
        changed_values(Extras, self)
        if not isinstance(self.cv, Split | None):
            raise InputError("cv must be a Split, such as Split(folds=5).", "cv")


_EXTRAS = [field.name for field in fields(Extras)]


def options_and_extras(group: type[Group], **keywords: Any) -> tuple[Group, Extras]:
    """Sort a fit's keywords into the method's own checked options, and the rest."""
    extras = Extras(**{name: keywords.pop(name) for name in _EXTRAS if name in keywords})
    return checked(group, group(**keywords)), extras


class Setup:
    """The design and the folds that a method is fitted on.

    `weights` are those of the rows, with a mean of 1. `evidence` is what is already known against shuffling them.
    """

    def __init__(
        self,
        data: Dataset,
        extras: Extras = Extras(),
        *,
        standardize: bool = True,
        intercept: bool = True,
        weights: Floats | None = None,
        evidence: Evidence | None = None,
    ) -> None:
        if extras.held_out or extras.uncertainty:
            data.require_rows("held_out" if extras.held_out else "uncertainty", "include")
        self.data, self.extras, self.weights, self._evidence = data, extras, weights, evidence
        self._folds: Folds | None = None

        sample = data.sample if weights is None else data.sample.with_weights(weights)
        self.design = Design(sample, standardize, intercept)
        if not (varies := self.design.centred_targets.varies).all():
            name = quote(data.target_names[int(np.argmin(varies))])
            detail = f"The response {name} is constant, so there is nothing to explain. Check that column."
            raise InputError(detail, code="constant_response")
        if data.feature_names and not self.design.p:
            raise InputError("Every feature is constant. Send at least one that varies.", code="no_features")

    @cached_property
    def kept_names(self) -> list[str]:
        """The names of the design's features."""
        return [self.data.feature_names[index] for index in self.design.kept.tolist()]

    @property
    def notes(self) -> list[Note]:
        if not self._constant_names:
            return self.data.notes
        message = f"These features are constant, so they are set aside: {quote_all(self._constant_names)}."
        return [*self.data.notes, Note("constant_feature", message)]

    @cached_property
    def split(self) -> Split:
        """How the caller asked for rows to be held out, which may be all defaults."""
        return self.extras.cv or Split()

    @cached_property
    def scheme(self) -> Scheme:
        return choose_scheme(self.data, self.split, self.unweighted_features, self._evidence)

    @cached_property
    def notes_on_replicates(self) -> list[Note]:
        """A warning if folds that the caller chose part the replicates. All the methods of a comparison share it."""
        return self.notes_on_parting(self.make_folds().fold_of_row)

    def notes_on_parting(self, part_of_row: Indices | Mask) -> list[Note]:
        if self.split.is_default:  # which keeps replicates together
            return []
        return notes_on_parted_replicates(self.data, self.unweighted_features(), part_of_row)

    def evidence_against_folds(self, held_out: HeldOut | None) -> Evidence | None:
        """If the folds ignored the rows' order, return any sign in their errors that this flatters the fit."""
        if held_out is None or self.scheme.method not in ("kfold", "loo") or self.split.pairs is not None:
            return None

        def errors_on(folds: Folds, target: int) -> Floats:
            return Validator(self.design, folds).run(held_out.methods[target]).errors_at(0)[:, target]

        return against_shuffling(self.data, self.design, held_out.errors, errors_on)

    def heeding(self, evidence: Evidence) -> "Setup":
        """Return the same design, with default folds that allow for the evidence."""
        heeding = copy(self)
        heeding._evidence, heeding._folds = evidence, None
        del heeding.scheme
        vars(heeding).pop("validator", None)
        return heeding

    def unweighted_features(self) -> Floats:
        """Return the centred and scaled features, without the weights that would set replicates apart."""
        design = self.design
        return design.x if self.weights is None else Design(self.data.sample, design.standardize, design.intercept).x

    def make_folds(self) -> Folds:
        """Return the folds, which are the same at every call."""
        if self._folds is None:
            self._folds = make_folds(self.data, self.split, self.scheme)
        return self._folds

    @cached_property
    def validator(self) -> Validator:
        return Validator(self.design, self.make_folds())

    @property
    def validator_if_asked(self) -> Validator | None:
        """The validator for a setting that need not be chosen, which is None unless held-out figures are wanted."""
        extras = self.extras
        return self.validator if extras.cv is not None or extras.held_out or extras.uncertainty else None

    def of_target(self, target: int) -> "Setup":
        """Return the setup of one response alone, on the same folds."""
        if self.design.q == 1:
            return self
        sample, names = self.data.sample, self.data.target_names
        columns = np.append(np.arange(sample.n_features), sample.n_features + target)
        data = replace(self.data, sample=sample.of_columns(columns, sample.n_features), target_names=[names[target]])
        alone = Setup(data, standardize=self.design.standardize)
        alone._folds = self.make_folds()
        return alone

    def least_squares(self, spectrum: Spectrum) -> Solution:
        """Solve a design of full rank, to the last digit that the data allow."""
        if self.data.block_of_row is not None or self.data.absorbed:  # there are no unrounded data to refine against
            return in_data_units(self.design, spectrum.least_squares)
        return least_squares.solve(self.design, spectrum, self.data.sample.rows, self.weights)

    def require_independent(
        self, spectrum: Spectrum, advice: str, *where: str, remedies: Sequence[Remedy] = ()
    ) -> None:
        """Refuse features that are linearly dependent, and name them. `advice` ends the message."""
        design = self.design
        if not design.intercept and self._constant_names:
            detail = f"These features are 0 in every row, so they are dependent: {quote_all(self._constant_names)}."
            choices = [self._constant_names]
        elif spectrum.rank == design.p:
            return
        else:
            found = find_dependence(design, spectrum)
            involved, redundant = ([self.kept_names[at] for at in some] for some in (found.involved, found.redundant))
            rank = f"rank {spectrum.rank} of {design.p}"
            detail = f"These features are linearly dependent ({rank}): {quote_all(involved)}."
            choices = [[name] for name in involved[::-1]] if len(redundant) == 1 else [redundant]
        if not design.tall:
            detail = f"{design.n} rows can't determine {design.p + design.intercept} coefficients. {detail}"
            choices = []
        if len(self.data.dropped_rows) > design.n:
            detail = f"{len(self.data.dropped_rows)} rows were left out. {detail}"
        remedies = [*remedies, *ways_to_leave_out(self.data, choices)]
        raise InputError(f"{detail} {advice}", *where, code="dependent_features", remedies=remedies)

    @cached_property
    def _constant_names(self) -> list[str]:
        names = self.data.feature_names
        if self.design.p == len(names):
            return []
        return [names[index] for index in np.delete(np.arange(len(names)), self.design.kept)]


def ways_to_leave_out(data: Dataset, choices: list[list[str]]) -> list[Remedy]:
    """Return a remedy for each set of features that could go. A dummy variable takes its whole column with it."""
    if data.source is None or data.pipeline:
        return []
    column_of = {name: column for column, names in data.dummies.items() for name in names}
    sets = dict.fromkeys(tuple(dict.fromkeys(column_of.get(name, name) for name in names)) for names in choices)
    return [
        Remedy(f"Leave out {quote_all(columns, 3)}", {"exclude": [*data.excluded, *columns]})
        for columns in list(sets)[:_MOST_REMEDIES]
    ]
