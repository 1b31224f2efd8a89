"""Each module is read from the file that is mapped, whatever lies at its path by now."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from support.batch import logical, report
from support.paths import LTUI, PROGRAMS
from support.programs import build, line_of
from support.screen import wait_until
from support.targets import DEEDS, free_address, functions, is_free, running, status

SERVICE = "targets/service.c"
HOST = "targets/service_host.c"
WHOLE_STACK = ["wait_for_line", "serve", "main"]
NO_BUILD_ID = ["-Wl,--build-id=none"]


def compile_service(folder, *flags):
    """As a linker does: a new file takes the name."""
    command = ["gcc", "-g", "-shared", "-fPIC", "service.c", "-o", "libservice.so", *flags]
    subprocess.run(command, cwd=folder, check=True)


def install(folder, *flags, place=None):
    """A program and its library, which it looks for in `place`; built as if they lay there."""
    folder.mkdir(parents=True, exist_ok=True)
    place = place or folder
    flags = (*flags, f"-fdebug-prefix-map={folder}={place}")
    for source in SERVICE, HOST:
        shutil.copy(PROGRAMS / source, folder)
    compile_service(folder, *flags)
    link = ["-L.", "-lservice", f"-Wl,-rpath,{place}"]
    subprocess.run(["gcc", "-g", "service_host.c", "-o", "host", *link, *flags], cwd=folder)
    return folder / "host"


@contextmanager
def waiting(*command):
    with running(command) as process:
        assert process.stdout.readline() == "0\n"
        wait_until(lambda: status(process.pid, "State")[0] == "S", lambda: "it does not wait")
        yield process


def still_serves(process):
    wait_until(lambda: is_free(process.pid), lambda: "it is still held")
    print(file=process.stdin, flush=True)
    return process.stdout.readline().strip().isdigit()


def stop_at(place, process):
    """The report of an attach with that breakpoint, while lines keep coming."""
    with subprocess.Popen(
        ["sh", "-c", "while echo; do sleep 0.1; done"], stdout=process.stdin
    ) as feed:
        try:
            return report("-b", place, "-p", process.pid)
        finally:
            feed.kill()


def names(parsed):
    return functions(logical(parsed))


@contextmanager
def without_privileges(monkeypatch, tmp_path):
    """Only root may open a deleted library through /proc."""
    wrapper = tmp_path / "plain-ltui"
    drop = "setpriv --bounding-set=-sys_admin,-checkpoint_restore" if os.getuid() == 0 else ""
    wrapper.write_text(f'#!/bin/sh\nexec {drop} {LTUI} "$@"\n')
    wrapper.chmod(0o755)
    with monkeypatch.context() as patch:
        patch.setattr("support.batch.LTUI", wrapper)
        yield


def may_open_mappings():
    try:
        return bool(next(Path("/proc/self/map_files").iterdir()).read_bytes())
    except PermissionError:
        return False


@pytest.mark.parametrize("flags", [[], NO_BUILD_ID], ids=["build id", "none"])
@pytest.mark.parametrize("change", ["rebuilt", "deleted"])
def test_a_library_that_is_gone_lends_no_other_files_names(tmp_path, monkeypatch, flags, change):
    with waiting(install(tmp_path, *flags)) as process:
        shutil.copy(tmp_path / "libservice.so", tmp_path / "kept")
        (tmp_path / "libservice.so").unlink()
        if change == "rebuilt":
            compile_service(tmp_path, "-DREBUILT", *flags)
        attach = ["--no-git", "-p", process.pid]
        assert names(report(*attach)) == WHOLE_STACK[0 if may_open_mappings() else 1 :]

        with without_privileges(monkeypatch, tmp_path):
            parsed = report(*attach)
            assert names(parsed) == ["serve", "main"]
            assert logical(parsed)[0]["line"] is None
            (warning,) = parsed["warnings"]
            assert f"{tmp_path}/libservice.so was replaced or deleted" in warning

            missed = report("--timeout", 0.3, "-b", "rebuilt_only", *attach)
            assert any("matches no code" in warning for warning in missed["warnings"])
            if not flags:
                subprocess.run(["objcopy", "--only-keep-debug", "kept", "debug"], cwd=tmp_path)
                for copy in "kept", "debug":
                    assert names(report("--symbols", tmp_path / copy, *attach)) == WHOLE_STACK
        assert still_serves(process)


def test_a_breakpoint_in_a_rebuilt_library_lands_in_the_code_that_runs(tmp_path):
    with waiting(install(tmp_path)) as process:
        compile_service(tmp_path, "-DREBUILT")
        parsed = stop_at("count_line", process)
        assert names(parsed) == ["count_line", "serve", "main"]
        assert still_serves(process)


def test_libraries_are_still_noticed_after_the_loader_is_upgraded(tmp_path):
    loader = Path(shutil.copy("/lib64/ld-linux-x86-64.so.2", tmp_path))
    source = tmp_path / "late.c"
    source.write_text(
        "#include <dlfcn.h>\n#include <stdio.h>\n"
        'int main(int, char **words) { puts("0"); fflush(stdout);\n'
        "for (int i = 0; i < 10; i++) getchar();\n"
        '((void (*)(void))dlsym(dlopen(words[1], RTLD_NOW), "serve"))(); }\n'
    )
    install(tmp_path)
    program = build(source, flags=["-std=gnu2x", f"-Wl,--dynamic-linker={loader}"])
    with waiting(program, tmp_path / "libservice.so") as process:
        loader.unlink()
        shutil.copy(tmp_path / "libservice.so", loader)
        assert names(stop_at("count_line", process))[0] == "count_line"


@pytest.mark.parametrize("flags", [[], NO_BUILD_ID], ids=["build id", "none"])
def test_a_container_is_read_through_its_own_root(tmp_path, flags):
    app, image = tmp_path / "app", tmp_path / "image"
    install(image, *flags, place=app)
    install(app, "-DREBUILT", "-O1", *flags)
    (app / "service.c").write_text("another file\n" * 100)
    enter = f"mount --bind {image} {app} && exec {app}/host"
    with waiting("unshare", "--map-root-user", "--mount", "sh", "-c", enter) as process:
        parsed = report("-p", process.pid)
        assert names(parsed) == WHOLE_STACK
        assert parsed["warnings"] == []
        frame = logical(parsed)[0]
        assert "/* wait */" in Path(frame["file"]).read_text().split("\n")[frame["line"] - 1]
        modules = {frame["module"] for frame in parsed["threads"][0]["native"]}
        assert {f"{app}/host", f"{app}/libservice.so"} <= modules

        place = f"{frame['file']}:{line_of(SERVICE, '/* count */')}"
        assert names(stop_at(place, process))[0] == "count_line"
        assert still_serves(process)


@pytest.fixture
def moved(tmp_path):
    """A core, and its files under a sysroot; a later build lies at their paths."""
    app, root = tmp_path / "app", tmp_path / "root"
    with waiting(install(app)) as process:
        subprocess.run(["gcore", "-o", tmp_path / "core", str(process.pid)], capture_output=True)
    inside = root / app.relative_to("/")
    shutil.copytree(app, inside)
    (inside / "libservice.so").rename(root / "libservice.so.1")
    (inside / "libservice.so").symlink_to("/libservice.so.1")
    compile_service(app, "-DREBUILT")
    return tmp_path / f"core.{process.pid}", app, root


@pytest.mark.parametrize("change", ["rebuilt", "deleted"])
def test_a_core_names_the_library_that_it_lacks(moved, change):
    core, app, root = moved
    if change == "deleted":
        (app / "libservice.so").unlink()
    parsed = report("--no-git", "--core", core, app / "host")
    assert parsed["warnings"] == [
        f"{app}/libservice.so is missing here, or is of another build; see --sysroot"
    ]
    native = parsed["threads"][0]["native"]
    inside = [frame for frame in native if frame["module"] == f"{app}/libservice.so"]
    assert inside and all(frame["line"] is None and frame["note"] for frame in inside)
    assert set(functions(inside)) <= {"serve"}

    found = report("--no-git", "--sysroot", root, "--core", core, app / "host")
    assert (names(found), found["warnings"]) == (WHOLE_STACK, [])
    assert logical(found)[0]["file"] == f"{root}{app}/service.c"


def test_the_wrong_program_lends_a_core_no_name(moved):
    core, _, root = moved
    parsed = report("--no-git", "--sysroot", root, "--core", core, build(DEEDS))
    assert names(parsed) == WHOLE_STACK
    assert any("does not match" in warning for warning in parsed["warnings"])


@pytest.mark.parametrize("server", ["lldb-server", "gdbserver"])
@pytest.mark.parametrize("with_sysroot", [False, True])
def test_a_remotes_library_comes_from_the_sysroot(tmp_path, server, with_sysroot):
    app, root = tmp_path / "app", tmp_path / "root"
    address = free_address()
    with waiting(install(app)) as process:
        shutil.copytree(app, root / app.relative_to("/"))
        compile_service(app, "-DREBUILT")
        command = ["gdbserver"] if server == "gdbserver" else [server, "gdbserver"]
        with running([*command, address, "--attach", process.pid]):
            sysroot = ["--sysroot", root] if with_sysroot else []
            parsed = report("--no-git", *sysroot, "--remote", address)
        assert names(parsed) == WHOLE_STACK[0 if with_sysroot else 1 :]
        assert len(parsed["warnings"]) == (0 if with_sysroot else 1)
