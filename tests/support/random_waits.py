"""Random programs whose threads and tasks take, release and wait for locks, and print each deed.

Every party first takes and releases some locks, so that dead guards lie in its frame. Then each
takes those that it keeps, and last all wait. For a long run, in tests/:

    python3 -m support.random_waits FIRST_SEED COUNT
"""

import random
import shutil
import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from support import rust
from support.batch import Json, report, shown
from support.compilers import Build
from support.paths import PROGRAMS
from support.programs import cached
from support.targets import running
from support.waits import CRATE, short

PARTIES = 14
LOCKS = 12


@dataclass(frozen=True)
class Lock:
    type: str
    alone: str  # each of these is an expression, with {0} for the lock
    shared: str = ""
    in_task: bool = False  # whether a task may wait for it
    timed: str = ""


@dataclass
class Party:
    is_task: bool
    released: list[int]
    held: list[tuple[int, bool]] = field(default_factory=list)  # with whether it is shared
    awaited: int | None = None
    is_timed: bool = False


def plan(chance: random.Random, locks: list[Lock], tasks_hold_any: bool) -> list[Party]:
    parties = [Party(chance.random() < 0.6, []) for _ in range(PARTIES)]
    for number, lock in enumerate(locks):
        able = [p for p in parties if lock.in_task or tasks_hold_any or not p.is_task]
        is_shared = bool(lock.shared) and chance.random() < 0.5
        for party in chance.sample(able, min(len(able), 2 if is_shared else 1)):
            party.held.append((number, is_shared))
        for party in chance.sample(able, min(len(able), 3)):
            party.released.append(number)
    taken = {number for party in parties for number, _ in party.held}
    for party in parties:
        own = [number for number, _ in party.held if locks[number].shared or not party.is_task]
        fit = [
            number
            for number in sorted(taken)
            if number not in own
            and (locks[number].in_task == party.is_task or not party.is_task and not tasks_hold_any)
        ]
        if fit and chance.random() < 0.9:
            party.awaited = chance.choice(fit)
            party.is_timed = bool(locks[party.awaited].timed) and chance.random() < 0.15
    return parties


RUST_LOCKS = [
    Lock("tokio::sync::Mutex", "{0}.lock().await", in_task=True, timed="yes"),
    Lock("tokio::sync::Mutex", "{0}.lock().await", in_task=True, timed="yes"),
    Lock("tokio::sync::RwLock", "{0}.write().await", "{0}.read().await", True, "yes"),
    Lock("std::sync::Mutex", "{0}.lock().unwrap()"),
    Lock("std::sync::RwLock", "{0}.write().unwrap()", "{0}.read().unwrap()"),
    Lock("parking_lot::Mutex", "{0}.lock()", timed="{0}.try_lock_for(LONG)"),
    Lock("parking_lot::RwLock", "{0}.write()", "{0}.read()", timed="{0}.try_write_for(LONG)"),
]
# {0} is a variable, {1} takes the lock, and {2} is a pause, after which the guard is in the future.
RUST_RELEASES = [
    "let {0} = {1}; touch(&{0}); {2} drop({0});",
    "{{ let {0} = {1}; touch(&{0}); {2} }}",
    "let {0} = {1}; touch(&{0}); {2} consume({0});",
    "let {0} = {1}; touch(&{0}); {2} let {0}_moved = {0}; drop({0}_moved);",
    "let mut {0} = Some({1}); touch(&{0}); {2} {0}.take();",
    "let {0} = Some({1}); touch(&{0}); {2} let _ = {0}.map(consume);",
    "let {0} = ({1}, 1); touch(&{0}); {2} drop({0}.0); touch(&{0}.1);",
    "let {0} = Deal {{ guard: {1} }}; {0}.look(); {2} {0}.close();",
    "let {0} = Deal {{ guard: {1} }}; {0}.look(); {2} consume({0}.guard);",
    "let {0} = {1}; touch(&{0}); {2} drop({0}); let {0} = 1; touch(&{0});",
    "let {0} = {1}; touch(&{0}); {2} if yes() {{ drop({0}); }}",
]
RUST_HOLDS = [
    "let {0} = {1}; touch(&{0});",
    "let _{0} = {1};",
    "let {0} = Some({1}); touch(&{0});",
    "let {0} = vec![{1}]; touch(&{0});",
    "let {0} = Box::new({1}); touch(&{0});",
    "let {0} = Deal {{ guard: {1} }}; {0}.look();",
    "let {0} = {1}; touch(&{0}); let {0} = 1; touch(&{0});",
    "let {0}_moved = {1}; touch(&{0}_moved); let {0} = {0}_moved; touch(&{0});",
]
RUST_PRELUDE = """#![allow(warnings)]
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;
const LONG: Duration = Duration::from_secs(5000);
const MOMENT: Duration = Duration::from_millis(1);
static TURN: AtomicUsize = AtomicUsize::new(0);
fn touch<T>(value: &T) { std::hint::black_box(value); }
fn consume<T>(_: T) {}
fn yes() -> bool { std::hint::black_box(true) }
struct Deal<T> { guard: T }
impl<T> Deal<T> { fn look(&self) { touch(self) } fn close(self) {} }
async fn task_turn(n: usize) { while TURN.load(SeqCst) < n { tokio::time::sleep(MOMENT).await } }
fn thread_turn(n: usize) { while TURN.load(SeqCst) < n { std::thread::sleep(MOMENT) } }
"""


