#!/bin/bash
# Fills the database. It can use any number of nodes.
# slurm/submit starts this script, and its options win over those below.
#SBATCH --nodes=1
#SBATCH --time=12:00:00
#SBATCH --signal=B:USR1@90

# shellcheck source=/dev/null
source "$1/slurm/plan.sh" && source "$1/slurm/chain.sh" && run_stage campaign train "${@:2}"
