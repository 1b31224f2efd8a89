"""stacks.py SEED: threads that each sleep at the end of a random chain of calls."""

import contextlib
import functools
import random
import sys
import threading
import time

import oracle
import probe


def go_on(rest):
    return rest[0](rest[1:]) if rest else time.sleep(3600)


def plain(rest):
    größe = len(rest)
    return größe, go_on(rest)


def through_c(rest):
    return probe.call_back(functools.partial(called_from_c, rest))


def called_from_c(rest):
    return go_on(rest)


def sorting(rest):
    return sorted([rest], key=lambda each: go_on(each))


def comprehension(rest):
    return [go_on(each) for each in [rest]]


def generator(rest):
    def inner():
        yield go_on(rest)

    def outer():
        yield from inner()

    for _ in outer():
        pass


def coroutine(rest):
    async def inner():
        go_on(rest)

    async def outer():
        await inner()

    outer().send(None)


def thrown_into(rest):
    def inner():
        try:
            yield
        finally:
            go_on(rest)

    def outer():
        yield from inner()

    started = outer()
    next(started)
    started.throw(KeyError())


def managed(rest):
    @contextlib.contextmanager
    def manager():
        yield go_on(
            rest,
        )

    with manager():
        pass


def evaluated(rest):
    exec("class Made:\n  made = go_on(rest)", {"go_on": go_on, "rest": rest})


class Shop:
    def __init__(self, rest):
        self.rest = rest
        if rest is not None:
            self.stock

    @property
    def stock(self):
        return go_on(self.rest)


def constructed(rest):
    # Often enough for the call to be specialised.
    for each in [None] * 100 + [rest]:
        Shop(each)


WAYS = [plain, through_c, sorting, comprehension, generator, coroutine]
WAYS += [thrown_into, managed, evaluated, constructed]

chance = random.Random(int(sys.argv[1]))
chains = [WAYS] + [chance.choices(WAYS, k=chance.randrange(12)) for _ in range(5)]
threads = [threading.Thread(target=go_on, args=[chain], daemon=True) for chain in chains]
for thread in threads:
    thread.start()
oracle.wait_until_others_sleep()
frames = sys._current_frames()
oracle.tell({thread.native_id: oracle.stack_of(frames[thread.ident]) for thread in threads})
time.sleep(3600)
