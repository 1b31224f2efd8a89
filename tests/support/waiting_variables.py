"""Random coroutines that print their variables before each await, to compare with ltui's values.

Run as a module with seeds, it prints the manual's table."""

import json
import random
import re
import sys
from collections import Counter
from pathlib import Path

from support import batch, programs
from support.compilers import Build
from support.paths import PROGRAMS

BUILDS = [Build("clang-19", "-O2"), Build("clang", "-O2"), Build("clang", "-Og")]
FUNCTIONS = 12
AWAITS = 4
HEAD = f"""#include "{PROGRAMS}/tasks/task.h"
#include <cstdio>
#include <string>
std::coroutine_handle<> parked;
struct Pair {{ int a; long b; }};
[[gnu::noinline]] int work(int n) {{ asm volatile("" : "+r"(n)); return n * 7 % 101; }}
bool tells;
template <class... Values> [[gnu::noinline]] void tell(const char *format, Values... values) {{
    if (tells) printf(format, values...);
}}
#define TELL(place, name, format, ...) tell("at " place " " #name " " format "\\n", __VA_ARGS__)
"""
# How each kind is declared from a number, changed, printed as ltui shows it, and read.
KINDS = [
    ("int {v} = {n};", "{v} += {n};", '"%d", {v}', "{v}"),
    ("long {v} = {n} + 5L;", "{v} ^= {n};", '"%ld", {v}', "int({v})"),
    ("int {v} = {n}; escape(&{v});", "{v} = {n};", '"%d", {v}', "{v}"),
    (
        "Pair {v}{{{n}, 3}};",
        "{v}.b += {n};",
        '"{{a = %d, b = %ld}}", {v}.a, {v}.b',
        "{v}.a + {v}.b",
    ),
    ("auto {v} = std::to_string({n});", "{v} += 'x';", '"\\"%s\\"", {v}.c_str()', "{v}.size()"),
]


def function(number: int, dice: random.Random) -> str:
    """Every variable is read after every await, so each is somewhere in the frame."""
    alive = {"p": KINDS[0], "q": KINDS[1]}
    lines = [f"Task f{number}(int p, long q, int stop, Pair &r) {{"]
    for point in range(AWAITS):
        for name in (f"v{point}", f"w{point}")[: dice.randint(0, 2)]:
            kind = dice.choice(KINDS)
            lines.append(kind[0].format(v=name, n="work(p)"))
            alive[name] = kind
        for name in dice.sample(sorted(alive), dice.randint(0, 2)):
            lines.append(alive[name][1].format(v=name, n="work(stop)"))
        loops = dice.random() < 0.3
        lines.append("for (int i = 0; i < 1 + (stop > 99); i++) {" if loops else "{")
        lines.append(f"tells = stop == {point};")
        for name, kind in alive.items():
            lines.append(f'TELL("f{number}:{point}", {name}, {kind[2].format(v=name)});')
        lines.append(f'TELL("f{number}:{point}", stop@entry, "%d", stop);')
        lines.append(f'TELL("f{number}:{point}", r, "{{a = %d, b = %ld}}", r.a, r.b);')
        lines.append(f"  co_await Park{{&parked}}; // f{number}:{point}")
        lines += [f"work({kind[3].format(v=name)});" for name, kind in alive.items()]
        lines += ["work(stop + r.a);", "}"]
    return "\n".join([*lines, "}"])


def source(seed: int) -> str:
    dice = random.Random(seed)
    names = ", ".join(f"f{number}" for number in range(FUNCTIONS))
    main = f"""int main() {{
    for (auto make : {{{names}}}) for (int stop = 0; stop < {AWAITS}; stop++) {{
        parked = make(work(stop + 1), work(9), stop, *new Pair{{stop, 4}}).release();
        for (int i = 0; i <= stop; i++) parked.resume();
    }}
    fflush(stdout);
    checkpoint();
}}"""
    return "\n".join([HEAD, *(function(number, dice) for number in range(FUNCTIONS)), main, ""])


def compare(seed: int, build: Build) -> Counter[str]:
    """Counts "KIND VERDICT": local, or a kept or changed parameter; right, wrong or lost."""
    text = source(seed)

    def write(path: Path) -> None:
        path.write_text(text)

    path = programs.cached(f"waiting{seed}.cpp", [], text, write)
    result = batch.run("--json", "--tasks", "--locals", "-b", "checkpoint", build.of(path, "-w"))
    assert result.returncode == 0, result.stderr
    shown = {
        (text.split("\n")[frame["line"] - 1].split("// ")[1], row["name"]): row["value"]
        for task in json.loads(result.stdout)["tasks"]
        for frame in task["frames"]
        for row in frame["locals"]
    }
    counts: Counter[str] = Counter()
    for place, name, value in re.findall(r"at (\S+) (\S+) (.*?)\r?\n", result.stderr):
        seen = shown.get((place, name), "<optimised out>")
        verdict = "right" if seen == value else "lost" if seen == "<optimised out>" else "wrong"
        kind = "changed" if name in "pq" else "local" if name[0] in "vw" else "kept"
        counts[f"{kind} {verdict}"] += 1
    return counts


def table_row(seeds: list[int], build: Build) -> str:
    counts = sum((compare(seed, build) for seed in seeds), Counter[str]())
    shares = [
        f"{counts[f'{kind} right']} of {sum(n for key, n in counts.items() if kind in key)}"
        for kind in ("local", "kept", "changed")
    ]
    wrong = sum(count for key, count in counts.items() if "wrong" in key)
    return f"| {build.compiler} {build.level} | {' | '.join(shares)} | {wrong} |"


if __name__ == "__main__":
    print("\n".join(table_row(list(map(int, sys.argv[1:])), build) for build in BUILDS))
