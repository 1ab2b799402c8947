import { Buffer } from "node:buffer";
import { parseJson } from "../../files.ts";
import { firstOnPath, inheritedEnvironment } from "../process/launch.ts";
import { exchange } from "../process/supervise.ts";

const SERVICE = "echo-kit";
const TIMEOUT_S = 10;

type Action = "read" | "write" | "delete";
interface Request {
  args: string[];
  stdin?: string;
}

function secretToolRequest(action: Action, key: string, value: string): Request {
  const verb = { read: ["lookup"], write: ["store", `--label=${SERVICE}`], delete: ["clear"] };
  return { args: [...verb[action], "service", SERVICE, "username", key], stdin: value };
}

function keychainRequest(action: Action, key: string, value: string): Request {
  const item = ["-s", SERVICE, "-a", key];
  if (action === "read") return { args: ["find-generic-password", ...item, "-w"] };
  if (action === "delete") return { args: ["delete-generic-password", ...item] };
  // Given as a line of input, so that the value shows in no process list.
  return { args: ["-i"], stdin: `add-generic-password -U ${item.join(" ")} -w ${value}\n` };
}

/** The program's answer; null where there is no keyring or it refuses. */
async function ask(action: Action, key: string, value = ""): Promise<string | null> {
  const isMac = Deno.build.os === "darwin";
  const program = await firstOnPath(isMac ? "security" : "secret-tool");
  if (!program) return null;
  const { args, stdin } = (isMac ? keychainRequest : secretToolRequest)(action, key, value);
  const bus = Deno.env.get("DBUS_SESSION_BUS_ADDRESS");
  const env = { ...inheritedEnvironment(), ...bus ? { DBUS_SESSION_BUS_ADDRESS: bus } : {} };
  const launch = { argv: [program, ...args], cwd: Deno.cwd(), env };
  const { exitCode, stdout } = await exchange(launch, { timeoutS: TIMEOUT_S, stdin });
  return exitCode === 0 ? stdout.trim() : null;
}

export async function readFromKeyring(key: string): Promise<unknown> {
  return parseJson(Buffer.from(await ask("read", key) ?? "", "base64").toString()) ?? null;
}

/** True only if the state can be read back. */
export async function writeToKeyring(key: string, state: unknown): Promise<boolean> {
  const value = Buffer.from(JSON.stringify(state)).toString("base64");
  return await ask("write", key, value) !== null && await ask("read", key) === value;
}

export async function deleteFromKeyring(key: string): Promise<void> {
  await ask("delete", key);
}
