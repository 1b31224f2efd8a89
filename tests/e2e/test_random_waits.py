"""Random programs say who holds and who waits; ltui must say nothing else."""

import pytest
from support.compilers import PLAIN, Build
from support.random_waits import cpp_program, rust_program, tally

SEEDS = range(1, 7)
FALSE = ["false holders", "false objects", "false cycles", "wrong guesses"]
MISSED = ["missed holders", "missed deadlocked", "recorded owners"]


def check(counts, faults):
    assert {fault: counts[fault] for fault in faults if counts[fault]} == {}
    assert counts["deadlocked"] > counts["missed deadlocked"]


@pytest.mark.parametrize("profile", ["debug", "release"])
def test_rust(profile):
    check(tally(rust_program(SEEDS, profile), SEEDS), FALSE + MISSED)


@pytest.mark.parametrize("chosen", [*PLAIN, Build("gcc", "-O2")], ids=str)
def test_cpp(chosen):
    check(tally(cpp_program(SEEDS, chosen), SEEDS), FALSE + MISSED)


def test_optimised_clang_hides_guards_but_nothing_is_false():
    check(tally(cpp_program(SEEDS, Build("clang", "-O2")), SEEDS), FALSE)
