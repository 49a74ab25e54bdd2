/* dawn21.h: the whole public interface of the library. examples/own_simulator.c shows it in use.
 *
 * The library is a guest in your program. It never prints or exits: warnings and progress go to a hook. It
 * starts MPI only if nobody has. It leaves your floating-point mode, locale, signal handlers, environment,
 * BLAS threads and the error handlers of GSL and HDF5 as it found them, also while it calls your functions.
 * Only if one of several ranks cannot go on, as when it runs out of memory, does it call MPI_Abort().
 * Call it from one thread at a time. Your functions may call it in turn, with a job of their own.
 *
 * A function that returns a status leaves the reason for a failure in dawn21_error(). */
#ifndef DAWN21_H
#define DAWN21_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef enum {
    DAWN21_OK = 0,
    DAWN21_FAILED = 1,        /* the work itself went wrong */
    DAWN21_BAD_INPUT = 2,     /* a bad setting, array or file */
    DAWN21_CANNOT_RESUME = 3, /* the output exists, and was made with other settings */
    DAWN21_STOPPED = 75       /* on request. What an output file holds is kept, and will be resumed */
} dawn21_status;

const char *dawn21_version(void);
/* NULL if this CPU can run the library, and otherwise the reason. Call it before any other function. */
const char *dawn21_cpu_mismatch(void);
/* Stops the work under way, or else the next. A signal handler or another thread may call it. */
void dawn21_request_stop(void);
/* Finalises MPI, if the library started it. */
void dawn21_finish(void);

/* A job holds settings, and says how stages run. */

typedef struct dawn21_job dawn21_job;

dawn21_job *dawn21_job_create(void); /* at the defaults */
void dawn21_job_free(dawn21_job *job);
/* As a line of a job file does: dawn21_set(job, "box.cells", "64"). */
dawn21_status dawn21_set(dawn21_job *job, const char *key, const char *value);
dawn21_status dawn21_read_job(dawn21_job *job, const char *path);
/* Has stages replace an output that exists, rather than resume it. */
void dawn21_overwrite(dawn21_job *job, int wanted);
/* Of the job's last call. The report is what the command would have printed. */
const char *dawn21_error(const dawn21_job *job);
const char *dawn21_report(const dawn21_job *job);

/* Stages run on the calling process alone, unless this shares them among the ranks of a communicator: either
 * MPI_Comm_c2f() of yours, or DAWN21_WORLD. They are then collective. Every rank gets a database, a model or
 * SBC ranks, but only the first gets the other results. `rank` and `size` may be NULL. */
enum { DAWN21_WORLD = -1 };
dawn21_status dawn21_share(dawn21_job *job, int communicator, int *rank, int *size);

typedef enum { DAWN21_WARNING, DAWN21_NOTE, DAWN21_PROGRESS, DAWN21_POLL } dawn21_event_kind;
typedef struct {
    void *context;
    dawn21_event_kind kind; /* a poll says nothing; it is a chance to stop, some 20 times a second */
    const char *text;       /* one line */
    size_t done, total;     /* of progress, as are the rest. A total of 0 is unknown */
    double seconds;         /* since this step began */
    int finished;
} dawn21_event;
/* The hook returns 0, or anything else to stop the work. */
void dawn21_set_hook(dawn21_job *job, int (*hook)(const dawn21_event *event), void *context);

/* Data are an input or a result: a file, or the same thing in memory. docs/files.md names their arrays. */

typedef struct dawn21_data dawn21_data;

typedef enum { DAWN21_FLOAT, DAWN21_DOUBLE, DAWN21_INT32, DAWN21_UINT64, DAWN21_BYTE } dawn21_type;
typedef struct { /* in C order */
    dawn21_type type;
    int dimensions;
    size_t shape[5];
    void *values;
    int shared; /* from dawn21_get_array(): later stages see what you change in it */
} dawn21_array;

typedef struct {
    size_t rows, columns;
    const double *values;     /* [rows][columns] */
    const char *const *names; /* [columns], or NULL */
} dawn21_table;

