"""Reading a batch while the one before it is answered and written."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from c45fast.tasks import count_threads

T = TypeVar("T")


def ahead(items: Iterator[T], n_jobs: int | None) -> Iterator[T]:
    """The same items and errors. A thread makes each item while the one before it is used."""
    if count_threads(n_jobs) == 1:
        yield from items
        return
    thread = ThreadPoolExecutor(1)
    try:
        coming = thread.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = thread.submit(next, items, None)
            yield item
    finally:
        thread.shutdown(wait=False)  # it may be waiting for standard input
