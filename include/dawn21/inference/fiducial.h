/* fiducial.h: the statistics of an ensemble of realisations at fixed parameters, as a fiducial file.
 * A stage is one dataset of [realisations, bins]: /data, and those under /spectra and /cylindrical. */
#pragma once

#include "dawn21/base/settings.h"
#include "dawn21/parallel/ranks.h"
#include "dawn21/store/datafile.h"

#define FIDUCIAL_KIND "fiducial"

enum { ENSEMBLE_BINS_MAX = 40000, ENSEMBLE_STAGES_MAX = 32 };

typedef struct {
    Name name;
    size_t bins;
} EnsembleStage;

typedef struct {
    DataFile *file;
    size_t rows, realisations; /* all the rows, and the finished ones */
    uint8_t *finished;         /* [rows] */
    size_t n_stages;
    EnsembleStage stages[ENSEMBLE_STAGES_MAX]; /* /data is the first */
} Ensemble;

/* Collective. A database, or any HDF5 file with /data. Refuses parameters that vary, and too few realisations
 * for the bins of /data. Close it even if this fails. */
bool ensemble_open(Ensemble *ensemble, Ranks ranks, const char *path, Error *err);
void ensemble_close(Ensemble *ensemble);

typedef struct {
    const char *path;
    const Settings *settings;
    bool overwrite, quiet;
} FiducialOutput;

/* Not collective. *done is whether the output, whose path may be NULL, holds this very ensemble's statistics
 * already. Fails if it holds anything else, unless that is to be overwritten. */
bool fiducial_check(const Ensemble *ensemble, const FiducialOutput *output, bool *done, Error *err);
/* Collective. */
bool fiducial_write(Ranks ranks, const Ensemble *ensemble, const FiducialOutput *output, Error *err);
/* Not collective. The size of the ensemble, and the seeds that were chosen. */
bool fiducial_print(const char *path, FILE *out, Error *err);
