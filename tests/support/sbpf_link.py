"""Links one BPF object file into a program that Solana's VM loads, which no stock linker can."""

import struct
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

FILE_HEADER = struct.Struct("<16sHHIQQQIHHHHHH")
SEGMENT_HEADER = struct.Struct("<IIQQQQQQ")
SECTION_HEADER = struct.Struct("<IIQQQQIIQQ")
SYMBOL = struct.Struct("<IBBHQQ")
RELOCATION = struct.Struct("<QII")

ET_DYN, EM_BPF = 3, 247
PT_LOAD, PT_DYNAMIC = 1, 2
PF_X, PF_R = 1, 4
SHT_PROGBITS, SHT_SYMTAB, SHT_STRTAB, SHT_DYNAMIC, SHT_REL, SHT_DYNSYM = 1, 2, 3, 6, 9, 11
SHF_ALLOC, SHF_EXECINSTR = 2, 4
STT_OBJECT, STT_FUNC, GLOBAL = 1, 2, 0x10
DT_NULL, DT_STRTAB, DT_SYMTAB, DT_STRSZ, DT_SYMENT = 0, 5, 6, 10, 11
DT_REL, DT_RELSZ, DT_RELENT = 17, 18, 19
R_WIDE_LOAD, R_WORD, R_HALF_WORD, R_RELATIVE, R_CALL = 1, 2, 3, 8, 10

INSTRUCTION_SIZE = 8
IMMEDIATE = 4  # its offset in an instruction
OPCODE_CALLX = 0x8D
V3_CODE_ADDRESS = 1 << 32
# As with a real linker's unused code, only its DWARF is kept, with addresses counted from 0.
DISCARDED = ".text.discarded"
MASK_32 = (1 << 32) - 1


class Symbol(NamedTuple):
    name: str
    kind: int
    section: int  # 0 where it is undefined, as a system call is
    value: int
    size: int


class InputSection(NamedTuple):
    name: str
    kind: int
    link: int
    info: int
    data: bytes


@dataclass
class Section:
    name: str
    kind: int = SHT_PROGBITS
    flags: int = 0
    data: bytearray = field(default_factory=bytearray)
    link: str = ""
    entry_size: int = 0
    address: int = 0
    offset: int = 0

    def append(self, data: bytes) -> int:
        """Where the data went."""
        self.data += data
        return len(self.data) - len(data)

    def get(self, at: int, size: int) -> int:
        return int.from_bytes(self.data[at : at + size], "little", signed=True)

    def put(self, at: int, size: int, value: int) -> None:
        self.data[at : at + size] = (value % (1 << 8 * size)).to_bytes(size, "little")


def padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % 8)


def string_at(table: bytes, start: int) -> str:
    return table[start : table.index(0, start)].decode()


def string_table(name: str, flags: int = 0) -> Section:
    return Section(name, SHT_STRTAB, flags, bytearray(1))


def symbol_table(name: str, kind: int, flags: int, strings: Section) -> Section:
    return Section(name, kind, flags, bytearray(SYMBOL.size), strings.name, SYMBOL.size)


def syscall_number(name: str) -> int:
    """MurmurHash3's 32-bit hash of the name."""

    def rotated(value: int, bits: int) -> int:
        return (value << bits | value >> (32 - bits)) & MASK_32

    state = 0
    for start in range(0, len(name), 4):
        block = name[start : start + 4].encode()
        mixed = int.from_bytes(block, "little") * 0xCC9E2D51 & MASK_32
        state ^= rotated(mixed, 15) * 0x1B873593 & MASK_32
        if len(block) == 4:
            state = (rotated(state, 13) * 5 + 0xE6546B64) & MASK_32
    state ^= len(name)
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)):
        state = (state ^ state >> shift) * factor & MASK_32
    return state


def read_sections(image: bytes) -> list[InputSection]:
    *_, table, _, _, _, _, _, count, names_index = FILE_HEADER.unpack_from(image)
    headers = list(SECTION_HEADER.iter_unpack(image[table : table + count * SECTION_HEADER.size]))
    bodies = [image[offset : offset + size] for _, _, _, _, offset, size, *_ in headers]
    return [
        InputSection(string_at(bodies[names_index], name), kind, link, info, body)
        for (name, kind, _, _, _, _, link, info, _, _), body in zip(headers, bodies)
    ]


def read_symbols(sections: list[InputSection]) -> list[Symbol]:
    table = next(section for section in sections if section.kind == SHT_SYMTAB)
    return [
        Symbol(string_at(sections[table.link].data, name), info & 15, section, value, size)
        for name, info, _, section, value, size in SYMBOL.iter_unpack(table.data)
    ]


