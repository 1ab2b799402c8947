import assert from "node:assert/strict";
import { z } from "zod";
import { parseArguments } from "../../lib/mcp/arguments.ts";
import { test } from "../support/tiers.ts";

test("a number pasted from a paper keeps its minus sign", () => {
  const schema = z.object({ drift: z.number() });
  assert.deepEqual(parseArguments(schema, { drift: "\u22121.5e-3" }, []), { drift: -0.0015 });
});
