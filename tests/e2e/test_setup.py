"""What set-up and CMake say where a machine cannot serve; clean-root.sh has those that can."""

import shutil
import subprocess

import pytest

from support.paths import ROOT


def set_up(checkout, tools, *arguments):
    """On a machine that has neither apt nor any other program but those in `tools`."""
    shutil.copytree(ROOT / "packaging", checkout / "packaging")
    for name in ("bash", "dirname", "grep", "fmt", "rm"):
        (tools / name).symlink_to(shutil.which(name))
    command = [checkout / "packaging/setup.sh", *arguments]
    result = subprocess.run(command, env={"PATH": str(tools)}, capture_output=True, text=True)
    assert result.returncode == 1 and not (checkout / "build").exists()
    return result


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["build"], "micromamba, mamba or conda on PATH"),
        (["--apt", "build"], "packages that apt does not offer"),
        (["bulid"], "'bulid' is none of"),
    ],
)
def test_it_stops_with_the_cause_and_changes_nothing(tmp_path, arguments, cause):
    assert cause in set_up(tmp_path / "ltui", tmp_path, *arguments).stderr


def test_it_names_the_packages_and_the_folder_before_it_installs(tmp_path):
    (tmp_path / "conda").symlink_to(shutil.which("false"))
    result = set_up(tmp_path / "ltui", tmp_path, "build", "example")
    assert {f"{tmp_path}/ltui/build/conda:", "lldb=21", "libboost-headers"} <= set(
        result.stdout.split()
    )
    assert "conda could not install them" in result.stderr


def test_a_path_with_a_space_is_refused_before_anything_is_fetched(tmp_path):
    (tmp_path / "conda").symlink_to(shutil.which("false"))
    assert "path with a space" in set_up(tmp_path / "my ltui", tmp_path, "build").stderr


@pytest.mark.parametrize("library", ["liblldb.so.17.0.6", "liblldb-17.so.1"])
def test_cmake_refuses_an_lldb_that_is_too_old(tmp_path, library):
    for name in ("include/lldb/API/SBDebugger.h", "bin/lldb-server", f"lib/{library}"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch(0o755)
    (tmp_path / "lib/liblldb.so").symlink_to(library)
    command = ["cmake", "-S", ROOT, "-B", tmp_path / "build", "-GNinja", f"-DLLDB_ROOT={tmp_path}"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert 'version "17", but required is at least "18"' in " ".join(result.stderr.split())