def rust_party(chance: random.Random, index: int, party: Party, locks: list[Lock]) -> str:
    def take(number: int, is_shared: bool = False) -> str:
        text = (locks[number].shared if is_shared else locks[number].alone).format(f"l.l{number}")
        if party.is_task or not locks[number].in_task:
            return text
        return text.replace(f"l{number}.", f"l{number}.blocking_").replace(".await", "")

    def turn(number: int) -> str:
        return f"task_turn({number}).await;" if party.is_task else f"thread_turn({number});"

    pause = "tokio::task::yield_now().await;" if party.is_task else ""
    lines = [turn(index)]
    lines += [chance.choice(RUST_RELEASES).format(f"r{n}", take(n), pause) for n in party.released]
    lines += ["TURN.fetch_add(1, SeqCst);", turn(PARTIES + index)]
    for number, is_shared in party.held:
        lines.append(chance.choice(RUST_HOLDS).format(f"h{number}", take(number, is_shared)))
        lines.append(f'println!("p{index} holds {{:p}}", &l.l{number});')
    lines += ["TURN.fetch_add(1, SeqCst);", turn(2 * PARTIES)]
    if party.awaited is None:
        rest = "std::future::pending::<()>().await;" if party.is_task else "std::thread::park();"
        lines += [f'println!("p{index} rests 0");', rest]
    else:
        wait, lock = take(party.awaited), locks[party.awaited]
        is_timed = party.is_timed and party.is_task == lock.in_task
        if is_timed and party.is_task:
            wait = f"tokio::time::timeout(LONG, {wait.removesuffix('.await')}).await"
        elif is_timed:
            wait = lock.timed.format(f"l.l{party.awaited}")
        deed = "tries" if is_timed else "waits"
        lines += [f'println!("p{index} {deed} {{:p}}", &l.l{party.awaited});']
        lines += [f"let last = {wait};", "touch(&last);"]
    head = f"{'async ' * party.is_task}fn p{index}(l: &'static Locks)"
    return head + " {\n" + "\n".join(line.replace("; ", ";\n") for line in lines) + "\n}\n"


def rust_module(seed: int) -> str:
    chance = random.Random(seed)
    locks = chance.choices(RUST_LOCKS, k=LOCKS)
    parties = plan(chance, locks, tasks_hold_any=False)
    members = "".join(f"l{number}: {lock.type}<u8>, " for number, lock in enumerate(locks))
    starts = [
        f"runtime.spawn(p{i}(l));" if party.is_task else f"std::thread::spawn(move || p{i}(l));"
        for i, party in enumerate(parties)
    ]
    return "\n".join(
        [
            f"mod seed{seed} {{ use super::*; #[derive(Default)] struct Locks {{ {members} }}",
            *(rust_party(chance, i, party, locks) for i, party in enumerate(parties)),
            "pub fn run() { let l: &'static Locks = Box::leak(Box::default());",
            "let runtime = tokio::runtime::Runtime::new().unwrap();",
            *starts,
            "loop { std::thread::park(); } } }",
        ]
    )


