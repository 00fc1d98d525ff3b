// Real calls through openapi-generator's typescript-fetch client: node calls.js URL

import assert from "node:assert/strict";
import * as statbook from "./statbook/index.js";

const configuration = new statbook.Configuration({ basePath: process.argv[2] });

const plan = await new statbook.PlanningApi(configuration).power({ test: "two-sample-t", effect: 0.5, power: 0.8 });
assert.equal(plan.n, 64);

// A remedy's fields have the names on the wire (p_column), and this client's requests have its own (pColumn).
// So a remedy is laid over the request's JSON, which is then read back.
function withRemedy(request: statbook.AdjustRequest, remedy: statbook.Remedy): statbook.AdjustRequest {
  return statbook.AdjustRequestFromJSON({ ...statbook.AdjustRequestToJSON(request), ...remedy.fields });
}

// Either column could hold the p-values, so the service asks which.
const testing = new statbook.TestingApi(configuration);
const request: statbook.AdjustRequest = { method: "holm", csv: "metric,early,late\nsales,0.01,0.3\nvisits,0.2,0.4\n" };
const adjusted = await testing.adjust({ adjustRequest: request }).catch(async (error: statbook.ResponseError) => {
  const problem = statbook.ProblemFromJSON(await error.response.json());
  assert.equal(problem.code, "which_column");
  return testing.adjust({ adjustRequest: withRemedy(request, problem.remedies[0]) });
});
assert.deepEqual(adjusted.rejectedLabels, ["sales"]);
console.log("The typescript-fetch client works.");
