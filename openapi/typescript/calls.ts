// Real calls through the generated types: node calls.js URL

import assert from "node:assert/strict";
import createClient from "openapi-fetch";
import type { paths } from "./statbook.js";

const client = createClient<paths>({ baseUrl: process.argv[2] });
const close = (actual: number | null | undefined, expected: number) => assert(actual && Math.abs(actual / expected - 1) < 1e-9, `${actual}`);

const table = await client.GET("/v1/tables/{name}", { params: { path: { name: "t" } } });
assert.equal(table.data?.values[0][2]?.toFixed(2), "12.71");

for (const [alpha, expected] of [[0.05, 1.959963984540054], [1e-50, 14.979477571624336]]) {
  const answer = await client.GET("/v1/critical-value", { params: { query: { distribution: "t", df: Infinity, alpha } } });
  close(answer.data?.critical_value, expected);
}

const adjusted = await client.POST("/v1/multiple-testing/adjust", { body: { method: "bh", p_values: [0.01, 0.04, 0.9] } });
assert.deepEqual(adjusted.data?.rejected, [true, false, false]);

const fit = await client.POST("/v1/regression/ridge", { body: { x: [[1], [2], [3], [4]], y: [3, 5, 7, 9], penalty: 0 } });
assert(fit.data);
const predicted = await client.POST("/v1/regression/predict", { body: { model: fit.data.model, records: [{ x1: 10 }] } });
close(predicted.data?.predictions[0].values[0], 21);

const refused = await client.POST("/v1/regression/ridge", { body: { x: [[1], [2]], y: [1] } });
assert.deepEqual([refused.error?.status, refused.error?.errors[0].pointer], [422, "/y"]);
console.log("The TypeScript client works.");