def rust_program(seeds: range, profile: str) -> Path:
    """One executable for all the seeds; its argument chooses one."""
    arms = "".join(f'"{seed}" => seed{seed}::run(), ' for seed in seeds)
    start = f"fn main() {{ match &*std::env::args().nth(1).unwrap() {{ {arms} _ => () }} }}\n"
    text = RUST_PRELUDE + "\n".join(map(rust_module, seeds)) + start

    def make(crate: Path) -> None:
        shutil.copytree(CRATE, crate, ignore=shutil.ignore_patterns("*.rs"), dirs_exist_ok=True)
        (crate / "src" / "bin").mkdir(exist_ok=True)
        (crate / "src" / "bin" / "tangle.rs").write_text(text)

    return rust.build(profile, "tangle", cached("tangle", CRATE.glob("Cargo.*"), text, make))


CPP_LOCKS = [
    Lock("AsyncMutex", "", in_task=True),
    Lock("AsyncMutex", "", in_task=True),
    Lock("std::mutex", "lock_guard"),
    Lock("std::mutex", "scoped_lock"),
    Lock("std::timed_mutex", "unique_lock", timed="yes"),
    Lock("std::shared_mutex", "unique_lock", "shared_lock"),
]
CPP_PRELUDE = f"""#include "{PROGRAMS}/waits/async_mutex.h"
#include <atomic>
#include <cstdio>
#include <mutex>
#include <shared_mutex>
#include <thread>
#include <unistd.h>
std::atomic<int> turn;
Gate gates[{2 * PARTIES + 1}], never;
void thread_turn(int number) {{ while (turn < number) usleep(500); }}
void say(const char *deed, void *lock) {{ dprintf(1, "%s %p\\n", deed, lock); }}
"""


def cpp_party(chance: random.Random, index: int, party: Party, locks: list[Lock]) -> str:
    def take(name: str, number: int, guard: str) -> str:
        if locks[number].in_task:
            how = "co_await l.l{}.lock()" if party.is_task else "l.l{}.take()"
            return f"auto {name} = {how.format(number)};"
        return f"std::{guard} {name}(l.l{number});"

    def turn(number: int) -> str:
        return f"co_await gates[{number}].pass();" if party.is_task else f"thread_turn({number});"

    lines = [turn(index)]
    for number in party.released:
        name, guard = f"r{number}", locks[number].shared or "unique_lock"
        scoped = ["{", take(name, number, locks[number].alone), "}"]
        lines += chance.choice([scoped, [take(name, number, guard), f"{name}.unlock();"]])
    lines += ["turn++;", turn(PARTIES + index)]
    for number, is_shared in party.held:
        lines.append(
            take(f"h{number}", number, "shared_lock" if is_shared else locks[number].alone)
        )
        lines.append(f'say("p{index} holds", &l.l{number});')
    lines += ["turn++;", turn(2 * PARTIES)]
    if party.awaited is None:
        lines += [f'say("p{index} rests", &l);', "co_await never.pass();" * party.is_task]
    else:
        lines.append(
            f'say("p{index} {"tries" if party.is_timed else "waits"}", &l.l{party.awaited});'
        )
        timed = f"(void)l.l{party.awaited}.try_lock_for(std::chrono::hours(2));"
        lines.append(
            timed if party.is_timed else take("last", party.awaited, locks[party.awaited].alone)
        )
    lines += ["pause();"]
    return (
        f"{'Job' if party.is_task else 'void'} p{index}(Locks &l) {{\n" + "\n".join(lines) + "\n}"
    )


def cpp_module(seed: int) -> str:
    chance = random.Random(seed)
    locks = chance.choices(CPP_LOCKS, k=LOCKS)
    parties = plan(chance, locks, tasks_hold_any=True)
    members = "".join(f"{lock.type} l{number}; " for number, lock in enumerate(locks))
    starts = [
        f"p{i}(l);" if party.is_task else f"std::thread(p{i}, std::ref(l)).detach();"
        for i, party in enumerate(parties)
    ]
    return "\n".join(
        [
            f"namespace seed{seed} {{ struct Locks {{ {members} }};",
            *(cpp_party(chance, i, party, locks) for i, party in enumerate(parties)),
            "void run() { Locks &l = *new Locks;",
            *starts,
            f"for (int i = 0; i <= {2 * PARTIES}; i++) {{ thread_turn(i); gates[i].open(); }}",
            "pause(); } }",
        ]
    )


