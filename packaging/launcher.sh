#!/bin/sh
# Starts Kuntur's JVM. Every command in this directory is a link to this file.
# Its variables have a prefix so that they overwrite none of the caller's, which jobs may inherit.

kuntur_home=${0%/*}/..
if [ ! -f "$kuntur_home/lib/jvm.args" ]; then
  kuntur_home=$(readlink -f "$0")
  kuntur_home=${kuntur_home%/*/*}
fi

# The JDK that made the start-up cache is the only one that can use it.
read -r kuntur_jdk <"$kuntur_home/lib/jdk"
if [ ! -x "$kuntur_jdk/bin/java" ]; then
  . "$kuntur_home/libexec/find-jdk.sh"
  kuntur_find_jdk java
fi

kuntur_name=${0##*/}
kuntur_signals=
kuntur_compiler=
kuntur_local_cache=
kuntur_jar=tools.jar
case "$kuntur_name ${1:-}" in
  "condor_master "* | "kuntur master" | "kuntur pilot")
    # The JVM handles SIGQUIT itself unless it is blocked at startup; the pool reads it with sigwait.
    kuntur_signals=HUP,INT,QUIT,TERM
    kuntur_flags="@$kuntur_home/lib/pool.args"
    # With at most 4 cores, C2 compilation competes with jobs. nproc would obey the OMP variables.
    if [ "$(OMP_NUM_THREADS= OMP_THREAD_LIMIT= nproc)" -le 4 ]; then
      kuntur_compiler=-XX:CompilerDirectivesFile=$kuntur_home/lib/compiler.json
    fi
    kuntur_cache=pool.aot kuntur_jar=kuntur.jar
    # A machine that belongs to a pool of several executes itself again, with pool.aot.
    if [ "${1:-}" != pilot ] && [ -z "${KUNTUR_AOT:-}" ]; then
      kuntur_cache=local-pool.aot kuntur_local_cache=-Dkuntur.usesLocalCache=true
    fi
    ;;
  "kuntur init" | "kuntur join" | "kuntur store" | "kuntur help" | "kuntur completion")
    kuntur_flags="@$kuntur_home/lib/brief-tools.args"
    kuntur_cache=pool.aot kuntur_jar=kuntur.jar
    ;;
  "condor_dagman "* | "kuntur dagman")
    kuntur_signals=HUP,INT,QUIT,TERM,USR1
    kuntur_flags="@$kuntur_home/lib/dagman.args"
    kuntur_cache=all-tools.aot
    ;;
  "kuntur match" | "kuntur simulate")
    kuntur_flags="@$kuntur_home/lib/tools.args"
    kuntur_cache=all-tools.aot
    ;;
  "kuntur run" | "kuntur lint" | "kuntur dag" | "condor_submit_dag "*)
    kuntur_flags="@$kuntur_home/lib/brief-tools.args"
    kuntur_cache=all-tools.aot
    ;;
  *)
    # Most tools exit before C2 compilation could save more CPU time than it costs.
    kuntur_flags="@$kuntur_home/lib/brief-tools.args"
    kuntur_cache=tools.aot
    ;;
esac

# Not every env can block signals. Without it, the JVM blocks them and executes itself again.
kuntur_wrapper=
if [ -n "$kuntur_signals" ] && env "--block-signal=$kuntur_signals" true 2>/dev/null; then
  kuntur_wrapper="env --block-signal=$kuntur_signals"
fi

# In other locales the JVM rejects non-ASCII paths. Jobs get the caller's value back.
KUNTUR_CALLERS_LC_ALL=${LC_ALL-} LC_ALL=C.UTF-8 exec $kuntur_wrapper "$kuntur_jdk/bin/java" \
  "@$kuntur_home/lib/jvm.args" "$kuntur_flags" "${KUNTUR_AOT:--XX:AOTCache=$kuntur_home/lib/$kuntur_cache}" \
  ${kuntur_compiler:+"$kuntur_compiler"} $kuntur_local_cache ${KUNTUR_JAVA_OPTIONS:-} -Dorg.sqlite.lib.path="$kuntur_home/lib" \
  ${kuntur_signals:+"-Dkuntur.signalsToBlock=$kuntur_signals"} \
  -Dkuntur.home="$kuntur_home" -cp "$kuntur_home/lib/$kuntur_jar" kuntur.cli.Main "$kuntur_name" "$@"
