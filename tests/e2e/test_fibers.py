"""Parked fibers as tasks, and stacks and steps within fibers."""

import pytest
from support import batch, libraries
from support.compilers import PLAIN, Build
from support.cores import core_of_process
from support.fibers import BOOST_FIBER, CONTEXT, UCONTEXT, ucontext, with_boost
from support.manual import blocks
from support.paths import PROGRAMS
from support.programs import at, build, line_of
from support.waits import cycles, holder_functions, hung, short, task_waits

BUILDS = [*PLAIN, Build("gcc", "-O2"), Build("clang", "-O2")]
HOMEMADE = "fibers/homemade.c"


def counts(parsed, depth=3):
    """By the state and the innermost functions that are not folded."""
    found = {}
    for task in parsed["tasks"]:
        assert task["verified"] and all(frame["native"] is None for frame in task["frames"])
        names = [frame["function"] for frame in batch.shown(task["frames"])[:depth]]
        key = " ".join([task["state"], *names])
        found[key] = found.get(key, 0) + task["count"]
    return found


def tasks_of(*command):
    with hung(*command) as (pid, _):
        return batch.report("--no-git", "--tasks", "--locals", "-p", pid)


def value(frame, name):
    return next(each["value"] for each in frame["locals"] if each["name"] == name)


@pytest.mark.parametrize("flags", [["-O0"], ["-O2"], ["-O2", "-static"]], ids=" ".join)
def test_only_the_ucontexts_that_can_resume_are_listed(flags):
    parsed = tasks_of(ucontext(*flags), 2000, "hang")
    assert counts(parsed) == {"waiting yield read_request serve": 2000, "not_started finish": 1}
    frame = batch.shown(parsed["tasks"][0]["frames"])[1]
    assert (frame["kind"], frame["line"]) == ("native", line_of(UCONTEXT, "// waits"))
    assert int(value(frame, "length")) in range(10, 20001, 10)


def parked_by(*arguments):
    program = build("fibers/corners.c", flags=["-O2"])
    return batch.report("--no-git", "--tasks", "-b", "checkpoint", program, *arguments)


@pytest.mark.parametrize(
    "mode, function", [(0, "<fiber at its end>"), (1, "by_setcontext"), (2, "by_signal")]
)
def test_other_ways_to_park_a_ucontext(mode, function):
    assert counts(parked_by(mode)) == {f"waiting {function}": 1}
    assert function == "by_signal" or parked_by(mode, "again")["tasks"] == []


def test_two_contexts_that_fit_one_stack_are_doubted():
    parsed = parked_by(3, "again")
    (task,) = parsed["tasks"]
    assert not task["frames"][0]["exact"] and "copies its stacks: 1" in parsed["warnings"][0]


def test_a_core_has_them_too(tmp_path):
    with hung(ucontext(), 20, "hang") as (pid, _):
        core = core_of_process(tmp_path / "core", pid)
    parsed = batch.report("--no-git", "--tasks", "--core", core, ucontext())
    assert counts(parsed) == {"waiting yield read_request serve": 20, "not_started finish": 1}


def test_a_fiber_that_runs_is_not_parked_but_its_threads_own_stack_is():
    parsed = batch.report(
        "--no-git", "--tasks", "-b", at(UCONTEXT, "// has resumed"), ucontext(), 5
    )
    assert counts(parsed, 2) == {
        "waiting yield read_request": 4,
        "waiting yield finish": 1,
        "waiting resume main": 1,
    }
    assert [frame["function"] for frame in parsed["threads"][0]["native"]] == [
        "read_request",
        "serve",
    ]


@pytest.mark.parametrize("chosen", BUILDS, ids=str)
def test_boost_context_coroutine2_and_spawn(chosen):
    parsed = tasks_of(with_boost(CONTEXT, chosen), 1000, "hang")
    assert counts(parsed, 1) == {
        "waiting read_request": 1000,
        "waiting doze": 2,
        "waiting count_up": 1,
        "not_started <fiber>": 1,
    }
    assert task_waits(parsed)["doze"]["kind"] == "timer"


@pytest.mark.parametrize("chosen", PLAIN, ids=str)
def test_a_running_fibers_stack_ends_at_its_entry(chosen):
    parsed = batch.report("--no-git", "-b", "read_request", with_boost(CONTEXT, chosen), 1)
    last = parsed["threads"][0]["native"][-1]
    assert "fiber_entry" in last["function"] and last["note"] is None


def test_a_stack_ends_where_assembly_has_switched_to_it():
    program = build("fibers/switching.c", flags=[str(PROGRAMS / "fibers/switching.S")])
    native = batch.report("--no-git", "-b", "checkpoint", program)["threads"][0]["native"]
    assert [frame["function"] for frame in native] == ["checkpoint", "run_on_stack"]
    assert "cannot be found" in native[-1]["note"]


