cp "$CHECKOUT"/examples/simulate/*.config .
write_job
kuntur run job.sub
