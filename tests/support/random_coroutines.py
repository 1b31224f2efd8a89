"""Writes coroutines of random shapes, for tests/programs/coroutines/oracle.h."""

import random
from pathlib import Path

from support import programs
from support.paths import PROGRAMS

ORACLE = PROGRAMS / "coroutines" / "oracle.h"


class Writer:
    def __init__(self, seed: int) -> None:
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
            return self.simple_statement()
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
        lines += [f"survey([=] {{ return f{number}(count + 1); }});" for number in range(count)]
        return "\n".join([*lines, "show_chain(innermost().handle);", "}", ""])


def source(seed: int, count: int = 12) -> Path:
    text = Writer(seed).program(count)
    return programs.cached(f"random{seed}.cpp", [ORACLE], text, lambda path: path.write_text(text))