@pytest.mark.parametrize("source", [UCONTEXT, CONTEXT])
def test_a_step_stays_in_its_fiber_while_others_pass_its_lines(source):
    """Boost's are resumed by another thread each time."""
    program = ucontext() if source == UCONTEXT else with_boost(CONTEXT, PLAIN[1])
    start = ["--no-git", "--locals", "-b", at(source, "// waits") + " if client == 2"]
    for commands, marker in [(1, "// has resumed"), (3, "// is whole")]:
        frame = batch.logical(batch.report(*start, *["-x", "next"] * commands, program, 3))[0]
        assert (frame["line"], value(frame, "client")) == (line_of(source, marker), "2")
    frame = batch.logical(batch.report(*start, "-x", "finish", program, 3))[0]
    assert (frame["function"], value(frame, "client")) == ("serve", "2")


BOOST_WAITS = {
    "transfer": ("mutex", "accounts", ["audit"]),
    "audit": ("mutex", "ledger", ["transfer"]),
    "queue": ("mutex", "ledger", ["transfer"]),
    "be_patient": ("mutex", "till", ["transfer"]),
    "main": ("join", None, ["doze"]),
    "doze": ("timer", None, []),
    "arrive": ("barrier", None, []),
}
NAMED_BY_THIS = {
    "listen_for_bell": ("condition", "bell", []),
    "take_order": ("channel", "orders", []),
    "reply": ("channel", "replies", []),
}


@pytest.mark.parametrize("chosen", BUILDS, ids=str)
def test_boost_fibers_waits_and_deadlock(chosen):
    parsed = tasks_of(with_boost(BOOST_FIBER, chosen), 50)
    waits = {
        name: (wait["kind"], wait["name"], holder_functions(wait))
        for name, wait in task_waits(parsed).items()
    }
    for name, (kind, _, _) in NAMED_BY_THIS.items():
        # Optimised code may have lost it.
        assert waits.pop(name) in [NAMED_BY_THIS[name]] + [(kind, None, [])] * (chosen not in PLAIN)
    assert waits == BOOST_WAITS and cycles(parsed) == [["audit", "transfer"]]
    assert counts(parsed, 1)["waiting queue"] == 50


def test_follys_fibers_but_not_those_in_its_pool():
    parsed = tasks_of(libraries.FOLLY.program(PLAIN[0], "fibers/folly.cpp"), 30)
    assert counts(parsed, 1) == {"waiting serve": 30}
    assert (parsed["tasks"][0]["wait"]["name"], parsed["hidden_frames"]) == ("request", 0)


def by_rule(tmp_path, text, program=None, *arguments):
    (tmp_path / "rule.ini").write_text(text)
    options = ["--no-git", "--tasks", "--locals", "--rules", tmp_path / "rule.ini"]
    return batch.report(
        *options, *(arguments or ["-b", "checkpoint"]), *(program or [build(HOMEMADE)])
    )


RULE = blocks("docs/fibers.md", "ini")[0]


@pytest.mark.parametrize("is_linked", [True, False])
def test_a_rule_names_a_runtimes_list(tmp_path, is_linked):
    text = RULE if is_linked else RULE.replace("greens", "table").replace("next ", "# next ")
    parsed = by_rule(tmp_path, text)
    assert counts(parsed) == {"waiting rest work": 2, "not_started work": 1}
    waiting, fresh = parsed["tasks"]
    assert (waiting["name"], fresh["name"]) == ("second" if is_linked else "first", "fresh")
    spawned = line_of(HOMEMADE, "// spawns the second") - (not is_linked)
    assert waiting["spawned_at"]["line"] == int(value(waiting["frames"][0], "minutes")) == spawned


def test_a_rule_has_the_last_word_on_a_ucontext(tmp_path):
    text = "[f]\nfibers = fibers\nnext = item->next\nregisters = item->context\nname = item->name\n"
    text += 'when = !item->is_done && item->name != "client 2"\n'
    parsed = by_rule(tmp_path, text, [ucontext(), 3], "-b", at(UCONTEXT, "// all parked"))
    assert counts(parsed, 1) == {"waiting yield": 2, "not_started finish": 1}
    assert [short(task["name"]) for task in parsed["tasks"]] == ["client 3", "client 0"]


@pytest.mark.parametrize(
    "old, new, warning",
    [
        ("item->next", "item", "next: the list is a cycle"),
        ("item->sp", "item->name", "registers: the saved pc is in no code"),
        ("item->sp", "item->stack", "registers: "),
        ("r15", "r99", "layout: each word must be"),
    ],
)
def test_a_faulty_rule_says_why(tmp_path, old, new, warning):
    parsed = by_rule(tmp_path, RULE.replace(old, new))
    assert [text for text in parsed["warnings"] if warning in text]


@pytest.mark.parametrize(
    "text, message",
    [
        ("fibers = all", "has 'fibers' but no 'registers'"),
        ("registers = item", "has 'registers' but no 'fibers'"),
        ("layout = pc", "has 'layout' but no 'fibers'"),
        ("fibers = all\nregisters = item\nfunction = f", "can have no 'function'"),
    ],
)
def test_a_rule_that_lacks_a_key_is_refused(tmp_path, text, message):
    (tmp_path / "rule.ini").write_text(f"[green]\n{text}\n")
    result = batch.run("--batch", "--rules", tmp_path / "rule.ini", build(HOMEMADE))
    assert result.returncode == 2 and message in result.stderr
