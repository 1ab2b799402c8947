import { z } from "zod";
import { parseJson } from "../../files.ts";
import { lookUp } from "../config/load.ts";
import type { Auth } from "../config/schema.ts";
import { type Claim, exclusive } from "../operations/claim.ts";
import { readReferences, resolveExec } from "../process/launch.ts";
import { exchange } from "../process/supervise.ts";
import { blocked, digestOf } from "../terms.ts";
import type { Workspace } from "../workspace.ts";
import { deleteFromKeyring, readFromKeyring, writeToKeyring } from "./keyring.ts";

// State also holds plain words such as "Bearer", which would garble the evidence if masked.
const MIN_STATE_SECRET_LENGTH = 8;

const replySchema = z.object({
  valid: z.boolean(),
  account: z.string().optional(),
  target: z.string().optional(),
  state: z.unknown().optional(),
});
type Reply = z.infer<typeof replySchema>;

/** All that is ever shown of a login. */
export interface AuthSummary {
  valid: boolean;
  account: string;
  target: string;
  reused: boolean;
  persistent: boolean;
  scope: "keyring" | "invocation";
}

const statesOfInvocation = new Map<string, unknown>();

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

/** One account's state. It travels by pipe only, and rests in the keyring or in memory. */
export class AuthSession {
  state: unknown = null;
  readonly #auth: Auth;
  readonly #key: string;

  constructor(private readonly workspace: Workspace, private readonly name: string) {
    const { account, target } = this.#auth = lookUp("auth", workspace.config.auth, name);
    this.#key = digestOf([workspace.root, workspace.environment, name, account, target]);
  }

  async perform(action: "login" | "check" | "logout", claim: Claim): Promise<AuthSummary> {
    await claim.add([exclusive(`auth:${this.#key}`)]);
    try {
      const remembered = statesOfInvocation.get(this.#key);
      this.#hold(remembered ?? (this.#auth.persist ? await readFromKeyring(this.#key) : null));
      if (action === "logout") return await this.#logOut(claim);
      const renewals = this.state === null ? ["login"] : ["check", "refresh", "login"];
      return await this.#firstValid(action === "check" ? ["check"] : renewals, claim);
    } finally {
      await claim.release("auth:");
    }
  }

  #hold(state: unknown): void {
    this.state = state;
    const { account, target } = this.#auth;
    for (const text of stringsIn(state)) {
      const isPublic = text === account || text === target;
      if (text.length >= MIN_STATE_SECRET_LENGTH && !isPublic) this.workspace.secrets.add(text);
    }
  }

  #summary(valid: boolean, reused: boolean, persistent: boolean): AuthSummary {
    const { account, target } = this.#auth;
    const scope = persistent ? "keyring" : "invocation";
    return { valid, account, target, reused, persistent, scope };
  }

  async #firstValid(actions: string[], claim: Claim): Promise<AuthSummary> {
    for (const action of actions) {
      const reply = await this.#ask(action, claim);
      if (!reply.valid) continue;
      this.#hold(reply.state ?? this.state);
      statesOfInvocation.set(this.#key, this.state);
      const isKept = this.#auth.persist && await writeToKeyring(this.#key, this.state);
      return this.#summary(true, action === "check", isKept);
    }
    const remedy = `Check the credentials, then run \`harness auth login ${this.name}\`.`;
    throw blocked(`${this.name} has no valid login`, remedy);
  }

  async #logOut(claim: Claim): Promise<AuthSummary> {
    if (!(await this.#ask("logout", claim)).valid) {
      throw blocked(`${this.name} did not confirm the logout`, "Its state is kept: try again.");
    }
    statesOfInvocation.delete(this.#key);
    if (this.#auth.persist) await deleteFromKeyring(this.#key);
    return this.#summary(false, false, false);
  }

  async #ask(action: string, claim: Claim): Promise<Reply> {
    const { account, target, timeout } = this.#auth;
    const credentials = readReferences(this.#auth.credentials);
    const { signal } = this.workspace;
    const ending = await exchange(await resolveExec(this.workspace, this.#auth), {
      timeoutS: timeout,
      signal,
      onStart: claim.noteChild,
      stdin: JSON.stringify({ action, account, target, state: this.state, credentials }),
    });
    signal.throwIfAborted();
    const refuse = (fault: string): Error =>
      blocked(`the auth adapter of ${this.name} ${fault} on ${action}`, "Mend the adapter.");
    if (ending.stoppedBy) throw refuse("timed out");
    if (ending.exitCode !== 0) throw refuse(`exited with ${ending.exitCode}`);
    const reply = replySchema.safeParse(parseJson(ending.stdout)).data;
    if (!reply) throw refuse("gave no valid JSON");
    if (reply.valid && (reply.account !== account || reply.target !== target)) {
      throw refuse("answered for another account or target");
    }
    return reply;
  }
}
