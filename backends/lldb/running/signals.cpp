#include "lldb/running/signals.h"

#include "base/intern.h"

#include <csignal>
#include <lldb/API/SBUnixSignals.h>
#include <lldb/API/SBValue.h>

namespace ltui {
namespace {

bool is_fault(int number) {
    return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE ||
           number == SIGABRT || number == SIGTRAP || number == SIGSYS;
}

uint64_t signal_mask(int pid, const char *field) {
    return g_ascii_strtoull(process_status(pid, field).c_str(), nullptr, 16);
}

} // namespace

void signals_configure(Inferior &inferior) {
    lldb::SBUnixSignals signals = inferior.process.GetUnixSignals();
    auto pass = [&](const char *name) {
        int number = signals.GetSignalNumberFromName(name);
        signals.SetShouldStop(number, false);
        signals.SetShouldNotify(number, false);
        signals.SetShouldSuppress(number, false);
    };
    for (const char *name : {"SIGCHLD", "SIGCONT", "SIGURG", "SIGWINCH", "SIGIO", "SIGVTALRM"}) {
        pass(name);
    }
    if (inferior.local_pid != 0) {
        /* LLDB would swallow it. A remote keeps that, since gdbserver interrupts with it. */
        signals.SetShouldSuppress(SIGINT, false);
    } else {
        /* What the program does with them cannot be seen, and they are rarely meant to end it. */
        for (const char *name : {"SIGUSR1", "SIGUSR2", "SIGPIPE"}) {
            pass(name);
        }
    }
}

bool signal_is_routine(const Inferior &inferior, int number) {
    /* LLDB tells of one that it passes if another thread stops at the same time. */
    if (!lldb::SBProcess(inferior.process).GetUnixSignals().GetShouldStop(number)) {
        return true;
    }
    int pid = inferior.local_pid;
    if (pid == 0 || is_fault(number) || number < 1 || number >= NSIG) {
        return false;
    }
    return (signal_mask(pid, "SigCgt") | signal_mask(pid, "SigIgn")) >> (number - 1) & 1;
}

bool trap_is_stale(Inferior &inferior, lldb::SBThread &thread) {
    if (!view(inferior.target.GetTriple()).starts_with("x86_64") ||
        unformatted(thread.GetSiginfo())
                .GetChildMemberWithName("si_code")
                .GetValueAsSigned(SI_USER) <= SI_USER) {
        return false;
    }
    /* The program's own trap instruction is still there, just behind the pc. */
    constexpr uint8_t int3 = 0xcc;
    uint8_t behind = int3;
    lldb::SBError failure;
    inferior.process.ReadMemory(thread.GetFrameAtIndex(0).GetPC() - 1, &behind, 1, failure);
    return behind != int3;
}

const char *signal_name(Inferior &inferior, int number) {
    lldb::SBUnixSignals signals = inferior.process.GetUnixSignals();
    const char *name = signals.GetSignalAsCString(number);
    return intern(name ? name : ("SIG" + std::to_string(number)).c_str());
}

} // namespace ltui
