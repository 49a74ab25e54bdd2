#include "../unit.h"

#include "dawn21/base/random.h"

enum { DRAWS = 200000 };

/* Mean, variance, fourth moment and the correlation with a later value, each to five standard errors. */
static void assert_unit_normal(const float *x, int lag) {
    double mean = 0, square = 0, fourth = 0, product = 0;
    for (int i = 0; i < DRAWS; i++) {
        mean += x[i], square += x[i] * x[i], fourth += pow(x[i], 4);
        product += x[i] * x[(i + lag) % DRAWS];
    }
    const double error = 5 / sqrt(DRAWS);
    assert_near(mean / DRAWS, 0, error);
    assert_near(square / DRAWS, 1, sqrt(2) * error);
    assert_near(fourth / DRAWS, 3, sqrt(96) * error);
    assert_near(product / DRAWS, 0, error);
}

TEST(both_kinds_of_normal_have_the_right_moments) {
    static float x[DRAWS];
    Rng rng = rng_stream(1, "test", 0);
    for (int i = 0; i < DRAWS; i++) x[i] = rng_normal(&rng);
    assert_unit_normal(x, 1);
    random_normals(1, -3, 4, DRAWS, x);
    for (int lag = 1; lag <= 64; lag *= 2) assert_unit_normal(x, lag);
}

TEST(an_addressed_normal_ignores_how_many_are_drawn) {
    float few[7], many[200], other[7];
    random_normals(9, 1, 2, 7, few);
    random_normals(9, 1, 2, 200, many);
    random_normals(9, 2, 1, 7, other);
    assert_memory_equal(few, many, sizeof few);
    assert_memory_not_equal(few, other, sizeof few);
}

TEST(seed_purpose_and_index_each_change_the_stream) {
    const uint64_t base = seed_derive(1, "noise", 5);
    assert_true(base == seed_derive(1, "noise", 5));
    assert_true(base != seed_derive(2, "noise", 5));
    assert_true(base != seed_derive(1, "cosmic", 5));
    assert_true(base != seed_derive(1, "noise", 6));
}

TEST(a_shuffle_gives_every_order_equally_often) {
    int counts[9] = {0};
    Rng rng = rng_stream(2, "test", 0);
    for (int i = 0; i < 60000; i++) {
        size_t items[] = {0, 1, 2};
        rng_shuffle(&rng, items, 3);
        counts[3 * items[0] + items[1]]++;
    }
    for (int i = 0; i < 9; i++) assert_near(counts[i], i % 4 ? 10000 : 0, i % 4 ? 450 : 0);
}

RUN_TESTS(cmocka_unit_test(both_kinds_of_normal_have_the_right_moments),
          cmocka_unit_test(an_addressed_normal_ignores_how_many_are_drawn),
          cmocka_unit_test(seed_purpose_and_index_each_change_the_stream),
          cmocka_unit_test(a_shuffle_gives_every_order_equally_often))
