#!/bin/sh
"$CHIRP" set_job_attr Progress 40
exec /bin/sleep 600
