// OpenAI's Node SDK judges the strict schemas in the file that `EXPORT` names, offline.
// It throws on what strict mode refuses, and repairs what it can: ours must come back unchanged.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { env } from "node:process";
import test from "node:test";

import { toStrictJsonSchema } from "openai/lib/transform";

const exported = JSON.parse(readFileSync(env.EXPORT, "utf8"));
const schemaOf = (tools, name) => tools.find((tool) => tool.name === name).parameters;

test("every strict schema is left as it is", () => {
  const chat = exported.openai_chat.tools.map((tool) => tool.function);
  const strict = [...exported.openai_responses.tools, ...chat].filter((tool) => tool.strict);
  assert.equal(strict.length, 2 * 33);
  assert.ok(strict.some((tool) => tool.name === "declare_plan"));
  for (const { name, parameters } of strict) {
    assert.deepEqual(toStrictJsonSchema(parameters), parameters, name);
  }
});

test("the oracle refuses what strict mode does", () => {
  const plain = exported.openai_responses.non_strict_tools;
  const union = { anyOf: [{ required: ["a"] }, { required: ["b"] }] };
  const open = { additionalProperties: true };
  assert.throws(() => toStrictJsonSchema(schemaOf(plain, "optionals")), /optional/);
  assert.throws(() => toStrictJsonSchema({ ...schemaOf(plain, "add"), ...union }), /anyOf/);
  assert.throws(() => toStrictJsonSchema({ ...schemaOf(plain, "add"), ...open }), /additional/);
});
