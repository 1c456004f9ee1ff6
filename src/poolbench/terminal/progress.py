"""Models done out of total, and an estimate of the time left."""

from collections import defaultdict
from collections.abc import Container, Mapping
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

from poolbench.config.bundles import Bundle
from poolbench.config.costs import FIXED_KERNELS


class Job(NamedTuple):
    data: str
    bundle: Bundle
    stored: Container[str]  # keys of the cells that are known to need no training


class Progress:
    """A cell's work is taken to grow with its data set's size and its kernel count.

    Each method has its own pace, in seconds per unit of work; until it shows, the mean serves.
    Start-up is timed apart from training, as it does not grow with the work.
    """

    def __init__(self, jobs: Mapping[str, Job]) -> None:
        self._jobs = jobs
        self._left = {
            name: {
                key: (cell.pooling, (cell.kernels or 0) + FIXED_KERNELS)
                for cell, key in zip(job.bundle.cells, job.bundle.keys, strict=True)
                if key not in job.stored
            }
            for name, job in jobs.items()
        }
        self._worked: dict[str, float] = defaultdict(float)
        self._seconds: dict[str, float] = defaultdict(float)
        self._overheads: dict[str, list[float]] = {}  # of each job's stacks; the first starts it
        self._screened: dict[str, set[int]] = defaultdict(set)
        self._screening = ""
        self.total = sum(len(job.bundle.cells) for job in jobs.values())
        self.done = self.reused = self.total - sum(map(len, self._left.values()))

    def add(self, job: str, cell: str, seconds: float, training: float, reused: bool) -> None:
        """A cell is done after `seconds`, of which `training` went on its epochs."""
        if cell not in self._left.get(job, {}):
            return
        method, work = self._left[job].pop(cell)
        self.done += 1
        self.reused += reused
        if not reused:
            self._worked[method] += work * (_size(self._jobs[job].data) or 1)
            self._seconds[method] += training
            overheads = self._overheads.setdefault(job, [])
            # A stack's first cell reports the time of all, and the others then take theirs back.
            earlier = overheads.pop() if overheads and seconds < training else 0
            overheads.append(earlier + seconds - training)

    def screen(self, screened: str, promoter: int, total: int) -> None:
        self._screened[screened].add(promoter)
        done = len(self._screened[screened])
        self._screening = f"{screened}: {done}/{total} promoters screened; " * (done < total)

    def line(self, elapsed: float) -> str:
        text = f"{self._screening}{self.done}/{self.total} models done"
        if self.reused:
            text += f" ({self.reused} from earlier runs)"
        if self.done >= self.total:
            return f"{text} in {duration(elapsed)}"
        if self.done == self.reused:
            return f"{text}, working out the time left"
        return f"{text}, about {duration(self._time_left(elapsed))} left"

    def _time_left(self, elapsed: float) -> float:
        sizes = {data: _size(data) for data in {job.data for job in self._jobs.values()}}
        usual_size = fmean([size for size in sizes.values() if size] or [1])
        paces = {label: self._seconds[label] / work for label, work in self._worked.items()}
        starts = [overheads[0] for overheads in self._overheads.values()]
        idle = sum(map(sum, self._overheads.values()))
        usual_pace, per_job = fmean(paces.values()), median(starts)
        later_cells = self.done - self.reused - len(starts)
        per_cell, seconds = (idle - sum(starts)) / max(later_cells, 1), []
        for name, (data, _, _) in self._jobs.items():
            if cells := self._left[name]:
                pace = sum(work * paces.get(method, usual_pace) for method, work in cells.values())
                overhead = per_cell * len(cells) + per_job * (name not in self._overheads)
                seconds.append(pace * (sizes[data] or usual_size) + overhead)
        spent = sum(self._seconds.values()) + idle
        return max(sum(seconds) * elapsed / spent, *seconds, 1)


def _size(data: str) -> int | None:
    try:
        return Path(data).stat().st_size
    except OSError:  # not prepared yet
        return None


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
