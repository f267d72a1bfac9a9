import gc
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from c45fast._kernels.memory import Slab


def test_a_slab_gives_no_block_twice_when_a_collection_lets_another_thread_in():
    slab, byte, blocks, slices = Slab(2**22), np.dtype(np.uint8), [], []

    def cut():
        blocks.append(slab.empty(64, byte))

    with ThreadPoolExecutor(1) as other:
        other.submit(cut).result()
        thresholds = gc.get_threshold()
        gc.callbacks.append(lambda *_: slices.append(other.submit(cut).result()))
        try:
            for i in range(300):
                slices.append(slice(i))  # takes CPython's spare slice, so that the next is new
                gc.set_threshold(gc.get_count()[0] + i % 3)
                cut()
                gc.set_threshold(*thresholds)
        finally:
            gc.callbacks.pop()
    assert len({block.ctypes.data for block in blocks}) == len(blocks)
