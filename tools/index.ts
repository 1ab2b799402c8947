import { fourierFold } from "./advanced/fourier_fold.ts";
import { searchBin } from "./advanced/search_bin.ts";
import { stacksearch } from "./advanced/stacksearch.ts";
import { downsampleFilterbank, fbTruncate, psrfits2fil } from "./convert/conversion.ts";
import { listDataFiles } from "./core/list_data_files.ts";
import { readfile } from "./core/readfile.ts";
import {
  cancelRun,
  getRunManifest,
  inspectArtifacts,
  listRuns,
  summarizeRun,
  waitForRun,
} from "./core/runs.ts";
import { validateEnvironment } from "./core/validate_environment.ts";
import type { Tool } from "./define.ts";
import { inspectFile } from "./inspect/inspect_file.ts";
import { savePicture, view } from "./inspect/view.ts";
import { accelsearch } from "./periodic/accelsearch.ts";
import { prepfold } from "./periodic/prepfold.ts";
import { realfft } from "./periodic/realfft.ts";
import { rednoise } from "./periodic/rednoise.ts";
import { sifting } from "./periodic/sifting.ts";
import { ddplan } from "./prepare/ddplan.ts";
import { prepdata } from "./prepare/prepdata.ts";
import { prepsubband } from "./prepare/prepsubband.ts";
import { rfifind } from "./prepare/rfifind.ts";
import {
  exportCandidatesCsv,
  generateReportHtml,
  generateReportMarkdown,
  generateSummaryJson,
  generateVisualArtifacts,
} from "./report/bundles.ts";
import { compileCandidateReportPdf } from "./report/compile_candidate_report_pdf.ts";
import { generateCandidateWaterfalls } from "./report/generate_candidate_waterfalls.ts";
import { generateModernReportBundle } from "./report/generate_modern_report_bundle.ts";
import { importLabels } from "./report/import_labels.ts";
import { labelCandidate } from "./report/label_candidate.ts";
import { reviewCandidates } from "./report/review_candidates.ts";
import { VIEWER_TOOLS } from "./report/viewer_tools.ts";
import { confirmCandidate } from "./search/confirm_candidate.ts";
import { injectSignal } from "./search/inject_signal.ts";
import { listCandidates } from "./search/list_candidates.ts";
import { listSources } from "./search/list_sources.ts";
import { lookupSource } from "./search/lookup_source.ts";
import { search } from "./search/search.ts";
import { searchFolder } from "./search/search_folder.ts";
import { measureSensitivity } from "./sensitivity/measure_sensitivity.ts";
import { makeSpd } from "./single_pulse/make_spd.ts";
import { plotSpd } from "./single_pulse/plot_spd.ts";
import { rrattrap } from "./single_pulse/rrattrap.ts";
import { singlePulseDiagnostic } from "./single_pulse/single_pulse_diagnostic.ts";
import { singlePulseSearch } from "./single_pulse/single_pulse_search.ts";
import { waterfaller } from "./single_pulse/waterfaller.ts";
import { binaryInfo } from "./timing/binary_info.ts";
import { comparePeriods } from "./timing/compare_periods.ts";
import { fitOrbit } from "./timing/fit_orbit.ts";
import { fitTiming } from "./timing/fit_timing.ts";
import { getToas } from "./timing/get_toas.ts";
import { pfd2png } from "./timing/pfd2png.ts";
import { pfd2psrfits } from "./timing/pfd2psrfits.ts";
import { pfdzap } from "./timing/pfdzap.ts";
import { sumProfiles } from "./timing/sum_profiles.ts";
import { makezaplist } from "./zap/makezaplist.ts";
import { rfifindStats } from "./zap/rfifind_stats.ts";
import { weightsToIgnorechan } from "./zap/weights_to_ignorechan.ts";
import { simpleZapbirds, zapbirds } from "./zap/zapbirds.ts";

export const TOOL_GROUPS: Record<string, Tool[]> = {
  "Searching in one call": [
    search,
    searchFolder,
    listCandidates,
    listSources,
    lookupSource,
    confirmCandidate,
    injectSignal,
    measureSensitivity,
  ],
  "Set-up, files and runs": [
    validateEnvironment,
    listDataFiles,
    readfile,
    listRuns,
    getRunManifest,
    summarizeRun,
    inspectArtifacts,
    waitForRun,
    cancelRun,
  ],
  "Looking at files and candidates": [inspectFile, view, savePicture],
  "Converting raw data": [psrfits2fil, downsampleFilterbank, fbTruncate],
  "Masking and dedispersing": [rfifind, ddplan, prepdata, prepsubband],
  "Removing interference": [
    rfifindStats,
    weightsToIgnorechan,
    makezaplist,
    zapbirds,
    simpleZapbirds,
  ],
  "Periodic signals": [realfft, rednoise, accelsearch, sifting, prepfold],
  "Further Fourier searches": [searchBin, stacksearch, fourierFold],
  "Folds, timing and ephemerides": [
    getToas,
    pfdzap,
    pfd2png,
    pfd2psrfits,
    sumProfiles,
    comparePeriods,
    binaryInfo,
    fitOrbit,
    fitTiming,
  ],
  "Single pulses": [
    singlePulseSearch,
    rrattrap,
    makeSpd,
    plotSpd,
    waterfaller,
    singlePulseDiagnostic,
  ],
  "Reports": [
    reviewCandidates,
    ...VIEWER_TOOLS,
    labelCandidate,
    importLabels,
    generateReportHtml,
    exportCandidatesCsv,
    generateSummaryJson,
    generateVisualArtifacts,
    generateCandidateWaterfalls,
    generateReportMarkdown,
    generateModernReportBundle,
    compileCandidateReportPdf,
  ],
};

export const TOOLS: Tool[] = Object.values(TOOL_GROUPS).flat();
