"""Random restless programs under random use. For a long run, in tests/:

    python3 -m support.soak FIRST_SEED COUNT
"""

import json
import random
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress

from support.batch import PATIENCE_SECONDS, Json, run
from support.paths import LTUI
from support.programs import build
from support.screen import wait_until
from support.targets import changed_code, is_free, running

ACTIONS = "sypvfkrtzn"
STATUS = 9
LOOKS = 10
# The program's marks and plugin calls share one count, so a lost or doubled stop shows in it.
BREAKPOINTS = ["-b", "mark", "-b", "plugin"]
NEVER_TRUE = ["-b", "noise if number < 0"]
ASK = "expression number"


def random_program(chance: random.Random, rounds: int) -> tuple[list[object], int]:
    """Its command, and how many stops a round has."""
    letters = ACTIONS + ACTIONS.upper()[:6] + "l"
    scripts = [
        "".join(chance.choices(letters, k=chance.randint(2, 7)))
        for _ in range(chance.randint(1, 4))
    ]
    scripts[0] += chance.choice(["N", "N", "Ne", "Nx"])
    plugin = build("targets/restless_plugin.c", flags=["-shared", "-fPIC"])
    stops = len(re.findall("[A-Zl]", "".join(scripts)))
    return [build("targets/restless.c"), plugin, rounds, *scripts], stops


def visits(chance: random.Random, count: int) -> list[str]:
    """Commands for that many stops. Steps stay in the function, so they pass no other stop."""
    lines = []
    for _ in range(count):
        steps = chance.choice(["", "", "next", "stepi", "finish", "next stepi"]).split()
        lines += [ASK, *steps, "continue"]
    return lines


def options(chance: random.Random, commands: list[str]) -> list[str]:
    breakpoints = BREAKPOINTS + chance.choice([[], NEVER_TRUE])
    return ["--json", "--no-git", *breakpoints, *(w for line in commands for w in ("-x", line))]


def numbers_seen(result: subprocess.CompletedProcess[str]) -> tuple[Json, list[int]]:
    assert result.returncode == 0, (result.returncode, result.stderr)
    parsed: Json = json.loads(result.stdout)
    outputs = [(each["command"], each["output"]) for each in parsed["commands"]]
    assert not any("error" in output for _, output in outputs), (outputs, parsed["stop"])
    return parsed, [int(output.split()[-1]) for command, output in outputs if command == ASK]


def launch(chance: random.Random) -> None:
    """Perhaps with a restart halfway, and then to the end."""
    rounds = chance.randint(1, 2)
    command, stops = random_program(chance, rounds)
    stops *= rounds
    early = chance.choice([0, chance.randrange(stops)])
    commands = visits(chance, early) + ["run"] * (early > 0) + visits(chance, stops)
    result = run(*options(chance, commands), *command)
    parsed, numbers = numbers_seen(result)
    assert numbers == [*range(early), *range(stops)], numbers
    assert (parsed["stop"].get("exit_code"), result.stderr) == (STATUS, "done\n"), parsed["stop"]


def visit_and_leave(chance: random.Random, pid: int) -> None:
    count = chance.randint(1, 8)
    parsed, numbers = numbers_seen(run(*options(chance, visits(chance, count)), "-p", pid))
    assert numbers == list(range(numbers[0], numbers[0] + count)), numbers
    assert parsed["stop"]["reason"] == "breakpoint", parsed["stop"]


def interrupt_and_leave(chance: random.Random, pid: int) -> None:
    timeout = f"{chance.uniform(0.3, 0.8):.3f}"
    parsed, _ = numbers_seen(
        run("--json", "--no-git", "--timeout", timeout, *NEVER_TRUE, "-p", pid)
    )
    assert parsed["stop"]["reason"] == "interrupt", parsed["stop"]


def end_ltui(chance: random.Random, pid: int) -> None:
    number = chance.choice([signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
    with running([LTUI, *options(chance, visits(chance, 500)), "-p", pid]) as ltui:
        wait_until(lambda: ltui.poll() is not None or not is_free(pid), lambda: "no attach")
        time.sleep(chance.uniform(0, 0.7) ** 2)
        ltui.send_signal(number)
        errors = ltui.communicate(timeout=PATIENCE_SECONDS)[1]
        assert ltui.returncode in (1, -signal.SIGKILL) and "crash" not in errors, errors


def stays_changed(pid: int) -> set[str]:
    """One look in a hundred sees other memory where the plugin has just been; a trap would stay."""
    looks = []
    for _ in range(LOOKS):
        # In an exec, there is no code to compare.
        with suppress(OSError):
            looks.append(set(changed_code(pid)))
    return set.intersection(*looks) if len(looks) > LOOKS // 2 else set()


def attach(chance: random.Random) -> None:
    with running(random_program(chance, 0)[0]) as program:
        for _ in range(chance.randint(1, 3)):
            use = chance.choice([visit_and_leave, visit_and_leave, interrupt_and_leave, end_ltui])
            use(chance, program.pid)
            wait_until(lambda: is_free(program.pid), lambda: f"still held after {use.__name__}")
            assert not stays_changed(program.pid), use.__name__
        output = program.communicate("", timeout=PATIENCE_SECONDS)
        assert (program.returncode, output) == (STATUS, ("done\n", "")), (
            program.returncode,
            output,
        )


def soak(seed: int) -> None:
    (attach if seed % 2 else launch)(random.Random(seed))


def main(first: int, count: int) -> int:
    failures = 0
    for seed in range(first, first + count):
        try:
            soak(seed)
        except (AssertionError, subprocess.TimeoutExpired) as failure:
            failures += 1
            print(f"seed {seed}: {failure}", flush=True)
    print(f"{failures} of {count} runs failed")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
