"""Sharing the columns of a long table, or the rows of a long file, among threads."""

from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import Any, TypeVar

from c45fast.errors import DataError
from c45fast.tasks import Task, Workers, count_threads, together

_ROWS_FOR_THREADS = 50_000

Key = TypeVar("Key")
Result = TypeVar("Result")


def for_each_column(
    work: Callable[[Key], Result], keys: Collection[Key], rows: int
) -> list[Result]:
    """Some work on each column, on threads if they are long. The first column's fault is raised."""
    if rows < _ROWS_FOR_THREADS or len(keys) < 2:
        return list(map(work, keys))

    def attempt(key: Key) -> Any:
        try:
            return work(key)
        except DataError as fault:
            return fault

    calls: list[Callable[[], Any]] = [partial(attempt, key) for key in keys]
    results = Workers(min(count_threads(None), len(calls))).run(together(calls))
    for result in results:
        if isinstance(result, DataError):
            raise result
    return results


def for_each_as_it_comes(
    work: Callable[[Key], Result], items: Iterator[Key], on_threads: bool
) -> list[Result]:
    """Some work on each item. While one thread works on an item, another fetches the next."""
    results: list[Any] = []
    Workers(count_threads(None) if on_threads else 0).run(_onwards(work, items, results))
    return results


def _onwards(work: Callable[[Key], Any], items: Iterator[Key], results: list[Any]) -> Task[None]:
    if (item := next(items, None)) is not None:
        i = len(results)
        results.append(None)
        results[i], _ = yield [partial(work, item), _onwards(work, items, results)]
