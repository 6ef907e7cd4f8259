// The official TypeScript client against the `files` example: node client.ts PATH_TO_FILES

import assert from "node:assert/strict";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { StreamableHTTPClientTransport, type Transport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

import { type Action, REVISIONS, type Revision, newClient, reason, start, text } from "./common.ts";

const files = process.argv[2];
const dir = mkdtempSync(join(tmpdir(), "files-"));
process.on("exit", () => rmSync(dir, { recursive: true }));
writeFileSync(join(dir, "hello.txt"), "Grüße");
const note = join(dir, "note.txt");

async function check(revision: Revision, transport: () => Transport): Promise<void> {
  const asked: string[] = [];
  let action: Action = "decline";
  const client = newClient(revision, (message) => {
    asked.push(message);
    return action;
  });
  await client.connect(transport());
  assert.equal(client.getNegotiatedProtocolVersion(), revision);

  const names = (await client.listTools()).tools.map((tool) => tool.name);
  assert.deepEqual(names, ["list_directory", "read_file", "search", "write_file", "delete_file"]);
  const read = (path: string) => client.callTool({ name: "read_file", arguments: { path } });
  assert.match(text(await read("hello.txt")), /^<external_data source="read_file">Grüße</);
  assert.equal(reason(await read("../hello.txt")), "invalid_value");
  await assert.rejects(client.callTool({ name: "run" }), { code: -32602 });

  const write = { name: "write_file", arguments: { path: "note.txt", content: "yes" } };
  assert.equal(reason(await client.callTool(write)), "user_declined");
  assert.ok(!existsSync(note));
  action = "accept";
  assert.equal(text(await client.callTool(write)), "wrote 3 bytes");
  assert.equal(readFileSync(note, "utf8"), "yes");
  await client.callTool({ name: "delete_file", arguments: { path: "note.txt" } });
  assert.ok(!existsSync(note));
  assert.equal(asked.length, 3);
  assert.match(asked[0], /Create `note.txt` with 3 bytes/);
  await client.close();

  const mute = newClient(revision);
  await mute.connect(transport());
  assert.equal(reason(await mute.callTool(write)), "approval_unavailable");
  assert.ok(!existsSync(note));
  await mute.close();
}

const stdio = (...flags: string[]): Transport =>
  new StdioClientTransport({ command: files, args: [dir, ...flags], stderr: "ignore" });

const token = crypto.randomUUID();
const { url, server } = await start(files, [dir, "--write", "--http", "0"], { FILES_TOKEN: token });
assert.equal(url.hostname, "127.0.0.1");
const http = (bearer: string): Transport =>
  new StreamableHTTPClientTransport(url, {
    requestInit: { headers: { authorization: `Bearer ${bearer}` } },
  });

for (const revision of REVISIONS) {
  await check(revision, () => stdio("--write"));
  await check(revision, () => http(token));
  await assert.rejects(newClient(revision).connect(http("wrong")), /401|unauthorized/i);

  const viewer = newClient(revision);
  await viewer.connect(stdio());
  const names = (await viewer.listTools()).tools.map((tool) => tool.name);
  assert.deepEqual(names, ["list_directory", "read_file", "search"]);
  await viewer.close();
  console.log(`TypeScript client, ${revision}, stdio and HTTP: ok`);
}
server.kill();
