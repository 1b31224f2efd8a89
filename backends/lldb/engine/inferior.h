/* The program that LLDB holds, as every other part of this backend needs it. */
#pragma once

#include "lldb/engine/engine.h"
#include "program/program.h"

#include <lldb/API/SBFrame.h>
#include <lldb/API/SBProcess.h>
#include <lldb/API/SBTarget.h>
#include <lldb/API/SBThread.h>
#include <lldb/API/SBValue.h>
#include <set>

namespace ltui {

struct Inferior {
    Engine &engine;
    const TargetSetup &setup;
    lldb::SBTarget target;
    lldb::SBProcess process;
    int local_pid = 0; /* set while the process is alive on this machine */
    lldb::SBThread last_thread;
    Program *program = nullptr;        /* has no architecture until the process is there */
    std::set<const Module *> withheld; /* those whose separate debug file LLDB has not been given */

    const Options &options() const {
        return *setup.options;
    }
    void warn(const char *format, ...) const G_GNUC_PRINTF(2, 3);

    /* With NULL, the process will name the program. */
    bool create_target(const char *file, GError **error);

    /* For /proc and `process_vm_readv`, in place of `local_pid`: the main thread may have exited.
     * 0 where the process is not local. */
    int live_thread() const;

    lldb::SBThread thread(ThreadId id);
    Address load_address(const lldb::SBAddress &address) const {
        return address.GetLoadAddress(target);
    }
};

/* For a value that is read and not shown. Almost any other call on it would first look for its
 * formatter, which is slow. */
lldb::SBValue unformatted(lldb::SBValue value);

/* One field of /proc/PID/status; empty if it cannot be read. */
std::string process_status(int pid, const char *field);

/* Fails unless `path` is a regular file that can be read. */
bool check_readable(const char *path, GError **error);

} // namespace ltui
