"""Seeded programs of random values, which print each of their variables and then stop."""

from random import Random
from typing import Callable

# A type, and what makes an expression of that type.
Shape = tuple[str, Callable[[], str]]

VARIABLES = 24
RUST_INTEGERS = {"i8": 7, "u16": 16, "i32": 31, "u64": 64, "i128": 127, "u128": 128}
CPP_INTEGERS = {"short": 15, "unsigned": 32, "long": 63, "int": 31}


def some(random: Random, make: Callable[[], str], depth: int) -> str:
    """Now and then enough for a tree of several levels, or a deque of several blocks."""
    count = random.choice([0, 1, 2, 3] + [150] * (depth == 1))
    return ", ".join(make() for _ in range(count))


def number(random: Random, bits: int, is_signed: bool) -> int:
    magnitude = random.getrandbits(random.randint(1, bits))
    return -magnitude if is_signed and random.random() < 0.5 else magnitude


def word(random: Random) -> str:
    return "".join(random.choices("abcdefgh xyz", k=random.choice([0, 1, 5, 15, 16, 23, 40])))


def rust_key(random: Random) -> Shape:
    name = random.choice([*RUST_INTEGERS, "String", "&'static str", "char"])
    if name in RUST_INTEGERS:
        return name, lambda: f"{number(random, RUST_INTEGERS[name], name[0] == 'i')}{name}"
    if name == "char":
        return name, lambda: f"'{random.choice('qé中')}'"
    return name, lambda: f'"{word(random)}"' + ".to_string()" * (name == "String")


def rust_enum(random: Random, depth: int, items: list[str]) -> Shape:
    fields = [rust_shape(random, depth - 1, items) for _ in range(2)]
    name = f"E{len(items)}"
    tags = random.choice([None, ("i8", -3), ("i64", -(2**40)), ("u32", 2**31)])
    variants = [
        "Unit",
        f"Tuple({fields[0][0]})",
        f"Named {{ f: {fields[1][0]} }}",
        "Never(Infallible)",
    ]
    random.shuffle(variants)
    variants[0] += f" = {tags[1]}" if tags else ""
    representation = f"#[repr({tags[0]})]" if tags else ""
    items.append(f"#[derive(Debug)] {representation} enum {name} {{ {', '.join(variants)} }}")
    return name, lambda: name + random.choice(
        ["::Unit", f"::Tuple({fields[0][1]()})", f"::Named {{ f: {fields[1][1]()} }}"]
    )


def rust_shape(random: Random, depth: int, items: list[str]) -> Shape:
    if depth == 0:
        scalars: list[Shape] = [
            ("f64", lambda: f"{random.random() * 10 ** random.randint(-8, 20):e}"),
            ("f32", lambda: f"{random.random():e}"),
            ("bool", lambda: random.choice(["true", "false"])),
            ("Arc<str>", lambda: f'Arc::from("{word(random)}")'),
            ("PathBuf", lambda: f'PathBuf::from("{word(random)}")'),
            ("&'static Path", lambda: f'Path::new("{word(random)}")'),
        ]
        return random.choice([*scalars, *(rust_key(random) for _ in range(6))])
    if random.random() < 0.2:
        return rust_enum(random, depth, items)
    (inner, make), (key, make_key) = rust_shape(random, depth - 1, items), rust_key(random)

    def several(each: Callable[[], str]) -> Callable[[], str]:
        return lambda: f"vec![{some(random, each, depth)}].into_iter().collect()"

    rows = ["Vec<T>", "VecDeque<T>", "LinkedList<T>", "Box<[T]>", "Rc<[T]>"]
    shapes: list[Shape] = [
        (random.choice(rows).replace("T", inner), several(make)),
        (f"{random.choice(['Hash', 'BTree'])}Set<{key}>", several(make_key)),
        (
            f"{random.choice(['Hash', 'BTree'])}Map<{key}, {inner}>",
            several(lambda: f"({make_key()}, {make()})"),
        ),
        (f"Option<{inner}>", lambda: random.choice(["None", f"Some({make()})"])),
        (f"Result<{inner}, Infallible>", lambda: f"Ok({make()})"),
        (f"Result<{key}, {inner}>", lambda: random.choice([f"Ok({make_key()})", f"Err({make()})"])),
        (f"({key}, {inner})", lambda: f"({make_key()}, {make()})"),
        (f"[{inner}; 2]", lambda: f"[{make()}, {make()}]"),
        (f"Arc<{inner}>", lambda: f"Arc::new({make()})"),
        (
            "Box<dyn Debug>",
            lambda: f"{{ let held: {inner} = {make()}; Box::new(held) as Box<dyn Debug> }}",
        ),
    ]
    return random.choice(shapes)


