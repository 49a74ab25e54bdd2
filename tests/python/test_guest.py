"""The library leaves its host as it found it. Each test has a new interpreter."""

import subprocess
import textwrap

import pytest
from harness import BUILD, ENVIRONMENT, launcher, python_with_packages

START = """
import ctypes, os, signal, sys, time, warnings
import numpy as np
import dawn21
warnings.simplefilter("ignore", dawn21.ResultWarning)
SMALL = {"box.cells": 8, "box.length": 32}
signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background starts with it ignored
"""


@pytest.fixture
def run(tmp_path):
    def run(script, ranks=1, succeeds=True, **variables):
        command = [*launcher(ranks), python_with_packages(), "-c", START + textwrap.dedent(script)]
        done = subprocess.run(
            command, env=ENVIRONMENT | variables, cwd=tmp_path, capture_output=True, text=True, timeout=300
        )
        assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
        return done.stdout + done.stderr

    return run


def test_the_hosts_state_is_as_it_was_during_callbacks_and_afterwards(run, tmp_path):
    printed = run("""
        c, ours = ctypes.CDLL(None), dawn21._library.library()  # its dependencies are found through it
        ours.gsl_set_error_handler.restype = ctypes.c_void_p
        environment = ctypes.POINTER(ctypes.c_char_p).in_dll(c, "environ")

        def state():
            actions, hdf5 = ((ctypes.c_void_p * 19) * 32)(), (ctypes.c_void_p * 2)()
            for number in range(1, 32):
                c.sigaction(number, None, actions[number])
            ours.H5Eget_auto2(ctypes.c_int64(0), hdf5, ctypes.byref(hdf5, 8))
            variables = []
            while environment[len(variables)]:
                variables.append(environment[len(variables)])
            return ([action[0] for action in actions], hdf5[0], sorted(variables), ours.fegetround(),
                    ours.openblas_get_num_threads(), ours.gsl_set_error_handler(None), repr(tiny / 2))

        tiny, seen = sys.float_info.min, []
        ours.openblas_set_num_threads(2)
        ours.H5open()  # HDF5 2 crashes if state() starts it under another rounding
        ours.fesetround(0x800)
        before = state()
        upward = dawn21.simulate(SMALL, progress=lambda line: seen.append(state()))
        dawn21.sample(lambda theta: seen.append(state()) or 0 * theta, [[0, 1]], progress=False)
        assert before[1] and len(seen) > 2 and all(each == before for each in [*seen, state()])
        ours.fesetround(0)
        assert np.array_equal(upward.brightness_temp, dawn21.simulate(SMALL, progress=False).brightness_temp)
    """)
    assert printed == "" and not any(tmp_path.iterdir())


def test_ctrl_c_stops_each_kind_of_long_work_and_the_next_call_runs(run):
    run("""
        signal.signal(signal.SIGVTALRM, lambda *_: os.kill(os.getpid(), signal.SIGINT))
        rng = np.random.default_rng(1)
        nested = dawn21.Simulator(lambda *_: dawn21.simulate(SMALL).redshift, [[0, 1]])
        dawn21.rank()
        for work in (
            lambda: dawn21.simulate({"box.cells": 64, "box.length": 200, "physics.snapshot_step": 1.01}),
            lambda: dawn21.train(*rng.normal(size=(2, 9000, 3)), {"train.ensemble": 20}),
            lambda: dawn21.campaign({}, nested),
            lambda: dawn21.sample(lambda theta: [x for x in iter(int, 1) if x], [[0, 1]]),
        ):
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.15)
            try:
                work()
                sys.exit("it ran to the end")
            except KeyboardInterrupt:
                assert dawn21.simulate(SMALL).brightness_temp.any()
    """)


