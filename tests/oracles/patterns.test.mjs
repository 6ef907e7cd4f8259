// Compiles each exported pattern as JSON Schema validators do, and compares its verdicts with ours.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { env } from "node:process";
import { test } from "node:test";

const lines = readFileSync(env.PATTERNS, "utf8").trimEnd().split("\n");
const [texts, ...cases] = lines.map((line) => JSON.parse(line));

test("every pattern compiles in Unicode mode and takes the same texts", () => {
  for (const { written, exported, taken } of cases) {
    const pattern = new RegExp(exported, "u");
    const matched = texts.filter((text) => pattern.test(text));
    assert.deepEqual(matched, taken, `${written} was exported as ${exported}`);
  }
});

test("many patterns needed rewriting, and many take some text", () => {
  const rewritten = cases.filter(({ written, exported }) => exported !== `^(?:${written})$`);
  assert.ok(rewritten.filter(({ taken }) => taken.length > 0).length > cases.length / 10);
});
