// Real calls through the client that hey-api generates: node calls.js URL FILE

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { client } from "./statbook/client.gen.js";
import { criticalValue, fitRidge, predict, type Model, type RidgeRequest } from "./statbook/index.js";

client.setConfig({ baseUrl: process.argv[2] });

function expect(actual: number | null | undefined, expected: number) {
  assert(actual && Math.abs(actual / expected - 1) < 1e-9, `${actual} is not ${expected}`);
}

const answer = await criticalValue({ query: { distribution: "t", df: Infinity, alpha: 1e-50 } });
expect(answer.data?.critical_value, 14.979477571624336);

// The file ends in a total that doesn't add up, so the service asks what to do with that row.
const file = readFileSync(process.argv[3], "base64");
const request: RidgeRequest = { file, targets: ["sales"], penalty: 0, include: ["uncertainty"] };
let fit = await fitRidge({ body: request });
if (fit.error?.code === "doubtful_rows") {
  const leaveOut = fit.error.remedies.find((remedy) => "exclude_rows" in remedy.fields);
  fit = await fitRidge({ body: { ...request, ...leaveOut?.fields } });
}
assert(fit.data, fit.error?.detail);

// The model is stored as JSON text, and predicts after it has been read back.
const model: Model = JSON.parse(JSON.stringify(fit.data.model));
const predicted = await predict({ body: { model, records: [{ staff: 10 }] } });
expect(predicted.data?.predictions[0].values[0], 21);
console.log("The TypeScript client works.");
