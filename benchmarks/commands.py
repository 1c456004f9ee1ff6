"""Whole commands under a clock, start-up included."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import yaml

from poolbench.project import init


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # of the largest process

    def __str__(self):
        return f"{self.seconds:.1f} s, {self.megabytes:,.0f} MB"


def timed(program, *arguments, cwd=None, cores=None):
    """`program` is one of this environment's. It can import the modules beside this one."""
    paths = filter(None, [str(Path(__file__).parent), os.environ.get("PYTHONPATH")])
    env, allowed = os.environ | {"PYTHONPATH": os.pathsep.join(paths)}, os.sched_getaffinity(0)
    command, start = [Path(sys.executable).with_name(program), *arguments], time.perf_counter()
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(
            list(map(str, command)), cwd=cwd, env=env, stdout=log, stderr=log
        )
        os.sched_setaffinity(process.pid, sorted(allowed)[:cores])
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            log.seek(0)
            sys.exit(log.read()[-3000:])
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)


def project(folder, datasets, experiment, **settings):
    """With one experiment, `study`, on all the data sets."""
    experiments = [{"name": "study", "datasets": list(datasets)} | experiment]
    config = {"datasets": datasets, "experiments": experiments} | settings
    init(folder, yaml.safe_dump(config, sort_keys=False).encode())
    return folder
