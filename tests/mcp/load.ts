// 100 official clients at once, half on each revision: node load.ts PATH_TO_FIXTURE

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

import { REVISIONS, newClient, reason, start, text } from "./common.ts";

const CLIENTS = 100;
// A caller's session keeps its last 16 requests, so the warm-up fills it twice.
const WARM_UP_ROUNDS = 32;
const ROUNDS = 100;
const MAX_BYTES_PER_CALL = 256;

const { url } = await start(process.argv[2]);

/** rmcp keeps each reply for 10 s, so until then the heap depends on the machine's speed. */
async function heapAtRest(): Promise<number> {
  await sleep(12_000);
  const response = await fetch(new URL("/heap", url));
  return Number(await response.text());
}

/** Every payment has its own amount, so a question or a reply that strays is noticed. */
async function connect(index: number): Promise<(from: number, to: number) => Promise<void>> {
  const user = `user-${index}`;
  const approves = (cents: number): boolean => cents % 3 !== 0;
  const shown: number[] = [];
  const client = newClient(REVISIONS[index % 2], (message) => {
    const cents = Number(/"cents":(\d+)/.exec(message)?.[1]);
    shown.push(cents);
    return approves(cents) ? { approve: true } : "decline";
  });
  const requestInit = { headers: { "x-user": user } };
  await client.connect(new StreamableHTTPClientTransport(url, { requestInit }));
  assert.equal(client.getNegotiatedProtocolVersion(), REVISIONS[index % 2]);

  let [count, sum] = [0, 0];
  return async (from, to) => {
    for (let round = from; round < to; round++) {
      const cents = index * 1000 + round;
      const result = await client.callTool({ name: "pay", arguments: { cents } });
      assert.deepEqual(shown.splice(0), [cents]);
      if (approves(cents)) {
        assert.equal(text(result), `${user} paid ${cents}`);
        [count, sum] = [count + 1, sum + cents];
      } else {
        assert.equal(reason(result), "user_declined");
      }
    }
    assert.equal(text(await client.callTool({ name: "total" })), `${user} paid ${sum} in ${count}`);
  };
}

const clients = await Promise.all(Array.from({ length: CLIENTS }, (_, index) => connect(index)));

await Promise.all(clients.map((run) => run(0, WARM_UP_ROUNDS)));
const warm = await heapAtRest();
await Promise.all(clients.map((run) => run(WARM_UP_ROUNDS, ROUNDS)));
const end = await heapAtRest();

const mib = (bytes: number): string => (bytes / 2 ** 20).toFixed(1);
const perCall = Math.round((end - warm) / (CLIENTS * (ROUNDS - WARM_UP_ROUNDS)));
console.log(
  `${CLIENTS} clients, ${CLIENTS * ROUNDS} approvals, none lost or crossed; heap at rest: ` +
    `${mib(warm)} MiB after the warm-up, ${mib(end)} MiB at the end, ${perCall} bytes a call`,
);
assert.ok(perCall <= MAX_BYTES_PER_CALL, `memory grows by ${perCall} bytes for each call`);
process.exit();
