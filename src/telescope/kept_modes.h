/* kept_modes.h: the noiseless modes outside the wedge, packed so that a database can keep them.
 * They run chunk by chunk, wave by wave and harmonic by harmonic. Each harmonic has four floats [mK]: the
 * cosine coefficients of A and B, then the sine coefficients. */
#pragma once

#include "waves.h"

typedef struct {
    int first, end; /* harmonics */
    size_t offset;  /* of the first one's floats */
} ModeRun;

typedef struct {
    int first_chunk, n_chunks, depth;
    double slope, k_top; /* the wedge's, over the horizon's; [1/Mpc] */
    int n_waves;         /* none from here on has a run */
    int *waves_of_chunk; /* the same in each chunk */
    ModeRun *runs;       /* [chunk][n_waves] */
    size_t floats;
} KeptModes;

/* The k_top of the survey from which they are taken. */
double kept_modes_k_top(const TelescopeConfig *config);

KeptModes kept_modes_create(const SkySurvey *survey, const TelescopeConfig *config);
void kept_modes_destroy(KeptModes *kept);

static inline int kept_modes_waves(const KeptModes *kept, const Chunk *chunk) {
    return kept->waves_of_chunk[chunk->number - kept->first_chunk];
}

/* Whether they include every mode that this survey needs outside its wedge. The message names the key. */
bool kept_modes_suffice(const KeptModes *kept, const SkySurvey *survey, const TelescopeConfig *config,
                        Error *err);

/* From and to a strip's harmonics, [rows][STRIP_FLOATS]. Unpacking gives zero for modes that were not kept.
 */
void kept_modes_pack(const KeptModes *kept, const Chunk *chunk, int strip, const float *harmonics,
                     float *modes);
void kept_modes_unpack(const KeptModes *kept, const Chunk *chunk, int strip, const float *modes, int rows,
                       float *harmonics);
