"""Where -o can lead."""

import subprocess

from harness import ENVIRONMENT, command_line, dawn21

DRAWS = {"prior.source": "flat", "campaign.samples": 3}


def test_standard_output_is_added_to_a_log_and_never_replaces_it(tmp_path):
    log = tmp_path / "log"
    log.write_text("before\n")
    with log.open("a") as out:
        command = command_line("prior", "-o", "/dev/stdout", "--overwrite", settings=DRAWS)
        subprocess.run(command, env=ENVIRONMENT, stdout=out, check=True)
    assert log.read_text() == "before\n" + dawn21("prior", "-o", "/dev/stdout", settings=DRAWS).stdout


def test_replacing_a_file_keeps_its_link_and_its_permissions(tmp_path):
    target, link = tmp_path / "target.csv", tmp_path / "link.csv"
    target.write_text("old\n")
    target.chmod(0o600)
    link.symlink_to(target)
    dawn21("prior", "-o", link, "--overwrite", settings=DRAWS)
    assert link.is_symlink() and target.read_text().startswith("f_star10,")
    assert target.stat().st_mode & 0o777 == 0o600
