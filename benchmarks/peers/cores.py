"""A process for each core. One model spread over the cores would gain far less."""

import os
from concurrent.futures import ProcessPoolExecutor

from poolbench.training.memory import keep_freed_memory


def on_all_cores(function, tasks, onednn):
    os.environ.update(
        OMP_NUM_THREADS="1",
        TF_NUM_INTRAOP_THREADS="1",
        TF_NUM_INTEROP_THREADS="1",
        TF_ENABLE_ONEDNN_OPTS=str(int(onednn)),
    )
    keep_freed_memory()  # it helps the peers as it does us
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(pool.map(function, tasks))
