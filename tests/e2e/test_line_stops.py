"""Line breakpoints and `next`, against programs that count their own lines."""

import subprocess

import pytest
from support import random_lines
from support.batch import logical, report
from support.programs import CLANG, GCC, build
from support.traces import places

BUILDS = {
    "clang": ("c++", [CLANG]),
    "gcc": ("c++", [GCC]),
    "gcc without PIE": ("c++", [GCC, "-fno-pie", "-no-pie"]),
    "split DWARF": ("c++", [GCC, "-gsplit-dwarf"]),
    "rust": ("rust", ["rustc", "--edition=2021"]),
    "async rust": ("async rust", ["rustc", "--edition=2021"]),
}


@pytest.fixture(params=[(name, seed) for name in BUILDS for seed in range(3)], ids=str)
def counting(request):
    name, seed = request.param
    language, command = BUILDS[name]
    source, program = random_lines.build(language, seed, command)
    return source, program, random_lines.marked_lines(source), random_lines.begun_lines(program)


def test_a_breakpoint_stops_once_each_time_that_its_line_is_begun(counting):
    source, program, marked, begun = counting
    breakpoints = [f"{source.name}:{line}" for line in marked]
    stops, parsed = places(program, breakpoints, ["continue"] * len(begun))
    assert [line for _, line in stops] == begun
    assert (parsed["stop"]["reason"], parsed["warnings"]) == ("exit", [])


def test_next_visits_each_line_once(counting):
    source, program, marked, begun = counting
    stops, _ = places(
        program, [f"{source.name}:{begun[0]}"], ["breakpoint delete"] + ["next"] * 5 * len(begun)
    )
    assert {file for file, _ in stops} == {source.name}
    assert [line for _, line in stops[1:] if line in marked] == begun


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("compiler", [CLANG, GCC])
@pytest.mark.parametrize("seed", range(3))
def test_so_does_one_in_a_coroutine(seed, compiler, level):
    source, program = random_lines.build("coroutine", seed, [compiler, "-std=c++20", level])
    begun = random_lines.begun_lines(program)
    breakpoints = [f"{source.name}:{line}" for line in random_lines.marked_lines(source)]
    stops, _ = places(program, breakpoints, ["continue"] * len(begun), probe="abt")
    assert [line for _, line in stops] == begun


def test_a_function_on_one_line_stops_past_its_prologue(tmp_path):
    source = tmp_path / "short.c"
    source.write_text("int f(int i) { return i; }\nint main(void) { f(1); f(2); f(3); }\n")
    for place in "f", "short.c:1":
        parsed = report("--no-git", "-b", f"{place} if i == 3", build(source))
        assert parsed["stop"]["reason"] == "breakpoint"


@pytest.mark.parametrize(
    "name, line", [("new", 3), ("Cart::new", 3), ("add", 4), ("Cart::add", 4), ("named::delete", 6)]
)
def test_a_rust_function_that_is_generic_or_named_as_a_keyword_of_cpp(tmp_path, name, line):
    (tmp_path / "named.rs").write_text(
        "struct Cart<T>(T);\nimpl<T> Cart<T> {\n    fn new(it: T) -> Self { Cart(it) }\n"
        "    fn add(&self) {}\n}\nfn delete() {}\nfn renew() {}\n"
        "fn main() { renew(); Cart::new(1).add(); delete(); }\n"
    )
    subprocess.run(["rustc", "-g", "named.rs"], cwd=tmp_path, check=True)
    stop = report("--no-git", "-b", name, tmp_path / "named")
    assert logical(stop)[0]["line"] == line
