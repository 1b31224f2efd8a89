"""Debug info that is missing, kept apart or put off; moved sources; the network and init files."""

import http.server
import os
import re
import shutil
import subprocess
import threading

import pytest
from support.batch import logical, report
from support.paths import PROGRAMS
from support.programs import build, line_of
from support.targets import DEEDS, SERVER

WITH_ID = ["-Wl,--build-id"]


def split(program, folder, debug_name):
    """A stripped copy, and its debug info under a name that LLDB would not guess."""
    stripped, debug = folder / "deeds", folder / debug_name
    debug.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run(["objcopy", "--only-keep-debug", program, debug], check=True)
    subprocess.run(["objcopy", "--strip-all", program, stripped], check=True)
    return stripped, debug


def crash_of(*arguments, **settings):
    return report("--no-git", *arguments, "crash", **settings)


def assert_has_lines(parsed):
    top = logical(parsed)[0]
    assert (top["function"], top["line"]) == ("crash", line_of(DEEDS, "/* crash */"))
    assert parsed["warnings"] == []


def test_a_stripped_program_is_said_to_be_and_wrong_symbols_too(tmp_path):
    stripped, _ = split(build(DEEDS), tmp_path, "info")
    parsed = crash_of("--symbols", build(SERVER), stripped)
    assert parsed["threads"][0]["native"][0]["line"] is None
    assert "is not the debug info" in parsed["warnings"][0]
    assert f"{stripped} has no debug info" in parsed["warnings"][1]


@pytest.mark.parametrize("flags", [[], ["-Wl,--build-id=none"]])
def test_a_symbols_file(tmp_path, flags):
    stripped, debug = split(build(DEEDS, flags=["-O0", *flags]), tmp_path, 'it\'s "$(a)" `b`')
    assert_has_lines(crash_of("--symbols", debug, stripped))


def test_a_symbols_folder_by_name_and_by_build_id(tmp_path):
    program = build(DEEDS, flags=WITH_ID)
    notes = subprocess.run(["readelf", "-n", program], capture_output=True, text=True).stdout
    start, rest = re.search(r"Build ID: (..)(\w+)", notes).groups()
    for folder, name in [("a", "deeds.debug"), ("b", f".build-id/{start}/{rest}.debug")]:
        stripped, _ = split(program, tmp_path, f"{folder}/{name}")
        assert_has_lines(crash_of("--symbols", tmp_path / folder, stripped))


def test_a_debug_link_is_followed_unasked(tmp_path):
    stripped, debug = split(build(DEEDS), tmp_path, ".debug/linked")
    subprocess.run(["objcopy", f"--add-gnu-debuglink={debug}", stripped], check=True)
    assert_has_lines(crash_of(stripped))


@pytest.mark.parametrize("built_at", ["/gone/away", "."])
def test_a_source_map_moves_frames_and_breakpoints(tmp_path, built_at):
    folder = tmp_path / "new plâce"
    folder.mkdir()
    source = shutil.copy(PROGRAMS / DEEDS, folder)
    folders = [os.getcwd(), (PROGRAMS / DEEDS).parent]
    program = build(DEEDS, flags=[f"-fdebug-prefix-map={each}={built_at}" for each in folders])
    place = f"{source}:{line_of(DEEDS, '/* crash */')}"
    parsed = crash_of("--source-map", f"{built_at}={folder}/", "-b", place, program)
    assert parsed["stop"]["reason"] == "breakpoint"
    assert [frame["file"] for frame in logical(parsed)] == [source, source]


def test_debuginfod_is_asked_only_on_request(tmp_path):
    stripped, debug = split(build(DEEDS, flags=WITH_ID), tmp_path, "info")
    notes = subprocess.run(["readelf", "-n", stripped], capture_output=True, text=True).stdout
    wanted = "/buildid/%s/debuginfo" % re.search(r"Build ID: (\w+)", notes)[1]
    asked = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(200 if self.path == wanted else 404)
            self.end_headers()
            self.wfile.write(debug.read_bytes() if self.path == wanted else b"")

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        env = {
            "DEBUGINFOD_URLS": f"http://127.0.0.1:{server.server_port}",
            "DEBUGINFOD_CACHE_PATH": str(tmp_path / "cache"),
            "no_proxy": "127.0.0.1",
        }
        crash_of("--system-symbols", stripped, env=env)
        assert asked == []
        parsed = crash_of("--debuginfod", stripped, env=env)
        server.shutdown()
    assert_has_lines(parsed)


def test_init_files_are_read_only_on_request(tmp_path):
    (tmp_path / ".lldbinit").write_text("command alias mine frame info\n")
    settings = {"env": {"HOME": str(tmp_path)}, "cwd": tmp_path}
    assert "error" in crash_of("-x", "mine", build(DEEDS), **settings)["commands"][0]["output"]
    parsed = crash_of("--init-files", "-x", "mine", build(DEEDS), **settings)
    assert "deeds.c" in parsed["commands"][0]["output"]
