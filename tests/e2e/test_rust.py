"""Rust async on the real tokio crate, in debug and in release with debug info."""

import platform
import random
import re
import struct
import subprocess
from collections import Counter

import pytest

from support import batch, rust
from support.cores import core_of_crash
from support.paths import ROOT

PARKED = {
    "leaf worker": 100,
    "leaf worker boxed": 1,
    "leaf joined": 1,
    "leaf worker joined": 1,
    "leaf selected": 1,
    "leaf worker selected": 1,
    "leaf audit run": 1,
    "leaf local": 1,
    "never_polled": 1,
}


@pytest.fixture(params=["debug", "release"])
def profile(request):
    return request.param


def report(profile, *options, scene):
    return batch.report("--no-git", *options, rust.build(profile), *scene.split())


def short(frame):
    return frame["function"].split("::")[-1]


def chains(parsed):
    counts = Counter()
    for task in parsed["tasks"]:
        counts[" ".join(map(short, batch.shown(task["frames"])))] += task["count"]
    return counts


def frames_of(parsed, names):
    shown = (batch.shown(task["frames"]) for task in parsed["tasks"])
    return next(frames for frames in shown if " ".join(map(short, frames)) == names)


def values(frame):
    return {local["name"]: local["value"] for local in frame["locals"]}


def place(module, marker, word="await"):
    """The line with the marker, and the column of the last such word before it."""
    line = rust.line(module, marker)
    text = (rust.CRATE / "src" / f"{module}.rs").read_text().split("\n")[line - 1]
    return line, text.split("//")[0].rindex(word) + 1


def position(frame):
    return frame["line"], frame["column"]


@pytest.mark.parametrize("scheduler", ["current", "multi"])
def test_every_task_is_listed_where_it_waits(profile, scheduler):
    parsed = report(
        profile, "--tasks", "--locals", "-b", "demo::pause", scene=f"parked {scheduler}"
    )
    assert parsed["warnings"] == []
    assert chains(parsed) == PARKED
    assert all(task["verified"] for task in parsed["tasks"])
    assert Counter(task["state"] for task in parsed["tasks"]) == {"waiting": 8, "not_started": 1}

    leaf, worker, boxed = frames_of(parsed, "leaf worker boxed")
    assert (leaf["function"], leaf["kind"], leaf["native"]) == ("demo::parked::leaf", "rust", None)
    assert position(leaf) == place("parked", "leaf waits")
    assert position(worker) == place("parked", "worker waits")
    assert position(boxed) == place("parked", "boxed waits")
    assert leaf["exact"] and leaf["waits_on"] == "core::future::pending::Pending<()>"
    assert values(worker) == {"id": "7", "name": '"worker 7"'}
    for name in ("joined", "selected"):
        frame = frames_of(parsed, f"leaf {name}")[1]
        assert frame["file"].endswith("parked.rs")
        assert position(frame) == place("parked", f"{name} waits", "tokio")
    audit = frames_of(parsed, "leaf audit run")[1]
    assert position(audit) == place("parked", "audit waits")
    assert len(audit["suspension_points"]) == 2
    assert values(audit) == {"self": "&Account { balance: Some(9) }", "limit": "250"}

    running = batch.logical(parsed)
    assert [(frame["function"], frame["kind"]) for frame in running] == [
        ("demo::pause", "native"),
        ("demo::parked::inner", "rust"),
        ("demo::parked::outer", "rust"),
        ("demo::parked::outer", "rust"),
        ("demo::parked::run", "rust"),
        ("demo::parked::run", "rust"),
        ("demo::main", "native"),
    ]
    inner, block, outer, _, run = running[1:6]
    assert inner["line"] == rust.line("parked", "inner runs")
    assert values(inner) == {"answer": "42" if profile == "debug" else "<optimised out>"}
    assert list(map(position, inner["suspension_points"])) == [place("parked", "inner has waited")]
    assert list(map(position, block["suspension_points"])) == [position(block)]
    assert (outer["line"], outer["suspension_points"]) == (rust.line("parked", "outer runs"), [])
    assert list(map(position, run["suspension_points"])) == [place("parked", "run waits")]
    assert values(run)["workers"] == "100"


def test_futures_in_variables_are_listed_without_a_runtime(profile):
    parsed = report(profile, "--tasks", "-b", "demo::pause", scene="by-hand current")
    assert chains(parsed) == {"in_vec": 3, "in_deque": 3, "in_map": 3, "on_stack": 1, "in_rc": 1}
    doubtful = [short(task["frames"][0]) for task in parsed["tasks"] if not task["verified"]]
    assert doubtful == ["in_rc"]


