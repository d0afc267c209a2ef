#!/bin/sh
# A slot is reserved for a class of job, and kuntur why explains why it rejects a job.
. "$(dirname "$0")/../demo.sh"

show condor_submit job.sub
show kuntur why 1.0
show kuntur why slot1

show condor_qedit 1.0 JobClass '"IO"'
await 1.0 'JobStatus == 2'
show kuntur why 1.0
