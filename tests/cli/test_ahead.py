import threading

import pytest

from c45fast.cli.ahead import ahead


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_an_error_comes_after_the_items_before_it(n_jobs):
    def items():
        yield from range(3)
        raise KeyError

    found = []
    with pytest.raises(KeyError):
        found.extend(ahead(items(), n_jobs))
    assert found == [0, 1, 2]


def test_it_is_one_item_ahead_and_leaves_without_waiting():
    asked, released, made = threading.Event(), threading.Event(), []

    def items():
        yield "first"
        asked.set()
        made.append(released.wait(30))
        yield "second"

    stream = ahead(items(), 2)
    assert next(stream) == "first"
    assert asked.wait(30)
    stream.close()
    assert not made
    released.set()
