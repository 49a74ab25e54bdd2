/* The expected values are those of 21cmFAST 3.3.1's compiled routines, and of astropy for distances. */
#include "../unit.h"

#include "dawn21/cosmo/halos.h"
#include "dawn21/cosmo/matter_power.h"

TEST(densities_growth_and_distances_match_the_peer) {
    const Cosmology cosmo = cosmology_options_default();
    assert_close(critical_density(&cosmo), 1.283617e11, 1e-6);
    assert_close(hydrogen_density(&cosmo), 1.882229e-7, 1e-6);
    assert_close(helium_density(&cosmo), 1.526974e-8, 1e-6);
    assert_close(growth_factor(&cosmo, 300), 0.00417607, 1e-5);
    const double rows[][3] = {{5, 0.212121, 7903.842}, {10, 0.115852, 9584.529}, {35, 0.0353657, 11709.232}};
    for (int i = 0; i < 3; i++) {
        assert_close(growth_factor(&cosmo, rows[i][0]), rows[i][1], 1e-5);
        assert_near(comoving_distance(&cosmo, rows[i][0]), rows[i][2], 2e-3);
        assert_near(redshift_at_distance(&cosmo, rows[i][2]), rows[i][0], 1e-4);
    }
}

TEST(power_and_variance_match_the_peer) {
    const Cosmology cosmo = cosmology_options_default();
    const MatterPower power = matter_power_create(&cosmo);
    assert_close(matter_power(&power, 0.1), 10188.6, 1e-4);
    assert_close(matter_power(&power, 1), 85.0899, 1e-4);
    MassVariance *table = mass_variance_create(&cosmo);
    const double rows[][2] = {
        {1e7, 6.98541}, {1e8, 5.87919}, {1e10, 3.87250}, {1e12, 2.21520}, {1e14, 1.00608}};
    for (int i = 0; i < 5; i++) {
        const double mass = rows[i][0], radius = sphere_radius(&cosmo, mass);
        const Variance variance = mass_variance(table, log(mass));
        assert_close(sqrt(variance.value), rows[i][1], 1e-4);
        const double difference =
            matter_variance(&power, radius * 1.01) - matter_variance(&power, radius / 1.01);
        assert_close(variance.slope, difference / (6 * log(1.01)), 1e-3);
    }
    mass_variance_destroy(table);
}

RUN_TESTS(cmocka_unit_test(densities_growth_and_distances_match_the_peer),
          cmocka_unit_test(power_and_variance_match_the_peer))