def cpp_program(seeds: range, build: Build) -> Path:
    arms = "".join(f"case {seed}: seed{seed}::run(); break; " for seed in seeds)
    start = f"\nint main(int, char **words) {{ switch (atoi(words[1])) {{ {arms} }} }}\n"
    text = CPP_PRELUDE + "\n".join(map(cpp_module, seeds)) + start
    header = PROGRAMS / "waits" / "async_mutex.h"
    return build.of(cached("tangle.cpp", [header], text, lambda path: path.write_text(text)))


@dataclass
class Record:
    """What the program has said of itself."""

    holders: dict[str, set[str]] = field(default_factory=dict)
    awaited: dict[str, str] = field(default_factory=dict)
    blocked: set[str] = field(default_factory=set)  # with no timeout

    def blockers(self, party: str) -> set[str]:
        return self.holders[self.awaited[party]] if party in self.blocked else set()

    def is_on_cycle(self, party: str) -> bool:
        reached = set(self.blockers(party))
        for _ in range(PARTIES):
            reached |= {further for near in reached for further in self.blockers(near)}
        return party in reached


def observe(program: Path, seed: int) -> tuple[Record, Json]:
    record = Record()
    with running([program, seed]) as process:
        assert process.stdout
        for _ in range(PARTIES):
            party, deed, lock = process.stdout.readline().split()
            while deed == "holds":
                record.holders.setdefault(lock, set()).add(party)
                party, deed, lock = process.stdout.readline().split()
            record.awaited.update({} if deed == "rests" else {party: lock})
            record.blocked.update([party] * (deed == "waits"))
        rust.wait_until_idle(process.pid)
        return record, report("--no-git", "--tasks", "-p", process.pid)


def compare(program: Path, seed: int) -> Counter[str]:
    """Counts what was found, missed and false. A thread that has locked for a coroutine, and is
    recorded as the owner, is counted apart."""
    record, parsed = observe(program, seed)
    counts: Counter[str] = Counter()
    stacks = [(each["logical"], each["wait"]) for each in parsed["threads"]]
    stacks += [(each["frames"], each["wait"]) for each in parsed["tasks"]]
    waits = {short(shown(frames)[0]["function"]): wait for frames, wait in stacks if shown(frames)}
    for party, lock in record.awaited.items():
        wait = waits.get(party) or {"holders": [], "address": lock, "exact": True}
        told = {short(holder["function"]) for holder in wait["holders"]}
        truth = record.holders[lock]
        counts["holders"] += len(truth)
        counts["missed holders"] += len(truth - told)
        counts["recorded owners"] += "run" in told
        counts["false holders" if wait["exact"] else "wrong guesses"] += len(told - truth - {"run"})
        counts["false objects"] += wait["address"] != lock and bool(wait["name"])
    members = set()
    for cycle in parsed["deadlocks"]:
        names = [short(party["function"]) for party in cycle]
        members.update(names)
        steps = zip(names, names[1:] + names[:1])
        counts["false cycles"] += any(after not in record.blockers(one) for one, after in steps)
    truth = set(filter(record.is_on_cycle, record.awaited))
    counts["deadlocked"] += len(truth)
    counts["missed deadlocked"] += len(truth - members)
    return counts


def tally(program: Path, seeds: range) -> Counter[str]:
    return sum((compare(program, seed) for seed in seeds), Counter())


def main(seeds: range) -> None:
    for profile in ("debug", "release"):
        print("Rust", profile, dict(tally(rust_program(seeds, profile), seeds)), flush=True)
    for build in [Build(name, level) for name in ("gcc", "clang") for level in ("-O0", "-O2")]:
        print(build, dict(tally(cpp_program(seeds, build), seeds)), flush=True)


if __name__ == "__main__":
    main(range(int(sys.argv[1]), int(sys.argv[1]) + int(sys.argv[2])))
