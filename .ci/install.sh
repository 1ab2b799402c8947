# Sourced by .ci/run. What cannot be installed is named, and the tests that need it are skipped.

DEBIAN_PACKAGES=(
  busybox-static python3 bubblewrap docker.io podman runc
  slurmctld slurmd slurm-client munge chromium git
)
# The MCP Inspector needs a newer Node than the machine may have.
CONDA_PACKAGES=(apptainer tempo2 "nodejs>=22.19")

apt_install() {
  DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 install -y \
    --no-install-recommends "$@"
}

install_debian_packages() {
  local log=$1/apt.log missing=() package
  for package in "${DEBIAN_PACKAGES[@]}"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}"
  apt-get -qq update >"$log" 2>&1
  apt_install "${missing[@]}" >>"$log" 2>&1 && return 0
  for package in "${missing[@]}"; do
    apt_install "$package" >"$log" 2>&1 || echo "Could not install $package: $(tail -n 1 "$log")"
  done
}

# Its programs come last on PATH, so they hide none of the machine's.
install_conda_packages() {
  echo "Installing ${CONDA_PACKAGES[*]}"
  micromamba create -y -q -p "$1/conda" -c conda-forge "${CONDA_PACKAGES[@]}" >"$1/conda.log" 2>&1 ||
    echo "Could not install ${CONDA_PACKAGES[*]}: $(tail -n 1 "$1/conda.log")"
}

install_packages() {
  install_conda_packages "$1" &
  install_debian_packages "$1"
  wait $!
  export PATH=$PATH:/usr/sbin:$1/conda/bin TEMPO2=$1/conda/share/tempo2
}
