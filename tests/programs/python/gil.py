"""One thread has the GIL and wants a mutex of C's; the other has that, and wants the GIL."""

import threading
import time

import oracle
import probe


def keeper():
    probe.lock_gate()
    taken.set()
    while True:
        time.sleep(0.001)


def intruder():
    taken.wait()
    oracle.tell({})
    probe.lock_gate()


taken = threading.Event()
threading.Thread(target=keeper, daemon=True).start()
intruder()
