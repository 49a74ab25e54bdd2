#include "axis_methods.h"

#include "dawn21/base/memory.h"

#include <stdbool.h>

/* An FFT takes as long per point as this many multiply-adds in a matrix product. */
enum { FFT_COST = 90 };

struct Axis {
    int n;
    int fft_from_rows;
    AxisMatrix *matrix; /* each is made on first use */
    AxisFft *fft;
};

static int largest_factor(int n) {
    int factor = 2;
    while (factor < n) n % factor ? factor++ : (n /= factor);
    return n;
}

Axis *axis_create(int n) {
    Axis *axis = NEW(Axis, 1);
    axis->n = n;
    /* Symmetry saves a matrix product a factor 4, or 2 for odd n. FFTW has no vector code for large primes.
     */
    axis->fft_from_rows = FFT_COST * (n % 2 ? 2 : 4) * (largest_factor(n) <= 13 ? 1 : 6);
    return axis;
}

void axis_destroy(Axis *axis) {
    if (!axis) return;
    if (axis->matrix) axis_matrix_destroy(axis->matrix);
    if (axis->fft) axis_fft_destroy(axis->fft);
    free(axis);
}

/* Readies the faster method, and says whether it is the FFT. */
static bool choose_fft(Axis *axis, int rows) {
    const bool use_fft = rows >= axis->fft_from_rows;
    if (use_fft && !axis->fft) axis->fft = axis_fft_create(axis->n);
    if (!use_fft && !axis->matrix) axis->matrix = axis_matrix_create(axis->n);
    return use_fft;
}

void axis_to_points(Axis *axis, int rows, int width, Columns coefficients, Columns points) {
    const bool use_fft = choose_fft(axis, rows);
    for (; width > 0; width -= STRIP, coefficients.at += STRIP, points.at += STRIP) {
        const int strip = width < STRIP ? width : STRIP;
        if (use_fft)
            axis_fft_to_points(axis->fft, rows, strip, coefficients, points);
        else
            axis_matrix_to_points(axis->matrix, rows, strip, coefficients, points);
    }
}

void axis_to_coefficients(Axis *axis, int rows, int width, Columns points, Columns coefficients) {
    const bool use_fft = choose_fft(axis, rows);
    for (; width > 0; width -= STRIP, coefficients.at += STRIP, points.at += STRIP) {
        const int strip = width < STRIP ? width : STRIP;
        if (use_fft)
            axis_fft_to_coefficients(axis->fft, rows, strip, points, coefficients);
        else
            axis_matrix_to_coefficients(axis->matrix, rows, strip, points, coefficients);
    }
}
