write_job
echo 'JOB only job.sub' >flow.dag
ln -s "$CHECKOUT/examples" .
# Replaces ./kuntur, which would build first. It uses a separate pool, so that the next job is 1.0 again.
cat >kuntur <<END
#!/bin/sh
HOME=$root/home/first exec kuntur "\$@"
END
chmod +x kuntur
