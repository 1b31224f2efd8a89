"""Writes coroutines of random shapes, for tests/programs/coroutines/oracle.h."""

import bisect
import random
import re
import subprocess
from pathlib import Path

from support import batch, emulator, programs
from support.compilers import Build
from support.paths import PROGRAMS

ORACLE = PROGRAMS / "coroutines" / "oracle.h"


class Writer:
    """With `is_traced`, each statement starts a line and each function runs once, to its end.
    Built with -DTRACED, the program then prints the number of each such line as it runs."""

    def __init__(self, seed: int, is_traced: bool) -> None:
        self.is_traced = is_traced
        self.random = random.Random(seed)
        self.names = 0

    def name(self) -> str:
        self.names += 1
        return f"v{self.names}"

    def value(self) -> str:
        return self.random.choice(["0", "1", "n", "total", "work(n)"])

    def awaiter(self, argument: str) -> str:
        kind = self.random.choice(["", "", "<Doubtful>", "<Opaque>"])
        call = f"park{kind}({argument})"
        return self.random.choice([call] * 5 + [f"\n{call}", f"pass(\n{call},\n{self.value()})"])

    def expression(self) -> str:
        simple = f"co_await {self.awaiter(self.value())}"
        other = f"co_await {self.awaiter(self.value())}"
        rare = [
            f"WAIT({self.value()})",
            *[f"co_await child({self.value()})"] * 3,
            f"{simple} + {other}",
            f"co_await {self.awaiter(other)}",
            f"work({simple})",
        ]
        return self.random.choice([simple] * 8 + rare)

    def simple_statement(self) -> str:
        return self.random.choice(
            [
                f"total += {self.expression()};",
                f"total += {self.expression()};",
                f"(void)({self.expression()});",
                "co_await bare();",
                "{ announce(); co_await Silent{}; }",
                "{ Park named = ahead(park()); co_await named; }",
                "co_await park<Transferring>();",
                "co_await std::suspend_never{};",
                f"co_yield {self.value()};",
                "total = work(total);",
                "total ^= 5;",
                f"Scoped {self.name()};",
            ]
        )

    def statement(self, depth: int) -> str:
        if depth == 0 or self.random.random() < 0.7:
            simple = self.simple_statement()
            has_code = not re.search(r"Scoped|never|\^=", simple)
            return f"\n{'TRACE' * has_code} {simple}\n" if self.is_traced else simple
        i = self.name()
        first, second = self.block(depth - 1), self.block(depth - 1)
        return self.random.choice(
            [
                f"for (int {i} = 0; {i} < 2; {i}++) {first}",
                f"for (int {i} = 0; {i} < n; {i}++) {first}",
                f"for (int {i} = 0; {i} < n; {i}++) if (work({i})) {first} else {second}",
                f"for (int {i} = 0; {i} < n; {i} += 1 + co_await park(0)) {first}",
                f"for (int {i} = 0; {i} < n; {i}++) switch (work({i})) {{\n"
                f"case 0: {first} break;\ndefault: {second}}}",
                f"if (work(n)) {first}",
                f"if (work(0)) co_return total; else {first}",
                f"if constexpr (sizeof(int) == 4) {first} else {second}",
                f"try {first} catch (...) {{ total = work(1); }}",
                f"do {first} while (work(0));",
            ]
        )

    def block(self, depth: int, longest: int = 3) -> str:
        statements = [self.statement(depth) for _ in range(self.random.randint(1, longest))]
        return "{\n" + "".join(s + self.random.choice("\n\n\n ") for s in statements) + "}\n"

    def program(self, count: int) -> str:
        lines = [f'#include "{ORACLE}"']
        for number in range(count):
            head = self.random.choice(["", "", "static ", "template <class = void> "])
            task = self.random.choice(["Lazy", "Lazy", "Eager"])
            body = self.block(2, longest=8)
            lines.append(f"{head}{task} f{number}(int n) {{\nint total = 0;\n{body}")
            lines.append("co_return total;\n}")
        lines.append("int main(int count, char **) {")
        driver = "run_to_end" if self.is_traced else "survey"
        lines += [f"{driver}([=] {{ return f{number}(count + 1); }});" for number in range(count)]
        return "\n".join([*lines, "show_chain(innermost().handle);", "}", ""])


def source(seed: int, count: int = 12, is_traced: bool = False) -> Path:
    text = Writer(seed, is_traced).program(count)
    return programs.cached(f"random{seed}.cpp", [ORACLE], text, lambda path: path.write_text(text))


def lines_run_and_stopped_at(build: Build, seed: int, count: int) -> tuple[list[int], list[int]]:
    """The statements in the order that they run, and as breakpoints on all of them report it."""
    path = source(seed, count, is_traced=True)
    traced = Build(build.compiler, "-O0").of(path, "-w", "-DTRACED")
    printed = subprocess.check_output(emulator.command([traced]))
    expected = [int(word) for word in printed.split()]
    starts = [n for n, line in enumerate(path.read_text().split("\n"), 1) if "TRACE" in line]
    options = [word for line in sorted(set(expected)) for word in ("-b", f"{path.name}:{line}")]
    options += ["-x", "abt", "-x", "continue"] * (len(expected) * 3 // 2)
    report = batch.report("--no-git", *options, build.of(path, "-w"))
    tops = [re.match(r".* at random\d+.cpp:(\d+)", entry["output"]) for entry in report["commands"]]
    return expected, [starts[bisect.bisect(starts, int(top[1])) - 1] for top in tops if top]
