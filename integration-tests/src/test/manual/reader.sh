# Runs a page of the manual in the current directory: the setup script $1, if it exists, then the commands in $2.
set -eu -o pipefail
root=$PWD

# Switches to the machine $1. Each has its own home directory, and they share the working directory.
switch_machine() {
  export HOME=$root/home/$1 _CONDOR_FULL_HOSTNAME=$1.test
  mkdir -p "$HOME"
}

# Prints the address or the token ($1) of the last join command in the transcript.
get_join_argument() {
  grep -o 'kuntur join .*' "$root/transcript" | tail -n 1 | cut -d ' ' -f "$([ "$1" = address ] && echo 3 || echo 4)"
}

get_collector_address() {
  (switch_machine head && condor_status -collector -af MyAddress | grep -o '127.0.0.1:[0-9]*' | head -n 1)
}

write_job() {
  cat >job.sub <<'END'
executable = /bin/echo
arguments = from the job
output = job.out
log = job.log
queue
END
}

stop_all() {
  for home in "$root"/home/*; do HOME=$home kuntur down -fast >/dev/null || true; done
}

# The pools stay on loopback and on free ports, and can reach no container engine and no Slurm.
export _CONDOR_NETWORK_INTERFACE=127.0.0.1 _CONDOR_KUNTUR_MANAGER_PORT=$FREE_PORT _CONDOR_SHARED_PORT_PORT=0
export _CONDOR_UID_DOMAIN=test _CONDOR_DOCKER= _CONDOR_PODMAN= SLURM_CONF=$root/slurm.conf
touch "$SLURM_CONF"

trap stop_all EXIT
trap 'echo "this failed: $BASH_COMMAND" >&2' ERR
mkdir work && cd work
switch_machine head
if [ -e "$1" ]; then . "$1"; fi
. "$2"
