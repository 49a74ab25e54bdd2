/* uniformity.h: whether ranks are uniform, as those of calibrated posteriors are, and how they fail to be. */
#pragma once

#include <stddef.h>

enum { RANK_DRAWS = 100, RANK_VALUES = RANK_DRAWS + 1 };

typedef struct {
    size_t count[RANK_VALUES]; /* of the cases with each rank */
} RankHistogram;

typedef struct {
    size_t cases;
    double p_value; /* of Neyman's (1937) smooth test, of order 4 */
    /* If errors and posteriors were Gaussian: the posterior's offset from the truth in its own standard
     * deviations, and its width over the right one. They are 0 and 1 for uniform ranks. */
    double bias, width;
} Uniformity;

Uniformity uniformity_test(const RankHistogram *histogram);

/* "calibrated" if the p-value is at least `level`. Otherwise "biased high", "too narrow" and the like. */
const char *uniformity_verdict(Uniformity test, double level);

/* The share of the cases whose rank lies between these fractions of the range; `to - from` if uniform. */
double rank_share(const RankHistogram *histogram, double from, double to);
