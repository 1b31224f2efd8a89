"""disguise.py SYMBOL: makes its interpreter look like a later version, or a free-threaded build."""

import ctypes
import sys
import time

offset, byte = {"Py_Version": (2, 99), "_PyRuntime": (16, 1)}[sys.argv[1]]
with open("/proc/self/mem", "r+b", buffering=0) as memory:
    memory.seek(ctypes.addressof(ctypes.c_char.in_dll(ctypes.pythonapi, sys.argv[1])) + offset)
    memory.write(bytes([byte]))
print("{}", flush=True)
time.sleep(3600)
