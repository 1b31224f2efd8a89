"""Straight into a test or a program of Cargo or CMake, and building it again."""

import json
import os
import shutil
import subprocess

import pytest

from support import batch, projects
from support.programs import line_of


def debug(folder, *arguments):
    """The report, and what the build and the program have printed."""
    result = batch.run("--json", "--no-git", *arguments, cwd=folder)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout), result.stderr


def refusal(folder, *arguments):
    result = batch.run("--batch", "--no-git", *arguments, cwd=folder)
    assert (result.returncode, result.stdout) == (1, "")
    return result.stderr


def top(report):
    frame = batch.logical(report)[0]
    return frame["function"], frame["line"]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return projects.cargo(tmp_path_factory.mktemp("cargo project"))


@pytest.mark.parametrize(
    "words, function, file, marker",
    [
        (["test", "sells"], "shop::tests::sells", "src/lib.rs", "// sells"),
        (
            ["t", "--lib", "--", "--exact", "tests::sells_out"],
            "shop::tests::sells_out",
            "src/lib.rs",
            "runs out",
        ),
        (["test", "-p", "shop", "coun"], "stock::counts", "tests/stock.rs", "// counts"),
        (["--offline", "test", "match"], "stock::match", "tests/stock.rs", "// matches"),
    ],
)
def test_cargo_test_stops_on_the_tests_first_line(shop, words, function, file, marker):
    report, _ = debug(shop, "cargo", *words)
    assert top(report) == (function, line_of(shop / "shop" / file, marker))
    assert (report["stop"]["description"], report["warnings"]) == ("the test's first line", [])


def test_the_test_has_cargos_folder_and_environment_and_runs_alone(shop):
    report, printed = debug(shop, "-r", "cargo", "test", "sells")
    assert report["stop"]["exit_code"] == 0
    assert "corner asks 14" in printed and "1 passed" in printed


def test_cargo_run_passes_the_arguments(shop):
    words = ["cargo", "run", "--bin", "till", "--", "a b", "", "--help"]
    report, printed = debug(shop / "shop", "-b", "double", "-x", "p price", "-x", "c", *words)
    assert report["commands"][0]["output"].endswith(" 21\n")
    assert 'till ["a b", "", "--help"] 42' in printed


def test_several_matches_and_none(shop):
    assert "2 match" in (message := refusal(shop, "cargo", "test", "sell"))
    assert message.endswith("shop::tests::sells, shop::tests::sells_out\n")
    assert refusal(shop, "cargo", "run").endswith("door, till\n")
    assert refusal(shop, "cargo", "test", "buys").endswith("ltui: no test matches\n")


def test_a_path_to_cargo_is_a_program_like_any_other(tmp_path):
    shutil.copy("/bin/echo", tmp_path / "cargo")
    assert debug(tmp_path, "./cargo", "test", "x")[1] == "test x\n"


def test_a_failed_build_shows_its_errors(tmp_path):
    projects.edit(projects.cargo(tmp_path) / "shop/src/lib.rs", "price * 2", "cost * 2")
    printed = refusal(tmp_path, "cargo", "test", "sells")
    assert "--> shop/src/lib.rs:2:5" in printed
    assert printed.splitlines()[-1].startswith(
        "ltui: cargo failed: error[E0425]: cannot find value"
    )


def test_ctest_builds_and_stops_in_the_test(tmp_path):
    projects.cmake(tmp_path, with_cases=True)
    for folder, pattern, function, marker in [
        (tmp_path, "Sells", "Shop_Sells_Test::TestBody", "// sells"),
        (tmp_path / "build", "Fit", "Sizes_Fit_Test::TestBody", "// fits"),
        (tmp_path, "Counts", "Typed_Counts_Test<int>::TestBody", "// counts"),
    ]:
        report, _ = debug(folder, "ctest", "-R", pattern)
        assert top(report) == (function, line_of(tmp_path / "cases.cpp", marker))
    report, printed = debug(
        "/", "-x", "bt", "-x", "c", "ctest", "--test-dir", tmp_path / "build", "-R", "till"
    )
    assert "main" in report["commands"][0]["output"]
    assert "two words|corner:stall|0|21\n" in printed
    assert "4 match" in refusal(tmp_path, "ctest")
    assert "no CMake build" in refusal("/", "ctest")


def editing(file, old, new):
    return f"platform shell sed -i 's/{old}/{new}/' '{file}'"


def test_build_makes_a_cmake_program_anew_and_run_says_when_that_is_due(tmp_path):
    projects.cmake(tmp_path)
    subprocess.run(["cmake", "--build", "build"], cwd=tmp_path, check=True)
    steps = ["run", editing(tmp_path / "till.cpp", "= 21", "= 34"), "run", "build"]
    report, printed = debug(
        tmp_path, *[w for step in steps for w in ("-x", step)], "build/till", "x"
    )
    assert [line.split("|")[-1] for line in printed.splitlines() if "|" in line] == ["21"] * 3 + [
        "34"
    ]
    assert report["warnings"] == ["till.cpp is newer than the program; :build makes it anew"]
    assert debug(tmp_path, "-x", "run", "build/till", "x")[0]["warnings"] == []


