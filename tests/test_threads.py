"""The library beside its caller's own threads and processes."""

import os
import subprocess
import sys

import pytest

from hopmap.runtime.threads import thread_map

SCRIPT = """
import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from threadpoolctl import threadpool_info

import hopmap

def density(seed):
    points = np.random.default_rng(0).standard_normal((4000, 12))
    return hopmap.analyze(points=points, compute=["density"]).log_density

def pools():
    return {pool["filepath"]: pool["num_threads"] for pool in threadpool_info()}

before, alone = pools(), density(0)
with ThreadPoolExecutor(3) as threads:
    assert all(np.array_equal(each, alone) for each in threads.map(density, range(3)))
assert before.items() <= pools().items()
with multiprocessing.get_context("fork").Pool(2) as children:
    assert all(np.array_equal(each, alone) for each in children.map(density, range(2)))
"""


def test_threads_and_forked_children_get_the_same_answer_and_leave_blas_alone():
    threads = dict.fromkeys(["NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "2")
    run = subprocess.run([sys.executable, "-c", SCRIPT], env=os.environ | threads, timeout=200)
    assert run.returncode == 0


def test_maps_nest_keep_their_order_and_pass_errors_on():
    sums = thread_map(lambda count: sum(thread_map(abs, range(count))), range(40))
    assert sums == [count * (count - 1) // 2 for count in range(40)]
    with pytest.raises(ZeroDivisionError):
        thread_map(lambda divisor: 1 / divisor, range(-50, 50))
