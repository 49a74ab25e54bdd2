/* keys.h: key snapshots. What is costly to make but smooth in time is made only at these, and is a cubic in
 * ln(1 + z) between them. That is the density over the growth factor, and the pattern of the radiation. */
#pragma once

#include "dawn21/grid/packed.h"
#include "dawn21/signal/geometry.h"

enum { BLEND_KEYS = 4 };

typedef struct { /* evenly spaced in ln(1 + z), from the first snapshot to the last */
    int count;
    double ln_first, ln_step;
} Keys;

Keys keys_of(const Geometry *geometry, int stride);
double key_redshift(const Keys *keys, int key);

typedef struct {
    int first; /* of BLEND_KEYS keys in a row */
    double weight[BLEND_KEYS];
} Blend;

/* Lagrange's weights for a cubic through the nearest of `count` rising nodes. */
Blend blend_of_nodes(const double *nodes, int count, double place);
Blend keys_blend(const Keys *keys, double z);
/* The lowest redshift whose blend has this key. */
double key_last_use(const Keys *keys, int key);

/* What only the latest blend needs is kept in a ring, with key k at k mod BLEND_KEYS. */
double blend_ring(const Blend *blend, const double ring[BLEND_KEYS]);
/* `scale` times the blend of fields[key mod count], in the n cells from `start`. */
void blend_fields(const Blend *blend, const Packed *fields, int count, double scale, size_t start, size_t n,
                  float *values);
