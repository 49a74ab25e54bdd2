/* run_checks.h: what a later stage of `run` or `study` would refuse, found before any simulation is spent. */
#pragma once

#include "command.h"
#include "run_folder.h"

/* Not collective. Whether train can learn from the job's rows, if the call goes on to that stage. */
bool run_check_rows(const Invocation *call, Error *err);
/* Collective. That, and the settings and the files of run's other stages. */
bool run_check_job(const Invocation *call, Error *err);

/* Not collective. Whether the folder has a model, finished or not, that this call would have to resume. */
bool run_resumes_model(const Invocation *call, const RunFolder *folder);
/* Collective, for a dry run. Whether the results in the folder, after its database, can be resumed. */
bool run_check_results(const Invocation *call, const RunFolder *folder, Error *err);
