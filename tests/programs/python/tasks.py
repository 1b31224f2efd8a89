"""tasks.py SEED [FLAVOUR]: a random tree of tasks that all wait, and what asyncio says of them."""

import asyncio
import random
import sys
import types

import oracle

chance = random.Random(int(sys.argv[1]))
flavour = sys.argv[2:]
parents = {}
kept = []


def spawn(depth, make=asyncio.create_task, is_awaited=True):
    name = f"job {len(kept)} é" if chance.random() < 0.5 else None
    task = make(work(depth - 1), name=name)
    kept.append(task)
    parents[task] = asyncio.current_task() if is_awaited else None
    return task


async def sleeping(depth):
    await asyncio.sleep(3600)


async def on_future(depth):
    await asyncio.get_running_loop().create_future()


async def nested(depth):
    await work(depth - 1)


async def awaiting(depth):
    await spawn(depth)


async def gathering(depth):
    finished = asyncio.create_task(asyncio.sleep(0))
    await asyncio.gather(spawn(depth), finished, asyncio.gather(spawn(depth), spawn(depth)))


async def grouping(depth):
    async with asyncio.TaskGroup() as group:
        spawn(depth, group.create_task)
        spawn(depth, group.create_task)


async def limited(depth):
    await asyncio.wait_for(spawn(depth), 3600)


async def racing(depth):
    await asyncio.wait([spawn(depth), spawn(depth)], return_when=asyncio.FIRST_COMPLETED)


async def shielding(depth):
    await asyncio.shield(spawn(depth))


async def detaching(depth):
    spawn(depth, is_awaited=False)
    await sleeping(depth)


async def iterating(depth):
    async def numbers():
        yield 1
        await work(depth - 1)

    source = numbers()
    async for _ in source:
        pass


@types.coroutine
def old_style(depth):
    yield from work(depth - 1)


LEAVES = [sleeping, on_future]
WAYS = [nested, awaiting, gathering, grouping, limited, racing, shielding, detaching]
WAYS += [iterating, old_style]


async def work(depth):
    await chance.choice(WAYS if depth > 0 else LEAVES)(depth)


def frames_of(coroutine):
    frames = []
    while coroutine is not None:
        if type(coroutine).__name__ == "async_generator_asend":
            coroutine = frames[0].f_locals["source"]
        prefix = next((p for p in ("cr", "gi", "ag") if hasattr(coroutine, p + "_frame")), None)
        if not prefix:
            break
        frames.insert(0, getattr(coroutine, prefix + "_frame"))
        coroutine = getattr(coroutine, prefix + ("_yieldfrom" if prefix == "gi" else "_await"))
    return frames


def chain_of(task):
    own = [oracle.describe(frame) for frame in frames_of(task.get_coro())] if task else []
    return own and own + chain_of(parents.get(task))


def tell():
    oracle.tell([[task.get_name(), chain_of(task)] for task in asyncio.all_tasks()])


async def main():
    loop = asyncio.get_running_loop()
    if flavour == ["pure"]:
        loop.set_task_factory(lambda loop, work, **_: asyncio.tasks._PyTask(work, loop=loop))
    elif flavour == ["eager"]:
        loop.set_task_factory(asyncio.eager_task_factory)
    kept.extend(asyncio.create_task(way(3)) for way in WAYS[:-1])
    for _ in range(30):
        await asyncio.sleep(0)
    loop.call_soon(tell)
    await sleeping(0)


asyncio.run(main())
