"""The blocks of docs/python.md run as they stand, one after another, and give right answers."""

import re
import subprocess

from harness import ENVIRONMENT, ROOT, python_with_packages

CHECKS = r"""
mean, spread = posterior.samples.mean(axis=0), posterior.samples.std(axis=0)
assert np.all(np.abs(mean - [-1.1, 40.2]) < 4 * spread) and spread[1] < 0.5 * database.theta[:, 1].std()
assert np.all(np.abs(walked.mean(axis=0) - mean) < 0.3 * spread)
assert np.allclose(walked.std(axis=0), spread, rtol=0.25)
assert chains.parLabel("l_x").startswith(r"\log_{10}(L_\mathrm{X}")
assert np.allclose(chains.getMeans(), mean)
assert abs(gaussian.log_evidence - np.log(0.005 * np.pi)) < 4 * gaussian.log_evidence_error
"""


def test_the_tutorial(tmp_path):
    blocks = re.findall(r"^```python\n(.*?)^```", (ROOT / "docs" / "python.md").read_text(), re.M | re.S)
    script = "".join(["import numpy; numpy.random.seed(1)  # emcee's\n", *blocks, CHECKS])
    subprocess.run([python_with_packages(), "-c", script], cwd=tmp_path, env=ENVIRONMENT, check=True)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["corner.png", "lightcone.png"]