typedef struct { /* parameters with a flat prior */
    size_t count;
    const double *bounds;     /* [count][2]: the lowest and the highest value */
    const char *const *names; /* [count], or NULL for theta_1, theta_2, ... */
} dawn21_parameters;

/* Whatever a command would take in that place. Nothing is read yet. */
dawn21_status dawn21_from_path(dawn21_job *job, const char *path, dawn21_data **data);
/* A copy of an observation, of spectra or of samples. Messages call it `name`. */
dawn21_status dawn21_from_table(dawn21_job *job, const char *name, const dawn21_table *table,
                                dawn21_data **data);
/* These two borrow the arrays, which must outlive the data. The brightness is [cells][cells][slices] in mK.
 * The simulations' data are [rows][columns] of floats or doubles. `data_names` and `prior` may be NULL, and
 * the prior's names are those of theta. */
dawn21_status dawn21_from_lightcone(dawn21_job *job, const dawn21_array *brightness, const double *redshift,
                                    double box_mpc, dawn21_data **lightcone);
dawn21_status dawn21_from_simulations(dawn21_job *job, const dawn21_table *theta, const dawn21_array *data,
                                      const char *const *data_names, const dawn21_parameters *prior,
                                      dawn21_data **simulations);
void dawn21_data_free(dawn21_data *data);

/* An array, such as "/lightcone/brightness_temp". Its values belong to the data, and last as long. */
dawn21_status dawn21_get_array(dawn21_job *job, dawn21_data *data, const char *name, dawn21_array *array);
/* Gives a list that ends with NULL, and lasts until the job's next call. */
typedef enum {
    DAWN21_ARRAYS,     /* the names of the arrays of numbers in and below the group `name`, such as "/" */
    DAWN21_COLUMNS,    /* the names of the columns of the array `name` */
    DAWN21_ATTRIBUTES, /* of `name`, each followed by its value; those of "/" hold the settings */
} dawn21_list_kind;
dawn21_status dawn21_list(dawn21_job *job, dawn21_data *data, dawn21_list_kind kind, const char *name,
                          const char *const **list);
/* As an HDF5 file, whole or not at all. */
dawn21_status dawn21_save(dawn21_job *job, dawn21_data *data, const char *path);
/* The bytes of that file, which last as long as the job or until it is asked for others; and the way back. */
dawn21_status dawn21_to_bytes(dawn21_job *job, dawn21_data *data, const void **bytes, size_t *size);
dawn21_status dawn21_from_bytes(dawn21_job *job, const char *name, const void *bytes, size_t size,
                                dawn21_data **data);

/* The stages do what the commands of the same names do. Each writes the command's file at `output`, or no
 * file if that is NULL, and gives its result, which is NULL after a failure. */

dawn21_status dawn21_simulate(dawn21_job *job, const char *output, dawn21_data **lightcone);
/* A lightcone gives the tables "/spectra" and, if the settings ask for it, "/cylindrical". */
dawn21_status dawn21_observe(dawn21_job *job, dawn21_data *lightcone, const char *output,
                             dawn21_data **spectra);
/* As `observe` with an HDF5 output: a lightcone gives a cube of images, and a database another database. */
dawn21_status dawn21_observe_into_hdf5(dawn21_job *job, dawn21_data *input, const char *output,
                                       dawn21_data **result);
dawn21_status dawn21_prior(dawn21_job *job, const char *output, dawn21_data **draws); /* "/samples" */
/* With no output, it gives the simulations that were finished also after a failure, if it had begun. */
dawn21_status dawn21_campaign(dawn21_job *job, const char *output, dawn21_data **database);
dawn21_status dawn21_merge(dawn21_job *job, dawn21_data *const *databases, int count, const char *output,
                           dawn21_data **merged);
/* This stage needs both of its files on a disk. */
dawn21_status dawn21_covariance(dawn21_job *job, const char *ensemble, const char *output,
                                dawn21_data **fiducial);
