/* run_folder.h: the files that `run` keeps in its folder. Nothing here is collective. */
#pragma once

#include "dawn21/base/output.h"
#include "dawn21/base/settings.h"

typedef char Path[PATH_MAX];

/* Returns `path`, or "" if it would be too long. */
const char *path_join(Path path, const char *folder, const char *name);
bool make_folder(const char *path, Error *err); /* unless it exists */

typedef struct {
    const char *path; /* borrowed. NULL for no folder, and the rest are then empty */
    Path database, model, checkpoint, mock, truth, posterior, sbc;
    Path mock_record; /* see run/user_files.h */
    Path record;      /* see stages/posterior_record.h */
} RunFolder;

/* The files of a folder, in groups that can be combined with |. */
typedef enum {
    FILES_OF_MODEL = 1, /* posteriors, SBC results, and the models that it was chosen from */
    FILES_OF_DATABASE = 2 | FILES_OF_MODEL, /* itself, and all that is made from it */
    FILES_OF_ENSEMBLE = 4,                  /* likewise, in a study */
    FILES_OF_MOCK = 8
} RunFiles;

bool is_run_file(const char *name, RunFiles groups);

void run_folder_name(RunFolder *folder, const char *path);
/* The model that learned from the first `rounds` rounds, to propose the next. */
void run_folder_round_model(const RunFolder *folder, size_t rounds, Path model);
/* Makes the folder if need be, and keeps a second run out of it. */
bool run_folder_enter(const RunFolder *folder, Lock *lock, Error *err);

/* Moves the file `name`, and its `companions`, into the folder's first
 * free replaced_N/. It warns, with the reason. */
bool set_aside(const char *folder, RunFiles companions, const char *name, const char *reason, Error *err);
/* Likewise one of the folder's databases, given by its path, and all that was made from it. */
bool set_database_aside(const char *folder, const char *database, Error reason, Error *err);
/* Removes the posterior and the SBC results of model.h5. */
void run_folder_forget_results(const RunFolder *folder);
/* Removes model.ESTIMATOR.h5, and what a study made from it. */
void run_folder_forget_estimator(const RunFolder *folder, const char *estimator);

/* N, if the model learned from a database of N < `rows` rows, and otherwise 0. */
int run_folder_outgrown(const RunFolder *folder, int rows);
/* If so, moves it and its results into rows_N/. */
bool run_folder_retire(const RunFolder *folder, int rows, Error *err);
