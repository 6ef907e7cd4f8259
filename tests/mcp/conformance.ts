// The official conformance suite against the fixture: node conformance.ts PATH_TO_FIXTURE
//
// These scenarios do not apply:
// - tools-call-audio: audio is sent as an embedded resource, since 2024-11-05 has no block for it.
// - tools-call-with-logging, -with-progress and -sampling, and server-sse-polling: a tool has no
//   handle to the client or its stream.
// - elicitation-sep1034-defaults, elicitation-sep1330-enums and the other input-required-result-*:
//   they prescribe a form's fields or key, and this server asks only for approval.
// - input-required-result-ignore-extra-params: it expects an answer without a state to complete a
//   call, which this server refuses on purpose.
// - json-schema-2020-12 and http-custom-header-server-validation: they need `$defs` or
//   `x-mcp-header` in a schema.
// - Those for resources, prompts, completion, logging, tasks and skills: the server has only tools.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { REVISIONS, type Revision, start } from "./common.ts";

const BOTH = [
  "tools-list",
  "tools-call-simple-text",
  "tools-call-error",
  "tools-call-image",
  "tools-call-embedded-resource",
  "tools-call-mixed-content",
  "server-sse-multiple-streams",
  "dns-rebinding-protection",
];
const MUST_PASS: Record<Revision, string[]> = {
  "2025-11-25": [
    ...BOTH,
    "server-initialize",
    "server-session-lifecycle",
    "ping",
    "tools-call-elicitation",
  ],
  "2026-07-28": [
    ...BOTH,
    "server-stateless",
    "caching",
    "http-header-validation",
    "input-required-result-request-state",
    "input-required-result-tampered-state",
    "input-required-result-missing-input-response",
    "input-required-result-result-type",
    "input-required-result-unsupported-methods",
    "input-required-result-validate-input",
  ],
};
const CHECKS_THAT_DO_NOT_APPLY = [
  // These need a tool that uses sampling.
  "sep-2575-server-rejects-undeclared-capability",
  "sep-2575-missing-capability-http-400",
  // These need prompts or resources.
  "sep-2549-prompts-list-caching-hints",
  "sep-2549-resources-list-caching-hints",
  "sep-2549-resources-templates-list-caching-hints",
];

interface Check {
  id: string;
  status: string;
}

const { url, server } = await start(process.argv[2]);
for (const revision of REVISIONS) {
  const results = mkdtempSync(join(tmpdir(), "conformance-"));
  process.on("exit", () => rmSync(results, { recursive: true }));
  const suite = join(import.meta.dirname, "node_modules/.bin/conformance");
  const options = ["--url", url.href, "--suite", "all", "--spec-version", revision, "-o", results];
  await once(spawn(suite, ["server", ...options], { stdio: "ignore" }), "exit");

  for (const scenario of MUST_PASS[revision]) {
    const isItsFolder = (name: string): boolean => RegExp(`^server-${scenario}-\\d`).test(name);
    const folder = readdirSync(results).find(isItsFolder);
    assert.ok(folder, `${scenario} did not run`);
    const checks = JSON.parse(readFileSync(join(results, folder, "checks.json"), "utf8")) as Check[];
    const passed = checks.filter(({ status }) => status === "SUCCESS").length;
    const faults = checks.filter(
      ({ id, status }) =>
        ["FAILURE", "WARNING"].includes(status) && !CHECKS_THAT_DO_NOT_APPLY.includes(id),
    );
    assert.deepEqual(faults, []);
    assert.ok(passed > 0, `${scenario} checked nothing`);
    console.log(`Conformance, ${revision}, ${scenario}: ${passed} passed`);
  }
}
server.kill();
