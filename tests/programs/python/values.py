"""values.py SEED: sleeps in a frame whose variables have random values, and tells their `repr`."""

import collections
import dataclasses
import enum
import random
import struct
import sys
import time

import oracle

chance = random.Random(int(sys.argv[1]))
LIMIT = 7
Pair = collections.namedtuple("Pair", "left right")
Colour = enum.Enum("Colour", "RED GREEN")


@dataclasses.dataclass
class Item:
    name: object
    price: object
    currency = "EUR"

    @property
    def doubled(self):
        return 2 * self.price


@dataclasses.dataclass(slots=True)
class Slotted:
    x: object
    y: object


def text():
    letters = chance.choice(["ab '", "a\"'\\\n\t\0\x7f\x1b", "é\xa0\xadÿ", "Ж\u200b\ud800", "😀z"])
    return "".join(chance.choices(letters, k=chance.randrange(6)))


def real():
    if chance.random() < 0.3:
        return struct.unpack("d", chance.randbytes(8))[0]
    return round(chance.uniform(-9, 9), chance.randrange(4)) * 10.0 ** chance.randrange(-7, 19)


def scalar():
    return chance.choice(
        [
            lambda: chance.choice([None, True, False, ..., (), 0, -0.0, 1e400, int, Item, len]),
            lambda: chance.choice([1, -1]) * chance.getrandbits(chance.choice([3, 30, 64, 200])),
            lambda: complex(chance.choice([0, real()]), real()),
            lambda: chance.randbytes(chance.randrange(5)),
            lambda: range(chance.randrange(3), 9, chance.choice([1, -2])),
            real,
            text,
        ]
    )()


def thinned(container, remove):
    for key in chance.sample(list(container), len(container) // 3):
        remove(container, key)
    return container


def value(depth):
    def several(make):
        return [make() for _ in range(chance.randrange(4))]

    def inner():
        return value(depth - 1)

    if depth == 0:
        return scalar()
    return chance.choice(
        [
            scalar,
            lambda: several(inner),
            lambda: tuple(several(inner)),
            lambda: thinned(set(several(scalar)), set.remove),
            lambda: frozenset(several(scalar)),
            lambda: thinned(dict(several(lambda: (scalar(), inner()))), dict.pop),
            lambda: dict(several(lambda: (text(), inner()))),
            lambda: collections.deque(several(inner)),
            lambda: bytearray(chance.randbytes(3)),
            lambda: slice(scalar(), None),
            lambda: Item(inner(), inner()),
            lambda: Slotted(inner(), inner()),
            lambda: Pair(inner(), inner()),
            lambda: KeyError(*several(scalar)),
            lambda: chance.choice([Colour.GREEN, text, [].append]),
        ]
    )()


def known(first, *rest, flag=True, **named):
    item = Item("tea", 3)
    opened = Item("jam", 4.5)
    shared = vars(opened)
    stock = {"tea": [1, 2, item], 7: None}
    ring = [1]
    ring.append(ring)
    queue = collections.deque(range(200))
    recent = collections.OrderedDict(a=1, b=2, c=3)
    recent.move_to_end("a")
    long = "x" * 100_000
    pair = Pair(-7, "b")
    captured = 5

    def closure():
        return captured

    oracle.tell(told)
    time.sleep(3600)
    unbound = shared, stock, queue, long, pair
    return unbound


values = {f"v{i}": value(2) for i in range(400)}
told = {name: repr(each) for name, each in values.items()}
exec(f"def random_ones({', '.join(values)}):\n  known(1, 2, 3, size=4)")
globals()["random_ones"](**values)
