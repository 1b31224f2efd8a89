"""Keys as a cat on the keyboard would press them."""

import random
import string

# Without the actions that leave, write files, or hand what is typed to LLDB or another program.
UNBOUND = """
    quit suspend edit build save-report save-note save-core command watch break-if
    variables-change registers-change breakpoints-condition breakpoints-watchpoint
""".split()
SAFE_CONFIG = "[keys]\n" + "".join(f"{action} = none\n" for action in UNBOUND)

SPECIAL = ["\x1bOA", "\x1bOB", "\x1bOC", "\x1bOD", "\x1b[5~", "\x1b[6~", "\x1b[Z", "\t", "\r"]
CONTROLS = [chr(code) for code in range(1, 32) if code != 0x1B] + ["\x7f", "é", "日"]
# Each of these costs a launch, or ends the program, so they come seldom.
COSTLY = "rcfC"
COMMON = [key for key in string.printable[:95] if key not in COSTLY] + CONTROLS + SPECIAL * 4


def random_key(chance: random.Random) -> str:
    roll = chance.random()
    if roll < 0.002:
        return chance.choice(COSTLY + "r")
    if roll < 0.05:
        place = f"{chance.choice([0, 0, 64, 65])};{chance.randint(1, 90)};{chance.randint(1, 30)}"
        return f"\x1b[<{place}M\x1b[<{place}m"
    return chance.choice(COMMON)


def random_keys(chance: random.Random, count: int) -> str:
    return "".join(random_key(chance) for _ in range(count))
