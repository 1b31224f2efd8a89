"""Seeded programs that print each line's number as they begin it.

To count the breakpoints that stop wrongly, in tests/:

    python3 -m support.random_lines FIRST_SEED COUNT
"""

import random
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Sequence

from support import emulator, programs
from support.paths import CACHE
from support.traces import places

# `@` is a call that prints its line and gives 0. BODY is more statements.
CPP_STATEMENTS = [
    "sum += @ + turn();",
    "TWICE(sum += turn(), @);",
    "sum += add(@,\nturn(),\nturn());",
    "sum += turn() % 2 + @ ? add(1, 2, 3) : turn();",
    "sum += std::string(@ + 20, 'x').size() + std::to_string(turn()).size();",
    "assert(@ == 0 && sum > -1);",
    "std::for_each(items + @, items + 3, [&](int item) { sum += item; });",
    "for (int k = @; k < 3; k++) sum += turn();",
    "for (int k = 0; k < 3; k++) {\nsum += @;\nsum += add(@, k, 1);\n}",
    "if (@ + turn() % 2) {\nBODY\n} else {\nBODY\n}",
    "for (int iN = 0; @ + iN < 2; iN++) {\nBODY\n}",
    "int iN = 0;\nwhile (@ + iN++ < 3) {\nif (@ + turn() % 3 == 0)\ncontinue;\nBODY\n}",
    "int iN = 0;\ndo {\nBODY\n} while (@ + ++iN < 2);",
    "switch (@ + turn() % 6) {\ncase 0:\nsum += @ + 1;\ncase 1:\nsum += @ + turn();\nbreak;\n"
    "case 2: {\nBODY\nbreak;\n}\ncase 3:\nsum ^= @ + 5;\nbreak;\ncase 4:\nsum *= @ + 1;\n}",
    "try {\nstd::string held(@ + 30, 'x');\nrisk(@);\n} catch (int) {\nsum += @ + 1;\n}",
]
CPP_FRAME = """#include <algorithm>
#include <cassert>
#include <cstdio>
#include <string>
#define TWICE(work, first) do { first; { work; } { int again = 1; if (again) work; } } while (0)
#define APART __attribute__((noinline))
volatile int zero, turns;
APART int begin(int line) { std::fprintf(stderr, "begun %d\\n", line); return zero; }
APART int turn() { turns = turns + 1; return turns; }
APART int add(int a, int b, int c) { return a + b + c + zero; }
APART void risk(int) { if (turn() % 2) throw 1; }
"""
PLAIN_MAIN = """int main() {
int sum = 0, items[] = {1, 2, 3};
BODY
return sum < items[0] - 2;
}
"""
COROUTINE_STATEMENTS = [
    "co_await Pause{@};",
    "sum += co_await Pause{@} + co_await Pause{turn()};",
    "sum += add(@,\nco_await Pause{1},\nturn());",
    "int iN = 0;\nwhile (co_await Pause{@ + iN++} < 2) {\nBODY\n}",
]
COROUTINE_MAIN = """#include <coroutine>
struct Task {
struct promise_type {
Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
std::suspend_always initial_suspend() { return {}; }
std::suspend_always final_suspend() noexcept { return {}; }
void return_value(int) {}
void unhandled_exception() {}
};
std::coroutine_handle<> handle;
};
struct Pause : std::suspend_always {
int value;
Pause(int given) : value(given) {}
int await_resume() { return value; }
};
APART Task work() {
int sum = 0, items[] = {1, 2, 3};
BODY
co_return sum;
}
int main() {
for (Task task = work(); !task.handle.done();) task.handle.resume();
}
"""

