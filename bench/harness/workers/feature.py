"""The worker for the sweep: `feature FOLDER SCRATCH JOB...`. A job's time is said as `fit`."""

import os
import sys
import warnings
from functools import partial
from inspect import signature
from pathlib import Path

from harness.features import JOBS
from harness.supplies import Supplies
from harness.workers import say
from harness.workers.library import timed

BRIEF = 1  # seconds; such a job is run again, as a first call pays for imports and fresh memory
FEWEST_CALLS, MOST_CALLS = 3, 31


def main(folder: str, scratch: str, *names: str) -> None:
    """Time each job on the folder's table."""
    warnings.simplefilter("ignore")
    supplies = Supplies(Path(folder), Path(scratch))
    for name in names:
        work = JOBS[name].work
        call = partial(work, *(getattr(supplies, need) for need in signature(work).parameters))
        say("start")
        before = sum(os.times()[:4])
        seconds = timed(call)[0]
        cpu = sum(os.times()[:4]) - before
        calls = min(max(int(BRIEF / seconds), FEWEST_CALLS), MOST_CALLS)
        say("fit", timed(call, calls)[0] if seconds < BRIEF else seconds)
        say("cpu", cpu)
        say("done")


if __name__ == "__main__":
    main(*sys.argv[1:])
