"""Code to stop in and to step through. With `trace`, it tells which lines of `tour` run."""

import asyncio
import contextlib
import sys

import probe

TAX = 3


class Shop:
    def __init__(self, name):
        self.name = name  # opens
        self.sold = []

    def sell(self, item, price):
        total = price + TAX  # sells
        self.sold.append(item)
        return total


def countdown(start):
    while start:  # counts
        yield start
        start -= 1


def refuse(reason):
    raise ValueError(reason)  # refuses


def relay(reason):
    refuse(reason)


def descend(depth):
    if depth:
        descend(depth - 1)  # descends
    return depth


def tour():
    shop = Shop("corner")  # begins the tour
    for count in countdown(3):
        shop.sell("tea", count)
    try:
        relay("closed")  # is refused
    except ValueError:  # handles it
        count = 0
    finally:
        count += 1  # cleans up
    with contextlib.suppress(KeyError):
        {}["missing"]
    ordered = sorted([2, 1], key=descend)
    squares = [each * each for each in range(200_000)]
    doubled = probe.twice(len(squares))  # calls C
    probe.call_back(called_back)  # is called back
    descend(3)  # recurses
    return ordered, doubled


def called_back():
    return TAX  # in the callback


def restock(shop):
    for count in range(300):
        price = count
        price = shop.sell("jam", price)  # restocks


async def fetch(key):
    await asyncio.sleep(0.01)  # fetches
    return key * 2  # has fetched


async def handle(key):
    value = await fetch(key)  # handles a request
    return value  # has handled


async def serve():
    await asyncio.gather(*map(handle, range(3)))


def trace(frame, event, argument):
    if frame.f_code.co_filename == __file__ and frame.f_code.co_name != "<listcomp>":
        if event == "line" and lines[-1:] != [[frame.f_code.co_qualname, frame.f_lineno]]:
            lines.append([frame.f_code.co_qualname, frame.f_lineno])
        return trace


def main():
    tour()  # tours
    restock(Shop("depot"))
    asyncio.run(serve())
    probe.crash(8)  # leads to the crash


if sys.argv[1:] == ["trace"]:
    lines = []
    sys.settrace(trace)
    tour()
    sys.settrace(None)
    print(lines)
else:
    main()  # runs it all