/* The simulations are one database, or the paths of two tables; `data_table` is NULL in the first case. */
dawn21_status dawn21_train(dawn21_job *job, dawn21_data *simulations, dawn21_data *data_table,
                           const char *output, dawn21_data **model);
/* A posterior has "/samples", "/log_density" and the group "/prior", and the attributes log_evidence and
 * log_evidence_error. An observation that is NULL stands for infer.observation. */
dawn21_status dawn21_infer(dawn21_job *job, dawn21_data *model, dawn21_data *observation, const char *output,
                           dawn21_data **posterior);
/* The same for several independent fields. */
dawn21_status dawn21_infer_fields(dawn21_job *job, dawn21_data *model, dawn21_data *const *fields, int count,
                                  const char *output, dawn21_data **posterior);
dawn21_status dawn21_sbc(dawn21_job *job, dawn21_data *model, dawn21_data *simulations,
                         dawn21_data *data_table, const char *output, dawn21_data **ranks);
/* The posterior is a table whose columns are named. */
dawn21_status dawn21_predict(dawn21_job *job, dawn21_data *posterior, const char *output,
                             dawn21_data **prediction);
dawn21_status dawn21_c2st(dawn21_job *job, dawn21_data *reference, dawn21_data *other, double *accuracy);
/* The result holds what forecast.h5 does. `earlier` is NULL, or a forecast that lends its simulations. */
dawn21_status dawn21_forecast(dawn21_job *job, dawn21_data *earlier, const char *folder,
                              dawn21_data **result);
dawn21_status dawn21_run(dawn21_job *job, const char *folder);

/* A trained model, at each row of theta. Logarithms are natural. */

/* Reads the model now, and not at its first use. From then on, it no longer depends on its file. */
dawn21_status dawn21_load_model(dawn21_job *job, dawn21_data *model);
/* The values of an observation in the model's order, for the next function. */
dawn21_status dawn21_arrange(dawn21_job *job, dawn21_data *model, dawn21_data *observation, double *values);
dawn21_status dawn21_log_likelihood(dawn21_job *job, dawn21_data *model, size_t rows, const double *theta,
                                    const double *observation, double *log_likelihood);
dawn21_status dawn21_log_prior(dawn21_job *job, dawn21_data *model, size_t rows, const double *theta,
                               double *log_prior);
dawn21_status dawn21_draw(dawn21_job *job, dawn21_data *model, size_t rows, const double *theta,
                          uint64_t seed, double *data);

/* Functions of your own. Each returns a status, and may set `error` to the reason for a failure. */

typedef struct {
    void *context;
    size_t rows;
    const double *theta;    /* [rows][parameters] */
    double *log_likelihood; /* [rows], to be filled; -INFINITY rules a point out */
    const char *error;
} dawn21_points;
/* The posterior and the evidence, by nested sampling under the job's `infer` settings. Never collective. */
dawn21_status dawn21_sample(dawn21_job *job, const dawn21_parameters *parameters,
                            dawn21_status (*log_likelihood)(dawn21_points *points), void *context,
                            dawn21_data **posterior);

typedef struct {
    void *context;
    const double *theta;
    uint64_t cosmic_seed, noise_seed; /* the data must depend on these and on theta alone */
    double *data;                     /* to be filled */
    const char *error;
} dawn21_trial;
typedef struct {
    dawn21_parameters parameters;
    size_t n_data;
    const char *const *data_names; /* or NULL for data_1, data_2, ... */
    const char *data_unit;         /* or NULL */
    double seconds;                /* of one simulation, roughly; quick ones are handed out many at a time */
    /* DAWN21_FAILED records a failed simulation, and any other failure ends the campaign. */
    dawn21_status (*simulate)(dawn21_trial *trial);
    void *context;
} dawn21_simulator;
/* Takes the place of campaign.simulator in this job. */
dawn21_status dawn21_use_simulator(dawn21_job *job, const dawn21_simulator *simulator);
/* Unit normal numbers that depend on the seed alone, for a simulator's noise. */
void dawn21_normals(uint64_t seed, size_t count, double *values);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
