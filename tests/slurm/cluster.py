"""A private SLURM of one node, on loopback, with its own daemons."""

import getpass
import os
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from databases import wait_until
from harness import ENVIRONMENT

CONFIGURATION = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={home}/munge.socket
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
ReturnToService=2
NodeName={host} NodeAddr=127.0.0.1 CPUs=4
PartitionName=main Nodes=ALL Default=YES State=UP
PartitionName=other Nodes=ALL State=UP
"""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Cluster:
    def __init__(self, home):
        self.host = socket.gethostname().partition(".")[0]
        # Nothing may lead these commands to a real cluster.
        inherited = {
            k: v for k, v in ENVIRONMENT.items() if not k.startswith(("SLURM", "SBATCH", "SQUEUE", "SCANCEL"))
        }
        path = os.environ["PATH"] + ":/usr/sbin"
        self.environment = inherited | {"SLURM_CONF": f"{home}/slurm.conf", "PATH": path}

    def run(self, *words, **options):
        return subprocess.run(words, env=self.environment, capture_output=True, text=True, **options)

    def ask(self, *words):
        return self.run(*words, check=True).stdout

    def jobs(self, states="pending,running,completing"):
        return self.ask("squeue", "--noheader", "--format=%i", f"--states={states}").split()

    def clear(self):
        wait_until(lambda: not self.ask("scancel", "--user", getpass.getuser()) and not self.jobs())

    @contextmanager
    def daemon(self, *words):
        with subprocess.Popen(words, env=self.environment) as process:
            try:
                yield
            finally:
                process.terminate()


@contextmanager
def loopback_cluster():
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        cluster = Cluster(home)
        text = CONFIGURATION.format(
            host=cluster.host, user=getpass.getuser(), home=home, ports=[free_port(), free_port()]
        )
        (home / "slurm.conf").write_text(text)
        (home / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")  # it is loaded, though not used
        (home / "state").mkdir()
        (home / "spool").mkdir()
        cluster.ask("mungekey", "--create", f"--keyfile={home}/munge.key")
        files = [f"--{kind}-file={home}/munge.{kind}" for kind in ("key", "pid", "seed")]
        stack.enter_context(
            cluster.daemon("munged", "--foreground", "--force", f"--socket={home}/munge.socket", *files)
        )
        wait_until((home / "munge.socket").exists)
        stack.enter_context(cluster.daemon("slurmctld", "-D"))
        stack.enter_context(cluster.daemon("slurmd", "-D"))
        wait_until(lambda: "idle" in cluster.run("sinfo").stdout, seconds=60)
        stack.callback(cluster.clear)
        yield cluster
