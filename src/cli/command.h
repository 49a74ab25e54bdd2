/* command.h: what a command is given. A new command is one file, and one entry in main.c. */
#pragma once

#include "dawn21/parallel/ranks.h"
#include "job.h"

typedef struct {
    Ranks ranks;
    Job *job;
    const char *const *inputs;
    int n_inputs;
    const char *output; /* -o; NULL if absent. Its folder is known to exist and to be writable */
    bool quiet, dry_run, overwrite;
} Invocation;

typedef enum { OUTPUT_NONE, OUTPUT_OPTIONAL, OUTPUT_FILE, OUTPUT_FOLDER } OutputKind;

typedef struct {
    const char *name;
    const char *usage; /* what follows the name, such as "CONE.h5 -o POWER.csv" */
    const char *summary;
    int min_inputs, max_inputs;
    OutputKind output;
    /* Collective. On failure every rank returns false with the same error, which main() prints once. */
    bool (*run)(const Invocation *call, Error *err);
} Command;

extern const Command run_command __attribute__((weak)), simulate_command __attribute__((weak)),
    observe_command __attribute__((weak)), prior_command __attribute__((weak)),
    campaign_command __attribute__((weak)), merge_command __attribute__((weak)),
    covariance_command __attribute__((weak)), train_command __attribute__((weak)),
    infer_command __attribute__((weak)), sbc_command __attribute__((weak)),
    c2st_command __attribute__((weak)), benchmark_command __attribute__((weak)),
    info_command __attribute__((weak));

typedef struct {
    double bytes_per_rank; /* at the peak, beyond what the program needs to start */
    double disk_bytes, core_seconds;
} Cost;

/* What --dry-run prints. Every rank may call it. */
void report_cost(const Invocation *call, Cost cost);