@pytest.fixture
def hung_server(profile):
    with rust.hung_server(profile) as (server, _):
        yield server


def test_attaching_to_a_hung_server_shows_where_each_task_waits(hung_server):
    parsed = batch.report("--no-git", "--tasks", "--locals", "-p", hung_server.pid)
    assert chains(parsed) == {"serve": 3, "read_request serve": 1, "listen": 1}
    assert position(frames_of(parsed, "serve")[0]) == place("server", "the others queue")
    assert frames_of(parsed, "serve")[0]["waits_on"] == "tokio::sync::mutex::Mutex<T>::lock"
    assert "Mutex::lock" in [task["waits_on"] for task in parsed["tasks"]]
    assert position(frames_of(parsed, "read_request serve")[0]) == place("server", "no request")
    assert values(frames_of(parsed, "listen")[0])["total"].startswith("Arc(Mutex { ")
    assert values(frames_of(parsed, "listen")[0])["listener"].startswith("fd ")

    printed = batch.run("--batch", "--no-git", "--tasks", "-p", hung_server.pid).stdout
    page = (ROOT / "docs" / "rust.md").read_text()
    example = re.findall(r"^ {6,}(demo::server.*)$", page, re.MULTILINE)
    assert len(example) == 4 and all(line in printed for line in example)
    assert hung_server.poll() is None


def steps(profile, start, *commands):
    options = [word for command in commands for word in ("-x", command)]
    parsed = report(profile, "--locals", "-b", start, *options, scene="steps")
    return parsed, parsed["threads"] and next(iter(batch.logical(parsed)), None)


def test_next_over_an_await_stays_in_its_task(profile):
    """Brief jobs run these same lines while the chosen one sleeps."""
    to_first_await = ["finish", "next"] if profile == "debug" else ["finish"]
    _, frame = steps(profile, "demo::pause", *to_first_await, "next", "next", "next")
    assert frame["line"] == rust.line("steps", "// last")
    assert values(frame)["id"] == "40"

    parsed, _ = steps(profile, "demo::pause", "finish", "finish")
    assert "demo::steps::job has finished" in parsed["stop"]["description"]


def test_step_enters_a_future_passes_over_the_library_and_stays_in_its_task(profile):
    """Only a step that went into `fetch` is no further than this after three."""
    to_first_await = ["finish", "next"] if profile == "debug" else ["finish"]
    _, frame = steps(profile, "demo::pause", *to_first_await, "step", "step", "step")
    assert frame["line"] == rust.line("steps", "// between")
    assert values(frame)["id"] == "40"


@pytest.mark.parametrize(
    "start, scene, entered",
    [
        (rust.at("steps", "the chosen job"), "steps", ["pause", "job"]),
        (rust.at("steps", "timeout(Duration"), "steps", ["doomed", "run"]),
        ("demo::parked::joined", "parked current", ["leaf", "joined"]),
    ],
)
def test_step_enters_a_call_and_a_future_that_a_library_polls(start, scene, entered):
    parsed = report("debug", "-b", start, "-x", "step", scene=scene)
    assert [short(frame) for frame in batch.logical(parsed)[:2]] == entered


def test_a_program_that_is_loaded_again_elsewhere_is_read_there():
    """setarch turns on the random addresses that a launch turns off."""
    again = f"exec setarch {platform.machine()}".split() + [rust.build("release"), "parked"]
    options = ["--no-git", "--tasks", "-b", "demo::pause"]
    assert chains(batch.report(*options, rust.build("release"), *again)) == PARKED


def test_an_async_main_is_entered_and_stepped_as_it_is_written():
    program = rust.build("debug", "attribute")
    parsed = batch.report("--no-git", "-b", "main", "-x", "next", "-x", "next", program)
    main = batch.logical(parsed)[0]
    assert (main["function"], main["line"]) == (
        "attribute::main",
        rust.line("bin/attribute", "ends"),
    )
    assert list(map(position, main["suspension_points"])) == [place("bin/attribute", "yields")]


def test_a_step_out_of_a_dropped_future_ends_in_its_awaiter(profile):
    _, frame = steps(profile, "demo::steps::doomed", "next", "next")
    assert (short(frame), frame["line"]) == ("run", rust.line("steps", "after the timeout"))


