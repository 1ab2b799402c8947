/** First match wins. Each type names the tools that take it; the order is that of a search. */
const ARTIFACT_TYPES: { type: string; pattern: RegExp; nextTools: string[] }[] = [
  {
    type: "rfi",
    pattern: /\.(mask|rfi|stats|bytemask)$|_rfifind\.inf$/,
    nextTools: ["prepdata", "prepsubband"],
  },
  { type: "time_series", pattern: /\.(dat|inf)$/, nextTools: ["single_pulse_search", "realfft"] },
  { type: "fft", pattern: /\.fft$/, nextTools: ["rednoise", "accelsearch", "zapbirds"] },
  {
    type: "accel_candidates",
    pattern: /accel_\d+(_jerk_\d+)?(\.cand)?$|\.txtcand$/,
    nextTools: ["sifting", "prepfold"],
  },
  { type: "single_pulse", pattern: /\.singlepulse(\.gz)?$/, nextTools: ["rrattrap"] },
  { type: "spd", pattern: /\.spd$/, nextTools: ["plot_spd", "view"] },
  { type: "plots", pattern: /\.(png|ps|eps|pdf)$/, nextTools: [] },
  { type: "fold", pattern: /\.(pfd|bestprof)$/, nextTools: ["get_toas", "view"] },
  { type: "timing", pattern: /\.(tim|toa)$/, nextTools: ["fit_timing"] },
];

export function artifactType(name: string): string {
  return ARTIFACT_TYPES.find(({ pattern }) => pattern.test(name.toLowerCase()))?.type ?? "other";
}

export function toolsThatTake(names: string[]): string[] {
  if (names.includes("candidates.json")) {
    return ["list_candidates", "view", "list_sources", "generate_report_html"];
  }
  // A .inf travels with every product and suggests nothing by itself.
  const types = new Set(names.filter((name) => !name.endsWith(".inf")).map(artifactType));
  const found = ARTIFACT_TYPES.filter(({ type }) => types.has(type));
  return [...new Set(found.flatMap(({ nextTools }) => nextTools))];
}
