/* cube.h: the lightcone as the telescope images it, at full resolution, one chunk at a time.
 * With the same seed, its noise is that of telescope.h's spectra. */
#pragma once

#include "dawn21/cosmo/cosmology.h"
#include "dawn21/store/cone_shape.h"
#include "dawn21/telescope/config.h"

typedef enum {
    CUBE_SIGNAL,   /* without each slice's mean, and without the uv cells that are not measured */
    CUBE_NOISY,    /* plus thermal noise */
    CUBE_OBSERVED, /* without the wedge */
    CUBE_STAGES
} CubeStage;

typedef struct Cube Cube;

Cube *cube_create(const TelescopeConfig *config, const Cosmology *cosmo, ConeShape shape, uint64_t noise_seed,
                  Error *err);
void cube_destroy(Cube *cube);
double cube_bytes(const Cube *cube); /* of memory, at the peak */

typedef struct {
    int first, end; /* the lightcone's slices that lie in chunks */
    int depth;      /* of a chunk */
} CubeSlices;
CubeSlices cube_slices(const Cube *cube);

/* Give every slice of a chunk, from the last down to the first. Then any of them can be imaged. */
void cube_take_slice(Cube *cube, int index, const float *brightness);
/* [cells][cells] in mK; valid until the next call for this stage. */
const float *cube_image(Cube *cube, CubeStage stage, int index);
