"""Runs for ever, in a function that only a decorator refers to."""

import functools
import itertools
import time


@functools.lru_cache(maxsize=1)
def tick(count):
    time.sleep(0.01)  # ticks
    return count


print("{}", flush=True)
for number in itertools.count():
    tick(number)
