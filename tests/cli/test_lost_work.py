"""No command destroys an input, a user's own file or finished work."""

import shutil

import h5py
import pytest
from databases import LIGHTCONES, SLCP, STUDY, datasets, started, wait_until
from harness import dawn21, refusal

JOB = SLCP | {"campaign.samples": 300, "train.layers": 2, "train.width": 16, "train.max_epochs": 3}
JOB |= {"infer.samples": 50, "infer.live_points": 50, "sbc.cases": 2}
OBSERVATION = "1,2,0,1,2,1,0,3\n"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    dawn21("run", "-o", folder, settings=JOB)
    return folder


@pytest.fixture
def folder(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "run")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "words, name",
    [("campaign", "database.h5"), ("sbc model.h5 database.h5", "sbc.h5")],
)
def test_overwrite_keeps_the_rows_of_the_same_unfinished_job(folder, words, name):
    whole = datasets(folder / name)["done"]
    with h5py.File(folder / name, "r+") as file:
        file["done"][-1] = 0
        file.attrs["kept"] = 1
    for kept in True, False:  # the second time it is finished, and so is made afresh
        dawn21(*words.split(), "-o", name, "--overwrite", settings=JOB, cwd=folder)
        with h5py.File(folder / name) as file:
            assert ("kept" in file.attrs) == kept and (file["done"][:] == whole).all()


def test_overwrite_keeps_the_models_of_the_same_stopped_training(folder):
    job = JOB | {"train.estimator": "varying-var, maf", "train.checkpoint_seconds": 0}
    job |= {"train.max_epochs": 60, "train.patience": 1000}
    words = "train", folder / "database.h5", "-o", folder / "model.h5", "--overwrite"
    with started(folder, *words, settings=job) as training:
        wait_until((folder / "model.maf.h5.checkpoint").exists)
        training.terminate()
        assert training.wait() == 75
    first = (folder / "model.varying-var.h5").stat().st_mtime_ns
    dawn21(*words, settings=job)
    assert (folder / "model.varying-var.h5").stat().st_mtime_ns == first
    assert (folder / "model.maf.h5").exists()


@pytest.mark.parametrize(
    "words, victim",
    [
        ("prior -o mine.csv --set prior.source=mine.csv", "mine.csv"),
        ("campaign -o link --set telescope.layout=mine.csv", "mine.csv"),
        ("simulate -o mine.h5 --set box.initial_density=link", "mine.h5"),
        ("prior -o job.ini --job job.ini", "job.ini"),
        ("prior -o new --job new.partial", "new.partial"),
        ("train database.h5 -o new.h5 --job new.h5.checkpoint", "new.h5.checkpoint"),
        ("infer model.h5 observation.csv -o chain.txt --set prior.source=chain_1.txt", "chain.paramnames"),
        ("prior -o chain_2.txt --set prior.source=chain_1.txt", "chain_2.txt"),
        ("infer model.h5 observation.csv -o link --set prior.source=chain_1.txt", "chain_12.txt"),
        ("observe cone.h5 -o power.csv --set telescope.layout=link", "power.cylindrical.csv"),
        ("merge new.h5.lightcones/row_0.h5 -o new.h5", "new.h5.lightcones/row_0.h5"),
        ("sbc model.h5 database.h5 -o new.h5 --job job.ini --set sbc.table=link", "job.ini"),
        ("run -o . --set prior.source=posterior.csv", "posterior.csv"),
        ("study -o . --set box.initial_density=cube.h5", "cube.h5"),
    ],
)
def test_no_output_destroys_an_input(folder, words, victim):
    (folder / victim).parent.mkdir(exist_ok=True)
    for name in victim, "chain_1.txt":
        (folder / name).write_text("# mine\n")
    (folder / "link").symlink_to(victim)
    before = contents(folder)
    assert "both an input" in refusal(*words.split(), "--overwrite", cwd=folder)
    assert contents(folder) == before


