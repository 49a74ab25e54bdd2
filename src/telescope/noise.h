/* noise.h: which waves the array measures, and with how much thermal noise. Slices are independent. */
#pragma once

#include "waves.h"

typedef struct {
    int n_waves;      /* none from here on is measured */
    float *rms;       /* of A and of B [mK], as [strip][slice][STRIP_WAVES] */
    double *variance; /* of each wave [mK^2], averaged over the slices; 0 if it is not measured */
} ChunkNoise;

typedef struct {
    const SkySurvey *survey; /* borrowed */
    ChunkNoise *chunks;      /* as in the survey */
    int n_waves;             /* the most in any chunk */
    double bytes;            /* of memory, at the peak */
} Noise;

/* Destroy it whether or not this succeeds. */
bool noise_create(const TelescopeConfig *config, const SkySurvey *survey, Noise *noise, Error *err);
void noise_destroy(Noise *noise);

static inline bool is_measured(const ChunkNoise *noise, int wave) {
    return wave < noise->n_waves && noise->variance[wave] > 0;
}

/* A strip of chunk c, [slice][STRIP_FLOATS]. The unit normals depend only on the seed, the slice and the
 * wave. */
void noise_draw(const Noise *noise, int c, int strip, uint64_t seed, float *values);
