#!/bin/bash
# Every Slurm job runs this same script: job.sh FOLDER SUBMISSION
# Its command line comes from a file, as words that end in NUL, so no text is ever evaluated.
cd -- "$1" || exit 97
task=$2.${SLURM_ARRAY_TASK_ID:-0}
# The rename claims the task: it fails for one that has run, or that the server took back.
mv -- "$task.argv" "$task.started" || exit 98
argv=()
while IFS= read -r -d '' word; do argv+=("$word"); done <"$task.started"

# Both were found on the login node.
[ -x "${argv[0]}" ] || argv[0]=${argv[0]##*/}
[ -d "${XDG_RUNTIME_DIR-}" ] || unset XDG_RUNTIME_DIR

# The runner stops at the end of its stdin, so even a container outside the job ends with it.
coproc { exec "${argv[@]}" >"$task.stdout" 2>"$task.stderr"; }
wait $!
status=$?
echo "$status" >"$task.tmp" && mv -- "$task.tmp" "$task.exit"
exit "$status"
