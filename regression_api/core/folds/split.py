"""The options by which a caller asks for rows to be held out."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field, fields
from typing import Annotated, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from regression_api.core.options import Option, changed_values
from statbook_kit.arrays import LARGEST_COUNT
from statbook_kit.errors import InputError, Remedy
from statbook_kit.names import choose_name

SplitMethod = Literal["kfold", "loo", "groups", "forward"]

_OTHER_NAMES: dict[str, SplitMethod] = {
    "shuffle": "kfold",
    "random": "kfold",
    "leave-one-out": "loo",
    "loocv": "loo",
    "group kfold": "groups",
    "leave one group out": "groups",
    "time series split": "forward",
    "time": "forward",
    "expanding": "forward",
    "walk-forward": "forward",
}


def split_method(name: object) -> SplitMethod:
    """Return our spelling of a method of cross-validation, which may be given in any letter case."""
    return choose_name(name, get_args(SplitMethod), _OTHER_NAMES, "cv", "method")


@dataclass(eq=False)
class SplitOptions:
    method: Annotated[
        SplitMethod | None,
        Option(
            "`kfold` shuffles the rows, `loo` holds out each row, `groups` holds out each group, and `forward` trains "
            "on the past and predicts the next stretch. By default the folds run forward if the rows have an order in "
            "time. Other rows are shuffled, with replicates kept together, unless neighbouring rows are alike."
        ),
    ] = None
    folds: Annotated[
        int | None,
        Option(
            "The number of folds. By default there are 10 for shuffled rows, and one for each group for `groups`. "
            "`forward` trains first on half of the periods, and holds out the rest in up to 5 stretches. Given a "
            "number, it splits them as scikit-learn's TimeSeriesSplit does.",
            least=2,
            most=LARGEST_COUNT,
        ),
    ] = None
    seed: Annotated[
        int | None, Option("The seed with which rows are shuffled. It is 0 by default.", least=0, most=2**32 - 1)
    ] = None
    gap: Annotated[
        int | None,
        Option(
            "The number of rows or periods that `forward` skips between the training rows and the held-out ones. "
            "It is 0 by default.",
            least=0,
            most=LARGEST_COUNT,
        ),
    ] = None
    groups: Annotated[ArrayLike | None, Option("The group or, for `forward`, the period of each row sent.")] = None
    _: KW_ONLY
    group_column: Annotated[
        str | None, Option("The table's column that holds each row's group or period, in place of `groups`.")
    ] = None


@dataclass
class Split(SplitOptions):
    """How to cross-validate. `SplitOptions` describes the options that a request has too.

    pairs: each fold's training rows and held-out rows, as a scikit-learn splitter gives them, in place of a method.
    """

    pairs: Sequence[tuple[ArrayLike, ArrayLike]] | None = field(default=None, kw_only=False)

    def __post_init__(self) -> None:
        self.method = None if self.method is None else split_method(self.method)
        vars(self).update(changed_values(SplitOptions, self, "cv"))
        if self.group_column is not None:
            self.refuse_given("when cv.group_column is given", "groups")

    @property
    def is_default(self) -> bool:
        """Whether the kind of folds is left to the data."""
        return self.method is None and self.pairs is None

    def remedy(self, description: str, **changes: object) -> Remedy:
        """Return a remedy that sets the request's whole `cv` to this one with those changes."""
        given: dict[str, object] = {option.name: getattr(self, option.name) for option in fields(SplitOptions)}
        plain = {name: np.asarray(value).tolist() for name, value in (given | changes).items() if value is not None}
        return Remedy(description, {"cv": plain})

    def in_row_order(self) -> Remedy:
        return self.remedy("Take the rows to be in time order", method="forward", seed=None)

    def with_default_count(self) -> Remedy:
        return self.remedy("Use the default number of folds", folds=None)

    def ignoring_time(self) -> Remedy:
        """Return the remedy that gives up forward folds. Periods that the caller gave still stay whole."""
        if self.groups is None and self.group_column is None:
            return self.remedy("Shuffle the rows, ignoring their order in time", method="kfold", gap=None)
        return self.remedy("Hold out whole periods, ignoring their order in time", method="groups", gap=None)

    def refuse_given(self, reason: str, *names: str, remedies: Sequence[Remedy] = ()) -> None:
        """Refuse any of the named options that was given, so that none is silently ignored."""
        if given := [name for name in names if getattr(self, name) is not None]:
            without = self.remedy(f"Leave out the {' and the '.join(given)}", **dict.fromkeys(given))
            detail = f"cv.{given[0]} does not apply {reason}. Leave it out."
            raise InputError(detail, "cv", given[0], code="not_applicable", remedies=[without, *remedies])
