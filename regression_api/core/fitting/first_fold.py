"""The first of the forward folds trains on few rows, and so limits the components that can be cross-validated."""

from regression_api.core.fitting.setup import Setup
from statbook_kit.errors import InputError, Remedy
from statbook_kit.notes import Note

_ADVICE = "Use fewer folds (cv.folds) or, if the order in time does not matter, shuffle the rows (cv.method kfold)."


def check_first_fold(setup: Setup, components: int) -> None:
    """Refuse a given number of components if it is to be cross-validated, and the first fold has too few rows."""
    if setup.validator_if_asked is None or (rows := _training_rows(setup)) is None or components < rows:
        return
    split, most = setup.split, rows - 1
    remedies = [Remedy(f"Set components to {most}", {"components": most})]
    remedies += [split.ignoring_time()] * (split.pairs is None)
    detail = f"The first forward fold trains on only {rows} rows, which is too few for {components} components."
    raise InputError(f"{detail} {_ADVICE}", "components", code="too_many_components", remedies=remedies)


def notes_on_first_fold(setup: Setup, chosen: int) -> list[Note]:
    """Return a warning if cross-validation chose all the components that the first fold allows."""
    if (rows := _training_rows(setup)) != chosen + 1 or chosen >= setup.design.most_components:
        return []
    cause = f"The first forward fold trains on only {rows} rows, so the number of components stops at {chosen}"
    return [Note("grid_cut", f"{cause}, though more may do better. {_ADVICE}")]


def _training_rows(setup: Setup) -> int | None:
    return setup.make_folds().fewest_training_rows(setup.design.sample) if setup.scheme.method == "forward" else None
