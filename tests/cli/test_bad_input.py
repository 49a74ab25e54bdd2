"""Bad input gets one message that names the cause, exit status 2, and harms nothing."""

import h5py
import pytest
from databases import SLCP
from harness import dawn21, refusal

# The words of a command, and what its message must hold.
CASES = {
    "unknown key": ("campaign -o new.h5 --set box.cels=32", "box.cels", "box.cells"),
    "unknown key in a job": ("run -o new --job typo.ini", "typo.ini", "line 3", "campaign.sample"),
    "out of range": ("campaign -o new.h5 --set campaign.samples=0", "campaign.samples", "range"),
    "missing folder": ("campaign -o nowhere/new.h5", "nowhere", "does not exist"),
    "missing input": ("info absent.h5", "absent.h5", "No such file"),
    "text as a database": ("merge typo.ini -o new.h5", "typo.ini", "not an HDF5 file"),
    "database as a model": ("infer good.h5 typo.ini -o new.csv", "good.h5", "model"),
    "foreign output": ("campaign -o foreign.h5", "foreign.h5", "--overwrite"),
    "truncated input": ("train cut.h5 -o new.h5", "cut.h5", "truncated"),
    "truncated output": ("campaign -o cut.h5", "cut.h5", "truncated"),
    "too few ranks": ("campaign -o new.h5 --set campaign.ranks_per_simulation=4", "ranks_per_simulation"),
    "job without --job": ("run typo.ini -o new", "--job"),
    "estimator for later": ("run -o new --set train.estimator=mixtur", "train.estimator", "mixtur"),
    "observation for later": ("run -o new --set infer.observation=short.csv", "short.csv"),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bad")
    dawn21("campaign", "-o", folder / "good.h5", settings=SLCP)
    (folder / "cut.h5").write_bytes((folder / "good.h5").read_bytes()[:-100000])
    (folder / "typo.ini").write_text("[campaign]\nsimulator = slcp\nsample = 10\n")
    (folder / "short.csv").write_text("a,b\n1,2\n")
    with h5py.File(folder / "foreign.h5", "w") as file:
        file["precious"] = [1, 2, 3]
    return folder


@pytest.mark.parametrize("ranks", [1, 3])
@pytest.mark.parametrize("case", CASES)
def test_refusal(folder, case, ranks):
    words, *causes = CASES[case]
    before = {path: path.read_bytes() for path in folder.iterdir()}
    message = refusal(*words.split(), settings={"campaign.simulator": "slcp"}, ranks=ranks, cwd=folder)
    assert all(cause in message for cause in causes), message
    assert {path: path.read_bytes() for path in folder.iterdir() if path.is_file()} == before
