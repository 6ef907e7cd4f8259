import { type ChildProcess, spawn } from "node:child_process";
import { createInterface } from "node:readline";

import { type CallToolResult, Client, type ElicitRequestFormParams } from "@modelcontextprotocol/client";

// Without this, a time-out would skip the `exit` handlers that clean up.
process.on("SIGTERM", () => process.exit(1));

export const REVISIONS = ["2025-11-25", "2026-07-28"] as const;
export type Revision = (typeof REVISIONS)[number];
/** The fields with which the user accepts a form, or a press of its other button. */
export type Answer = Record<string, boolean> | "decline";
export type Form = ElicitRequestFormParams["requestedSchema"];

/** Starts a server of ours, which picks a free loopback port and prints its address. */
export async function start(
  program: string,
  args: string[] = [],
  env: NodeJS.ProcessEnv = {},
): Promise<{ url: URL; server: ChildProcess }> {
  const server = spawn(program, args, { env, stdio: ["ignore", "ignore", "pipe"] });
  process.on("exit", () => server.kill());
  const line = await new Promise<string>((resolve, reject) => {
    createInterface(server.stderr).once("line", resolve);
    server.once("exit", () => reject(new Error(`${program} has stopped`)));
  });
  return { url: new URL(line.replace("Serving ", "")), server };
}

/** Without a `user`, the client declares no elicitation. */
export function newClient(
  revision: Revision,
  user?: (message: string, form: Form) => Answer,
): Client {
  const client = new Client(
    { name: "check", version: "0" },
    {
      capabilities: user ? { elicitation: { form: {} } } : {},
      ...(revision === "2026-07-28" && { versionNegotiation: { mode: "auto" } }),
    },
  );
  if (user) {
    client.setRequestHandler("elicitation/create", ({ params }) => {
      if (params.mode === "url") throw new Error("the server asks only with forms");
      const content = user(params.message, params.requestedSchema);
      return content === "decline" ? { action: "decline" } : { action: "accept", content };
    });
  }
  return client;
}

export function text(result: CallToolResult): string {
  return result.content.map((block) => (block.type === "text" ? block.text : "")).join("");
}

/** The `reason` of an error result. */
export function reason(result: CallToolResult): string | undefined {
  return result.isError ? (JSON.parse(text(result)) as { reason: string }).reason : undefined;
}
