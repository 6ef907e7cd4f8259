// 100 official clients at once, half on each revision: node load.ts PATH_TO_FIXTURE

import assert from "node:assert/strict";

import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

import { REVISIONS, newClient, reason, start, text } from "./common.ts";

const CLIENTS = 100;
// A caller's session keeps its last 16 requests, so the first wave fills it.
const ROUNDS_IN_WAVE = 17;
const WAVES = 12;
// In these the records and rmcp's cache of replies fill up.
const WARM_UP_WAVES = 4;
const MAX_BYTES_PER_CALL = 256;

const { url } = await start(process.argv[2]);

async function heapMiB(): Promise<number> {
  const response = await fetch(new URL("/heap", url));
  return Number(await response.text()) / 2 ** 20;
}

/** Every payment has its own amount, so a question or a reply that strays is noticed. */
async function connect(index: number): Promise<(from: number, to: number) => Promise<void>> {
  const user = `user-${index}`;
  const approves = (cents: number): boolean => cents % 3 !== 0;
  const shown: number[] = [];
  const client = newClient(REVISIONS[index % 2], (message) => {
    const cents = Number(/"cents":(\d+)/.exec(message)?.[1]);
    shown.push(cents);
    return approves(cents) ? "accept" : "decline";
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

const heap: number[] = [];
for (let wave = 0; wave < WAVES; wave++) {
  await Promise.all(clients.map((run) => run(wave * ROUNDS_IN_WAVE, (wave + 1) * ROUNDS_IN_WAVE)));
  heap.push(await heapMiB());
}
console.log(
  `${CLIENTS} clients, ${CLIENTS * ROUNDS_IN_WAVE * WAVES} approvals, none lost or crossed; ` +
    `MiB of heap after each wave: ${heap.map((size) => size.toFixed(1)).join(", ")}`,
);

// rmcp keeps each reply for 10 s, so a faster wave needs more memory. A leak moves the median.
const warm = heap.slice(WARM_UP_WAVES);
const growth = warm.slice(1).map((size, wave) => size - warm[wave]);
const median = growth.sort((a, b) => a - b)[Math.floor(growth.length / 2)];
const perCall = (median * 2 ** 20) / (CLIENTS * ROUNDS_IN_WAVE);
assert.ok(perCall <= MAX_BYTES_PER_CALL, `memory grows by ${perCall} bytes for each call`);
process.exit();
