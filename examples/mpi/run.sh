#!/bin/sh
# An Open MPI program whose ranks each run in their own slot. It needs mpicc and mpirun.
. "$(dirname "$0")/../demo.sh"

show mpicc -o ring ring.c
show condor_submit job.sub
show condor_wait -wait 60 job.log || true
show cat out.0
cat err.* >&2