def test_a_breakpoint_on_an_await_stops_once_each_time_the_line_runs(profile):
    parsed, frame = steps(profile, rust.at("steps", "doomed waits"))
    assert short(frame) == "doomed"
    parsed, _ = steps(profile, rust.at("steps", "doomed waits"), "continue")
    assert parsed["stop"]["reason"] == "exit"


@pytest.mark.parametrize("profile", ["release"])
def test_a_program_without_debug_info_says_so(profile, tmp_path):
    stripped = tmp_path / "demo"
    subprocess.run(["objcopy", "--strip-debug", rust.build(profile), stripped], check=True)
    parsed = batch.report("--no-git", "--tasks", "-b", "pthread_create", stripped, "server")
    assert parsed["tasks"] == []
    assert any("cannot be listed without debug info" in text for text in parsed["warnings"])


@pytest.mark.parametrize("profile", ["release"])
def test_an_unknown_layout_is_reported(profile, tmp_path):
    """The debug info is that of a Tokio in which one member has another name."""
    original = rust.build(profile).read_bytes()
    assert b"\0trailer_offset\0" in original
    renamed = tmp_path / "demo"
    renamed.write_bytes(original.replace(b"\0trailer_offset\0", b"\0another_offset\0"))
    renamed.chmod(0o700)
    parsed = batch.report("--no-git", "--tasks", "-b", "demo::pause", renamed, "parked")
    assert parsed["tasks"] == []
    assert any("layout is not one that ltui knows" in text for text in parsed["warnings"])


@pytest.fixture(scope="module")
def core(tmp_path_factory):
    scene = ["parked", "current", 300, "abort"]
    return core_of_crash(tmp_path_factory.mktemp("core") / "core", rust.build("release"), *scene)


def report_of_core(core, program=None):
    options = ["--no-git", "--tasks", "--locals", "--core", core]
    return batch.report(*options, program or rust.build("release"))


@pytest.fixture(scope="module")
def whole(core):
    return report_of_core(core)


def test_a_core_has_the_tasks_and_the_running_futures(whole):
    assert whole["warnings"] == []
    assert chains(whole) == PARKED | {"leaf worker": 300}
    assert values(frames_of(whole, "leaf worker boxed")[1]) == {"id": "7", "name": '"worker 7"'}
    running = [short(frame) for frame in batch.logical(whole) if frame["kind"] == "rust"]
    assert running == ["inner", "outer", "outer", "run", "run"]


def words_around(image, address):
    """The segment of a core that holds the address, as words that can be assigned to."""
    table, count = struct.unpack_from("<32xQ16xH", image)
    for index in range(count):
        offset, start, size = struct.unpack_from("<8xQQ8xQ", image, table + index * 56)
        if start <= address < start + size:
            return memoryview(image)[offset : offset + size].cast("Q")
    raise LookupError(hex(address))


@pytest.mark.parametrize("seed", range(3))
def test_a_damaged_heap_is_survived_and_said(seed, core, whole, tmp_path):
    image = bytearray(core.read_bytes())
    heap = words_around(image, int(frames_of(whole, "leaf worker")[0]["address"], 16))
    used = [index for index, word in enumerate(heap) if word]
    dice = random.Random(seed)
    # The runtime itself was allocated first, and is left whole so that its tasks are reached.
    for index in dice.sample(used[len(used) // 2 :], 150):
        heap[index] = heap[dice.choice(used)]
    (tmp_path / "core").write_bytes(image)

    parsed = report_of_core(tmp_path / "core")
    assert chains(parsed)["leaf worker"] < 300
    assert any("not all listed" in text for text in parsed["warnings"])
    assert not any("layout" in text for text in parsed["warnings"])


def test_broken_debug_info_costs_what_it_described(core, whole, tmp_path):
    def with_section(name, change):
        image = bytearray(rust.build("release").read_bytes())
        listing = subprocess.check_output(["readelf", "-SW", rust.build("release")], text=True)
        for found in re.findall(rf"\.debug_{name}\w* +PROGBITS +\w+ (\w+) (\w+)", listing):
            start, size = (int(number, 16) for number in found)
            image[start : start + size] = change(image[start : start + size])
        (tmp_path / "demo").write_bytes(image)
        return report_of_core(core, tmp_path / "demo")

    parsed = with_section("line", lambda section: bytes(len(section)))
    assert sum(chains(parsed).values()) == sum(chains(whole).values())
    assert {frame["file"] for task in parsed["tasks"] for frame in task["frames"]} == {None}

    parsed = with_section("abbrev", lambda section: section[:20].ljust(len(section), b"\0"))
    assert parsed["tasks"] == [] and any("listed" in text for text in parsed["warnings"])
