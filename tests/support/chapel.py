"""The stand-in for a compiled Chapel program, as either back end would describe it."""

import re
import subprocess
from pathlib import Path

from support import programs
from support.paths import PROGRAMS

MARKET = PROGRAMS / "chapel" / "market.chpl"
GENERATED = MARKET.with_name("_main.c")
FLAGS = ["-O0", "-w", f'-DMARKET="{MARKET}"']
LLVM_TYPES = {
    "chpl_range_int64_t_bounded_F_chpl_s": "range(int(64),both,one)",
    "chpl_range_int64_t_bounded_T_chpl_s": "range(int(64),both,any)",
    "chpl_range_int64_t_boundedNone_T_chpl_s": "range(int(64),neither,any)",
    "chpl__tuple_2_int64_t__real64_chpl_s": "(int(64),real(64))",
    "chpl__qthreads_synccls_int64_t_chpl_s": "_qthreads_synccls(int(64))",
    "chpl_AtomicBool_chpl_s": "atomic bool",
    "chpl_Cart_chpl_s": "Cart",
    "Colour_chpl_red_chpl": "red",
    "Colour_chpl_green_chpl": "green",
}


def as_llvm_back_end(text: str) -> str:
    """Names are the source's, symbols keep their suffix, and a global has no location."""
    for c_name, name in LLVM_TYPES.items():
        text = text.replace(f'name: "{c_name}"', f'name: "{name}"')
    text = re.sub(r'producer: "[^"]*"', 'producer: "Chapel version 2.6.0"', text)
    text = re.sub(r"(?m)^(@\w+_chpl\d* = .*), !dbg !\d+$", r"\1", text)
    text = re.sub(
        r'(DISubprogram|DIGlobalVariable)\(name: "((\w+?)_chpl\d*)"',
        lambda found: f'{found[1]}(name: "{found[3].replace("_DOLLAR_", "$")}", '
        f'linkageName: "{found[2]}"',
        text,
    )
    return re.sub(r'(DILocalVariable\(name: "\w+?)_chpl\d*"', r'\1"', text)


def market(back_end: str) -> Path:
    def compile_through_llvm(output: Path) -> None:
        emit = ["clang", "-g", "-S", "-emit-llvm", "-o", "-", *FLAGS, str(GENERATED)]
        text = as_llvm_back_end(subprocess.check_output(emit, text=True))
        link = ["clang", "-pthread", "-x", "ir", "-", "-o", str(output)]
        subprocess.run(link, input=text, text=True, check=True)

    if back_end == "c":
        return programs.build(GENERATED, flags=FLAGS, name="market")
    inputs = [GENERATED, MARKET.with_name("runtime.h"), Path(__file__)]
    return programs.cached("market", inputs, FLAGS, compile_through_llvm)
