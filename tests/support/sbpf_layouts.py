"""A stand-in for Anza's compiler, which no registry has: stock LLVM's frames, laid out its way."""

import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from support import sbpf, sbpf_link

ROOM = 4096
FUNCTION = re.compile(r"(?ms)^define [^@]*@(\w+)\(.*?^}")
ASSEMBLED = re.compile(r"(?ms)^(\w+): .*?^\.Lfunc_end")
OFFSET = re.compile(r"(r10 - |= r10\n(?:\s*\.(?:loc|Ltmp).*\n)*\s*r\d \+= -)(\d+)")
# LLVM is asked to add this much more to each offset, which makes it easy to find in the object.
MARK = 0x55 << 28 | 1 << 20
MARKED = re.compile(rb"\x91(?:([\x80-\xff]?[\x00-\x7f])\x23)?([\x80-\xff]{4}(?:\x55|\xd5\x00))")


class Layout(NamedTuple):
    version: int
    alignment: int = 64
    grows_up: bool = False
    has_stack_arguments: bool = False
    is_described_rightly: bool = False
    room: int = ROOM


def fold(location: re.Match[bytes]) -> bytes:
    """`fbreg A, plus_uconst B` as one `fbreg` of the same length."""
    parts = [part or b"" for part in location.groups()]
    offset = sum((byte & 127) << 7 * i for part in parts for i, byte in enumerate(part)) - MARK
    last = len(location[0]) - 2
    return bytes([0x91, *(offset >> 7 * i & 127 | 128 * (i < last) for i in range(last + 1))])


def build(source: Path, optimisation: int, layout: Layout) -> Path:
    emit = [*sbpf.CLANG, "-w", "-g", f"-O{optimisation}", "-fno-builtin", "-S", "-emit-llvm", "-o-"]
    emit += ["-Xclang", "-fexperimental-assignment-tracking=disabled", str(source)]
    code = subprocess.check_output(emit, text=True)
    llc = [*sbpf.LLC, f"-O{optimisation}", "-filetype=asm", "-pass-remarks-analysis=prologepilog"]
    first = subprocess.run(llc, input=code, text=True, capture_output=True, check=True)
    told = re.findall(r"(\d+) stack bytes in function '(\w+)'", first.stderr)
    sizes = {name: int(size) for size, name in told}

    def describe(function: re.Match[str]) -> str:
        size = sizes[function[1]]
        padded = size + -size % layout.alignment
        added = padded if layout.grows_up else padded - size
        added = -ROOM if layout.is_described_rightly else added
        step = f"DW_OP_plus_uconst, {MARK + added}"
        return re.sub(r"(#dbg_declare.*!DIExpression\()", rf"\1{step}, ", function[0]).replace(
            ", )", ")"
        )

    def move(function: re.Match[str]) -> str:
        below = (layout.room - sizes[function[1]]) * layout.grows_up
        text = OFFSET.sub(lambda found: f"{found[1]}{int(found[2]) + below}", function[0])
        stores = "".join(f"\t*(u64 *)(r10 - {ROOM - 8 * i}) = r0\n" for i in range(3))
        return text.replace("\texit", stores * layout.has_stack_arguments + "\texit")

    described = FUNCTION.sub(describe, code)
    text = subprocess.run(llc, input=described, text=True, capture_output=True, check=True).stdout
    assemble = [*sbpf.CLANG, "-x", "assembler", "-", "-o-"]
    compiled = subprocess.check_output(assemble, input=ASSEMBLED.sub(move, text).encode())
    source.with_suffix(".o").write_bytes(MARKED.sub(fold, compiled))
    sbpf_link.link(source.with_suffix(".o"), source.with_suffix(".so"), layout.version)
    return source.with_suffix(".so")
