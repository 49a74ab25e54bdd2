"""A disk that is full, a limit on the size of files, and a second job."""

import fcntl
import resource
import shlex
import subprocess

import h5py
import numpy as np
import pytest
from databases import SLCP, datasets, markers
from harness import ENVIRONMENT, command_line, dawn21, refusal

# 29 MB, since Open MPI itself needs files of several MB.
LARGE = SLCP | {"campaign.samples": 100000}


def size_limit(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    path = tmp_path_factory.mktemp("large") / "unbroken.h5"
    dawn21("campaign", "-o", path, settings=LARGE)
    return path


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_size_limit_stops_an_extension_and_keeps_the_database(tmp_path, ranks):
    path = tmp_path / "db.h5"
    dawn21("campaign", "-o", path, settings=SLCP)
    before = path.read_bytes()
    done = dawn21("campaign", "-o", path, settings=LARGE, ranks=ranks, status=1, preexec_fn=size_limit(10**7))
    assert done.stderr.count("File too large") == 1
    assert path.read_bytes() == before and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_write_that_fails_midway_marks_no_row_that_it_lost(unbroken, tmp_path, ranks):
    path = tmp_path / "db.h5"
    path.write_bytes(unbroken.read_bytes())
    with h5py.File(path, "r+") as file:
        file["done"][:] = file["from_prior"][:] = 0
        limit = file["from_prior"].id.get_offset() + 50000  # the last column, a byte a row
    done = dawn21("campaign", "-o", path, settings=LARGE, ranks=ranks, status=1, preexec_fn=size_limit(limit))
    assert done.stderr.count("File too large") == 1, done.stderr
    assert markers(path)[:40000].all() and not markers(path)[50000:].any()
    assert "damaged" not in dawn21("campaign", "-o", path, settings=LARGE, ranks=ranks).stderr
    np.testing.assert_equal(datasets(path), datasets(unbroken))


def test_a_full_disk_stops_an_extension_and_keeps_the_database(tmp_path):
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = "mount -t tmpfs -o size=4m none disk"
    (tmp_path / "disk").mkdir()
    if subprocess.run([*private, mount], cwd=tmp_path, capture_output=True).returncode:
        pytest.skip("this system allows no private mount")
    small, large = (
        shlex.join(command_line("campaign", "-o", "disk/db.h5", settings=job, ranks=3))
        for job in (SLCP, LARGE)
    )
    script = (
        f"{mount} && {small} && cp disk/db.h5 before.h5; {large}; status=$?; cp -r disk after; exit $status"
    )
    environment = ENVIRONMENT | {
        "TMPDIR": str(tmp_path)
    }  # Open MPI takes us for root, whose folder may exist
    done = subprocess.run([*private, script], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 1 and done.stderr.count("No space left on device") == 1, done.stderr
    assert [path.read_bytes() for path in (tmp_path / "after").iterdir()] == [
        (tmp_path / "before.h5").read_bytes()
    ]


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_second_job_is_kept_out_by_any_name(tmp_path, ranks):
    path, link = tmp_path / "db.h5", tmp_path / "link.h5"
    dawn21("campaign", "-o", path, settings=SLCP)
    link.symlink_to(path)
    with open(tmp_path / "db.h5.lock", "w") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX)
        assert "another job" in refusal("campaign", "-o", link, "--overwrite", settings=SLCP, ranks=ranks)
    assert markers(path).all()