def test_a_users_observation_is_never_passed_over_or_deleted(folder, tmp_path):
    for home in folder, tmp_path:  # in place of a mock, and in a new folder
        own = home / "observation.csv"
        own.write_text(OBSERVATION)
        for flag in "--quiet", "--overwrite", "--dry-run":
            assert "infer.observation" in refusal("run", "-o", home, flag, settings=JOB)
    own = folder / "observation.csv"
    for named in own, tmp_path / "observation.csv":
        dawn21("run", "infer", "-o", folder, "--overwrite", settings=JOB | {"infer.observation": named})
        assert own.read_text() == OBSERVATION


def test_a_users_other_files_are_kept(tmp_path):
    taken, free = ["posterior.csv", "sbc.h5", "truth.csv"], ["posterior.notes.csv", "sbc.ini", "model.old.h5"]
    for name in taken + free:
        (tmp_path / name).write_text(name)
    assert "name of a result" in refusal("run", "-o", tmp_path, settings=JOB)
    assert not (tmp_path / "database.h5").exists()
    dawn21("run", "-o", tmp_path, "--overwrite", settings=JOB)
    dawn21("run", "campaign", "-o", tmp_path, "--overwrite", settings=JOB | {"campaign.seed": 2})
    assert all((tmp_path / name).read_text() == name for name in free)
    assert {name.encode() for name in taken} <= set(contents(tmp_path).values())


def test_no_side_file_outlives_its_result(tmp_path):
    job = LIGHTCONES | {"campaign.samples": 1, "campaign.lightcones": 0}
    dawn21("campaign", "-o", "db.h5", settings=job, cwd=tmp_path)
    words = "observe", "db.h5.lightcones/row_0.h5", "-o", "power.csv"
    dawn21(*words, settings=job | {"telescope.cylindrical_bins": 2}, cwd=tmp_path)
    (tmp_path / "power.csv").unlink()
    assert "power.cylindrical.csv" in refusal(*words, settings=job, cwd=tmp_path)
    dawn21(*words, "--overwrite", settings=job, cwd=tmp_path)
    assert not (tmp_path / "power.cylindrical.csv").exists()
    (tmp_path / "db.h5").rename(tmp_path / "moved.h5")
    assert "db.h5.lightcones" in refusal("campaign", "-o", "db.h5", settings=SLCP, cwd=tmp_path)
    dawn21("merge", "moved.h5", "-o", "db.h5", "--overwrite", cwd=tmp_path)
    assert not (tmp_path / "db.h5.lightcones").exists()


@pytest.mark.parametrize(
    "words, table",
    [
        ("sbc model.h5 database.h5 -o new.h5", "nowhere/table.csv"),
        ("sbc model.h5 database.h5 -o new.h5", "./new.h5"),
        ("sbc model.h5 database.h5 -o new.h5", "."),
        ("run -o new", "new/posterior.csv"),
    ],
)
def test_a_table_that_cannot_be_written_is_refused_at_once(folder, words, table):
    assert "sbc.table" in refusal(
        *words.split(), "--dry-run", settings=JOB | {"sbc.table": table}, cwd=folder
    )


@pytest.mark.parametrize(
    "changes, cause",
    [
        ({"study.realisations": 4}, "study.realisations"),
        ({"campaign.samples": 100}, "10% of the simulations"),
        ({"train.flow_layers": 16, "train.width": 2048, "train.layers": 1}, "weights"),
    ],
)
def test_a_study_refuses_at_once_what_a_later_stage_would(tmp_path, changes, cause):
    for flag in "--dry-run", "--quiet":
        assert cause in refusal("study", "-o", tmp_path / "new", flag, settings=STUDY | changes)
    assert not list(tmp_path.iterdir())


def test_merge_does_not_hide_failed_rows(folder):
    with h5py.File(folder / "database.h5", "r+") as file:
        file["done"][3], file["failure"][3] = 0, b"diverged"
    words = "merge", "database.h5", "-o", "merged.h5"
    assert "1 row(s) failed" in refusal(*words, cwd=folder)
    dawn21(*words, overrides={"train.accept_failed_rows": "yes"}, cwd=folder)
    with h5py.File(folder / "merged.h5") as file:
        assert file.attrs["train.accept_failed_rows"] == "yes" and len(file["done"]) == 299
