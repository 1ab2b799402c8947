import assert from "node:assert/strict";

export function assertNear(actual, expected, tolerance, what = "value") {
  assert.ok(
    Math.abs(actual - expected) <= tolerance && typeof actual === "number",
    `${what} is ${actual}, expected ${expected} +/- ${tolerance}`,
  );
}
