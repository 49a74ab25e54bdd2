/* On comb r, mode m is a cos(t + p) + b sin(t + p), with t = 2 pi m i / n and p = 2 pi m r / 3n. That is a
 * rotation of (a, b) by p. Then cos t is the alias's cosine, and sin t is its sine or minus it. */
#include "dawn21/grid/fold.h"

#include "dawn21/base/memory.h"

#include <math.h>
#include <string.h>

static inline float sine_sign(int m, int n) {
    return 2 * (m % n) <= n ? 1 : -1;
}

Fold fold_create(int cells, int comb) {
    const int highest = FINE * cells / 2, fine_rows = rows_up_to(highest);
    Fold fold = {cells,
                 comb,
                 fine_rows,
                 rows_up_to(cells / 2),
                 padded(fine_rows),
                 NEW(float, highest + 1),
                 NEW(float, highest + 1)};
    for (int m = 0; m <= highest; m++) {
        fold.cosine[m] = cos(2 * M_PI * m * comb / (FINE * cells));
        fold.sine[m] = sin(2 * M_PI * m * comb / (FINE * cells));
    }
    return fold;
}

void fold_destroy(Fold *fold) {
    free(fold->cosine);
    free(fold->sine);
}

static void fold_rotated(const Fold *fold, bool derivative, const float *fine, float *sheet) {
    const int n = fold->cells, stride = fold->stride;
    memset(sheet, 0, (size_t)fold->rows * stride * sizeof(float));
    for (int m = 0; m <= FINE * n / 2; m++) {
        /* A derivative is a further quarter turn, and a factor m. */
        const float c = derivative ? -m * fold->sine[m] : fold->cosine[m];
        const float s = derivative ? m * fold->cosine[m] : fold->sine[m], sign = sine_sign(m, n);
        const float *a = fine + 2 * m * stride, *b = a + stride;
        float *cosines = sheet + 2 * alias_of(m, n) * stride, *sines = cosines + stride;
#pragma omp simd
        for (int j = 0; j < stride; j++) {
            cosines[j] += c * a[j] + s * b[j];
            sines[j] += sign * (c * b[j] - s * a[j]);
        }
    }
}

void fold_sheet(const Fold *fold, const float *fine, float *sheet) {
    fold_rotated(fold, false, fine, sheet);
}

void fold_sheet_derivative(const Fold *fold, const float *fine, float *sheet) {
    fold_rotated(fold, true, fine, sheet);
}

void unfold_sheet(const Fold *fold, const float *sheet, float *fine) {
    const int n = fold->cells, stride = fold->stride;
    for (int row = 0; row < fold->fine_rows; row++) {
        const int m = row / 2, alias = alias_of(m, n);
        const float mean_square = row_mean_square(row, FINE * n);
        float of_cosine = 0, of_sine = 0;
        if (mean_square > 0) {
            of_cosine = (row % 2 ? fold->sine[m] : fold->cosine[m]) * row_mean_square(2 * alias, n) /
                        (FINE * mean_square);
            of_sine = (row % 2 ? fold->cosine[m] : -fold->sine[m]) * sine_sign(m, n) *
                      row_mean_square(2 * alias + 1, n) / (FINE * mean_square);
        }
        const float *cosines = sheet + 2 * alias * stride, *sines = cosines + stride;
        float *to = fine + row * stride;
#pragma omp simd
        for (int j = 0; j < stride; j++) to[j] = of_cosine * cosines[j] + of_sine * sines[j];
    }
}

/* Adds `factor` times the fold along y of one row. Its modes fall into three runs, the second reversed. */
static void add_folded_row(const float *restrict fine, int n, float factor, float *restrict to) {
    for (int j = 0; j < 2 * (n / 2 + 1); j++) to[j] += factor * (fine[j] + fine[2 * n + j]);
    for (int m = 1; 2 * m < n; m++) {
        to[2 * m] += factor * fine[2 * (n - m)];
        to[2 * m + 1] -= factor * fine[2 * (n - m) + 1];
    }
}

/* Adds a comb's sheet, with or without its derivative along y, to the coarse sheet that its z row aliases. */
static void add_folded_sheet(const Fold *fold, const float *sheet, bool along_y, int row_z, float factor,
                             Spectrum *spectrum) {
    const int n = fold->cells, m_z = row_z / 2;
    float *to = spectrum->sheet[2 * alias_of(m_z, n) + row_z % 2], derivative[fold->stride];
    if (row_z % 2) factor *= sine_sign(m_z, n);
    for (int row = 0; row < fold->rows; row++) {
        const float *from = sheet + row * fold->stride;
        for (int m = 0; along_y && m < fold->stride / 2; m++)
            derivative[2 * m] = m * from[2 * m + 1], derivative[2 * m + 1] = -m * from[2 * m];
        add_folded_row(along_y ? derivative : from, n, factor, to + row * spectrum->stride);
    }
}

void fold_gradient(const Fold *fold, int row_z, const float *fine, float *scratch, Spectrum gradient[3]) {
    fold_sheet_derivative(fold, fine, scratch);
    add_folded_sheet(fold, scratch, false, row_z, 1, &gradient[0]);
    fold_sheet(fold, fine, scratch);
    add_folded_sheet(fold, scratch, true, row_z, 1, &gradient[1]);
    add_folded_sheet(fold, scratch, false, row_z ^ 1, row_derivative(row_z ^ 1), &gradient[2]);
}
