#!/bin/bash
# How the scripts start ranks on this machine. WORKERS in the environment replaces the number of its cores.

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OPENBLAS_NUM_THREADS=1
: "${WORKERS:=$(env -u OMP_NUM_THREADS nproc)}"

# ranks_for STAGE     Training has no master, and gains little from over two ranks. A master needs no core.
ranks_for() {
    if [ "$1" = train ]; then echo $((WORKERS < 2 ? 1 : 2)); else echo $((WORKERS + 1)); fi
}

# on_ranks RANKS COMMAND...
on_ranks() {
    mpirun --oversubscribe --bind-to none --mca mpi_yield_when_idle 1 -n "$@"
}
