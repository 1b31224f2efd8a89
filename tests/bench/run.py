"""Runs ltui beside its peers and prints a table. Name benchmarks to run only those."""

import importlib
import os
import sys
import tempfile
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(TESTS))

from bench.measure import Cost, Row  # noqa: E402


def describe(cost: Cost) -> str:
    time = f"{cost.seconds:.2f} s" if cost.seconds >= 0.999 else f"{cost.seconds * 1000:.3g} ms"
    return f"{time}, {cost.peak_bytes / 1e6:.0f} MB" if cost.peak_bytes else time


def table_line(row: Row) -> str:
    ratio = row.ltui.seconds / row.peer.seconds
    goal = "" if row.goal is None else f"{row.goal:g}, {'met' if ratio <= row.goal else 'missed'}"
    work = f"{row.work} ({row.remark})" if row.remark else row.work
    cells = [work, describe(row.ltui), row.peer_name, describe(row.peer), f"{ratio:.3g}", goal]
    return f"| {' | '.join(cells)} |"


def main(wanted: list[str]) -> int:
    known = sorted(path.stem.removeprefix("bench_") for path in TESTS.glob("bench/bench_*.py"))
    for name in set(wanted) - set(known):
        print(f"no benchmark '{name}'; there are: {', '.join(known)}", file=sys.stderr)
        return 2
    print("| work | ltui | peer | peer's cost | ratio | goal |\n" + "| --- " * 6 + "|")
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(XDG_CONFIG_HOME=home, XDG_STATE_HOME=home, XDG_CACHE_HOME=home)
        os.environ["DEBUGINFOD_URLS"] = ""
        for name in wanted or known:
            for row in importlib.import_module(f"bench.bench_{name}").rows():
                print(table_line(row), flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