class Linker:
    """Before v3 an address is a file offset, and the loader finishes the relocations."""

    def __init__(self, image: bytes, version: int) -> None:
        self.version = version
        self.is_static = version >= 3
        self.inputs = read_sections(image)
        self.symbols = read_symbols(self.inputs)

        self.text = Section(".text", flags=SHF_ALLOC | SHF_EXECINSTR)
        # No constant may have the address 0, nor may the section be empty.
        self.rodata = Section(".rodata", flags=SHF_ALLOC, data=bytearray(8))
        self.dwarf: dict[str, Section] = {}
        self.dynstr = string_table(".dynstr", SHF_ALLOC)
        self.dynsym = symbol_table(".dynsym", SHT_DYNSYM, SHF_ALLOC, self.dynstr)
        self.dynrel = Section(
            ".rel.dyn", SHT_REL, SHF_ALLOC, link=".dynsym", entry_size=RELOCATION.size
        )
        self.dynamic = Section(".dynamic", SHT_DYNAMIC, SHF_ALLOC, link=".dynstr", entry_size=16)
        self.loaded = (
            [self.rodata, self.text]
            if self.is_static
            else [self.text, self.rodata, self.dynsym, self.dynstr, self.dynrel, self.dynamic]
        )
        self.segment_count = 2 if self.is_static else 3
        self.placed: dict[int, tuple[Section, int]] = {}

        self.merge_inputs()
        self.assign_addresses()
        self.relocate()
        self.respell_indirect_calls()
        self.assign_addresses()
        self.fill_dynamic()

    def merge_inputs(self) -> None:
        for index, source in enumerate(self.inputs):
            if source.name == DISCARDED:
                self.placed[index] = Section(DISCARDED, data=bytearray(source.data)), 0
            elif source.name.startswith(".text"):
                self.placed[index] = self.text, self.text.append(source.data)
            elif source.name.startswith(".rodata"):
                self.placed[index] = self.rodata, self.rodata.append(padded(source.data))
            elif source.name.startswith(".debug_"):
                output = self.dwarf.setdefault(source.name, Section(source.name))
                self.placed[index] = output, output.append(source.data)
            elif source.name.startswith((".data", ".bss")):
                raise ValueError(f"an SBPF program has no writable data, such as {source.name}")

    def lay_out(self, sections: list[Section]) -> None:
        offset = FILE_HEADER.size + self.segment_count * SEGMENT_HEADER.size
        for section in sections:
            section.offset = offset
            offset += len(padded(section.data))

    def assign_addresses(self) -> None:
        self.lay_out(self.loaded)
        if self.is_static:
            self.text.address = V3_CODE_ADDRESS
        else:
            for section in self.loaded:
                section.address = section.offset

    def address_of(self, symbol: Symbol) -> int:
        section, start = self.placed[symbol.section]
        return section.address + start + symbol.value

    def leave_to_loader(self, section: Section, at: int, kind: int, symbol: int = 0) -> None:
        if not self.is_static:
            self.dynrel.append(RELOCATION.pack(section.address + at, kind, symbol))

    def link_syscall(self, at: int, name: str) -> None:
        if self.is_static:
            self.text.put(at + 1, 1, 0)
            self.text.put(at + IMMEDIATE, 4, syscall_number(name))
        else:
            name_offset = self.dynstr.append(name.encode() + b"\0")
            entry = self.dynsym.append(SYMBOL.pack(name_offset, GLOBAL, 0, 0, 0, 0))
            self.leave_to_loader(self.text, at, R_CALL, entry // SYMBOL.size)

    def apply(self, section: Section, at: int, kind: int, symbol: Symbol) -> None:
        if kind == R_CALL and symbol.section == 0:
            self.link_syscall(at, symbol.name)
            return
        address = self.address_of(symbol)
        if kind == R_CALL:
            distance = (address - section.address - at) // INSTRUCTION_SIZE
            section.put(at + IMMEDIATE, 4, section.get(at + IMMEDIATE, 4) + distance)
        elif kind == R_WIDE_LOAD:
            address += section.get(at + IMMEDIATE, 4)
            section.put(at + IMMEDIATE, 4, address)
            section.put(at + INSTRUCTION_SIZE + IMMEDIATE, 4, address >> 32)
            self.leave_to_loader(section, at, R_RELATIVE)
        elif kind == R_WORD and section is self.rodata and not self.is_static:
            section.put(at, 8, (address + section.get(at, 8)) << 32)
            self.leave_to_loader(section, at, R_RELATIVE)
        else:
            size = {R_WORD: 8, R_HALF_WORD: 4}[kind]
            section.put(at, size, address + section.get(at, size))

    def relocate(self) -> None:
        for table in self.inputs:
            if table.kind == SHT_REL and table.info in self.placed:
                section, start = self.placed[table.info]
                for at, kind, symbol in RELOCATION.iter_unpack(table.data):
                    self.apply(section, start + at, kind, self.symbols[symbol])

    def respell_indirect_calls(self) -> None:
        """LLVM names the register in the destination field; v0 and v1 want it as an immediate."""
        for at in range(0, len(self.text.data), INSTRUCTION_SIZE):
            if self.text.data[at] == OPCODE_CALLX and self.version < 2:
                self.text.put(at + IMMEDIATE, 4, self.text.data[at + 1])
                self.text.put(at + 1, 1, 0)

    def fill_dynamic(self) -> None:
        tags = {
            DT_SYMTAB: self.dynsym.address,
            DT_SYMENT: SYMBOL.size,
            DT_STRTAB: self.dynstr.address,
            DT_STRSZ: len(self.dynstr.data),
        }
        if self.dynrel.data:
            tags[DT_REL] = self.dynrel.address
            tags[DT_RELSZ] = len(self.dynrel.data)
            tags[DT_RELENT] = RELOCATION.size
        for tag, value in (*tags.items(), (DT_NULL, 0)):
            self.dynamic.append(struct.pack("<QQ", tag, value))

    def segments(self) -> bytes:
        def segment(kind: int, flags: int, first: Section, last: Section) -> bytes:
            size = last.offset + len(last.data) - first.offset
            address = first.address
            return SEGMENT_HEADER.pack(kind, flags, first.offset, address, address, size, size, 8)

        if self.is_static:
            constants = segment(PT_LOAD, PF_R, self.rodata, self.rodata)
            return constants + segment(PT_LOAD, PF_X, self.text, self.text)
        return (
            segment(PT_LOAD, PF_R | PF_X, self.text, self.text)
            + segment(PT_LOAD, PF_R, self.rodata, self.dynamic)
            + segment(PT_DYNAMIC, PF_R, self.dynamic, self.dynamic)
        )

    def symbol_sections(self) -> list[Section]:
        strings = string_table(".strtab")
        table = symbol_table(".symtab", SHT_SYMTAB, 0, strings)
        for symbol in self.symbols:
            section, _ = self.placed.get(symbol.section, (None, 0))
            if symbol.kind in (STT_OBJECT, STT_FUNC) and section and section in self.loaded:
                name = strings.append(symbol.name.encode() + b"\0")
                home = self.loaded.index(section) + 1
                address = self.address_of(symbol)
                table.append(SYMBOL.pack(name, GLOBAL | symbol.kind, 0, home, address, symbol.size))
        return [table, strings]

    def image(self, extra: list[Section]) -> bytes:
        names = string_table(".shstrtab")
        sections = [*self.loaded, *extra, names]
        name_offsets = [names.append(section.name.encode() + b"\0") for section in sections]
        numbers = {section.name: number for number, section in enumerate(sections, 1)}
        self.lay_out(sections)

        table = bytes(SECTION_HEADER.size)
        for name, section in zip(name_offsets, sections):
            table += SECTION_HEADER.pack(
                *(name, section.kind, section.flags, section.address, section.offset),
                *(len(section.data), numbers.get(section.link, 0)),
                *(section.kind in (SHT_SYMTAB, SHT_DYNSYM), 8 if section.flags else 1),
                section.entry_size,
            )
        entry = next(symbol for symbol in self.symbols if symbol.name == "entrypoint")
        header = FILE_HEADER.pack(
            *(b"\x7fELF\2\1\1", ET_DYN, EM_BPF, 1, self.address_of(entry), FILE_HEADER.size),
            *(names.offset + len(padded(names.data)), self.version, FILE_HEADER.size),
            *(SEGMENT_HEADER.size, self.segment_count),
            *(SECTION_HEADER.size, len(sections) + 1, len(sections)),
        )
        return header + self.segments() + b"".join(padded(s.data) for s in sections) + table


def link(source: Path, output: Path, version: int) -> None:
    """Writes the stripped program, and beside it a copy with symbols and DWARF, as `.debug`."""
    linker = Linker(source.read_bytes(), version)
    output.write_bytes(linker.image([]))
    unstripped = linker.image([*linker.dwarf.values(), *linker.symbol_sections()])
    Path(f"{output}.debug").write_bytes(unstripped)
