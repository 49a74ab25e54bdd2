/* A Fourier series as matrix products.
 * Cosines are even about x = 0 and sines odd, so half the points give the other half. For even n, each also
 * repeats or changes sign after n/2 points. So the rows fall into 2 or 4 families, by row number, and each
 * family is summed at only a half or a quarter of the points. */
#include "axis_methods.h"

#include "dawn21/base/memory.h"

#include <libxsmm.h>
#include <math.h>

typedef struct {
    libxsmm_smmfunction run;
    int width, rows;
    size_t stride;
} Kernel;

struct AxisMatrix {
    int n, families;
    int points;             /* x = 0 .. points - 1 stand for all n */
    int terms;              /* rows in a family */
    float *to_points;       /* [family][x][term] */
    float *to_coefficients; /* [family][term][x], with the normalisation */
    float *sums;            /* [family][x][STRIP] */
    Kernel recent[2][64];   /* for each direction: looking a kernel up takes as long as running a small one */
};

AxisMatrix *axis_matrix_create(int n) {
    AxisMatrix *matrix = NEW(AxisMatrix, 1);
    const int families = n % 2 ? 2 : 4, points = n / families + 1, terms = rows_up_to(n / 2) / families;
    *matrix = (AxisMatrix){.n = n, .families = families, .points = points, .terms = terms};
    matrix->to_points = NEW(float, families *points *terms);
    matrix->to_coefficients = NEW(float, families *points *terms);
    matrix->sums = NEW(float, families *points *STRIP);
    for (int row = 0; row < families * terms; row++) {
        const int family = row % families, term = row / families, m = row / 2;
        const double mean_square = row_mean_square(row, n);
        for (int x = 0; x < points && mean_square > 0; x++) {
            const double angle = 2 * M_PI * (m * x % n) / n, value = row % 2 ? sin(angle) : cos(angle);
            const int repeats =
                x == 0 || families * x == n ? 2 : 1; /* a point that is its own mirror image */
            matrix->to_points[(family * points + x) * terms + term] = value;
            matrix->to_coefficients[(family * terms + term) * points + x] =
                value / (n * mean_square * repeats);
        }
    }
    return matrix;
}

void axis_matrix_destroy(AxisMatrix *matrix) {
    free(matrix->to_points);
    free(matrix->to_coefficients);
    free(matrix->sums);
    free(matrix);
}

/* LIBXSMM's matrices are column-major, so its first dimension is our columns. */
static libxsmm_smmfunction find_kernel(AxisMatrix *matrix, int to_points, int rows, int width,
                                       size_t stride) {
    Kernel *kernel = &matrix->recent[to_points][(rows / 4 * 7 + width / LANES + stride / LANES * 5) % 64];
    if (kernel->rows == rows && kernel->width == width && kernel->stride == stride) return kernel->run;
    const libxsmm_blasint terms = rows / matrix->families, family_stride = matrix->families * stride,
                          strip = STRIP;
    const float one = 1, zero = 0;
    const int no_prefetch = LIBXSMM_PREFETCH_NONE;
    *kernel = (Kernel){.width = width, .rows = rows, .stride = stride};
    kernel->run = to_points ? libxsmm_smmdispatch(width, matrix->points, terms, &family_stride,
                                                  &matrix->terms, &strip, &one, &zero, NULL, &no_prefetch)
                            : libxsmm_smmdispatch(width, terms, matrix->points, &strip, &matrix->points,
                                                  &family_stride, &one, &zero, NULL, &no_prefetch);
    return kernel->run;
}

/* Runs its body for the columns i < width, as whole vectors of which the last is masked. */
#define FOR_COLUMNS(i, width)                                                                                \
    for (int first = 0; first < (width); first += LANES)                                                     \
    _Pragma("omp simd") for (int i = first; i < first + LANES; i++) if (i < (width))

/* The point x and its images. */
typedef struct {
    float *x, *mirrored, *shifted, *shifted_mirrored; /* x, -x, n/2 + x, n/2 - x */
} Images;

static inline Images images_of(Columns points, int n, int x) {
    return (Images){points.at + x * points.stride, points.at + (x ? n - x : 0) * points.stride,
                    points.at + (n / 2 + x) * points.stride, points.at + (n / 2 - x) * points.stride};
}

void axis_matrix_to_points(AxisMatrix *matrix, int rows, int width, Columns coefficients, Columns points) {
    const libxsmm_smmfunction multiply = find_kernel(matrix, 1, rows, padded(width), coefficients.stride);
    const size_t family_size = matrix->points * STRIP;
    for (int family = 0; family < matrix->families; family++)
        multiply(coefficients.at + family * coefficients.stride,
                 matrix->to_points + family * matrix->points * matrix->terms,
                 matrix->sums + family * family_size);

    for (int x = 0; x < matrix->points; x++) {
        const float *cosines = matrix->sums + x * STRIP, *sines = cosines + family_size;
        const Images at = images_of(points, matrix->n, x);
        if (matrix->families == 2) {
            FOR_COLUMNS(i, width) {
                const float even = cosines[i], odd = sines[i];
                at.x[i] = even + odd;
                at.mirrored[i] = even - odd;
            }
            continue;
        }
        const float *odd_m_cosines = sines + family_size, *odd_m_sines = odd_m_cosines + family_size;
        FOR_COLUMNS(i, width) {
            const float even = cosines[i] + odd_m_cosines[i], shifted_even = cosines[i] - odd_m_cosines[i];
            const float odd = sines[i] + odd_m_sines[i], shifted_odd = sines[i] - odd_m_sines[i];
            at.x[i] = even + odd;
            at.mirrored[i] = even - odd;
            at.shifted[i] = shifted_even + shifted_odd;
            at.shifted_mirrored[i] = shifted_even - shifted_odd;
        }
    }
}

void axis_matrix_to_coefficients(AxisMatrix *matrix, int rows, int width, Columns points,
                                 Columns coefficients) {
    const size_t family_size = matrix->points * STRIP;
    for (int x = 0; x < matrix->points; x++) {
        float *cosines = matrix->sums + x * STRIP, *sines = cosines + family_size;
        const Images at = images_of(points, matrix->n, x);
        if (matrix->families == 2) {
            FOR_COLUMNS(i, width) {
                const float here = at.x[i], mirrored = at.mirrored[i];
                cosines[i] = here + mirrored;
                sines[i] = here - mirrored;
            }
            continue;
        }
        float *odd_m_cosines = sines + family_size, *odd_m_sines = odd_m_cosines + family_size;
        FOR_COLUMNS(i, width) {
            const float even = at.x[i] + at.mirrored[i],
                        shifted_even = at.shifted[i] + at.shifted_mirrored[i];
            const float odd = at.x[i] - at.mirrored[i], shifted_odd = at.shifted[i] - at.shifted_mirrored[i];
            cosines[i] = even + shifted_even;
            sines[i] = odd + shifted_odd;
            odd_m_cosines[i] = even - shifted_even;
            odd_m_sines[i] = odd - shifted_odd;
        }
    }

    const libxsmm_smmfunction multiply = find_kernel(matrix, 0, rows, padded(width), coefficients.stride);
    for (int family = 0; family < matrix->families; family++)
        multiply(matrix->sums + family * family_size,
                 matrix->to_coefficients + family * matrix->points * matrix->terms,
                 coefficients.at + family * coefficients.stride);
}
