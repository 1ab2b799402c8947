import { DATA_PLANS } from "./data_plans.ts";
import type { Prompt } from "./define.ts";
import { REVIEW_PLANS } from "./review_plans.ts";
import { SEARCH_PLANS } from "./search_plans.ts";
import { SURVEY_PLANS } from "./survey_plans.ts";

export const PROMPTS: Prompt[] = [...SURVEY_PLANS, ...SEARCH_PLANS, ...REVIEW_PLANS, ...DATA_PLANS];
