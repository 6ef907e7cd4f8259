import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { TestContext } from "node:test";
import { promisify } from "node:util";

// Without this, a time-out would skip the `exit` handlers that clean up.
process.on("SIGTERM", () => process.exit(1));
process.setMaxListeners(0);

interface Call {
  cents: number;
  pay_to: string;
  reason: string;
}

export interface Desk {
  /** The link that the server printed. */
  link: string;
  /** Runs the command that the server printed, and gives its output. */
  runCommand(): Promise<string>;
  /** Makes a call as the model, which has read `email` or else the ticket's own. */
  refund(order: number, call: Call, email?: string): Promise<void>;
  /** Kills the server, and starts another on the same database and port. */
  restart(): Promise<Desk>;
}

export function setting(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set. Run .ci/steps/browser.sh.`);
  return value;
}

/** Starts the `approvals` example for one test, with a new database and on a free loopback port. */
export async function startDesk(test: TestContext, ttlSeconds = 3600): Promise<Desk> {
  const folder = await mkdtemp(join(tmpdir(), "approvals-"));
  const stops: Stop[] = [];
  test.after(async () => {
    for (const stop of stops) await stop();
    await rm(folder, { recursive: true });
  });
  return serve(folder, "0", ttlSeconds, stops);
}

type Stop = () => Promise<unknown>;

async function serve(folder: string, port: string, ttl: number, stops: Stop[]): Promise<Desk> {
  const server = spawn(setting("APPROVALS"), ["sqlite:test.db?mode=rwc", port, String(ttl)], {
    cwd: folder,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const stopped = once(server, "exit");
  const stop: Stop = () => {
    server.kill("SIGKILL");
    return stopped;
  };
  stops.push(stop);
  process.on("exit", stop);

  const [, link, command] = await new Promise<string[]>((resolve, reject) => {
    let printed = "";
    createInterface(server.stdout).on("line", (line) => {
      printed += `${line}\n`;
      const found = /^Open (\S+)$.*^(curl .*')$/ms.exec(printed);
      if (found) resolve(found);
    });
    stopped.then(() => reject(new Error("the server has stopped")), reject);
  });
  return {
    link,
    runCommand: async () => (await promisify(execFile)("sh", ["-c", command])).stdout,
    async refund(order, call, email) {
      const url = new URL(link.replace("/?", `/tickets/${order}/tools/refund?`));
      if (email) url.searchParams.set("email", email);
      const answer = await (await fetch(url, { method: "POST", body: JSON.stringify(call) })).text();
      if (!answer.includes("approval_required")) throw new Error(answer);
    },
    async restart() {
      await stop();
      return serve(folder, new URL(link).port, 3600, stops);
    },
  };
}
