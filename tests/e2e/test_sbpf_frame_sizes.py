"""A variable's offset includes its frame's size, which ltui works out from the code."""

import random

import pytest

from support import sbpf, sbpf_layouts
from support.sbpf import commands, debug
from support.sbpf_layouts import Layout

TYPES = ["signed char", "short", "int", "long"]
FUNCTION_COUNT = 40
LAYOUTS = {
    "stock": None,
    "padded": Layout(0),
    "stack arguments": Layout(0, has_stack_arguments=True),
    "stack arguments, unpadded": Layout(0, 1, has_stack_arguments=True),
    "upward": Layout(3, grows_up=True),
    "upward, unpadded": Layout(3, 1, grows_up=True),
    "upward, described rightly": Layout(3, grows_up=True, is_described_rightly=True),
}


def random_function(chance, number):
    """Its source, the call of it, and the value of each variable at its marked line."""
    values = {}

    def fresh(kind):
        values[f"{kind}{len(values)}"] = chance.randrange(1, 128)
        return list(values.items())[-1]

    parameters = [fresh("p") for _ in range(chance.randrange(4))]
    heading = ", ".join(f"{chance.choice(TYPES)} {name}" for name, _ in parameters) or "void"
    is_leaf = chance.random() < 0.5
    body = []
    for index in range(chance.randrange(1, 6)):
        kind = chance.choice(TYPES)
        if chance.random() < 0.3:
            body.append(f"{kind} unused{index}{chance.choice(['', '[3]'])};")
        elif chance.random() < 0.3:
            name, value = fresh("a")
            values[f"{name}[1]"] = values.pop(name)
            body.append(f"volatile {kind} {name}[3]; {name}[1] = {value};")
            body.append("" if is_leaf else f"escape({name});")
        else:
            name, value = fresh("v")
            body.append(f"volatile {kind} {name} = {value};")
    if chance.random() < 0.5:
        body.append("if (*(volatile char *)0x400000000) return 1;")
    source = (
        f"__attribute__((noinline)) {chance.choice(TYPES)} f{number}({heading}) {{\n"
        f"{' '.join(body)}\n"
        f'asm volatile("r0 = r0" ::: "memory"); /* marked */\n'
        f"return {' + '.join(values) or 0}; }}\n"
    )
    return source, f"f{number}({', '.join(str(value) for _, value in parameters)})", values


def read_all(tmp_path, seed, optimisation, layout):
    """What each variable holds, and what ltui shows for those to which it gives a value."""
    chance = random.Random(seed)
    sources, calls, expected = zip(*(random_function(chance, n) for n in range(FUNCTION_COUNT)))
    text = (
        "__attribute__((noinline)) void escape(volatile void *p) { *(volatile char *)p = 0; }\n"
        + "".join(sources)
        + f"long entrypoint(void) {{ return {' + '.join(calls)}; }}\n"
    )
    (tmp_path / "shapes.c").write_text(text)
    if layout:
        program = sbpf_layouts.build(tmp_path / "shapes.c", optimisation, layout)
    else:
        program = sbpf.build(tmp_path / "shapes.c", 3, optimisation, ["-w"])
    marked = [n for n, line in enumerate(text.split("\n"), 1) if "marked" in line]
    places = [word for line in marked for word in ("-b", f"shapes.c:{line}")]
    asked = [line for values in expected for line in (*(f"p {name}" for name in values), "c")]
    shown = debug(program, *places, *commands(*asked), program).outputs("p ")

    wanted = [(n, name, value) for n, each in enumerate(expected) for name, value in each.items()]
    known = [(want, out) for want, out in zip(wanted, shown) if "= <" not in out and "=" in out]
    return wanted, known


@pytest.mark.parametrize("seed, optimisation", [(1, 0), (3, 0), (12, 0), (4, 2), (5, 2)])
@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_no_frame_of_any_shape_shows_a_wrong_value(tmp_path, seed, optimisation, layout):
    wanted, known = read_all(tmp_path, seed, optimisation, layout)
    assert [(want, out) for want, out in known if not out.endswith(f"= {want[2]}\n")] == []
    on_stack = {want for want in wanted if not want[1].startswith("p")}
    assert len(on_stack - {want for want, _ in known}) <= len(on_stack) / 10


def test_a_layout_that_no_compiler_has_shows_no_value(tmp_path):
    wanted, known = read_all(tmp_path, 1, 0, Layout(3, grows_up=True, room=2048))
    assert wanted and known == []
