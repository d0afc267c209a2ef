printf '%s\n' 'RequestMemory = 2048' 'Requirements = TARGET.Memory >= RequestMemory' >job.ad
printf '%s\n' 'Name = "slot1@big"' 'Memory = 8192' | tee slot.ad >slots.ads
condor_status -ads slots.ads -json >slots.json
