"""Seeded programs: each variable reads as the program prints it, or as LLDB reads it."""

import json
import os
import re
import subprocess

import pytest
from support import batch, random_values
from support.paths import PROGRAMS
from support.programs import CLANG, GCC

FIRST_SEED = int(os.environ.get("LTUI_FIRST_SEED", 0))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("LTUI_SEEDS", 2)))


def compiled(source, text, *command):
    source.write_text(text)
    subprocess.run([*command, "-g", source, "-o", source.with_suffix("")], check=True)
    return source.with_suffix("")


def read_and_printed(program, suffix):
    """The values in one run, since a hash table's order differs from run to run."""
    names = [f"v{index}" for index in range(random_values.VARIABLES)]
    commands = [f"v {name}" for name in names]
    lines = program.with_suffix(suffix).read_text().count("\n")
    options = [word for command in commands for word in ("-x", command)]
    result = batch.run(
        "--json", "--no-git", "-b", f"{program.name}{suffix}:{lines - 1}", *options, program
    )
    outputs = [command["output"] for command in json.loads(result.stdout)["commands"]]
    read = [
        output.rstrip("\n").split(f") {name} = ", 1)[-1] for name, output in zip(names, outputs)
    ]
    return read, result.stderr.splitlines()[: len(names)]


def without_pointers(text):
    """`{:?}` does not show them."""
    return re.sub(r"\b(Arc|Rc)\(|[()&]", "", text)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("split", ["off", "packed", "unpacked"])
def test_rust(tmp_path, seed, split):
    text = random_values.rust_program(seed * 10 + len(split))
    program = compiled(
        tmp_path / "values.rs", text, "rustc", "--edition=2021", f"-Csplit-debuginfo={split}"
    )
    for read, printed in zip(*read_and_printed(program, ".rs"), strict=True):
        assert without_pointers(read) == without_pointers(printed)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "compiler",
    [GCC, f"{GCC} -D_GLIBCXX_DEBUG", f"{CLANG} -gsplit-dwarf", f"{CLANG} -stdlib=libc++ -static"],
)
def test_cpp(tmp_path, seed, compiler):
    text = random_values.cpp_program(seed * 100 + len(compiler))
    command = [*compiler.split(), "-std=c++20", "-w", "-I", PROGRAMS / "values"]
    for read, printed in zip(
        *read_and_printed(compiled(tmp_path / "values.cpp", text, *command), ".cpp"), strict=True
    ):
        assert read == printed


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_optimised_code_has_every_value_that_it_has_unoptimised_or_none(tmp_path, seed, compiler):
    text = random_values.optimised_program(seed)
    commands = [word for _ in range(12) for word in ("-x", "frame variable", "-x", "up")]
    readings = {}
    for level in ["O0", "O2"]:
        program = compiled(tmp_path / f"{level}.c", text, compiler, f"-{level}", "-w")
        parsed = batch.report("--no-git", "--locals", *commands, program)
        readings[level] = {
            (frame["function"], row["name"]): row["value"]
            for frame in batch.logical(parsed)
            for row in frame["locals"]
            if row["value"].isdigit()
        }
    assert len(readings["O0"]) == 8 * 6
    assert readings["O2"].items() <= readings["O0"].items()

    outputs = "".join(command["output"] for command in parsed["commands"])
    by_lldb = {
        (function, name): value
        for function, rows in re.findall(r"(f\d)\([ab]=.*\n(?:[^(].*\n)*((?:\(.*\n)+)", outputs)
        for name, value in re.findall(r"(\w) = (\d+)\n", rows)
    }
    assert by_lldb and by_lldb.keys() <= readings["O2"].keys()
