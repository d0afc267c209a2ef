#!/bin/sh
# Compares two policies on six machines, and writes simulation.html in the working directory.
set -eu
page=$PWD/simulation.html
cd "$(dirname "$0")"
command -v kuntur >/dev/null || PATH="$PWD/../../dist/bin:$PWD/../../bin:$PATH"
kuntur simulate -config today.config -config proposed.config -html "$page" machines.ads work.sub
