"""The listing of parked tasks against the program's own count: no miss and no ghost."""

import json
import re
import subprocess
from collections import Counter

import pytest

from support import batch, parked, programs
from support.programs import CLANG, GCC

BUILDS = [(compiler, level) for compiler in (CLANG, GCC) for level in ("-O0", "-O2")]
ALLOCATORS = {
    "jemalloc": ["-Wl,--no-as-needed", "-l:libjemalloc.so.2"],
    "tcmalloc": ["-Wl,--no-as-needed", "-l:libtcmalloc_minimal.so.4"],
    "mimalloc": ["-Wl,--no-as-needed", "-l:libmimalloc.so.2"],
    "asan": ["-fsanitize=address"],
    "linked pool": ["-DPOOL=LinkedPool"],
    # These leave no trace of a free, so there a dangling handle would count as an owner.
    "lsan": ["-fsanitize=leak", "-DFORGETS"],
    "listed pool": ["-DPOOL=ListedPool", "-DFORGETS"],
}


def population(compiler=CLANG, level="-O0", *flags):
    return programs.build("tasks/population.cpp", compiler, [level, *flags])


def own_count(output, round):
    pattern = rf"round {round}: (\d+) (.*?)\r?$"
    counts = Counter({chain: int(n) for n, chain in re.findall(pattern, output, re.MULTILINE)})
    assert sum(counts.values()) > 200
    return counts


def listed_and_own(program, *arguments, round=0):
    onward = ["-x", "continue"] * round
    result = batch.run("--json", "--tasks", "-b", "checkpoint", *onward, program, *arguments)
    assert result.returncode == 0, result.stderr
    report = json.loads(result.stdout)
    assert report["warnings"] == []
    return parked.counts(report), own_count(result.stderr, round)


@pytest.mark.parametrize("compiler, level", BUILDS)
@pytest.mark.parametrize("seed, threads, round", [(1, 1, 0), (20, 4, 1)])
def test_counts_are_the_programs_own(compiler, level, seed, threads, round):
    listed, own = listed_and_own(population(compiler, level), seed, 4000, threads, round=round)
    assert listed == own


@pytest.mark.parametrize("seed", [1, 20])
def test_frames_within_frames_are_listed_only_while_they_live(seed):
    program = population(CLANG, "-O2", "-DELIDE", "-mllvm", "-coro-elide-branch-ratio=0")
    assert b".cleanup" in program.read_bytes(), "clang has elided no frame"
    listed, own = listed_and_own(program, seed, 4000, 2, round=1)
    assert listed == own


def test_an_arena_of_several_heaps_is_walked_whole():
    listed, own = listed_and_own(population(GCC, "-O2"), 5, 200_000, 2)
    assert listed == own


@pytest.mark.parametrize("compiler, level", [(CLANG, "-O0"), (CLANG, "-O2"), (GCC, "-O2")])
@pytest.mark.parametrize("allocator", ALLOCATORS)
def test_under_another_allocator_the_counts_are_the_same(allocator, compiler, level):
    program = population(compiler, level, *ALLOCATORS[allocator])
    listed, own = listed_and_own(program, 1, 4000, 2, round=1)
    assert listed == own


def test_a_mapped_chunk_is_read_as_glibc_2_43_writes_it():
    report = batch.report("--tasks", "-b", "checkpoint", programs.build("tasks/mapped.cpp"))
    assert parked.counts(report) == {"waiting large": 10}


def test_a_core_file_gives_the_same_counts(tmp_path):
    program, core = population(GCC, "-O0"), tmp_path / "core"
    script = ["break checkpoint", "run", f"generate-core-file {core}"]
    made = subprocess.run(
        [
            "gdb",
            "-nx",
            "-batch",
            "-iex=set debuginfod enabled off",
            *(f"-ex={line}" for line in script),
            "--args",
            program,
        ]
        + ["7", "2000", "3"],
        capture_output=True,
        text=True,
        check=True,
    )
    report = batch.report("--tasks", "--core", core, program)
    assert parked.counts(report) == own_count(made.stdout, 0)


@pytest.mark.parametrize("flags", [[], ["-static"]], ids=["dynamic", "static"])
def test_a_threads_stack_within_the_heap_hides_no_task(flags):
    program = programs.build("tasks/heap_stack.cpp", flags=flags)
    report = batch.report("--tasks", "-b", "checkpoint", program)
    assert parked.counts(report) == {"waiting linger": 10}
