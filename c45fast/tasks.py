"""Recursion without a call stack, on as many threads as there are.

A task is a generator. It yields a list of subtasks, and is resumed with the list of their results;
a subtask is another task or a plain function. The newest subtasks run first, so the order is depth
first and only a path's worth of work is ever in memory.
"""

import os
import threading
from collections.abc import Callable, Generator
from itertools import pairwise
from queue import LifoQueue
from typing import Any, TypeAlias, TypeVar

T = TypeVar("T")
Task: TypeAlias = Generator[list[Any], list[Any], T]


def count_threads(n_jobs: int | None) -> int:
    """None and -1 are every core that this process may use, -2 is all but one, and so on."""
    if n_jobs is not None and n_jobs > 0:
        return n_jobs
    affinity = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else os.cpu_count() or 1
    return max(1, cores + 1 + (n_jobs or -1))


def even_ranges(n: int, parts: int) -> list[tuple[int, int]]:
    """`range(n)` cut into at most `parts` ranges of nearly one length."""
    parts = max(1, min(parts, n))
    return list(pairwise(n * part // parts for part in range(parts + 1)))


def pieces(n_rows: int, size: int) -> list[slice]:
    """Runs of this many rows, or of one if it is less."""
    size = max(size, 1)
    return [slice(start, start + size) for start in range(0, n_rows, size)]


def together(calls: list[Callable[[], T]]) -> Task[list[T]]:
    """The results of functions that may run at once."""
    return [calls[0]()] if len(calls) == 1 else (yield calls)


class _Frame:
    __slots__ = ("parent", "results", "slot", "task", "unfinished")

    def __init__(self, task: Any, parent: "_Frame | None", slot: int) -> None:
        self.task, self.parent, self.slot = task, parent, slot
        self.results: Any = None
        self.unfinished = 0


class Workers:
    """Runs one task. With no threads, it runs on the caller's.

    Otherwise the caller only waits, so Ctrl-C reaches it at once; the threads then leave as their
    kernels return. No thread outlives its task, which keeps `fork` safe.
    """

    def __init__(self, n_threads: int) -> None:
        self.n_threads = n_threads
        self._ready: LifoQueue[_Frame | None] = LifoQueue()
        self._lock = threading.Lock()
        self._finished = threading.Event()
        self._result: Any = None
        self._error: BaseException | None = None

    @property
    def may_idle(self) -> bool:
        """Whether a thread that ran out of work now would find none waiting."""
        return self.n_threads > 1 and self._ready.empty()

    def run(self, task: Task[T]) -> T:
        """Run a task and all that it yields, and give its result."""
        self._ready.put(_Frame(task, None, 0))
        if self.n_threads == 0:
            self._work()
        else:
            self._work_on_threads()
        if self._error is not None:
            raise self._error
        result: T = self._result
        return result

    def _work_on_threads(self) -> None:
        threads = [threading.Thread(target=self._work, daemon=True) for _ in range(self.n_threads)]
        try:
            for thread in threads:
                thread.start()
            while not self._finished.wait(0.1):  # an untimed wait ignores Ctrl-C on Windows
                pass
        finally:
            self._finished.set()
            for _ in threads:
                self._ready.put(None)
        for thread in threads:
            thread.join()

    def _work(self) -> None:
        frame = None
        try:
            while not self._finished.is_set():
                frame = frame or self._ready.get()
                frame = frame and self._resume(frame)
        except BaseException as error:
            self._error = error
            self._finished.set()

    def _resume(self, frame: _Frame) -> _Frame | None:
        """Run a frame until it waits or ends, and give the one that this thread goes on with."""
        if callable(frame.task):
            return self._finish(frame, frame.task())
        try:
            subtasks = frame.task.send(frame.results)
        except StopIteration as stop:
            return self._finish(frame, stop.value)
        frame.results, frame.unfinished = [None] * len(subtasks), len(subtasks)
        frames = [_Frame(subtask, frame, slot) for slot, subtask in enumerate(subtasks)]
        subtasks.clear()  # or the waiting task would keep their arguments alive
        for later in frames[:0:-1]:
            self._ready.put(later)
        return frames[0] if frames else frame

    def _finish(self, frame: _Frame, result: Any) -> _Frame | None:
        parent = frame.parent
        if parent is None:
            self._result = result
            self._finished.set()
            return None
        parent.results[frame.slot] = result
        with self._lock:
            parent.unfinished -= 1
            return None if parent.unfinished else parent
