import type { Tool } from "../define.ts";
import { downsampleFilterbank } from "./downsample_filterbank.ts";
import { fbTruncate } from "./fb_truncate.ts";
import { psrfits2fil } from "./psrfits2fil.ts";

export const CONVERT_TOOLS: Tool[] = [psrfits2fil, downsampleFilterbank, fbTruncate];
