"""damage.py HOW SEED: overwrites a part of its own interpreter's state, and sleeps."""

import asyncio
import ctypes
import gc
import json
import random
import sys
import threading
import time

import oracle

how, chance = sys.argv[1], random.Random(int(sys.argv[2]))
at = json.loads(sys.argv[3])
writes = []


class Node:
    def __init__(self):
        self.next = self


def word(address):
    return ctypes.c_uint64.from_address(address)


def frame_of(generator):
    return id(generator) + at["generator_frame"]


def sleeper(text, items, table, node, members):
    yield time.sleep(3600)


def outer(inner):
    yield from inner


async def leaf(lock):
    async with lock:
        await asyncio.sleep(3600)


async def branch(lock):
    await asyncio.gather(leaf(lock), leaf(lock))


def scramble(objects):
    """Each gets a word that is null, huge, its own address, or another's."""
    for each in objects:
        place = id(each) + 8 * chance.randrange(1, max(type(each).__basicsize__ // 8, 3) + 4)
        others = [0, 8, 2**63 - 8, 2**64 - 1, 2**31 - 1, id(each), id(chance.choice(objects))]
        writes.append((word(place), chance.choice(others)))


gc.disable()
loop = asyncio.new_event_loop()
for _ in range(8):
    loop.create_task(branch(asyncio.Lock()))
threading.Thread(target=loop.run_forever, daemon=True).start()
values = ["a text" * 2, [1.5, [2**70]], {"key": (1, 2)}, Node(), {1, 2, 3}]
inner = sleeper(*values)
top = outer(inner)
threading.Thread(target=next, args=[top], daemon=True).start()
oracle.wait_until_others_sleep()

if how == "cycle":
    writes.append((word(frame_of(top) + at["frame_previous"]), frame_of(inner)))
elif how == "link":
    writes.append((word(frame_of(top) + at["frame_previous"]), 0x10))
elif how == "code":
    writes.append((word(frame_of(top) + at["frame_code"]), id(values)))
elif how == "values":
    writes.append((word(id(values[0]) + at["object_type"]), 0x18))
    writes.append((word(id(values[1]) + at["object_size"]), 2**40))
    writes.append((word(id(values[2]) + at["dict_keys"]), 0))
else:
    tasks = list(asyncio.all_tasks(loop))
    scramble([*values, inner, top, sleeper.__code__, sleeper.__code__.co_linetable])
    scramble([part for task in tasks for part in (task, task.get_coro(), task._fut_waiter)][::2])
print("{}", flush=True)
sleep = time.sleep
for place, value in writes:
    place.value = value
sleep(3600)
