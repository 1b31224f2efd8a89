"""Packs ltui, with just what it needs of a conda prefix, into an archive that runs from anywhere.

Usage: archive.py PREFIX OUTPUT_FOLDER"""

import json
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from typing import Any

# A package's record in conda-meta.
Package = dict[str, Any]

PROGRAMS = re.compile(r"bin/lldb-server$")
GLIBC = re.compile(r"(ld-linux|lib(c|m|dl|rt|util|pthread|resolv)\.so)")
TERMINALS = re.compile(r"share/terminfo/")
# LLDB's own scripts, and the standard library that they and users' formatters run on.
PYTHON = re.compile(r"lib/python3\.\d+/(?!site-packages/(?!lldb/|six\.py))")
UNUSED_PYTHON = re.compile(
    r"/(test|idlelib|tkinter|turtledemo|ensurepip|pydoc_data|config-[^/]*)/"
    r"|/lib-dynload/(_test|_tkinter|readline|_sqlite3|xx)|/lldb-argdumper$"
)


def is_wanted(package: Package, file: str) -> bool:
    if PYTHON.match(file):
        return not UNUSED_PYTHON.search(file)
    return package["name"] == "ltui" or bool(PROGRAMS.match(file) or TERMINALS.match(file))


def is_elf(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def with_link_targets(path: Path) -> set[Path]:
    path = path.parent.resolve() / path.name
    return {path} | (
        with_link_targets(path.parent / path.readlink()) if path.is_symlink() else set()
    )


def libraries(prefix: Path, files: set[Path]) -> set[Path]:
    """Those of the prefix that the files load. The rest are glibc's, which every machine has."""
    binaries = [file for file in files if not file.is_symlink() and is_elf(file)]
    listing = subprocess.check_output(["ldd", *binaries], text=True)
    if "not found" in listing:
        sys.exit(f"archive.py: a library is missing:\n{listing}")
    paths = {Path(path) for path in re.findall(r" => (.*) \(0x", listing)}
    foreign = [path for path in paths if prefix not in path.parents and not GLIBC.match(path.name)]
    if foreign:
        sys.exit(f"archive.py: these would be taken from this machine: {foreign}")
    return {link for path in paths if prefix in path.parents for link in with_link_targets(path)}


def confine_search(binary: Path, root: Path) -> None:
    """Some libraries look for others above their prefix, where anyone may have put one."""
    folders = subprocess.check_output(["patchelf", "--print-rpath", binary], text=True).strip()
    given = folders.split(":") if folders else []
    kept = [
        folder
        for folder in given
        if Path(folder.replace("$ORIGIN", str(binary.parent))).resolve().is_relative_to(root)
    ]
    if kept != given:
        subprocess.check_call(["patchelf", "--force-rpath", "--set-rpath", ":".join(kept), binary])


def copy(file: Path, destination: Path, root: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy2(file, destination, follow_symlinks=False)
    if not file.is_symlink() and is_elf(file):
        subprocess.check_call(["strip", "--strip-debug", destination])
        confine_search(destination, root)


def write_licences(packages: list[Package], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    lines = []
    for package in packages:
        lines.append(f"{package['name']} {package['version']}: {package['license']}\n")
        texts = Path(package["extracted_package_dir"], "info/licenses")
        if texts.is_dir():
            shutil.copytree(texts, folder / package["name"], dirs_exist_ok=True)
    (folder / "CONTENTS").write_text("".join(sorted(lines)))


def anonymous(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = "root"
    entry.mode &= 0o755
    return entry


def main(prefix: Path, output: Path) -> None:
    packages = [json.loads(path.read_text()) for path in prefix.glob("conda-meta/*.json")]
    owners = {prefix / file: package for package in packages for file in package["files"]}
    files = {
        target
        for file, package in owners.items()
        if file.exists() and is_wanted(package, str(file.relative_to(prefix)))
        for target in with_link_targets(file)
    }
    files |= libraries(prefix, files)
    held = {owners[file]["name"]: owners[file] for file in files}
    # gcc's libraries keep their licences among their files.
    files |= {
        file
        for file, package in owners.items()
        if package["name"] in held and file.is_relative_to(prefix / "share/licenses")
    }
    name = f"ltui-{held.pop('ltui')['version']}-linux-{platform.machine()}"
    with tempfile.TemporaryDirectory(dir=output) as work:
        root = Path(work, name)
        for file in files:
            copy(file, root / file.relative_to(prefix), root)
        write_licences(list(held.values()), root / "share/licenses")
        packed = Path(work, f"{name}.tar.gz")
        with tarfile.open(packed, "w:gz", compresslevel=6) as archive:
            archive.add(root, name, filter=anonymous)
        packed.rename(output / packed.name)
    print(output / f"{name}.tar.gz")


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
