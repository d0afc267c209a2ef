#!/bin/sh
# The incoming job decides the retirement time of the running job.
. "$(dirname "$0")/../demo.sh"

show condor_submit job.sub kind=draft urgency=0
await 1.0 'JobStatus == 2'

# The machine ranks this job higher, but the draft keeps its hour of retirement time.
show condor_submit job.sub kind=batch urgency=1
show kuntur why 2.0
show condor_rm 2.0

show condor_submit job.sub kind=preview urgency=1
await 3.0 'JobStatus == 2'
show condor_q -af:j Kind JobStatus VacateReason
