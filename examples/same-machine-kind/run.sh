#!/bin/sh
# An evicted job runs again only on a machine with the same attributes as its first.
. "$(dirname "$0")/../demo.sh"

show condor_submit job.sub
await 1.0 'NumJobStarts == 1'
show condor_q -af RemoteHost MachineAttrCpuModel0

# Slot 2 would be matched next, but its attributes differ.
show condor_update_machine_ad close-slot1.ad
show condor_vacate_job 1.0
await 1.0 'NumJobStarts == 2'
show condor_q -af RemoteHost MATCH_EXP_TunedFor
