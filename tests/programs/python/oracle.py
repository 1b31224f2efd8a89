"""What the interpreter itself says of its frames, for a test to compare with."""

import itertools
import json
import os
import threading
import time


def describe(frame):
    code = frame.f_code
    _, _, column, _ = next(itertools.islice(code.co_positions(), frame.f_lasti // 2, None))
    return [code.co_qualname, code.co_filename, frame.f_lineno, column + 1]


def stack_of(frame):
    return [describe(frame), *stack_of(frame.f_back)] if frame else []


def wait_until_others_sleep():
    def sleepers():
        states = []
        for thread in set(os.listdir("/proc/self/task")) - {str(threading.get_native_id())}:
            with open(f"/proc/self/task/{thread}/status") as file:
                states += [line for line in file if "ctxt" in line or line.startswith("State")]
        return states

    before = None
    while (now := sleepers()) != before or any("running" in line for line in now):
        before = now
        time.sleep(0.03)


def tell(facts):
    print(json.dumps(facts, separators=(",", ":")), flush=True)
