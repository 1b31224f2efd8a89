"""Threads and tasks that wait for one thing each, some of them in deadlocks."""

import asyncio
import concurrent.futures
import queue
import sys
import threading
import time

import oracle

ledger, journal = threading.Lock(), threading.RLock()
both_hold = threading.Barrier(2)
permits = threading.Semaphore()
turn = threading.Condition()


class Shop:
    def __init__(self):
        self.opened = threading.Event()
        self.orders = {"new": queue.Queue()}

    def await_opening(self):
        self.opened.wait(3600)

    def take_order(self):
        self.orders["new"].get()


def post():
    with ledger:
        both_hold.wait()
        with journal:
            pass


def audit():
    journal.acquire()
    both_hold.wait()
    with ledger:
        pass


def latecomer():
    ledger.acquire(timeout=3600)


def use_permit():
    with permits:
        time.sleep(3600)


def want_permit():
    with permits:
        pass


def await_turn():
    with turn:
        turn.wait()


def keep_turn():
    with turn:
        time.sleep(3600)


def want_turn():
    with turn:
        pass


def take_simply(inbox):
    inbox.get()


def await_result(promise):
    promise.result()


def join_poster(poster):
    poster.join()


def start(target, *arguments):
    thread = threading.Thread(target=target, args=arguments, daemon=True)
    thread.start()
    oracle.wait_until_others_sleep()
    return thread


async def transfer(source, target):
    async with source:
        await asyncio.sleep(0)
        async with target:
            pass


async def refund(source, target):
    async with source:
        await asyncio.sleep(0)
        await target.acquire()


async def impatient(source, target):
    async with asyncio.timeout(1800):
        await transfer(source, target)


async def supervise(state):
    async with state:
        await asyncio.gather(child(state), nap())


async def child(state):
    async with state:
        pass


async def ping(others):
    await asyncio.sleep(0)
    await others["pong"]


async def pong(others):
    await others["ping"]


async def nap():
    await asyncio.sleep(1000)


async def consume(jobs):
    await jobs.get()


async def bounded(ready):
    await asyncio.wait_for(await_ready(ready), 2000)


async def await_ready(ready):
    await ready.wait()


async def await_change(changed):
    async with changed:
        await changed.wait()


async def use_slot(slots):
    async with slots:
        await asyncio.Future()


async def want_slot(slots):
    await slots.acquire()


async def serve(reader, writer):
    await reader.readline()


async def flood(writer):
    writer.write(bytes(64 << 20))
    await writer.drain()


async def reap(process):
    await process.wait()


async def read_output(process):
    await process.stdout.read()


async def main():
    left, right, up, down, state = (asyncio.Lock() for _ in range(5))
    slots, others = asyncio.Semaphore(), {}
    servers = [await asyncio.start_server(way, "127.0.0.1") for way in (serve, use_connection)]
    ports = [server.sockets[0].getsockname()[1] for server in servers]
    writers = [(await asyncio.open_connection("127.0.0.1", port))[1] for port in ports]
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec("cat", stdin=pipe, stdout=pipe)
    jobs = [transfer(left, right), refund(right, left), impatient(up, down), transfer(down, up)]
    jobs += [supervise(state), consume(asyncio.Queue()), bounded(asyncio.Event())]
    jobs += [await_change(asyncio.Condition()), use_slot(slots), want_slot(slots)]
    jobs += [flood(writers[1]), reap(process), read_output(process), ping(others), pong(others)]
    others.update((job.__name__ + "+" * (job is jobs[0]), asyncio.create_task(job)) for job in jobs)
    await asyncio.sleep(0.2)
    facts = {"port": ports[0], "child": process.pid}
    asyncio.get_running_loop().call_soon(oracle.tell, facts)
    await servers[0].serve_forever()


async def use_connection(reader, writer):
    writer.transport.pause_reading()
    kept.append(writer)


kept = []
if sys.argv[1] == "tasks":
    asyncio.run(main())

shop = Shop()
first = start(post)
for each in (audit, latecomer, use_permit, want_permit, await_turn, keep_turn, want_turn):
    start(each)
start(shop.await_opening)
start(shop.take_order)
start(take_simply, queue.SimpleQueue())
start(await_result, concurrent.futures.Future())
start(join_poster, first)
oracle.tell({})
time.sleep(3600)
