"""Breakpoints and variables by name, however the debug info is packed; and the cache."""

import json
import os
import shutil
import subprocess

import pytest
from support.batch import logical, report
from support.programs import CLANG, GCC, at, build, cached

NAMES = "targets/names.cpp"
# What is typed, and how many calls it stops at.
STOPS = {
    "area": 3,
    "::area": 2,
    "Square::area": 1,
    "shapes::Square::area() const": 1,
    "area(double)": 1,
    "_Z4areai": 1,
    "hidden": 1,
    "tiny": 2,
    "twice": 2,
    "twice<int>": 1,
    "Box::get": 2,
    "Box<long>::get": 1,
    "Square::Square": 1,
    "sides": 1,
    "Square::operator()": 1,
    "Square::operator<": 1,
    "Square::operator<<": 1,
    "Square::operator bool": 1,
    "rea": 0,
    "Box": 0,
    at(NAMES, 'RAN("twice")'): 2,
    at(NAMES, "only an inlined call"): 1,
}


def stops_in(program, *options):
    specs = [word for i, spec in enumerate(STOPS) for word in ("-b", f'{spec} log "<{i}>"')]
    logs = report("--no-git", *options, *specs, program)["logs"]
    return {spec: sum(f"<{i}>" in line for line in logs) for i, spec in enumerate(STOPS)}


@pytest.mark.parametrize(
    "compiler, flags",
    [
        (GCC, "-O0"),
        (GCC, "-O2 -fno-ipa-icf -fno-ipa-cp -fno-ipa-sra"),
        (GCC, "-O0 -gdwarf-4 -gz"),
        (GCC, "-O0 -flto"),
        (GCC, "-O0 -gsplit-dwarf"),
        (CLANG, "-O0"),
        (CLANG, "-O2 -gpubnames"),
    ],
)
def test_a_name_stops_where_it_should(compiler, flags):
    assert stops_in(build(NAMES, compiler, flags.split())) == STOPS


def test_what_dwz_has_shared_among_files_is_found(tmp_path):
    copies = [shutil.copy(build(NAMES, GCC), tmp_path / name) for name in ("one", "two")]
    subprocess.run(["dwz", "-m", "shared", "-M", "shared", *copies], cwd=tmp_path, check=True)
    subprocess.run(["objcopy", "--compress-debug-sections", tmp_path / "shared"], check=True)
    assert stops_in(copies[0]) == STOPS
    parsed = report("-b", "sides", "-x", "p this->side", copies[0])
    assert parsed["commands"][0]["output"] == "(int) 1\n"


def write_bulk(output):
    output.write_text("".join(f"struct S{i} {{ int a, b, c; }} v{i};\n" for i in range(20_000)))


def large(*flags):
    """With enough debug info to be indexed on several cores, and kept."""
    bulk = cached("bulk.cpp", [], "20,000 types", write_bulk)
    program = build(NAMES, CLANG, ["-O0", *flags, str(bulk)])

    def split(output):
        debug = output.with_suffix(".debug")
        keep = ["--only-keep-debug", "--compress-debug-sections"]
        subprocess.run(["objcopy", *keep, program, debug], check=True)
        subprocess.run(["objcopy", "--strip-all", program, output], check=True)

    return cached("large-names", [program], flags, split)


@pytest.fixture
def cache(private_home):
    return private_home / "cache" / "ltui"


def test_lldb_indexes_nothing_for_a_breakpoint_or_a_step():
    commands = ["-x", "next", "-x", "c", "-x", "statistics dump"]
    parsed = report("--locals", "-b", "area", "-b", "tiny", *commands, build(NAMES))
    assert logical(parsed)[0]["function"] == "area"
    assert json.loads(parsed["commands"][-1]["output"])["totalDebugInfoIndexTime"] == 0


def test_lldb_gets_a_debug_file_when_it_needs_one():
    commands = ["-x", "expression side + 1", "-x", "breakpoint delete 1", "-x", "finish", "-x", "c"]
    parsed = report("-b", "::area", *commands, large())
    assert parsed["commands"][0]["output"].endswith(" = 2\n")
    assert parsed["stop"]["reason"] == "exit"


def test_a_second_run_writes_nothing(cache):
    assert stops_in(large()) == STOPS
    assert sorted(entry.suffix for entry in cache.iterdir()) == [".debug", ".names"]
    for entry in cache.iterdir():
        os.link(entry, cache.parent / entry.name)
    assert stops_in(large()) == STOPS
    assert [entry.stat().st_nlink for entry in cache.iterdir()] == [2, 2]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[:64] + bytes(len(data) - 64),
        lambda data: data[:5000] + bytes([data[5000] ^ 1]) + data[5001:],
    ],
    ids=["empty", "cut", "zeroed", "one bit"],
)
def test_a_damaged_entry_is_made_anew(cache, damage):
    stops_in(large())
    whole = {entry: entry.read_bytes() for entry in cache.iterdir()}
    for entry, data in whole.items():
        entry.write_bytes(damage(data))
    assert stops_in(large()) == STOPS
    assert {entry: entry.read_bytes() for entry in cache.iterdir()} == whole


def test_another_build_with_the_same_id_is_not_believed(cache):
    identity = "12" * 20
    fixed = f"-Wl,--build-id=0x{identity}"
    assert stops_in(large(fixed, "-Dtiny=wee"))["tiny"] == 0
    assert stops_in(large(fixed)) == STOPS
    assert sorted(entry.stem for entry in cache.iterdir()) == [identity] * 2


def test_the_entries_used_longest_ago_make_room(cache):
    cache.mkdir(parents=True, mode=0o700)
    for age in range(4):
        with open(cache / f"{age}.old", "wb") as hollow:
            hollow.truncate(1 << 30)
        os.utime(hollow.name, (0, 1_000_000 - age))
    stops_in(large())
    assert sorted(entry.stem for entry in cache.glob("*.old")) == ["0", "1", "2"]


def test_a_cache_that_others_can_write_is_not_used(cache):
    cache.mkdir(parents=True)
    cache.chmod(0o777)
    assert stops_in(large()) == STOPS
    assert not list(cache.iterdir())
