#!/bin/bash
# What the jobs of a chain share. The variables come from plan.sh, which submit writes.
#
# A job's first act is to queue a standby: the same stage, to start when this job has ended in any way. It
# cancels the standby once the stage is done or has met a real error. So a time limit or a dead node needs
# nothing from the job that it ends.
# shellcheck disable=SC2154

IDLE_JOBS_MAX=3 # in a row that add nothing to the folder

# The same for every job that works in the folder.
chain_name() {
    echo "dawn21-$(cksum <<<"$folder" | cut -d' ' -f1)"
}

prepare_environment() {
    local - # site scripts are not written for strict modes
    set +eu
    # shellcheck source=/dev/null
    if [ "$setup" ]; then source "$setup" || return; fi
    [ ${#modules[@]} -eq 0 ] || module load "${modules[@]}"
}

# SLURM expands % in the name of a log, unless it holds a backslash, which it then takes as an escape.
literal_log_name() {
    case $1 in
    *\\*) printf %s "${1//\\/\\\\}" ;;
    *) printf %s "${1//%/%%}" ;;
    esac
}

# request_job STAGE SBATCH_ARGUMENT...
request_job() (
    local -n chosen=$1_options
    local usual=(--chdir="$directory" --output="$(literal_log_name "$folder/slurm/$1.log")" --open-mode=append)
    # A stage whose tasks nobody has counted takes whole nodes.
    [[ $1 == train || " ${chosen[*]}" == *" --ntasks"* ]] || usual+=(--exclusive)
    # The next job must not inherit this one's size.
    for name in "${!SLURM_@}"; do [ "$name" = SLURM_CONF ] || unset "$name"; done
    sbatch --parsable --no-requeue "${usual[@]}" "${chosen[@]}" --job-name="$(chain_name)" "${@:2}"
)

# submit_stage STAGE [AFTER_JOB [ARGUMENT...]] prints the new job's number.
submit_stage() {
    local job
    job=$(request_job "$1" --dependency="singleton${2:+,afterany:$2}" "$folder/slurm/$1.sbatch" "$folder" "${@:3}") &&
        echo "${job%%;*}"
}

# Changes whenever a job has kept some work.
progress_mark() {
    {
        for store in "$folder"/{database,ensemble,sbc*}.h5; do "$program" info "$store" | grep '^rows:'; done
        cksum "$folder"/{*.checkpoint,model*.h5,round*.h5,posterior*.csv,*.runs.h5}
    } 2>/dev/null | cksum | cut -d' ' -f1
}

# SLURM lists the CPUs of the nodes as in "72(x2),36".
allocated_cpus() {
    local sum=${SLURM_JOB_CPUS_PER_NODE//(x/*(}
    echo $((${sum//,/+}))
}

# Runs the stage, passes the warning of the time limit on to its ranks, and returns their exit status.
launch() {
    local status step
    export SLURM_NTASKS=${SLURM_NTASKS:-$(allocated_cpus)}
    "${launcher[@]}" "$program" "$command" "$1" --job="$folder/slurm/job.ini" "${arguments[@]}" --output="$folder" &
    step=$!
    trap 'kill -USR1 "$step"' USR1
    while true; do # a signal ends `wait` early
        wait "$step"
        status=$?
        kill -0 "$step" 2>/dev/null || return "$status"
    done
}

say() {
    echo "dawn21: job $SLURM_JOB_ID, $(date '+%F %T'): $*"
}

# run_stage STAGE NEXT_STAGE [PROGRESS_MARK IDLE_JOBS]     The last two are as the job before found them.
run_stage() {
    local stage=$1 next=$2 mark idle=0 standby status=75 interrupted=false
    trap 'interrupted=true' USR1 TERM
    prepare_environment || { say "--setup or --modules failed; the chain stops" && return 2; }
    mark=$(progress_mark)
    [ "$mark" != "${3:-}" ] || idle=$(($4 + 1))
    if [ "$idle" -ge $IDLE_JOBS_MAX ]; then
        say "$idle jobs in a row made no progress, so the chain stops; they may need more time or memory"
        return 1
    fi
    standby=$(submit_stage "$stage" "$SLURM_JOB_ID" "$mark" "$idle") ||
        say "SLURM took no standby job; if this one is cut short, submit the chain again"
    say "$stage starts"
    $interrupted || { launch "$stage"; status=$?; }
    [[ $status -ne 0 || $next || $command != study ]] || { "${report[@]}" "$folder"; status=$?; }
    # When SLURM ends a job, the launcher's status says nothing about the work.
    if [[ $status -gt 2 ]] || { [[ $status -ne 0 ]] && $interrupted; }; then
        say "$stage was stopped with status $status${standby:+; job $standby carries on}"
        return "$status"
    fi
    if [ "$status" -ne 0 ]; then
        say "$stage failed with status $status; the chain stops"
    elif [ -z "$next" ]; then
        say "the chain is done"
    else
        next=$(submit_stage "$next" "$SLURM_JOB_ID") || return 1 # the standby tries again
        say "$stage is done; job $next is next"
    fi
    [ -z "$standby" ] || scancel "$standby"
    return "$status"
}
