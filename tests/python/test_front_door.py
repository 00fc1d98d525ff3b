import ast
import gc
import inspect
import pkgutil
import subprocess
import sys

import pytest

import statbook
from tests.oracles.regression import generate

ESTIMATORS = ["Ridge", "Lasso", "PCR", "PLS", "OLS"]


def loaded_after(code):
    program = f"import sys, statbook; {code}; print(*sys.modules)"
    return set(
        subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    )


def test_importing_loads_nothing_heavy():
    assert not {"numpy", "fastapi", "pydantic", "sklearn"} & loaded_after("dir(statbook)")


def test_no_name_loads_a_web_framework():
    fit = "fit = statbook.OLS().fit([[1], [2], [4]], [1, 2, 3]); statbook.from_json(fit.to_json()).predict([[1]])"
    loaded = loaded_after(f"from statbook import *; {fit}")
    assert "sklearn" in loaded
    assert not {"fastapi", "starlette", "uvicorn", "matplotlib"} & loaded


def test_type_checkers_see_the_names_that_programs_get():
    imports = [node for node in ast.walk(ast.parse(inspect.getsource(statbook))) if isinstance(node, ast.ImportFrom)]
    assert {name.asname: node.module for node in imports for name in node.names if name.asname} == statbook._MODULE_OF
    assert all(getattr(statbook, name).__doc__ for name in statbook.__all__)
    assert not hasattr(statbook, "Ridgee")


def test_the_public_names_are_these():
    regression = [*ESTIMATORS, "PCA", "compare", "from_json", "InputError", "StatbookWarning"]
    assert dir(statbook) == sorted([*regression, "critical_value", "p_value", "table", "adjust", "power", "sequential"])


@pytest.mark.parametrize(
    "name",
    [
        "regression_api.core.dataset.Dataset",
        "regression_api.core.folds.Split",
        *(f"regression_api.core.{method.lower()}.fit" for method in ESTIMATORS),
        "regression_api.core.pca.analyse",
        "regression_api.core.collinearity.diagnose",
        "regression_api.data.csv_reader.read_csv",
        "regression_api.data.roles.to_dataset",
        "tables_api.core.distributions.critical_value",
        "tables_api.core.distributions.p_value",
        "tables_api.core.multiple_testing.adjust",
    ],
)
def test_the_documented_names_of_the_core_stay_where_they_are(name):
    assert callable(pkgutil.resolve_name(name))


def test_every_method_in_the_table_has_an_estimator_and_an_operation(api):
    from regression_api.core.methods import METHODS
    from statbook.estimators.methods import REGRESSORS

    assert REGRESSORS.keys() == METHODS.keys()
    assert all(getattr(statbook, each.__name__) is each for each in REGRESSORS.values())
    assert {f"/v1/regression/{name}" for name in METHODS} <= api.ok("/openapi.json")["paths"].keys()


@pytest.mark.parametrize("name", [*ESTIMATORS, "PCA", "compare"])
def test_options_have_the_services_names(api, name):
    fields = api.ok("/openapi.json")["components"]["schemas"][f"{name.capitalize()}Request"]["properties"]
    options = set(inspect.signature(getattr(statbook, name)).parameters)
    assert options - set(fields) <= {"uncertainty", "X", "groups"}


@pytest.mark.parametrize("name", [*ESTIMATORS, "PCA"])
def test_help_explains_every_option(name):
    estimator = getattr(statbook, name)
    assert [option for option in estimator().get_params() if f"\n{option}: " not in estimator.__doc__] == []


@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_fit_frees_its_arrays_without_waiting_for_the_garbage_collector(name):
    x, y = generate(40, 5, 2)
    getattr(statbook, name)().fit(x, y)  # imports leave cycles of their own
    gc.collect()
    gc.disable()
    try:
        getattr(statbook, name)().fit(x, y)
        assert gc.collect() == 0
    finally:
        gc.enable()
