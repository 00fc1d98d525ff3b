"""Real calls through the generated Python client: python calls.py URL FILE"""

import base64
import json
import math
import sys
from pathlib import Path

from statbook_client import Client, models
from statbook_client.api.lookups import critical_value
from statbook_client.api.regression import fit_ridge, predict
from statbook_client.types import File

client, table = Client(sys.argv[1]), Path(sys.argv[2])

answer = critical_value.sync(client=client, distribution="t", df=math.inf, alpha=1e-50)
assert isinstance(answer, models.CriticalValue)
assert math.isclose(answer.critical_value or 0, 14.979477571624336)

# The file ends in a total that doesn't add up, so the service asks what to do with that row.
content = base64.b64encode(table.read_bytes()).decode()
request = models.RidgeRequest(file=content, targets=["sales"], penalty=0, include=["uncertainty"])
fit = fit_ridge.sync(client=client, body=request)
if isinstance(fit, models.Problem) and fit.code == "doubtful_rows":
    leave_out = next(remedy for remedy in fit.remedies if "exclude_rows" in remedy.fields)
    mended = models.RidgeRequest.from_dict(request.to_dict() | leave_out.fields.to_dict())
    fit = fit_ridge.sync(client=client, body=mended)
assert isinstance(fit, models.RidgeResult)

# The model is stored as JSON text, and predicts after it has been read back.
model = models.Model.from_dict(json.loads(json.dumps(fit.model.to_dict())))
predicted = predict.sync(client=client, body=models.PredictRequest(model=model, x=[[10]]))
assert isinstance(predicted, models.PredictResult)
assert math.isclose(predicted.predictions[0].values[0] or 0, 21)

# This client can also send the file in a form, which is a quarter shorter than base64.
with table.open("rb") as file:
    form = models.RidgeForm(file=File(file, table.name), targets=["sales"], penalty=0, exclude_rows=[5])
    fit = fit_ridge.sync(client=client, body=form)
assert isinstance(fit, models.RidgeResult)
assert math.isclose(fit.model.equations[0].coefficients[0], 2)
print("The Python client works.")
