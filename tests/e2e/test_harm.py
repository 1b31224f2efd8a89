"""Programs that spawn, fork, exec and lose threads come to no harm, and lose no stop."""

from contextlib import contextmanager

import pytest
from support.batch import logical, report, run
from support.programs import build, line_of
from support.screen import wait_until
from support.soak import soak
from support.targets import changed_code, functions, is_free, running, status

HELPERS = "targets/helpers.c"
WAYS = ["system", "spawn", "vfork", "fork"]
ROUNDS = range(3)


@contextmanager
def unharmed(way, threads):
    with running([build(HELPERS), way, threads]) as process:
        pid = process.pid
        wait_until(lambda: int(status(pid, "Threads")) > threads, lambda: "it has not started")
        yield pid
        wait_until(lambda: is_free(pid), lambda: "it is still held")
        assert process.poll() is None and not changed_code(pid)
        process.kill()
        assert process.stdout.read() == ""


@pytest.mark.parametrize("way", WAYS)
def test_a_server_that_runs_helpers_is_left_as_it_was(way):
    with unharmed(way, 4) as pid:
        for _ in ROUNDS:
            parsed = report(
                "--no-git", "-b", "beat", "-b", "in_child", "-x", "c", "-x", "c", "-p", pid
            )
            assert functions(logical(parsed))[0] == "beat"


@pytest.mark.parametrize("spec", ["once", "beat if beats < 0"])
def test_a_breakpoint_that_never_stops_it_is_taken_out(spec):
    with unharmed("system", 4) as pid:
        for _ in ROUNDS:
            parsed = report("--no-git", "--timeout", 0.5, "-b", spec, "-p", pid)
            assert parsed["stop"]["reason"] == "interrupt"


@pytest.mark.parametrize("way", WAYS)
def test_no_stop_is_lost_while_helpers_start(way):
    for _ in ROUNDS:
        result = run("--batch", "-b", "once", "-b", "in_child", build(HELPERS), way, 4, "once")
        assert result.stdout.startswith("Stopped: breakpoint 1") and result.stderr == ""
        assert result.stdout.count("runs free of the breakpoints") == 1


def test_follow_fork_goes_with_the_child():
    parsed = report(
        "--follow-fork", "--no-git", "-b", "in_child", build(HELPERS), "fork", 1, "once"
    )
    assert logical(parsed)[0]["line"] == line_of(HELPERS, "/* in child */")
    assert (len(parsed["threads"]), parsed["warnings"]) == (1, [])


def test_an_exec_from_a_second_thread_is_followed():
    parsed = report("--no-git", "--timeout", 20, "-b", "once", build(HELPERS), "exec", 1)
    assert functions(logical(parsed)) == ["once", "main"]


def test_a_process_outlives_its_main_thread():
    with running([build(HELPERS), "leader", 1]) as process:
        wait_until(lambda: status(process.pid, "State")[0] == "Z", lambda: "main goes on")
        parsed = report("--no-git", "-b", "beat", "-x", "continue", "-p", process.pid)
        assert functions(logical(parsed)) == ["beat", "keep_beating"]
        assert process.poll() is None


def test_threads_that_come_and_go_do_not_foil_an_attach():
    with unharmed("churn", 8) as pid:
        for _ in range(20):
            assert report("--no-git", "-p", pid)["stop"]["reason"] == "attach"


@pytest.mark.parametrize("seed", range(8))
def test_soak(seed):
    soak(seed)


def test_a_vforks_child_may_be_slow(tmp_path):
    source = tmp_path / "slow.c"
    source.write_text(
        "#include <unistd.h>\nvoid done(void) {}\n"
        "int main(void) { if (vfork() == 0) { sleep(3); _exit(0); } done(); }\n"
    )
    parsed = report("--no-git", "-b", "done", build(source))
    assert functions(logical(parsed)) == ["done", "main"]
    assert any("slow to exec" in warning for warning in parsed["warnings"])
