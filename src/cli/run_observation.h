/* run_observation.h: what `run` takes for the observation: the user's file, or else a mock in its folder. */
#pragma once

#include "command.h"
#include "run_folder.h"

const char *run_observation_path(const Job *job, const RunFolder *folder);
/* Collective. Writes the mock and its truth, unless the job names an observation. Under --overwrite, an
 * earlier mock is then set aside. */
bool run_observation_make(const Invocation *call, const RunFolder *folder, Error *err);
/* Collective. Writes a mock whose truth is a draw from the prior. */
bool run_observation_draw(const Invocation *call, const RunFolder *folder, Error *err);