def rust_program(seed: int) -> str:
    random = Random(seed)
    items: list[str] = []
    lines = []
    for index in range(VARIABLES):
        name, make = rust_shape(random, random.randint(0, 3), items)
        lines.append(f'let v{index}: {name} = {make()};\neprintln!("{{:?}}", v{index});')
    uses = "collections::*, convert::Infallible, fmt::Debug, path::*, rc::Rc, sync::Arc"
    return "\n".join(
        [f"#![allow(warnings)]\nuse std::{{{uses}}};", *items, "fn main() {", *lines]
        + ["std::process::abort();\n}\n"]
    )


def cpp_key(random: Random) -> Shape:
    name = random.choice([*CPP_INTEGERS, "std::string"])
    if name in CPP_INTEGERS:
        return name, lambda: f"{name}({number(random, CPP_INTEGERS[name], name != 'unsigned')})"
    return name, lambda: f'"{word(random)}{random.choice(["", chr(92) + "0z"])}"s'


def cpp_shape(random: Random, depth: int) -> Shape:
    if depth == 0:
        scalars: list[Shape] = [
            ("bool", lambda: random.choice(["true", "false"])),
            ("double", lambda: repr(random.randint(1, 10**6) / 8)),
            ("std::string_view", lambda: f'"{word(random)}"sv'),
        ]
        return random.choice([*scalars, *(cpp_key(random) for _ in range(4))])
    (inner, make), (key, make_key) = cpp_shape(random, depth - 1), cpp_key(random)
    family = random.choice(["", "multi", "unordered_", "unordered_multi"])
    row = random.choice(["vector", "deque", "list", "forward_list"])
    shapes: list[Shape] = [
        (f"std::{row}<{inner}>", lambda: some(random, make, depth)),
        (f"std::{family}set<{key}>", lambda: some(random, make_key, depth)),
        (
            f"std::{family}map<{key}, {inner}>",
            lambda: some(random, lambda: f"{{{make_key()}, {make()}}}", depth),
        ),
        (f"std::optional<{inner}>", lambda: random.choice(["", f"std::in_place, {make()}"])),
        (f"std::variant<{key}, {inner}>", lambda: f"std::in_place_index<1>, {make()}"),
        (f"std::tuple<{key}, {inner}, {key}>", lambda: f"{make_key()}, {make()}, {make_key()}"),
        (f"std::array<{inner}, 2>", lambda: f"{{{make()}, {make()}}}"),
        (f"std::shared_ptr<{inner}>", lambda: random.choice(["", f"new {inner}({make()})"])),
    ]
    name, fill = random.choice(shapes)
    return name, lambda: f"{name}{{{fill()}}}"


def cpp_program(seed: int) -> str:
    random = Random(seed)
    lines = []
    for index in range(VARIABLES):
        name, make = cpp_shape(random, random.randint(0, 3))
        lines.append(f'{name} v{index} = {make()};\nstd::cerr << show(v{index}) << "\\n";')
    return "\n".join(['#include "show.h"\nint main() {', *lines, "abort();\n}\n"])


def optimised_program(seed: int) -> str:
    """Integers that pass through calls, some of them inlined."""
    random = Random(seed)
    lines = ["#include <stdlib.h>\nvolatile unsigned sink = 7;"]
    for level in range(8):
        kind = random.choice(["noinline", "noinline", "always_inline"])
        lines.append(
            f"static inline __attribute__(({kind})) unsigned f{level}(unsigned a, unsigned b) {{"
        )
        names = ["a", "b"]
        for name in "cdef":
            operands = random.choices([*names, "sink", str(random.randint(1, 99))], k=2)
            lines.append(f"unsigned {name} = {random.choice('+-*^').join(operands)};")
            names.append(name)
        call = (
            f"f{level - 1}({', '.join(random.sample(names, 2))})"
            if level
            else "(sink ? abort() : (void)0), a"
        )
        lines.append(f"sink += ({call});\nreturn {' + '.join(random.sample(names, 3))};\n}}")
    return "\n".join([*lines, "int main(void) { return (int)f7(sink, 3) + 1; }\n"])
