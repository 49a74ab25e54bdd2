"""Prints the CPU seconds of a lightcone from 21cmFAST 4, with its options nearest to dawn21's model.

Usage: lightcone_fast4.py CELLS LENGTH
"""

import sys
import tempfile
import time
import warnings


def main(cells: int, length: float) -> None:
    warnings.simplefilter("ignore")
    import py21cmfast as fast

    off = [
        "USE_LYA_HEATING",
        "USE_CMB_HEATING",
        "USE_EXP_FILTER",
        "CELL_RECOMB",
        "USE_UPPER_STELLAR_TURNOVER",
    ]
    inputs = fast.InputParameters(
        random_seed=1,
        node_redshifts=fast.get_logspaced_redshifts(5, 1.02, 35),
        cosmo_params=fast.CosmoParams(OMm=0.31, OMb=0.048, hlittle=0.68, POWER_INDEX=0.97, SIGMA_8=0.81),
        simulation_options=fast.SimulationOptions(HII_DIM=cells, DIM=3 * cells, BOX_LEN=length),
        matter_options=fast.MatterOptions(SOURCE_MODEL="E-INTEGRAL"),
        astro_options=fast.AstroOptions(
            USE_TS_FLUCT=True, INHOMO_RECO=True, HII_FILTER="sharp-k", **dict.fromkeys(off, False)
        ),
        astro_params=fast.AstroParams(L_X=40, R_BUBBLE_MAX=min(50, length / 3)),
    )
    # Its redshift-space shift needs snapshots a little beyond both ends of the cone.
    geometry = fast.RectilinearLightconer.between_redshifts(
        5.1,
        34,
        inputs.simulation_options.cell_size,
        cosmo=inputs.cosmo_params.cosmo,
        quantities=("brightness_temp",),
    )
    with tempfile.TemporaryDirectory() as folder:
        began = time.process_time()
        fast.run_lightcone(
            lightconer=geometry,
            inputs=inputs,
            apply_rsds=True,
            cache=fast.OutputCache(folder),
            write=fast.CacheConfig.off(),
        )
        print(time.process_time() - began)


if __name__ == "__main__":
    main(int(sys.argv[1]), float(sys.argv[2]))