def test_build_knows_a_program_in_a_target_folder(tmp_path):
    projects.cargo(tmp_path)
    subprocess.run(["cargo", "build", "--quiet"], cwd=tmp_path, check=True)
    change = editing(tmp_path / "shop/src/lib.rs", "price . 2", "price * 3")
    report, printed = debug(
        "/", "-x", change, "-x", "run", "-x", "build", tmp_path / "target/debug/till"
    )
    assert printed.endswith("till [] 63\n") and "lib.rs is newer" in report["warnings"][0]


@pytest.mark.parametrize("how", ["command", "config"])
def test_the_build_command_can_be_set(tmp_path, how):
    (tmp_path / "a.c").write_text("int main(void) { return CODE; }\n")
    subprocess.run(["cc", "-DCODE=1", "a.c"], cwd=tmp_path, check=True)
    unknown = debug(tmp_path, "-x", "build", "./a.out")[0]["commands"][0]["output"]
    assert "does not know how" in unknown
    (tmp_path / "own.ini").write_text("[build]\ncommand = true && cc -DCODE=2 a.c\n")
    given = {
        "command": ["-x", "build cc -DCODE=2 a.c"],
        "config": ["--config", "own.ini", "-x", "build"],
    }
    assert debug(tmp_path, *given[how], "./a.out")[0]["stop"]["exit_code"] == 2

    report, _ = debug(tmp_path, "-x", "build cc a.c", "./a.out")
    assert "sh failed: a.c:1:" in report["commands"][0]["output"] and os.path.exists(
        tmp_path / "a.out"
    )


@pytest.mark.parametrize(
    "head, case, option",
    [
        (
            "#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN\n#include <doctest/doctest.h>",
            'TEST_CASE("%s")',
            "--test-case",
        ),
        (
            "#define BOOST_TEST_MODULE shop\n#include <boost/test/included/unit_test.hpp>",
            "BOOST_AUTO_TEST_CASE(%s)",
            "--run_test",
        ),
    ],
    ids=["doctest", "Boost.Test"],
)
def test_other_frameworks(tmp_path, head, case, option):
    cases = [
        f"{case % name} {{\n    volatile int price = 1; // {name}\n}}" for name in ("buys", "sells")
    ]
    lists = [
        "cmake_minimum_required(VERSION 3.22)\nproject(shop CXX)\nenable_testing()",
        f"add_executable(shop a.cpp)\nadd_test(NAME sells COMMAND shop {option}=sells)\n",
    ]
    projects.write(
        tmp_path, {"a.cpp": "\n".join([head, *cases]), "CMakeLists.txt": "\n".join(lists)}
    )
    subprocess.run(["cmake", "-B", "build", "-DCMAKE_BUILD_TYPE=Debug"], cwd=tmp_path, check=True)
    assert top(debug(tmp_path, "ctest")[0])[1] == line_of(tmp_path / "a.cpp", "// sells")


def test_a_test_without_the_harness_stops_at_its_main(shop):
    assert top(debug(shop, "cargo", "test", "--test", "own")[0]) == ("own::main", 2)


def test_build_keeps_the_features_the_target_and_the_target_folder(tmp_path):
    shop, target = projects.cargo(tmp_path / "shop"), tmp_path / "elsewhere [1]"
    triple = subprocess.check_output(["rustc", "--print", "host-tuple"], text=True).strip()
    options = ["--target", triple, "--target-dir", target, "--features", "fast"]
    subprocess.run(["cargo", "build", "--quiet", *options], cwd=shop, check=True)
    change = editing(shop / "shop/src/bin/door.rs", "fast:", "quick:")
    _, printed = debug(shop, "-x", change, "-x", "build", target / triple / "debug/door")
    assert printed.startswith("fast: true\n") and printed.endswith("quick: true\n")


def test_a_link_error_that_deletes_the_program_loses_neither_the_run_nor_the_command(tmp_path):
    projects.cmake(tmp_path)
    subprocess.run(["cmake", "--build", "build"], cwd=tmp_path, check=True)
    source = tmp_path / "till.cpp"
    steps = [editing(source, "= 21", "= 0; int absent(); absent()"), "build", "run"]
    steps += [editing(source, "; absent()", ""), "build"]
    asked = [word for step in steps for word in ("-x", step)]
    report, _ = debug(tmp_path, "-b", "main", *asked, "build/till", "x")
    _, failed, kept, _, built = [entry["output"] for entry in report["commands"]]
    assert "undefined reference" in failed and "is gone" in kept and built == ""
    assert report["stop"]["reason"] == "breakpoint"
