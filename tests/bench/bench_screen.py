"""The screen against a 60 Hz frame: the first paint, and from a key to its paint."""

import random
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Iterator, Sequence

from bench.measure import Cost, Row
from support.programs import build, cached
from support.random_keys import SAFE_CONFIG, random_keys
from support.raw_terminal import RawTerminal

CALLS = "screen/calls.c"
FRAME = Cost(0.016)
KEY_COUNT = 600
IDLE_SECONDS = 5
PAGE_DOWN, PAGE_UP = "\x1b[6~", "\x1b[5~"
MOVES = ["j", "j", "j", "k", PAGE_DOWN, PAGE_DOWN, PAGE_UP]


def key_row(work: str, terminal: RawTerminal, keys: Sequence[str]) -> Row:
    chance = random.Random(1)
    times = sorted(terminal.press(chance.choice(keys)) for _ in range(KEY_COUNT))
    cost = Cost(times[len(times) * 99 // 100], terminal.status("VmHWM") * 1024)
    remark = f"99th percentile; the median is {statistics.median(times) * 1000:.1f} ms"
    return Row(f"key to paint, {work}", cost, "a 60 Hz frame", FRAME, 1.0, remark)


def first_paint() -> Row:
    def times() -> tuple[float, float]:
        start = time.perf_counter()
        with RawTerminal("--no-git", program) as terminal:
            terminal.expect("Logical")
            painted = time.perf_counter()
            terminal.expect("first in main")
            return painted - start, time.perf_counter() - start

    program = build(CALLS)
    paint, stack = (statistics.median(each) for each in zip(*(times() for _ in range(5))))
    return Row("first paint", Cost(paint), "its own first stack", Cost(stack))


def idle() -> Iterator[Row]:
    def row(state: str) -> Row:
        terminal.await_quiet(0.5)
        before = *terminal.activity(), terminal.activity(own=False)[0]
        time.sleep(IDLE_SECONDS)
        after = *terminal.activity(), terminal.activity(own=False)[0]
        own, nanoseconds, lldbs = (late - early for early, late in zip(before, after))
        remark = f"{own} wake-ups; LLDB's threads had {lldbs}"
        work = f"CPU time of ltui's own threads, idle {state}"
        return Row(work, Cost(nanoseconds / 1e9), "the time watched", Cost(IDLE_SECONDS), 0, remark)

    with RawTerminal(build(CALLS), "wait") as terminal:
        terminal.await_picture("first in main")
        terminal.press("vt")
        yield row("at a stop")
        terminal.press("c")
        terminal.await_picture("The program is running")
        yield row("while the program waits")


def deep_stack(depth: int) -> Iterator[Row]:
    with RawTerminal("-b", "leaf", build(CALLS), "deep", depth) as terminal:
        terminal.await_picture("more times")
        yield key_row(f"while {depth:,} frames are being read", terminal, ["j", "k", "\t\t\t"])
        terminal.press("2G")
        terminal.await_picture("start-up code")
        terminal.press("1g/more times\r\rG")
        yield key_row(f"{depth:,} frames unfolded", terminal, [*MOVES, "g", "G"])


def deep_chain(depth: int) -> Row:
    with RawTerminal("-b", "checkpoint", build("coroutines/chains.cpp"), "deep", depth) as terminal:
        terminal.await_picture("more times")
        terminal.press("G")
        terminal.await_picture("start-up code")
        terminal.press("g/more times\r\rG")
        return key_row(f"{depth:,} awaiting frames unfolded", terminal, [*MOVES, "g", "G"])


def many_threads(count: int) -> Row:
    """Attached, since lldb-server takes minutes to follow the start of 10,000 threads."""
    command = [str(build("panes/doubler.c")), str(count)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        assert server.stdout and server.stdout.readline() == b"ready\n"
        with RawTerminal("-p", server.pid) as terminal:
            terminal.await_picture("thread 1/")
            terminal.press("t")
            terminal.await_picture(f"{count:,} ×")
            terminal.press("/×\r\r")
            return key_row(f"{count:,} threads", terminal, [*MOVES, "}"])


def long_file(lines: int) -> Row:
    def make(program: Path) -> None:
        source = program.with_suffix(".c")
        filler = '    total = add(total, 12345); puts("words"); // a remark\n'
        source.write_text(f"int main(void) {{}} // top\n#if 0\n{filler * lines}#endif\n")
        subprocess.run(["gcc", "-g", source, "-o", program], check=True)

    with RawTerminal("--no-git", cached("long", [Path(__file__)], lines, make)) as terminal:
        terminal.await_picture("// top")
        terminal.press("3/endif\r")
        return key_row(f"a file of {lines:,} lines", terminal, [*MOVES, "g", "G", "."])


def steps() -> Row:
    def hundred_steps() -> float:
        start = time.perf_counter()
        for _ in range(100):
            seen = len(terminal.output)
            terminal.send("n")
            terminal.expect("▶", seen)
        return time.perf_counter() - start

    with RawTerminal("--no-git", build(CALLS), "count", 1_000_000) as terminal:
        terminal.await_picture("first in main")
        first = Cost(hundred_steps(), terminal.status("VmRSS") * 1024)
        seconds = [hundred_steps() for _ in range(9)][-1]
        last = Cost(seconds, terminal.status("VmRSS") * 1024)
    return Row("the last 100 of 1,000 steps on screen", last, "the first 100", first)


def random_session() -> Row:
    def thousands_of_keys(count: int) -> Cost:
        start = time.perf_counter()
        for _ in range(count * 20):
            terminal.send(random_keys(chance, 50))
            terminal.settle()
        return Cost(time.perf_counter() - start, terminal.status("VmRSS") * 1024)

    chance = random.Random(1)
    with tempfile.NamedTemporaryFile("w") as config:
        config.write(SAFE_CONFIG)
        config.flush()
        with RawTerminal("--config", config.name, "-b", "leaf", build(CALLS)) as terminal:
            terminal.await_picture("third in leaf")
            first = thousands_of_keys(10)
            second = thousands_of_keys(10)
    return Row("10,000 more random keys", second, "the first 10,000", first)


def rows() -> Iterator[Row]:
    yield first_paint()
    yield from idle()
    yield from deep_stack(250_000)
    # As many native frames would not fit on a stack of the usual size.
    yield deep_chain(2_500_000)
    yield many_threads(1000)
    yield many_threads(10_000)
    yield long_file(100_000)
    yield long_file(1_000_000)
    yield steps()
    yield random_session()
