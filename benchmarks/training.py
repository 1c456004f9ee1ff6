"""Time one model's training in poolbench, in plain Keras and in a plain PyTorch loop.

All train the same network from the same weights on the same data, for the same epochs with a
validation pass after each, pinned to the same cores. Each runs in a process of its own. The
peers' settings are chosen first, by a short trial of each. Needs Linux and the benchmark extra.
"""

import argparse
import json
import os
import subprocess
import sys
from itertools import product
from pathlib import Path

CONTENDER = Path(__file__).with_name("contenders.py")
SETTINGS = {
    "poolbench": [{}],
    "keras": [{"xla": xla, "onednn": onednn} for xla, onednn in product([False, True], repeat=2)],
    "torch": [{"onednn": onednn} for onednn in (False, True)],
}
RECORDS = {101: 20_000, 1000: 6000}  # a usual ChIP-seq set, and the paper's simulated ones
POOLING = {
    "motif_cnn": ["max", "expectation", "average"],
    "barcode_cnn": ["max", "hsp", "max_average"],
}
LENGTHS = {"motif_cnn": list(RECORDS), "barcode_cnn": [655]}
TRIAL_BASES = 200_000


def measure(contender: str, **task: object) -> dict:
    command = [sys.executable, CONTENDER, contender, json.dumps(task)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout.splitlines()[-1])


def best_settings(contender: str, task: dict) -> dict:
    trial = task | {"records": TRIAL_BASES // task["length"], "epochs": 2}
    options = SETTINGS[contender]
    if len(options) == 1:
        return options[0]
    return min(options, key=lambda s: measure(contender, **trial, **s)["last_epoch"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cores", type=int, default=1)
    parser.add_argument("--epochs", type=int, default=12, help="patience 10 stops at 11 or later")
    parser.add_argument("--kernels", type=int)
    parser.add_argument("--model", choices=POOLING, default="motif_cnn")
    parser.add_argument("--lengths", type=int, nargs="+")
    parser.add_argument("--pooling", nargs="+", help="any that networks.py has")
    arguments = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: arguments.cores])

    print(
        "| Length | Pooling | poolbench, s | Keras, s | PyTorch, s | Speed-up | Last epoch alone |"
    )
    print("|---|---|---|---|---|---|---|")
    details, model = [], arguments.model
    for length, pooling in product(
        arguments.lengths or LENGTHS[model], arguments.pooling or POOLING[model]
    ):
        task = {"model": model, "length": length, "pooling": pooling, "kernels": arguments.kernels}
        chosen = {name: best_settings(name, task) for name in SETTINGS}
        task |= {"records": RECORDS.get(length, 6000), "epochs": arguments.epochs}
        measure("poolbench", **task | {"records": 100, "epochs": 1})  # fills Numba's disk cache
        results = {name: measure(name, **task, **settings) for name, settings in chosen.items()}
        ours, *peers = results.values()
        times = [f"{result['seconds']:.1f}" for result in results.values()]
        ratios = [f"{min(p[k] for p in peers) / ours[k]:.1f}x" for k in ("seconds", "last_epoch")]
        print("| " + " | ".join([str(length), pooling, *times, *ratios]) + " |", flush=True)
        for name, result in results.items():
            losses = f"{result['losses'][0]:.4f} to {result['losses'][-1]:.4f}"
            details.append(f"{length} {pooling} {name} {chosen[name]}: training loss {losses}")
    print("", *details, sep="\n")


if __name__ == "__main__":
    main()
