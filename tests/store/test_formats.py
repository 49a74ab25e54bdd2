"""What a release stored opens whole in every later one. Never remake the files in format_1/."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from databases import datasets
from harness import dawn21


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "stored")


def test_a_database_is_whole_and_can_be_observed_and_extended(folder):
    stored = datasets(folder / "database.h5")
    assert "rows: 45 of 45 done" in dawn21("info", "database.h5", cwd=folder).stdout
    dawn21("observe", "database.h5", "-o", "again.h5", cwd=folder)
    np.testing.assert_allclose(datasets(folder / "again.h5")["data"], stored["data"], rtol=1e-3)
    dawn21("campaign", "--job", "job.ini", "-o", "database.h5", settings={"campaign.samples": 46}, cwd=folder)
    extended = datasets(folder / "database.h5")
    assert extended["done"].all() and np.array_equal(extended["data"][:45], stored["data"])


def test_a_model_gives_the_evidences_that_it_gave(folder):
    dawn21("sbc", "model.h5", "database.h5", "-o", "sbc.h5", cwd=folder)
    assert datasets(folder / "sbc.h5")["log_evidence"] == pytest.approx(
        [-38.29, -37.50, -35.57, -32.49], abs=0.2
    )
