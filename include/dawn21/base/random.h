/* random.h: counter-based random numbers (Philox; Salmon et al. 2011).
 * A stream is named by (seed, purpose, index), so no result depends on who draws it, or when. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* A new seed that is independent for every (seed, purpose, index), such as (seed, "noise", row). */
uint64_t seed_derive(uint64_t seed, const char *purpose, uint64_t index);
/* Likewise for every list of values, which makes it their fingerprint. */
uint64_t seed_from_values(uint64_t seed, const double *values, size_t n);

typedef struct { /* plain bytes, so that a checkpoint can hold it */
    uint64_t key, block;
    uint64_t words[4];
    uint64_t words_left;
} Rng;

Rng rng_stream(uint64_t seed, const char *purpose, uint64_t index);
uint64_t rng_bits(Rng *rng);
double rng_uniform(Rng *rng); /* in (0, 1), never on either end */
double rng_normal(Rng *rng);
size_t rng_below(Rng *rng, size_t n); /* 0 to n - 1 */
void rng_shuffle(Rng *rng, size_t *items, size_t n);

/* Unit normals by address, vectorised: values[i] depends only on (seed, a, b, i), not on n.
 * For Fourier modes, a and b name a line of modes and i runs along it. */
void random_normals(uint64_t seed, int32_t a, int32_t b, size_t n, float *values);
