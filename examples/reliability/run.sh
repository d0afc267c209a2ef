#!/bin/sh
# Jobs rank slots by a score that a script publishes, and that changes while the pool runs.
. "$(dirname "$0")/../demo.sh"

show kuntur cron run score
show condor_status -af Name Reliability MeasuredReliability
show condor_submit job.sub
await 1.0 'JobStatus == 2'

printf '1 4\n2 1\n3 10\n' >scores
show kuntur cron run score
show condor_submit job.sub
await 2.0 'JobStatus == 2'
show condor_q -af:j RemoteHost
