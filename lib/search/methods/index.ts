import { z } from "zod";
import { bandLimited } from "./band_limited/method.ts";
import { fastFolding } from "./fast_folding/method.ts";
import { followUp } from "./follow_up/method.ts";
import { fourier } from "./fourier/method.ts";
import { singlePulse } from "./single_pulse/method.ts";
import type { Method } from "./method.ts";

const BY_NAME = {
  fourier,
  single_pulse: singlePulse,
  fast_folding: fastFolding,
  band_limited: bandLimited,
  follow_up: followUp,
};

export type MethodName = keyof typeof BY_NAME;
export const METHODS: Record<MethodName, Method> = BY_NAME;
export const METHOD_NAMES = Object.keys(METHODS) as MethodName[];

/** The settings of each method that a search uses. */
export type MethodSettings = { [Name in MethodName]?: z.infer<typeof BY_NAME[Name]["settings"]> };
export const methodSettingsSchema = z.object(
  Object.fromEntries(METHOD_NAMES.map((name) => [name, METHODS[name].settings.optional()])),
) as z.ZodType<MethodSettings>;
