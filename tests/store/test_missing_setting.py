"""A file from before a setting existed counts as made with that setting's default."""

import h5py
from harness import dawn21, refusal

JOB = {"box.cells": 16, "box.length": 64, "physics.snapshot_step": 1.1}


def test_a_missing_setting_is_its_default(tmp_path):
    words = "campaign", "-o", tmp_path / "rows.h5"
    dawn21(*words, settings=JOB | {"campaign.samples": 1})
    with h5py.File(tmp_path / "rows.h5", "r+") as file:
        del file.attrs["physics.shell_band"]
    message = refusal(*words, settings=JOB | {"campaign.samples": 2, "physics.shell_band": 9})
    assert "physics.shell_band = 8, not 9" in message
    dawn21("observe", tmp_path / "rows.h5", "-o", tmp_path / "again.h5")
    dawn21(*words, settings=JOB | {"campaign.samples": 2})
    with h5py.File(tmp_path / "rows.h5") as file:
        assert file["done"][:].astype(bool).tolist() == [True, True]
