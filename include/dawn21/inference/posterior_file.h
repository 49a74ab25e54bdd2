/* posterior_file.h: a posterior as users get it. Not collective. */
#pragma once

#include "dawn21/inference/sampler.h"

#include <stdio.h>

/* A CSV table with a column for each parameter. A path NAME.txt gives GetDist's format instead, with
 * NAME.paramnames and NAME.ranges beside it. Existing files are treated as by table_commit(). */
bool posterior_write(const Posterior *posterior, const Prior *prior, const char *path, bool overwrite,
                     Error *err);

/* Quantiles of each parameter, and the evidence. */
void posterior_print(const Posterior *posterior, const Prior *prior, FILE *out);
