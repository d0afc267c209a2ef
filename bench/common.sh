# Functions that the shell benchmarks share. Sourcing this file puts dist/bin first on PATH.
checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
PATH=$checkout/dist/bin:$PATH

# Starts a pool whose configuration includes the lines given, and changes to its temporary
# directory. Sets pool_pid. The pool is stopped and deleted when the script exits.
start_pool() {
  work_directory=$(mktemp -d)
  cd "$work_directory"
  printf '%s\n' "LOCAL_DIR = $work_directory" 'DAEMON_LIST = MASTER COLLECTOR NEGOTIATOR SCHEDD STARTD' "$@" >config
  export CONDOR_CONFIG=$work_directory/config
  trap 'kuntur down -fast >/dev/null; rm -rf "$work_directory"' EXIT
  pool_pid=$(kuntur up | grep -o 'process [0-9]*' | cut -d' ' -f2)
}

# Runs the command in $2..., and prints the label $1 and the elapsed seconds on standard error.
report_time() {
  TIMEFORMAT="$1 %R"
  shift
  time "$@"
}

get_time_ms() { date +%s%3N; }
