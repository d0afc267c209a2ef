#!/bin/sh
# A running job's ad changes, and the policies react to the new values.
. "$(dirname "$0")/../demo.sh"

CHIRP=$(condor_config_val LIBEXEC)/condor_chirp
export CHIRP
show condor_submit job.sub
await 1.0 'Progress == 40'
show condor_status -af Name Colour Activity Progress

show condor_qedit 1.0 Wanted '"blue"'
await 1.0 'NumJobStarts == 2'
show condor_q -af RemoteHost

show condor_qedit 1.0 Phase '"stuck"'
await 1.0 'JobStatus == 5'
show kuntur why 1.0
