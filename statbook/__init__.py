"""Regression that tunes itself, statistical tables, and multiple testing.

Ridge, Lasso, PCR, PLS, OLS: scikit-learn estimators, for arrays and data frames. PCA: a transformer.
compare: every method on the same folds, tested against the mean. from_json: an estimator from a stored model.
critical_value, p_value, table: the distributions. power: sample sizes. adjust, sequential: many tests and many looks.
InputError, StatbookWarning: what they raise, and what they warn with.

The rest of this package is the service: its settings, app, command line and web page.
"""

from importlib import import_module
from typing import TYPE_CHECKING

# Each name is imported on first use, since the command line sets BLAS's variables before numpy may load.
_MODULE_OF = {
    "InputError": "statbook_kit.errors",
    "compare": "statbook.estimators.comparison",
    "StatbookWarning": "statbook.estimators.display",
    "OLS": "statbook.estimators.methods",
    "PCR": "statbook.estimators.methods",
    "PLS": "statbook.estimators.methods",
    "PCA": "statbook.estimators.pca",
    "Lasso": "statbook.estimators.methods",
    "Ridge": "statbook.estimators.methods",
    "from_json": "statbook.estimators.loading",
    "critical_value": "tables_api.core.distributions",
    "p_value": "tables_api.core.distributions",
    "adjust": "tables_api.core.multiple_testing",
    "sequential": "tables_api.core.multiple_testing",
    "power": "tables_api.core.planning.power",
    "table": "tables_api.core.tables.compute",
}

if TYPE_CHECKING:
    from statbook.estimators.comparison import compare as compare
    from statbook.estimators.display import StatbookWarning as StatbookWarning
    from statbook.estimators.loading import from_json as from_json
    from statbook.estimators.methods import OLS as OLS
    from statbook.estimators.methods import PCR as PCR
    from statbook.estimators.methods import PLS as PLS
    from statbook.estimators.methods import Lasso as Lasso
    from statbook.estimators.methods import Ridge as Ridge
    from statbook.estimators.pca import PCA as PCA
    from statbook_kit.errors import InputError as InputError
    from tables_api.core.distributions import critical_value as critical_value
    from tables_api.core.distributions import p_value as p_value
    from tables_api.core.multiple_testing import adjust as adjust
    from tables_api.core.multiple_testing import sequential as sequential
    from tables_api.core.planning.power import power as power
    from tables_api.core.tables.compute import table as table
else:
    __all__ = sorted(_MODULE_OF)

    def __getattr__(name: str) -> object:
        if name not in _MODULE_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(import_module(_MODULE_OF[name]), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return __all__
