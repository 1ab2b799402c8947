import {
  flag,
  folders,
  integerFrom,
  numberFrom,
  oneOf,
  text,
  type ValueType,
  word,
} from "./value_types.ts";

export const PROFILES = [
  "all",
  "survey",
  "core",
  "rfi_prep",
  "periodic",
  "single_pulse",
  "review_qc",
  "advanced",
] as const;
export type Profile = typeof PROFILES[number];

export const LOG_LEVELS = ["DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL"] as const;

export interface Variable<T> {
  name: string;
  type: ValueType<T>;
  defaultText: string;
  meaning: string;
  /** The Python server took this in place of an unknown word, so we warn and do the same. */
  lenientText?: string;
}

function variable<T>(
  suffix: string,
  type: ValueType<T>,
  defaultText: string,
  meaning: string,
  lenientText?: string,
): Variable<T> {
  return { name: `PRESTO_${suffix}`, type, defaultText, meaning, lenientText };
}

/** Every setting. The Settings type, .env.example and the settings page derive from this table. */
// deno-fmt-ignore
export const VARIABLES = {
  runtime: variable("RUNTIME", oneOf(["docker", "podman", "apptainer", "bwrap", "host"]), "docker",
    "What runs PRESTO. bwrap and host use a PRESTO on PATH; host has no sandbox."),
  image: variable("IMAGE", word, "alex88ridolfi/presto5:png",
    "The image that holds PRESTO and Python 3. Apptainer also takes the path of a .sif or folder."),
  pythonBin: variable("PYTHON_BIN", word, "",
    "The Python that has PRESTO's modules. Empty: python3, else python."),
  dataDir: variable("DATA_DIR", text, "./data", "Your observations. Never written."),
  linkedDataDirs: variable("LINKED_DATA_DIRS", folders, "",
    "Further folders, read-only, into which symlinks in the data folder may point."),
  catalogueFile: variable("CATALOGUE_FILE", text, "",
    "Known pulsars: the ATNF catalogue's psrcat.db, or a psr_catalog.txt. Empty: PRESTO's own."),
  runsDir: variable("RUNS_DIR", text, "./runs", "One folder per run: manifest, logs, products."),
  outputsDir: variable("OUTPUTS_DIR", text, "./outputs", "Reports."),
  toolProfile: variable("TOOL_PROFILE", oneOf(PROFILES), "all", "Which tools are served. survey is a short list, from a folder to a timing solution.", "all"),
  toolNames: variable("TOOL_NAMES", oneOf(["portable", "dotted"]), "portable",
    "List tools as presto_readfile or as presto.readfile. Both can always be called."),
  foregroundSeconds: variable("FOREGROUND_SECONDS", numberFrom(0), "45",
    "How long a call waits before it returns RUNNING and the run goes on."),
  cpus: variable("DEFAULT_CPUS", numberFrom(0), "4",
    "CPUs per run, at most what the machine has. 0: all."),
  memoryMb: variable("DEFAULT_MEMORY_MB", integerFrom(0), "8192",
    "Memory per run, at most what the machine has. 0: all."),
  timeoutSeconds: variable("DEFAULT_TIMEOUT_SECONDS", integerFrom(1), "1800",
    "Time limit of one program, or of one batch of a search. Queueing does not count."),
  maxConcurrentRuns: variable("MAX_CONCURRENT_RUNS", integerFrom(1), "2",
    "Runs that work at once. Further runs wait their turn."),
  scheduler: variable("SCHEDULER", oneOf(["local", "slurm"]), "local",
    "Where PRESTO and searches run: on this machine, or in Slurm jobs."),
  slurmPartition: variable("SLURM_PARTITION", word, "", "Empty: the cluster's default."),
  slurmAccount: variable("SLURM_ACCOUNT", word, "", "The account to charge. Empty: your default."),
  slurmQos: variable("SLURM_QOS", word, "", "Quality of service. Empty: your default."),
  slurmTimeMinutes: variable("SLURM_TIME_MINUTES", integerFrom(0), "0",
    "Time that each job asks for. 0: from the plan."),
  slurmMemoryMb: variable("SLURM_MEMORY_MB", integerFrom(0), "0",
    "Memory that each job asks for. 0: from the plan."),
  slurmArrayWidth: variable("SLURM_ARRAY_WIDTH", integerFrom(0), "16",
    "Jobs of one search that run at once; each takes disk space. 0: as many as Slurm allows."),
  slurmRetries: variable("SLURM_RETRIES", integerFrom(0), "3",
    "How often a job that was lost to a node failure or pre-emption is submitted again."),
  slurmPollSeconds: variable("SLURM_POLL_SECONDS", numberFrom(1), "30",
    "The longest pause between two looks at Slurm's queue."),
  network: variable("NETWORK", oneOf(["none"]), "none", "PRESTO never gets a network.", "none"),
  skipHealthcheck: variable("SKIP_HEALTHCHECK", flag, "false",
    "Put off the check of the runtime and image until a tool needs PRESTO.", "false"),
  autoStartDocker: variable("AUTO_START_DOCKER", flag, "",
    "Start Docker if it is down. Empty: true on Windows and macOS, false on Linux.", "false"),
  autoStartTimeoutSeconds: variable("AUTO_START_DOCKER_TIMEOUT_SECONDS", integerFrom(15), "120",
    "How long to wait for Docker to start; the smaller of this and the next is used."),
  autoStartWaitSeconds: variable("AUTO_START_DOCKER_STARTUP_WAIT_SECONDS", integerFrom(10), "45",
    "How long to wait for Docker to start."),
  pullImageOnStart: variable("PULL_IMAGE_ON_START", flag, "true",
    "Pull the image if it is absent.", "false"),
  pullTimeoutSeconds: variable("PULL_IMAGE_TIMEOUT_SECONDS", integerFrom(60), "900",
    "Time limit of the pull."),
  httpToken: variable("HTTP_TOKEN", text, "",
    "Bearer token of HTTP mode; required on any address but loopback."),
  logLevel: variable("MCP_LOG_LEVEL", oneOf(LOG_LEVELS), "INFO", "Least level logged.", "INFO"),
  logsDir: variable("MCP_LOG_DIR", text, "./logs", "Server and workflow logs."),
  jsonLogs: variable("MCP_JSON_LOGS", flag, "true", "Write JSONL beside the text logs.", "true"),
  liveStatus: variable("MCP_LIVE_STATUS", flag, "true", "Keep status.md up to date.", "true"),
  captureOutput: variable("MCP_CAPTURE_STDOUT_STDERR", flag, "true",
    "Copy each command's output into the workflow's log folder.", "true"),
  logRetention: variable("MCP_LOG_RETENTION", integerFrom(1), "10",
    "Server logs of this many starts are kept."),
};

export const VARIABLE_NAMES: string[] = Object.values(VARIABLES).map(({ name }) => name);

/** What `init` and `client-config` choose. It is no default, since older set-ups use the other tools. */
export const FOR_NEW_USERS: Record<string, string> = { [VARIABLES.toolProfile.name]: "survey" };