def test_a_warning_can_be_an_error_and_running_out_of_memory_is_one(run):
    printed = run("""
        import resource
        dawn21.simulate(SMALL)
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + 100_000_000, -1))
        warnings.simplefilter("error")
        for work in dawn21.simulate, lambda: dawn21.train(*np.random.rand(2, 200, 2)):
            try:
                work()
            except (dawn21.Error, dawn21.ResultWarning) as error:
                print(type(error).__name__, error)
        dawn21.simulate(SMALL)
    """)
    assert (
        "Error out of memory" in printed and "ResultWarning the simulations: comes with no prior" in printed
    )


@pytest.mark.parametrize(
    ("first", "path"), [(True, "getdist/wheels"), (False, "getdist/wheels"), (False, "python")]
)
def test_it_shares_a_process_with_h5py_and_mpi4py(run, first, path):
    others = "import h5py; from mpi4py import MPI"
    script = f"""
        {others if first else ""}
        cone = dawn21.simulate(SMALL, output="cone.h5", progress=False)
        {others}
        with h5py.File("cone.h5") as file:
            assert np.array_equal(file["lightcone/brightness_temp"], dawn21.simulate(SMALL).brightness_temp)
        del cone
        with h5py.File("cone.h5") as file:
            assert np.array_equal(file["lightcone/redshift"], dawn21.load_lightcone("cone.h5").redshift)
        assert MPI.COMM_WORLD.allreduce(1) == 1
        dawn21._library.library().dawn21_finish()
        assert MPI.Is_finalized() == {not first}
    """
    run(script, PYTHONPATH=f"{BUILD / 'python'}:{BUILD / path}")


def test_functions_of_the_same_name_do_not_replace_its_libraries(run, tmp_path):
    """As MKL's would, when PyTorch has loaded it for the whole process."""
    taken = subprocess.check_output(["nm", "-Duj", BUILD / "libdawn21.so"], text=True).split()
    names = {"cblas_dgemm", *(name for name in taken if name.startswith(("fftwf_", "cblas_")))}
    source = "".join(f"void {name}(void) {{ __builtin_trap(); }}" for name in names)
    subprocess.run(
        ["cc", "-shared", "-o", tmp_path / "other.so", "-xc", "-"], input=source.encode(), check=True
    )
    run("""
        ctypes.CDLL("./other.so", ctypes.RTLD_GLOBAL)
        os.environ["OMPI_MCA_pml"] = os.environ["NEW"] = "ob1"
        before = os.popen("env").read()
        assert dawn21.sample(lambda theta: -(theta**2).sum(axis=1), [[-9, 9]] * 2).samples.any()
        assert os.popen("env").read() == before
    """)


def test_a_python_simulator_is_spread_over_the_ranks(run):
    run(
        """
        calls = []
        simulator = dawn21.Simulator(lambda theta, rng: calls.append(1) or rng.normal(theta), [[0, 1]] * 2)
        settings = {"campaign.samples": 200}
        shared = dawn21.campaign(settings, simulator)
        assert len(calls) == 1 if dawn21.rank() == 0 else 1 < len(calls) < 200
        assert np.array_equal(shared.data, dawn21.campaign(settings, simulator, comm=None).data)
        assert np.array_equal(shared.data, dawn21.campaign(settings, simulator, output="own.h5").data)

        def slow_to_start(theta, rng):  # so that the ranks disagree on how long a simulation takes
            time.sleep(0.5 * (dawn21.rank() == 1 and theta[0] == 0.5))
            return rng.normal(theta)

        uneven = dawn21.campaign(settings, dawn21.Simulator(slow_to_start, [[0, 1]] * 2))
        assert np.array_equal(shared.data, uneven.data)
        try:
            dawn21.campaign(settings, dawn21.Simulator(lambda theta, rng: 1 / int(theta[0] < 0.9), [[0, 1]]))
            sys.exit("it did not fail")
        except dawn21.Error as error:
            assert "ZeroDivisionError" in repr(error)
        """,
        ranks=3,
    )


def test_an_exception_on_one_rank_ends_them_all(run):
    script = "dawn21.rank() == 0 or 1 / 0; dawn21.campaign({'campaign.simulator': 'slcp'})"
    assert "ZeroDivisionError" in run(script, ranks=2, succeeds=False)
