/* same_experiment.h: whether data come from the experiment that a likelihood describes. Bins of other
 * redshifts or wavenumbers are refused. Other differences get a warning, since a user may be testing what
 * they do. A likelihood from a user's own table describes no known experiment, and accepts anything. */
#pragma once

#include "likelihood_job.h"

/* Neither is collective. Call them on one rank, so that each warning appears once. */
bool read_matching_observation(const NamedLikelihood *named, const char *observation, double *values,
                               Error *err);
/* Compares the job's settings, and those that `data` records, if it is a file of dawn21's. */
void warn_of_other_settings(const NamedLikelihood *named, const Settings *settings, const char *data);
