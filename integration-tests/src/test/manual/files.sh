write_job
kuntur up