RUST_STATEMENTS = [
    "sum += @ + turn();",
    'println!("{} and {}", @, sum + 1);',
    'assert_eq!(@, 0, "{sum}");',
    "sum += add(@,\nturn(),\nturn());",
    "sum += Some(@)\n.map(|x| x + 1)\n.unwrap();",
    "sum += (@..3).map(|x| x * 2).sum::<u32>();",
    "sum += vec![@, 1].len() as u32 + turn().to_string().parse::<u32>().ok()?;",
    "if @ + turn() % 2 == 0 {\nBODY\n} else {\nBODY\n}",
    "let mut iN = 0;\nwhile @ + iN < 3 {\niN += 1;\n"
    "if @ + turn() % 3 == 0 {\ncontinue;\n}\nBODY\n}",
    "for _ in (0..2).chain(0..1) {\nBODY\n}",
    "match @ + turn() % 5 {\n0 => sum += @,\n1 => {\nBODY\n}\n2 => sum ^= @ + 1,\n"
    "3 => sum += @ + 2,\n_ => {}\n}",
]
ASYNC_STATEMENTS = [
    "Pause(@ == 1).await;",
    "sum += at_once(@).await;",
    "sum += later(@).await + later(1).await;",
    "sum += later(@)\n.await\n.checked_add(1)\n.unwrap();",
    "sum += add(@,\nlater(1).await,\nturn());",
    "let mut iN = 0;\nwhile later(@ + iN).await < 2 {\niN += 1;\nBODY\n}",
]
RUST_FRAME = """#![allow(unused)]
use std::{future::Future, pin::*, sync::atomic::*, task::*};
static TURNS: AtomicU32 = AtomicU32::new(0);
#[inline(never)] fn begin(line: u32) -> u32 { eprintln!("begun {line}"); std::hint::black_box(0) }
#[inline(never)] fn turn() -> u32 { TURNS.fetch_add(1, Ordering::SeqCst) }
#[inline(never)] fn add(a: u32, b: u32, c: u32) -> u32 { std::hint::black_box(a + b + c) }
struct Pause(bool);
impl Future for Pause {
type Output = ();
fn poll(mut self: Pin<&mut Self>, _: &mut Context) -> Poll<()> {
if std::mem::replace(&mut self.0, true) { Poll::Ready(()) } else { Poll::Pending }
}
}
async fn at_once(n: u32) -> u32 { n }
async fn later(n: u32) -> u32 { Pause(false).await; n }
#[inline(never)] ASYNC fn work() -> Option<u32> {
let mut sum = 0;
BODY
Some(sum)
}
fn main() {
let mut task = pin!(async { work() AWAIT });
while task.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending() {}
}
"""


def _fill(template: str, statements: Sequence[str], dice: random.Random, depth: int = 0) -> str:
    template = template.replace("iN", f"i{dice.randrange(10**6)}")
    while "BODY" in template:
        choices = [each for each in statements if depth < 2 or "BODY" not in each]
        chosen = dice.choices(choices, k=7 if depth == 0 else 2 // depth)
        body = "\n".join(_fill(each, statements, dice, depth + 1) for each in chosen)
        template = template.replace("BODY", body, 1)
    return template


def build(language: str, seed: int, command: Sequence[str]) -> tuple[Path, Path]:
    """The source and its program. The language is "c++", "coroutine", "rust" or "async rust"."""
    dice = random.Random(seed)
    if language in ("c++", "coroutine"):
        name = "lines.cpp"
        awaits = language == "coroutine"
        frame = CPP_FRAME + (COROUTINE_MAIN if awaits else PLAIN_MAIN)
        text = _fill(frame, CPP_STATEMENTS + COROUTINE_STATEMENTS * awaits, dice)
        text = text.replace("@", "begin(__LINE__)")
    else:
        name = "lines.rs"
        awaits = language == "async rust"
        text = _fill(RUST_FRAME, RUST_STATEMENTS + ASYNC_STATEMENTS * awaits, dice)
        text = text.replace("ASYNC", "async" * awaits).replace("AWAIT", ".await" * awaits)
        text = text.replace("@", "begin(line!())")
    source = CACHE / f"lines-{language.replace(' ', '-')}-{seed}" / name
    source.parent.mkdir(parents=True, exist_ok=True)
    if not source.exists() or source.read_text() != text:
        source.write_text(text)
    return source, programs.cached(
        "lines",
        [source],
        command,
        lambda output: subprocess.run([*command, "-g", source, "-o", output], check=True),
    )


def marked_lines(source: Path) -> list[int]:
    lines = source.read_text().split("\n")
    calls = ("begin(__LINE__)", "begin(line!())")
    return [number for number, text in enumerate(lines, 1) if any(c in text for c in calls)]


def begun_lines(program: Path) -> list[int]:
    printed = subprocess.run(
        emulator.command([program]), capture_output=True, text=True, check=True
    ).stderr
    return [int(line.split()[1]) for line in printed.splitlines()]


def count_wrong(language: str, command: Sequence[str], seeds: range) -> str:
    wrong = total = 0
    for seed in seeds:
        source, program = build(language, seed, command)
        marked, begun = marked_lines(source), begun_lines(program)
        stops, _ = places(
            program,
            [f"{source.name}:{line}" for line in marked],
            ["continue"] * (2 * len(begun) + 20),
            probe="abt" if language == "coroutine" else "frame info",
        )
        stopped = Counter(line for _, line in stops)
        wrong += sum(stopped[line] != begun.count(line) for line in marked)
        total += len(marked)
    return f"{wrong} of {total}"


def main(first: int, count: int) -> None:
    compilers = [[name, "-std=c++20"] for name in (programs.CLANG, programs.GCC)]
    builds = [(language, each, "-O") for language in ("c++", "coroutine") for each in compilers]
    rustc = ["rustc", "--edition=2021"]
    builds += [(language, rustc, "-Copt-level=") for language in ("rust", "async rust")]
    print("| code | compiler | unoptimised | at level 2 |\n| --- | --- | --- | --- |")
    for language, command, flag in builds:
        seeds = range(first, first + count)
        cells = [count_wrong(language, [*command, flag + level], seeds) for level in "02"]
        print(f"| {language} | {command[0]} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
