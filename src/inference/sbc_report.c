#include "dawn21/inference/sbc.h"

/* The chance that some parameter of an exact likelihood is called miscalibrated; likewise for TARP. */
static const double FALSE_ALARM = 0.01;

static void print_coverage(const char *name, Uniformity test, double inside_68, double inside_95, FILE *out) {
    fprintf(out, "%-14s %9.2g %9.1f%% %9.1f%%", name, test.p_value, 100 * inside_68, 100 * inside_95);
}

void sbc_print(const Sbc *sbc, const SbcTally *tally, FILE *out) {
    Uniformity joint = uniformity_test(&tally->tarp);
    joint.bias = 0; /* an offset in these ranks has no direction among the parameters */
    fprintf(out,
            "cases: %zu, each ranked among %d draws, from %.0f evaluations of the likelihood on average\n",
            joint.cases, RANK_DRAWS, (double)tally->evaluations / joint.cases);
    if (joint.cases < sbc->cases->n)
        fprintf(out, "left out: %zu that the sampler gave up on, which may bias what follows\n",
                sbc->cases->n - joint.cases);
    fprintf(out, "%-14s %9s %10s %10s %7s %7s  %s\n", "parameter", "p-value", "in 68%", "in 95%", "bias",
            "width", "verdict");
    for (size_t a = 0; a < sbc->prior->size; a++) {
        const RankHistogram *ranks = &tally->ranks[a];
        const Uniformity test = uniformity_test(ranks);
        print_coverage(sbc->prior->names[a], test, rank_share(ranks, 0.16, 0.84),
                       rank_share(ranks, 0.025, 0.975), out);
        fprintf(out, " %+7.2f %7.2f  %s\n", test.bias, test.width,
                uniformity_verdict(test, FALSE_ALARM / sbc->prior->size));
    }
    print_coverage("joint (TARP)", joint, rank_share(&tally->tarp, 0.16, 0.84),
                   rank_share(&tally->tarp, 0.025, 0.975), out);
    fprintf(out, " %15s  %s\n", "", uniformity_verdict(joint, FALSE_ALARM));
}
