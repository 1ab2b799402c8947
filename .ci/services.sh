# Sourced by .ci/run. Each service keeps its files in the given folder and listens on a socket
# there or on loopback. One that does not start is named, and the tests that need it are skipped.

service_pids=()

# start_daemon LOG COMMAND...
start_daemon() {
  "${@:2}" >>"$1" 2>&1 </dev/null &
  service_pids=("$!" "${service_pids[@]}")
}

# Tries the command until it succeeds, for as long as the latest daemon lives, 60 s at most.
await_daemon() {
  local deadline=$((SECONDS + 60))
  until "$@" >/dev/null 2>&1; do
    ((SECONDS < deadline)) && kill -0 "${service_pids[0]}" 2>/dev/null || return 1
    sleep 0.3
  done
}

start_docker() {
  mkdir "$1"
  echo '{}' >"$1/daemon.json"
  unset PRESTO_TEST_IMAGE # The new engine holds no image.
  export DOCKER_HOST=unix://$1/docker.sock
  start_daemon "$1/log" dockerd --host "$DOCKER_HOST" --config-file "$1/daemon.json" \
    --data-root "$1/data" --exec-root "$1/exec" --pidfile "$1/pid" \
    --bridge none --iptables=false --ip-forward=false --ip-masq=false
  await_daemon docker version
}

free_port() {
  node -e 'const s = net.createServer().listen(0, "127.0.0.1", () => {
    console.log(String(s.address().port));
    s.close();
  })'
}

# The node claims more than the machine has, since the tests' jobs mostly sleep.
write_slurm_conf() {
  cat >"$1/slurm.conf" <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$(free_port)
SlurmdPort=$(free_port)
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket=$1/munge.sock
SlurmUser=root
StateSaveLocation=$1/state
SlurmdSpoolDir=$1/spool
SlurmctldPidFile=$1/slurmctld.pid
SlurmdPidFile=$1/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
MaxArraySize=4
KillWait=2
NodeName=localhost NodeAddr=127.0.0.1 CPUs=16 RealMemory=200000
PartitionName=main Nodes=ALL Default=YES MaxTime=INFINITE
PartitionName=short Nodes=ALL MaxTime=5
PartitionName=urgent Nodes=ALL PriorityTier=2
PartitionName=members Nodes=ALL AllowAccounts=pulsars
CONF
}

slurm_node_is_idle() {
  [ "$(sinfo --noheader --partition=main --format=%T)" = idle ]
}

start_slurm() {
  mkdir "$1" "$1/state" "$1/spool"
  (umask 077 && head -c 128 /dev/urandom >"$1/munge.key")
  start_daemon "$1/log" munged --foreground --socket "$1/munge.sock" --key-file "$1/munge.key" \
    --pid-file "$1/munge.pid" --seed-file "$1/munge.seed"
  await_daemon munge --no-input --socket "$1/munge.sock" || return 1
  write_slurm_conf "$1"
  export SLURM_CONF=$1/slurm.conf
  start_daemon "$1/log" slurmctld -D
  start_daemon "$1/log" slurmd -D -N localhost
  await_daemon slurm_node_is_idle || return 1
  # The tests take nodes down, so they never use a cluster that they merely find.
  export PRESTO_TEST_SLURM_CONF=$SLURM_CONF
}

start_services() {
  start_docker "$1/docker" || echo "Docker did not start: $(tail -n 3 "$1/docker/log")"
  start_slurm "$1/slurm" || echo "Slurm did not start: $(tail -n 3 "$1/slurm/log")"
}

stop_services() {
  local pid
  [ "${PRESTO_TEST_SLURM_CONF-}" != "$1/slurm/slurm.conf" ] ||
    scancel --partition=main 2>/dev/null
  for pid in "${service_pids[@]}"; do
    kill "$pid" 2>/dev/null
    timeout 30 tail --pid="$pid" -s 0.1 -f /dev/null || kill -KILL "$pid" 2>/dev/null
    wait "$pid" 2>/dev/null
  done
}
