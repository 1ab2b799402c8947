/** What a bundle publishes, under the names by which its manifest records it. */
export const NOTHING = {
  export_summary_json: false,
  export_candidates_csv: false,
  export_visual_png: false,
  export_thumbnails: false,
  export_waterfall_png: false,
  export_waterfall_pdf: false,
  export_report_html: false,
  export_report_markdown: false,
  export_original_presto_outputs: false,
  cleanup_intermediate_files: true,
  max_candidates_for_waterfalls: 100,
  max_candidates_in_html: 20_000,
  default_waterfall_cmap: "inferno",
};
export type Policy = typeof NOTHING;

export const DEFAULT_MAX_PICTURES = 100;

export const TABLES = { export_summary_json: true, export_candidates_csv: true };
export const VISUALS = { export_visual_png: true, export_thumbnails: true };
export const HTML = { export_report_html: true };
export const MARKDOWN = { export_report_markdown: true };
const WATERFALLS = { export_waterfall_png: true };

export const WISHES = [
  "wants_metadata_only",
  "wants_candidates",
  "wants_visuals",
  "wants_waterfalls",
  "wants_waterfall_pdf",
  "wants_report",
  "wants_no_extra_files",
  "wants_original_presto_outputs",
] as const;
export type Wishes = Record<typeof WISHES[number], boolean>;

/** The order matters: the first two take away, and the others add. */
export function policyFor(wishes: Wishes, hasInputFile: boolean): Policy {
  const wantsReport = wishes.wants_report || !WISHES.some((wish) => wishes[wish]);
  const changes: [boolean, Partial<Policy>][] = [
    [true, TABLES],
    [wishes.wants_no_extra_files, NOTHING],
    [wishes.wants_metadata_only, { ...NOTHING, export_summary_json: true }],
    [wishes.wants_candidates, TABLES],
    [wishes.wants_visuals, { ...VISUALS, ...HTML }],
    [wishes.wants_waterfalls, { ...WATERFALLS, export_visual_png: true, ...HTML }],
    [wishes.wants_waterfall_pdf, { export_waterfall_pdf: true }],
    [wantsReport, { ...TABLES, ...VISUALS, ...HTML, ...MARKDOWN }],
    [wishes.wants_report && hasInputFile, WATERFALLS],
    [wishes.wants_original_presto_outputs, { export_original_presto_outputs: true }],
  ];
  return Object.assign({ ...NOTHING }, ...changes.map(([applies, change]) => applies && change));
}
