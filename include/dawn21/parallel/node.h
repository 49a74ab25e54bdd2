/* node.h: what the ranks on one machine share. */
#pragma once

#include "dawn21/parallel/ranks.h"

typedef struct {
    double bytes; /* of memory: the machine's, or less if a control group such as SLURM's sets a limit */
    int ranks;
} Node;

/* Collective. How many of the ranks are on this one's node. */
int ranks_on_this_node(Ranks ranks);

/* Collective. The node that has the least memory for each of its ranks. */
Node tightest_node(Ranks ranks);
