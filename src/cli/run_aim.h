/* run_aim.h: where the next round goes. A model learns from all the rows so far, and the round is drawn from
 * its posterior (Papamakarios, Sterratt & Murray 2019). */
#pragma once

#include "command.h"
#include "run_folder.h"

/* Whether campaign.aiming can be understood. */
bool aim_check(const Job *job, Error *err);
/* For a call on one rank. Fills theta[n][parameters] for a round, counted from 0. It resumes. */
bool aim_round(const Invocation *call, const RunFolder *folder, size_t round, size_t n, double *theta,
               Error *err);
