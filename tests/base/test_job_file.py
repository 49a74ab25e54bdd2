"""A job file means the same however it was typed or saved, or is refused with the line and the cause."""

import h5py
import pytest
from harness import dawn21, refusal

CLEAN = "# A title\n[campaign]\nsimulator = slcp\nsamples = 3\n\n[astro]\nf_esc10 = -1.5  # log10\n"
SAME = {
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "capitals": CLEAN.upper(),
    "indented": CLEAN.replace("\n", "\n\t  "),
    "colons": CLEAN.replace(" = ", ": ").replace("#", ";"),
    "typeset": CLEAN.replace(" ", "\u00a0").replace("-", "\u2212"),
    "quoted": CLEAN.replace("slcp", "'slcp'").replace("-1.5", '"-1.5"'),
    "whole keys": "campaign.simulator=slcp\ncampaign.samples=3e0\nastro.f_esc10=-1.5",
}
REFUSED = {
    "empty": (b"", "empty"),
    "utf-16": (CLEAN.encode("utf-16"), "UTF-8"),
    "decimal comma": (CLEAN.replace("1.5", "1,5").encode(), "line 7: astro.f_esc10: '-1,5' is not a number"),
    "twice": ((CLEAN + "f_esc10 = -1").encode(), "line 8: astro.f_esc10 is already set on line 7"),
    "no equals sign": (CLEAN.replace("samples =", "samples").encode(), "line 4: expected"),
    "endless value": (
        b"[telescope]\nlayout = " + b"a" * 10**6,
        "line 2: telescope.layout: the text is longer",
    ),
}


@pytest.mark.parametrize("form", SAME)
def test_forms_of_one_job(tmp_path, form):
    (tmp_path / "job.ini").write_bytes(SAME[form].encode())
    dawn21("campaign", "--job", "job.ini", "-o", "rows.h5", cwd=tmp_path)
    with h5py.File(tmp_path / "rows.h5") as file:
        assert file["data"].shape == (3, 8) and file.attrs["astro.f_esc10"] == -1.5


@pytest.mark.parametrize("fault", REFUSED)
def test_faults(tmp_path, fault):
    content, cause = REFUSED[fault]
    (tmp_path / "job.ini").write_bytes(content)
    message = refusal("campaign", "--job", "job.ini", "--dry-run", cwd=tmp_path)
    assert "job.ini" in message and cause in message
