#!/bin/sh
# Runs an Open MPI program on the nodes of a parallel job, one rank per core, without ssh.
#
# Node 0 runs mpirun, with this script as its remote shell (--reach). In that mode, the script
# stores the command in the job ad, and the target node runs it in its own slot.
set -eu
PATH=${PATH:-/usr/bin:/bin}
export PATH
chirp=$_CONDOR_BIN/condor_chirp

# Attributes persist across evictions, so their names include the run count.
run=$(sed -n 's/^JobRunCount = //p' "$_CONDOR_JOB_AD")

if [ "$1" = --reach ]; then
  node=${2#node}
  shift 2
  exec "$chirp" set_job_attr "MpiCommand${run}_$node" "\"$(printf %s "$*" | base64 -w0)\""
fi

if [ "$_CONDOR_PROCNO" -gt 0 ]; then
  until command=$("$chirp" get_job_attr "MpiCommand${run}_$_CONDOR_PROCNO" | sed -n 's/^"\(.*\)"$/\1/p') &&
    [ -n "$command" ]; do
    sleep 1
  done
  exec sh -c "$(printf %s "$command" | base64 -d)"
fi

# The host names are placeholders for node numbers and must not be resolved.
export OMPI_MCA_if_base_do_not_resolve=1
cores=$(sed -n 's/^Cpus = //p' "$_CONDOR_MACHINE_AD")
{
  echo "localhost slots=$cores"
  seq -f "node%.0f slots=$cores" 1 $((_CONDOR_NPROCS - 1))
} >.hosts
ln -s "$(readlink -f "$0")" .reach
program=$1
shift

# Each node has its own copy of the program, and of the inputs, in its own sandbox.
# TCP keeps nodes on the same machine from colliding in Open MPI's shared memory transport.
exec mpirun --hostfile .hosts --bind-to none --leave-session-attached \
  --mca plm_rsh_agent "$PWD/.reach --reach" --mca plm_rsh_no_tree_spawn 1 --mca routed direct \
  --mca pml ob1 --mca btl tcp,self --mca rtc ^hwloc \
  sh -c 'cd "$_CONDOR_SCRATCH_DIR" && exec "$0" "$@"' "$program" "$@"
