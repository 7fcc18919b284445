"""Prints the steps a second of bomber for four under random actions. A step is one tick of one game.

On Linux it keeps itself and the program to one core. BenchmarkEnvBatch runs it beside the bare game.
"""

import os
import sys
import time

import numpy as np

import understudy

GAMES, STEPS = 128, 4000

if sys.platform == "linux":
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
random = np.random.default_rng(1)
with understudy.Batch("bomber", GAMES, players=4) as batch:
    batch.reset(1)
    began = time.perf_counter()
    for _ in range(STEPS):
        batch.step(random.integers(len(batch.action_names), size=(GAMES, 4)))
    print(round(GAMES * STEPS / (time.perf_counter() - began)))
