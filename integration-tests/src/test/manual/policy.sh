example=$CHECKOUT/examples/reserved-machine
install -D "$example/condor_config" ~/.config/kuntur/condor_config
kuntur up
condor_submit "$example/job.sub"
