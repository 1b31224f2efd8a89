"""Builds SBPF programs and Solana's VM, and runs the one in the other."""

import os
import re
import shutil
import socket
import subprocess
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple, Sequence

from support import batch, sbpf_link
from support.batch import PATIENCE_SECONDS, Json
from support.paths import CACHE, PROGRAMS, ROOT
from support.programs import cached

HOST = "127.0.0.1"
# The oldest instruction set is the only one that every version of the VM accepts.
CLANG = ["clang", "-target", "bpfel", "-mcpu=v1", "-c"]
LLC = ["llc-22", "-mtriple=bpfel", "-mcpu=v1", "-bpf-stack-size=4096", "-filetype=obj"]
RUSTC = ["rustc", "--edition=2021", "--crate-type=lib", "--emit=llvm-ir", "-g"]
RUST_SETTINGS = ["-Cpanic=abort", "-Cdebug-assertions=off", "-Crelocation-model=static"]
HOST_SPECIFIC_IR = re.compile(
    r'^target (datalayout|triple).*|"probe-stack"="[^"]*"| (uwtable|nonlazybind)\b',
    re.MULTILINE,
)
HOST_CPU = re.compile(r'"target-cpu"="[^"]*"')


@cache
def vm_binary() -> Path:
    """Cargo itself knows whether there is anything to build, and locks the folder."""
    target = CACHE / "sbpf-vm-target"
    subprocess.run(
        ["cargo", "build", "--quiet", "--locked", "--target-dir", str(target)],
        cwd=ROOT / "tests" / "sbpf-vm",
        check=True,
    )
    return target / "debug" / "sbpf-vm"


def compile_rust(source: Path, output: Path, optimisation: int) -> None:
    """A stock rustc has no library for BPF, so the host's IR goes to LLVM's BPF back end."""
    command = [*RUSTC, *RUST_SETTINGS, f"-Copt-level={optimisation}", str(source), "-o", "-"]
    host_ir = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    subprocess.run(
        [*LLC, f"-O{optimisation}", "-o", str(output)],
        input=HOST_CPU.sub('"target-cpu"="v1"', HOST_SPECIFIC_IR.sub("", host_ir)),
        text=True,
        check=True,
    )


def compile_c(source: Path, output: Path, optimisation: int, flags: Sequence[str]) -> None:
    settings = [f"-O{optimisation}", "-fno-builtin", "-mllvm", "-bpf-stack-size=4096"]
    wanted = settings if source.suffix == ".c" else []
    subprocess.run([*CLANG, "-g", *wanted, *flags, str(source), "-o", str(output)], check=True)


def build(
    source: str | Path, version: int = 0, optimisation: int = 0, flags: Sequence[str] = ()
) -> Path:
    """NAME.so, with NAME.so.debug beside it, from C, Rust or assembly under tests/programs."""
    path = PROGRAMS / source

    def make(output: Path) -> None:
        compiled = output.with_suffix(".o")
        if path.suffix == ".rs":
            compile_rust(path, compiled, optimisation)
        else:
            compile_c(path, compiled, optimisation, flags)
        sbpf_link.link(compiled, output, version)

    inputs = [path, *path.parent.glob("*.h"), Path(sbpf_link.__file__), Path(__file__)]
    return cached(f"{path.stem}.so", inputs, (version, optimisation, list(flags)), make)


def deploy(folder: Path, *programs: Path) -> Path:
    """Copies programs and their debug files into one folder; the result is the first copy."""
    folder.mkdir(parents=True, exist_ok=True)
    for program in programs:
        shutil.copy(program, folder)
        shutil.copy(f"{program}.debug", folder)
    return folder / programs[0].name


def free_port() -> int:
    with socket.create_server((HOST, 0)) as probe:
        port: int = probe.getsockname()[1]
        return port


class Vm:
    """The VM, waiting for a debugger at `address`; with `port` 0 it runs without one."""

    def __init__(
        self, program: Path, *inputs: str, units: int | None = None, port: int | None = None
    ) -> None:
        self.port = free_port() if port is None else port
        self.address = f"{HOST}:{self.port}"
        self._log = tempfile.TemporaryFile("w+")
        self.process = subprocess.Popen(
            [str(vm_binary()), str(program), str(self.port), *inputs],
            env={**os.environ, **({"SBPF_VM_UNITS": str(units)} if units else {})},
            stdout=subprocess.PIPE,
            stderr=self._log,
            text=True,
        )

    def log(self) -> str:
        return os.pread(self._log.fileno(), 1 << 20, 0).decode()

    def result(self) -> str:
        """Waits for the end, which must be no panic. One line for each run, such as `Ok(102)`."""
        output, _ = self.process.communicate(timeout=PATIENCE_SECONDS)
        assert self.process.returncode == 0, self.log()
        return output.strip()

    def units_consumed(self) -> int:
        """By the last run, once `result` has returned."""
        return int(re.findall(r"consumed (\d+) units", self.log())[-1])

    def __enter__(self) -> "Vm":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()
        self._log.close()


class Outcome(NamedTuple):
    report: Json
    result: str
    units: int

    def stack(self) -> list[tuple[str, int]]:
        return [(frame["function"], frame["line"]) for frame in batch.logical(self.report)]

    def locals(self, index: int) -> dict[str, str]:
        return {v["name"]: v["value"] for v in batch.logical(self.report)[index]["locals"]}

    def outputs(self, command: str) -> list[str]:
        """What each command that starts with those words printed."""
        commands = self.report["commands"]
        return [entry["output"] for entry in commands if entry["command"].startswith(command)]


def commands(*lines: str) -> list[str]:
    return [word for line in lines for word in ("-x", line)]


def debug(
    program: Path, *arguments: object, data: str = "0000", units: int | None = None
) -> Outcome:
    """Runs the program under ltui. `arguments` name its file too, unless it is to be missing."""
    with Vm(program, data, units=units) as vm:
        report = batch.report("--no-git", "--sbpf", vm.address, *arguments)
        return Outcome(report, vm.result(), vm.units_consumed())


def undisturbed(program: Path, data: str = "0000", units: int | None = None) -> tuple[str, int]:
    """The result and the units consumed, with no debugger."""
    with Vm(program, data, units=units, port=0) as vm:
        return vm.result(), vm.units_consumed()
