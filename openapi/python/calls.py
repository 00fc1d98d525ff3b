"""Real calls through the generated Python client: python calls.py URL"""

import io
import math
import sys

from statbook_client import Client, models
from statbook_client.api.lookups import critical_value
from statbook_client.api.regression import fit_ridge, predict
from statbook_client.api.tables import get_table
from statbook_client.api.testing import adjust
from statbook_client.types import File

client = Client(sys.argv[1])

table = get_table.sync("t", client=client)
assert isinstance(table, models.Table)
assert round(table.values[0][2] or 0, 2) == 12.71

for alpha, expected in ((0.05, 1.959963984540054), (1e-50, 14.979477571624336)):
    answer = critical_value.sync(client=client, distribution="t", df=math.inf, alpha=alpha)
    assert isinstance(answer, models.CriticalValue)
    assert math.isclose(answer.critical_value, expected)

adjusted = adjust.sync(client=client, body=models.AdjustRequest(method="bh", p_values=[0.01, 0.04, 0.9]))
assert isinstance(adjusted, models.Adjustment)
assert adjusted.rejected == [True, False, False]

request = models.RidgeRequest(
    x=[[1], [2], [3], [4]], y=[3, 5, 7, 9], penalty=0, cv=models.CrossValidation(method="loo")
)
fit = fit_ridge.sync(client=client, body=request)
assert isinstance(fit, models.RidgeResult)
predicted = predict.sync(client=client, body=models.PredictRequest(model=fit.model, x=[[10]]))
assert isinstance(predicted, models.PredictResult)
assert math.isclose(predicted.predictions[0].values[0] or 0, 21)

file = File(io.BytesIO(b"a,b\n1,3\n2,5\n3,7\n4,9\n"), "table.csv")
fit = fit_ridge.sync(client=client, body=models.RidgeForm(file=file, targets=["b"], penalty=0))
assert isinstance(fit, models.RidgeResult)
assert math.isclose(fit.model.equations[0].coefficients[0], 2)

problem = fit_ridge.sync(client=client, body=models.RidgeRequest(x=[[1], [2]], y=[1]))
assert isinstance(problem, models.Problem)
assert (problem.status, problem.errors[0].pointer) == (422, "/y")
print("The Python client works.")
