# Shared setup. Each example runs in a temporary copy of its directory, on its own pool.
set -eu
example=$(cd "$(dirname "$0")" && pwd)
if ! command -v condor_submit >/dev/null || ! command -v kuntur >/dev/null; then
  PATH="$example/../../dist/bin:$example/../../bin:$PATH"
fi
DEMO=$(mktemp -d)
cp -r "$example"/. "$DEMO"
cd "$DEMO"
cat >pool.config <<'END'
LOCAL_DIR = $ENV(DEMO)/pool
DAEMON_LIST = MASTER COLLECTOR NEGOTIATOR SCHEDD STARTD
NUM_CPUS = 3
DOCKER =
PODMAN =
SLOT_TYPE_0_PARTITIONABLE = false
LOCAL_CONFIG_FILE = $ENV(DEMO)/condor_config
END
export DEMO CONDOR_CONFIG="$DEMO/pool.config"
trap 'kuntur down -fast >/dev/null; rm -rf "$DEMO"' EXIT
kuntur up >/dev/null

# Prints a command and runs it.
show() {
  printf '\n$ %s\n' "$*"
  "$@" 2>&1
}

# Waits until a job is in the queue and a ClassAd expression is true for it.
await() {
  tries=0
  until [ "$(condor_q "$1" -af "$2")" = true ]; do
    tries=$((tries + 1))
    [ $tries -lt 200 ] || { echo "job $1 never came to: $2" >&2 && exit 1; }
    sleep 0.1
  done
}
