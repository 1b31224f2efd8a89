"""For LLDB: `scribble SEED` overwrites words of the heap with other words of it."""

import random

import lldb


def scribble(debugger, seed, result, _):
    process = debugger.GetSelectedTarget().GetProcess()
    error = lldb.SBError()
    heap = next(region for region in process.GetMemoryRegions() if region.GetName() == "[heap]")
    start = heap.GetRegionBase()
    memory = process.ReadMemory(start, heap.GetRegionEnd() - start, error)
    words = [memory[at : at + 8] for at in range(0, len(memory), 8)]
    used = [index for index, word in enumerate(words) if any(word)]
    dice = random.Random(seed)
    # The runtime itself was allocated first, and is left whole so that its tasks are reached.
    for index in dice.sample(used[len(used) // 2 :], 150):
        process.WriteMemory(start + index * 8, words[dice.choice(used)], error)
    result.AppendMessage(f"scribbled: {error}")


def __lldb_init_module(debugger, _):
    debugger.HandleCommand(f"command script add -f {__name__}.scribble scribble")
