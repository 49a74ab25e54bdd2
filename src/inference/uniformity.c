#include "dawn21/inference/uniformity.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

enum { ORDER = 4, FEWEST_CASES = 10 };

/* The recurrence of the polynomials that are orthonormal over uniform ranks (Gram's):
 * x p[k-1] = b(k) p[k] + b(k-1) p[k-2], for x measured from the middle rank. */
static double recurrence(int k) {
    return k ? 0.5 * k * sqrt((RANK_VALUES * RANK_VALUES - k * k) / (4.0 * k * k - 1)) : 0;
}

/* Under uniformity, each polynomial's sum over the cases is normal, with their number as its variance. */
static double smooth_p_value(const RankHistogram *histogram, double cases) {
    double sums[ORDER] = {0}, chi_square = 0;
    for (int rank = 0; rank < RANK_VALUES; rank++) {
        double previous = 0, value = 1;
        for (int k = 1; k <= ORDER; k++) {
            const double next =
                ((rank - 0.5 * RANK_DRAWS) * value - recurrence(k - 1) * previous) / recurrence(k);
            previous = value;
            value = next;
            sums[k - 1] += histogram->count[rank] * value;
        }
    }
    for (int k = 0; k < ORDER; k++) chi_square += sums[k] * sums[k] / cases;
    return gsl_cdf_chisq_Q(chi_square, ORDER);
}

Uniformity uniformity_test(const RankHistogram *histogram) {
    size_t cases = 0;
    double sum = 0, squares = 0, uniform_variance = 0;
    for (int rank = 0; rank < RANK_VALUES; rank++) {
        const double score = gsl_cdf_ugaussian_Pinv((rank + 0.5) / RANK_VALUES); /* the truth, in sigmas */
        cases += histogram->count[rank];
        sum += histogram->count[rank] * score;
        squares += histogram->count[rank] * score * score;
        uniform_variance += score * score / RANK_VALUES;
    }
    if (cases == 0) return (Uniformity){0, NAN, NAN, NAN};
    const double mean = sum / cases, variance = fmax(squares / cases - mean * mean, 0);
    return (Uniformity){cases, smooth_p_value(histogram, cases), -mean, sqrt(uniform_variance / variance)};
}

const char *uniformity_verdict(Uniformity test, double level) {
    static const char *const verdicts[3][3] = {
        {"biased low, too narrow", "biased low", "biased low, too wide"},
        {"too narrow", "not uniform", "too wide"},
        {"biased high, too narrow", "biased high", "biased high, too wide"}};
    if (test.cases < FEWEST_CASES) return "too few cases to tell";
    if (test.p_value >= level) return "calibrated";
    /* In standard errors. A fault is named if it is clear, and not dwarfed by the other. A large bias piles
     * the ranks up at one end, which says nothing of the width. */
    const double bias = test.bias * sqrt(test.cases);
    const double width = fabs(test.bias) < 1.5 ? log(test.width) * sqrt(2.0 * test.cases) : 0;
    const double least = fmax(2.5, fmax(fabs(bias), fabs(width)) / 3);
    return verdicts[1 + (bias > least) - (bias < -least)][1 + (width > least) - (width < -least)];
}

double rank_share(const RankHistogram *histogram, double from, double to) {
    double inside = 0, cases = 0;
    for (int rank = 0; rank < RANK_VALUES; rank++) {
        cases += histogram->count[rank];
        inside += histogram->count[rank] *
                  fmax(fmin(rank + 1, to * RANK_VALUES) - fmax(rank, from * RANK_VALUES), 0);
    }
    return inside / cases;
}
