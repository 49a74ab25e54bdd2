/* tally.h: sums that each rank adds to its own planes and to a margin of its neighbours'.
 * They are integers, so the order of the additions, and with it the number of ranks, cannot matter. */
#pragma once

#include "dawn21/grid/slab.h"

typedef struct {
    Slab slab;
    int margin;
    int32_t **plane; /* by global x; NULL beyond this rank's reach */
    int32_t *storage;
} Tally;

/* All zero. `margin`, in planes, must be the same on every rank. */
Tally tally_create(const Slab *slab, int margin);
/* Collective. Adds up every rank's share, so that this rank's own planes hold the totals. */
void tally_complete(Tally *tally);
void tally_destroy(Tally *tally);
