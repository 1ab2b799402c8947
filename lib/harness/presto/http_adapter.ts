import { z } from "zod";
import { CodedError } from "../../errors.ts";
import { connectOverHttp } from "../../mcp/http_client.ts";
import { inject, type Trial } from "./adapter_kit.ts";

const stateSchema = z.object({ token: z.string() });
const authRequestSchema = z.object({
  account: z.string(),
  target: z.string(),
  credentials: stateSchema,
});

function readStdin(): Promise<unknown> {
  return new Response(Deno.stdin.readable).json();
}

async function isAdmitted(url: string, token?: string): Promise<boolean> {
  try {
    await using _server = await connectOverHttp({ url, token });
    return true;
  } catch (error) {
    if (error instanceof CodedError && error.code === "UNAUTHORIZED") return false;
    throw error;
  }
}

/** The auth adapter's reply. Whether the service takes the token is for the case to judge. */
export async function handOverToken(): Promise<Record<string, unknown>> {
  const { account, target, credentials } = authRequestSchema.parse(await readStdin());
  return { valid: true, account, target, state: credentials };
}

export async function tryHttp(trial: Trial): Promise<void> {
  const { token } = z.object({ auth: stateSchema }).parse(await readStdin()).auth;
  const url = z.string().parse(trial.request.inputs.url);
  for (const [name, given] of [["no_token", undefined], ["wrong_token", `${token}x`]] as const) {
    const admitted = await isAdmitted(url, given);
    trial.check(`refuses_${name}`, !admitted, admitted ? "it was admitted" : "401");
  }
  await using server = await connectOverHttp({ url, token, clientName: "verify" });
  const { format } = await server.call("inspect_file", { file: await inject(trial, server) });
  const detail = `a file was made and read back over HTTP as ${format}`;
  trial.check("serves_with_token", /filterbank/i.test(String(format)), detail);
}
