// The official TypeScript client against the `files` example and the fixture:
// node client.ts PATH_TO_FILES PATH_TO_FIXTURE

import assert from "node:assert/strict";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { StreamableHTTPClientTransport, type Transport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

import { type Answer, REVISIONS, type Revision, newClient, reason, start, text } from "./common.ts";

const files = process.argv[2];
const dir = mkdtempSync(join(tmpdir(), "files-"));
const draft = mkdtempSync(join(tmpdir(), "draft-"));
process.on("exit", () => [dir, draft].forEach((path) => rmSync(path, { recursive: true })));
writeFileSync(join(dir, "hello.txt"), "Grüße");
const png = Buffer.from("89504e470d0a1a0a00ff", "hex");
writeFileSync(join(dir, "dot.png"), png);
const READERS = ["list_files", "read_file", "read_image", "search_files"];
const WRITERS = ["write_file", "edit_file", "remove_file", "show_changes", "discard_changes"];
const note = join(dir, "note.txt");

async function check(revision: Revision, transport: () => Transport): Promise<void> {
  const asked: string[] = [];
  let answer: Answer = "decline";
  const client = newClient(revision, (message, form) => {
    asked.push(message);
    assert.deepEqual([Object.keys(form.properties), form.required], [["approve"], ["approve"]]);
    return answer;
  });
  await client.connect(transport());
  assert.equal(client.getNegotiatedProtocolVersion(), revision);

  const names = (await client.listTools()).tools.map((tool) => tool.name);
  assert.deepEqual(names, [...READERS, ...WRITERS, "apply_changes"]);
  const read = (path: string) => client.callTool({ name: "read_file", arguments: { path } });
  assert.match(text(await read("hello.txt")), /^<external_data source="read_file">1\tGrüße/);
  assert.match(text(await read("../hello.txt")), /leads out of the folder/);
  await assert.rejects(client.callTool({ name: "run" }), { code: -32602 });
  const image = await client.callTool({ name: "read_image", arguments: { path: "dot.png" } });
  const data = png.toString("base64");
  assert.deepEqual(image.content[1], { type: "image", data, mimeType: "image/png" });

  const write = { name: "write_file", arguments: { path: "note.txt", content: "yes" } };
  const apply = { name: "apply_changes" };
  assert.match(text(await client.callTool(write)), /Written to the draft/);
  assert.equal(reason(await client.callTool(apply)), "user_declined");
  answer = { approve: false };
  assert.equal(reason(await client.callTool(apply)), "user_declined");
  assert.ok(!existsSync(note));
  answer = { approve: true };
  assert.match(text(await client.callTool(apply)), /Applied the changes to 1 file/);
  assert.equal(readFileSync(note, "utf8"), "yes");
  answer = {};
  await client.callTool({ name: "remove_file", arguments: { path: "note.txt" } });
  assert.equal(reason(await client.callTool(apply)), "approval_unavailable");
  assert.ok(existsSync(note));
  answer = { approve: true };
  await client.callTool(apply);
  assert.ok(!existsSync(note));
  assert.equal(asked.length, 5);
  assert.match(asked[0], /\+yes/);
  await client.close();

  const mute = newClient(revision);
  await mute.connect(transport());
  await mute.callTool(write);
  assert.equal(reason(await mute.callTool(apply)), "approval_unavailable");
  assert.ok(!existsSync(note));
  await mute.close();
}

async function checkUnreadable(revision: Revision, transport: Transport): Promise<void> {
  const client = newClient(revision);
  await client.connect(transport);
  const read = (path: unknown) => client.callTool({ name: "read_file", arguments: { path } });
  await assert.rejects(read("\ud83d"), { code: -32700 });
  await assert.rejects(read(JSON.parse("[".repeat(130) + "]".repeat(130))), { code: -32700 });
  await assert.rejects(read("x".repeat(5 << 20)), { code: -32600 });
  assert.match(text(await read("hello.txt")), /Grüße/);
  await client.close();
}

async function checkRemember(revision: Revision, fixture: URL): Promise<void> {
  let questions = 0;
  const client = newClient(revision, (_, form) => {
    questions++;
    assert.deepEqual(Object.keys(form.properties), ["approve", "remember"]);
    return { approve: true, remember: true };
  });
  const requestInit = { headers: { "x-user": revision } };
  await client.connect(new StreamableHTTPClientTransport(fixture, { requestInit }));
  for (const [folder, asked] of [["a", 1], ["a", 1], ["b", 2]] as const) {
    const result = await client.callTool({ name: "file_under", arguments: { folder } });
    assert.deepEqual([text(result), questions], [`filed under ${folder}`, asked]);
  }
  await client.close();
}

/** Sixteen clients close their sockets while their user is being asked. */
async function checkVanished(fixture: URL): Promise<void> {
  const requestInit = { headers: { "x-user": "ada" } };
  const pay = { name: "pay", arguments: { cents: 1 } };
  const revision = "2025-11-25";
  for (let count = 0; count < 16; count++) {
    const client = newClient(revision, () => "decline");
    const asked = new Promise<void>((resolve) => {
      client.setRequestHandler("elicitation/create", () => new Promise(() => resolve()));
    });
    await client.connect(new StreamableHTTPClientTransport(fixture, { requestInit }));
    const ended = assert.rejects(client.callTool(pay));
    await asked;
    await client.close();
    await ended;
  }
  const client = newClient(revision, () => ({ approve: true }));
  await client.connect(new StreamableHTTPClientTransport(fixture, { requestInit }));
  assert.equal(text(await client.callTool(pay)), "ada paid 1");
  assert.equal(text(await client.callTool({ name: "total" })), "ada paid 1 in 1");
  await client.close();
  console.log("TypeScript client, after 16 have vanished: ok");
}

const stdio = (...flags: string[]): Transport =>
  new StdioClientTransport({ command: files, args: [dir, ...flags], stderr: "ignore" });

const token = crypto.randomUUID();
const flags = ["--write", "--draft", draft, "--http", "0"];
const { url, server } = await start(files, [dir, ...flags], { FILES_TOKEN: token });
assert.equal(url.hostname, "127.0.0.1");
const http = (bearer: string): Transport =>
  new StreamableHTTPClientTransport(url, {
    requestInit: { headers: { authorization: `Bearer ${bearer}` } },
  });

const fixture = await start(process.argv[3]);
await checkVanished(fixture.url);

for (const revision of REVISIONS) {
  await checkUnreadable(revision, stdio());
  await checkRemember(revision, fixture.url);
  await check(revision, () => stdio("--write"));
  await check(revision, () => http(token));
  await assert.rejects(newClient(revision).connect(http("wrong")), /401|unauthorized/i);

  const viewer = newClient(revision);
  await viewer.connect(stdio());
  const names = (await viewer.listTools()).tools.map((tool) => tool.name);
  assert.deepEqual(names, READERS);
  await viewer.close();
  console.log(`TypeScript client, ${revision}, stdio and HTTP: ok`);
}
server.kill();
fixture.server.kill();
