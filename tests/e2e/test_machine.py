"""What not every machine has: user namespaces, the C library's debug info, an early elfutils."""

import json
import os
import shutil
import subprocess

from support.batch import PATIENCE_SECONDS, logical, report
from support.paths import LTUI, PROGRAMS
from support.programs import build, line_of
from support.targets import DEEDS, SERVER


def test_attach_opens_on_the_main_thread_where_ids_have_wrapped_around():
    script = """
        last=/proc/sys/kernel/ns_last_pid
        echo 5000 >$last
        coproc { echo 100 >$last; exec "$0"; }
        read -r <&"${COPROC[0]}"
        "$1" --json --no-git -p $COPROC_PID
    """
    alone = ["unshare", "--map-root-user", "--pid", "--fork", "--mount-proc"]
    command = [*alone, "bash", "-c", script, build(SERVER), LTUI]
    parsed = json.loads(subprocess.check_output(command, timeout=PATIENCE_SECONDS))
    assert parsed["stop"]["thread"] == 5001
    assert sorted(each["id"] for each in parsed["threads"]) == [101, 102, 5001]


def test_the_c_librarys_debug_info_waits_until_asked_for():
    def libc_lines(*options):
        frames = report("--no-git", *options, build(DEEDS), "crash")["threads"][0]["native"]
        return [frame["line"] for frame in frames if "libc.so" in frame["module"]]

    assert libc_lines() == [None, None]
    assert all(libc_lines("--system-symbols"))


def test_lines_and_checksums_of_64_bit_dwarf(tmp_path):
    source = tmp_path / "deeds.c"
    shutil.copy(PROGRAMS / DEEDS, source)
    program = build(source, "clang", ["-gdwarf64"])
    source.write_text(source.read_text() + "\n")
    os.utime(source, (0, 0))
    parsed = report("--no-git", program, "crash")
    assert logical(parsed)[0]["line"] == line_of(DEEDS, "/* crash */")
    assert "is not the text that was compiled" in parsed["warnings"][0]
