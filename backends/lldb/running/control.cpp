#include "lldb/running/control.h"

#include "base/error.h"
#include "lldb/running/signals.h"

#include <lldb/API/SBEvent.h>
#include <sys/wait.h>

namespace ltui {
namespace {

enum {
    DESCRIPTION_LIMIT = 256,
    HALT_PATIENCE_SECONDS = 4,
};

TargetEvent stop_event(const Stop &stop) {
    return {.kind = TARGET_STOPPED, .stop = stop};
}

std::string description_of(lldb::SBThread thread) {
    char text[DESCRIPTION_LIMIT] = "";
    thread.GetStopDescription(text, sizeof text);
    return text;
}

uint32_t line_of(const lldb::SBFrame &frame) {
    return frame.GetLineEntry().GetLine();
}

} // namespace

void Control::begin() {
    signals_configure(inferior_);
    modules_.refresh();
    breakpoints_.disable_sanitizer_hooks();
    modules_.warn_of_missing_debug_info();
    if (inferior_.options().entry == ENTRY_REMOTE && modules_.program()) {
        breakpoints_.stop_at_entry(*modules_.program());
    }
    connection_.set_judge([this](const StopReply &stop) { return filter_.judge(stop); });
    first_stop_due_ = true;
}

Control::Point Control::point_of(const lldb::SBFrame &frame) {
    return {frame.GetPC(), frame.GetCFA(), inline_depth(frame), line_of(frame)};
}

/* Where a step ends on a breakpoint or a watchpoint, LLDB may give only that as the reason. */
bool Control::is_step_pending(lldb::SBThread &thread) {
    lldb::StopReason reason = thread.GetStopReason();
    if (reason != lldb::eStopReasonBreakpoint && reason != lldb::eStopReasonWatchpoint) {
        return reason != lldb::eStopReasonExec;
    }
    Point now = point_of(thread.GetFrameAtIndex(0));
    const Point &then = step_start_;
    bool is_deeper =
        now.cfa < then.cfa || (now.cfa == then.cfa && now.inline_depth > then.inline_depth);
    bool is_level = now.cfa == then.cfa && now.inline_depth == then.inline_depth;
    bool is_on_line = is_level && (now.line == then.line || now.line == 0);
    switch (step_kind_) {
    case MOTION_FINISH:
        return is_deeper || is_level;
    case MOTION_NEXT:
        return is_deeper || is_on_line;
    case MOTION_STEP:
        return (is_deeper && now.line == 0) || is_on_line;
    default:
        return now.pc == then.pc || (step_kind_ == MOTION_NEXT_INSTRUCTION && now.cfa < then.cfa);
    }
}

void Control::drop_step() {
    line_to_leave_ = 0;
    if (ThreadId id = std::exchange(stepping_thread_, 0)) {
        lldb::SBThread selected = inferior_.process.GetSelectedThread();
        if (inferior_.process.SetSelectedThreadByID(id)) {
            inferior_.engine.run("thread plan discard 1");
            inferior_.process.SetSelectedThread(selected);
        }
    }
}

bool Control::start(const Motion &motion, GError **error) {
    bool steps = motion.kind != MOTION_CONTINUE && motion.kind != MOTION_PROCEED;
    if (steps && motion.kind != MOTION_STEP_INSTRUCTION) {
        modules_.share_debug_files();
    }
    lldb::SBError failure;
    lldb::SBThread thread = inferior_.thread(motion.thread);
    if (steps) {
        step_kind_ = motion.kind;
        step_start_ = point_of(thread.GetFrameAtIndex(0));
    }
    if (!steps) {
        failure = inferior_.process.Continue();
    } else if (!thread.IsValid()) {
        return fail(error, "thread %" PRIu64 " has ended", motion.thread);
    } else if (motion.kind == MOTION_FINISH || (motion.kind == MOTION_NEXT && motion.frame > 0)) {
        uint32_t leaving = motion.kind == MOTION_FINISH ? motion.frame : motion.frame - 1;
        lldb::SBFrame frame = frames_.frame(motion.thread, leaving);
        while (!frame.IsValid() && leaving > 0) {
            frame = frames_.frame(motion.thread, --leaving);
        }
        lldb::SBFrame caller = thread.GetFrameAtIndex(frame.GetFrameID() + 1);
        if (!caller.IsValid()) {
            return fail(error, "the outermost frame has no caller to return to");
        }
        line_to_leave_ = motion.kind == MOTION_NEXT ? line_of(caller) : 0;
        step_kind_ = MOTION_FINISH;
        step_start_ = point_of(frame);
        thread.StepOutOfFrame(frame, failure);
    } else if (motion.kind == MOTION_NEXT) {
        thread.StepOver(lldb::eAllThreads, failure);
    } else if (motion.kind == MOTION_STEP) {
        thread.StepInto(nullptr, LLDB_INVALID_LINE_NUMBER, failure, lldb::eAllThreads);
    } else {
        thread.StepInstruction(motion.kind == MOTION_NEXT_INSTRUCTION, failure);
    }
    if (failure.Fail()) {
        return fail(error, "%s", one_line(failure.GetCString()).c_str());
    }
    stepping_thread_ = steps ? motion.thread : stepping_thread_;
    runs_plainly_ = !stepping_thread_;
    shared_motions_ +=
        motion.kind != MOTION_STEP_INSTRUCTION && motion.kind != MOTION_NEXT_INSTRUCTION;
    running_ = true;
    frames_.hide_inlined(0, 0);
    return true;
}

bool Control::release(GError **) {
    running_ = false;
    released_ = true;
    connection_.detach();
    return true;
}

bool Control::resume(const Motion *motion, GError **error) {
    if (inferior_.options().entry == ENTRY_CORE) {
        return fail(error, "a core file cannot run");
    }
    if (ended_) {
        return fail(error, "the program has ended");
    }
    breakpoints_.follow_modules();
    if (postponed_ && motion->kind == MOTION_PROCEED) {
        running_ = true;
        return true;
    }
    postponed_.reset();
    if (shared_motions_ == 0) {
        /* Every thread has the attach for its reason. */
        for (uint32_t i = 0, count = inferior_.process.GetNumThreads(); i < count; i++) {
            has_run(inferior_.process.GetThreadAtIndex(i).GetThreadID());
        }
    }
    if (motion->kind != MOTION_PROCEED) {
        want_interrupt(false);
        drop_step();
    }
    variables_.forget();
    memory_.forget();
    g_autoptr(GError) failure = nullptr;
    if (connection_.health() == Health::ALIVE && start(*motion, &failure)) {
        return true;
    }
    /* Where the process is gone, `wait` says how. */
    return connection_.health() != Health::ALIVE ||
           inferior_.process.GetState() == lldb::eStateExited ||
           fail(error, "%s", failure->message);
}

void Control::note_resumed() {
    frames_.hide_inlined(0, 0);
    shared_motions_++;
    running_ = true;
    runs_plainly_ = false;
    postponed_.reset();
    stepping_thread_ = 0;
    variables_.forget();
}

void Control::want_interrupt(bool wanted) {
    interrupt_wanted_ = wanted;
    connection_.want_interrupt(wanted);
}

void Control::interrupt() {
    if (running_) {
        want_interrupt(true);
    }
}

void Control::halt() {
    connection_.set_judge({});
    running_ &= !postponed_;
    interrupt();
    lldb::SBListener listener = inferior_.engine.debugger().GetListener();
    lldb::SBEvent event;
    while (running_ && listener.WaitForEventForBroadcasterWithType(
                           HALT_PATIENCE_SECONDS, inferior_.process.GetBroadcaster(),
                           lldb::SBProcess::eBroadcastBitStateChanged, event)) {
        running_ =
            lldb::SBDebugger::StateIsRunningState(lldb::SBProcess::GetStateFromEvent(event)) ||
            lldb::SBProcess::GetRestartedFromEvent(event);
    }
}

void Control::tell_of_children() {
    RelayStatus status = connection_.status();
    if (status.freed_child != told_.freed_child && breakpoints_.has_numbered()) {
        told_.freed_child = status.freed_child;
        inferior_.warn("the child process %d runs free of the breakpoints; --follow-fork goes with "
                       "the child instead",
                       status.freed_child);
    }
    if (std::exchange(told_.slow_child, status.slow_child) != status.slow_child) {
        inferior_.warn("the child process %d is slow to exec; until it does, every thread waits",
                       status.slow_child);
    }
}

TargetEvent Control::wait(Arena *arena) {
    if (std::exchange(first_stop_due_, false)) {
        return first_stop(arena);
    }
    std::optional<TargetEvent> result;
    if (postponed_ && running_) {
        running_ = false;
        result = conclude(arena, *postponed_);
        postponed_.reset();
    }
    while (!result) {
        /* While the process runs, LLDB listens to the server and sees these for itself. */
        if (released_ && !ended_ && connection_.has_ended()) {
            return ended(arena, Health::KILLED);
        }
        if (Health health = running_ || ended_ || released_ ? Health::ALIVE : connection_.health();
            health != Health::ALIVE) {
            return ended(arena, health);
        }
        lldb::SBEvent event;
        filter_.lend(running_ && runs_plainly_);
        bool has_event = inferior_.engine.next_event(event);
        filter_.lend(false);
        tell_of_children();
        if (!has_event) {
            return {.kind = TARGET_WOKEN};
        }
        result = interpret(arena, event);
    }
    return *result;
}

std::optional<TargetEvent> Control::interpret(Arena *arena, lldb::SBEvent &event) {
    using Process = lldb::SBProcess;
    /* Events of an earlier run may still be queued. */
    if (ended_ || released_ || !inferior_.process.IsValid() ||
        !Process::EventIsProcessEvent(event) ||
        !(event.GetType() & Process::eBroadcastBitStateChanged) ||
        Process::GetProcessFromEvent(event).GetUniqueID() != inferior_.process.GetUniqueID()) {
        return std::nullopt;
    }
    switch (Process::GetStateFromEvent(event)) {
    case lldb::eStateRunning:
    case lldb::eStateStepping:
        if (running_) {
            return std::nullopt;
        }
        note_resumed();
        return TargetEvent{.kind = TARGET_RESUMED};
    case lldb::eStateStopped:
    case lldb::eStateCrashed:
        if (!running_ || Process::GetRestartedFromEvent(event)) {
            return std::nullopt;
        }
        return stopped(arena);
    case lldb::eStateExited:
    case lldb::eStateDetached:
        /* A server whose process is killed ends too, and that may be all that LLDB has seen. */
        return ended(arena, running_ || inferior_.process.GetExitStatus() >= 0
                                ? Health::ALIVE
                                : connection_.health());
    default:
        return std::nullopt;
    }
}

void Control::examine_step_end(lldb::SBThread &thread, Findings &findings) {
    ThreadId id = thread.GetThreadID();
    findings.stepped = id;
    for (const Hit &hit : breakpoints_.reached_by(thread)) {
        findings.hits.push_back(hit);
        told_early_[id] = thread.GetFrameAtIndex(0).GetPC();
    }
}

void Control::examine_hits(lldb::SBThread &thread, Findings &findings) {
    std::vector<Hit> hits = breakpoints_.hit_by(thread);
    /* The loader's breakpoint is LLDB's own. */
    findings.modules_may_differ |= hits.empty();
    findings.hits.insert(findings.hits.end(), hits.begin(), hits.end());
}

/* A thread that is held while another takes one instruction keeps its old reason for stopping. */
bool Control::has_run(ThreadId id) {
    std::string mark = inferior_.local_pid != 0 ? process_status(int(id), "voluntary_ctxt_switches")
                                                : std::to_string(shared_motions_);
    bool moved = std::exchange(progress_[id], mark) != mark;
    return moved || id == stepping_thread_;
}

void Control::examine(lldb::SBThread thread, Findings &findings) {
    ThreadId id = thread.GetThreadID();
    lldb::StopReason reason = thread.GetStopReason();
    if (reason == lldb::eStopReasonNone || reason == lldb::eStopReasonInvalid || !has_run(id)) {
        return;
    }
    auto told = told_early_.extract(id);
    switch (reason) {
    case lldb::eStopReasonBreakpoint:
        if (told && told.mapped() == thread.GetFrameAtIndex(0).GetPC()) {
            break;
        }
        [[fallthrough]];
    case lldb::eStopReasonWatchpoint:
        examine_hits(thread, findings);
        break;
    case lldb::eStopReasonPlanComplete:
        examine_step_end(thread, findings);
        break;
    case lldb::eStopReasonSignal: {
        int number = int(thread.GetStopReasonDataAtIndex(0));
        std::string_view name = signal_name(inferior_, number);
        bool halts = name == "SIGSTOP" || (name == "SIGINT" && inferior_.local_pid == 0);
        if (halts && interrupt_wanted_) {
            findings.halted = true;
        } else if (!findings.signalled && !signal_is_routine(inferior_, number) &&
                   !(name == "SIGTRAP" && trap_is_stale(inferior_, thread))) {
            findings.signalled = id;
            findings.signal = number;
        }
        break;
    }
    case lldb::eStopReasonExec:
        /* LLDB has gone back to its own defaults. */
        signals_configure(inferior_);
        findings.modules_may_differ = true;
        break;
    case lldb::eStopReasonException:
        findings.troubled = id;
        break;
    default:
        break;
    }
}

/* True if the step has only returned to the frame whose line it must get past. */
bool Control::go_on_to_next_line(Findings &findings) {
    lldb::SBThread thread = inferior_.thread(findings.stepped);
    uint32_t line = std::exchange(line_to_leave_, 0);
    return line != 0 && line == line_of(thread.GetFrameAtIndex(0)) && findings.hits.empty() &&
           !findings.signalled && !interrupt_wanted_ &&
           start({MOTION_NEXT, findings.stepped, 0}, nullptr);
}

std::optional<TargetEvent> Control::stopped(Arena *arena) {
    running_ = false;
    memory_.forget();
    frames_.forget();
    inferior_.engine.forget_abandon();
    Findings findings;
    if (int child = connection_.take_followed_child(); child && stepping_thread_) {
        findings.stepped = child;
    }
    for (uint32_t i = 0, count = inferior_.process.GetNumThreads(); i < count; i++) {
        examine(inferior_.process.GetThreadAtIndex(i), findings);
    }
    std::erase_if(progress_,
                  [&](const auto &known) { return !inferior_.thread(known.first).IsValid(); });
    if (stepping_thread_ && !findings.stepped) {
        lldb::SBThread thread = inferior_.thread(stepping_thread_);
        if (!thread.IsValid()) {
            stepping_thread_ = 0;
        } else if (!is_step_pending(thread)) {
            findings.stepped = stepping_thread_;
            uint32_t line = line_to_leave_;
            drop_step();
            line_to_leave_ = line;
        }
    }
    if ((findings.modules_may_differ || modules_.count_differs()) && modules_.refresh()) {
        filter_.forget();
        breakpoints_.disable_sanitizer_hooks();
        postponed_ = std::move(findings);
        return stop_event({.reason = STOP_MODULES_CHANGED,
                           .thread = inferior_.process.GetSelectedThread().GetThreadID(),
                           .description = "modules changed"});
    }
    return conclude(arena, std::move(findings));
}

Stop Control::signal_stop(Arena *arena, ThreadId thread, int signal) {
    const char *name = signal_name(inferior_, signal);
    std::string text = description_of(inferior_.thread(thread));
    size_t start = text.find(name);
    return {.reason = STOP_SIGNAL,
            .thread = thread,
            .description = start == text.npos ? name : arena_string(arena, &text[start]),
            .signal = name};
}

std::optional<TargetEvent> Control::conclude(Arena *arena, Findings findings) {
    if (findings.stepped) {
        stepping_thread_ = 0;
        if (go_on_to_next_line(findings)) {
            return std::nullopt;
        }
    }
    Stop stop = {};
    if (findings.signalled) {
        stop = signal_stop(arena, findings.signalled, findings.signal);
    } else if (findings.troubled) {
        std::string text = description_of(inferior_.thread(findings.troubled));
        stop = {STOP_EXCEPTION, findings.troubled, arena_string(arena, text.c_str())};
    } else if (!findings.hits.empty()) {
        BreakpointKind kind = breakpoints_.kind(findings.hits[0].breakpoint);
        stop = kind == BREAK_ON_WRITE   ? Stop{STOP_WATCHPOINT, 0, "watchpoint"}
               : kind == BREAK_ON_THROW ? Stop{STOP_EXCEPTION, 0, "exception thrown"}
                                        : Stop{STOP_BREAKPOINT, 0, "breakpoint"};
        stop.thread = findings.stepped ? findings.stepped : findings.hits[0].thread;
        if (kind == BREAK_ON_WRITE) {
            stop.description =
                arena_string(arena, breakpoints_.change(findings.hits[0].breakpoint).c_str());
        }
    } else if (findings.stepped) {
        stop = {STOP_STEP, findings.stepped, "step"};
        stop.status = variables_.returned(arena, findings.stepped);
    } else if (interrupt_wanted_) {
        stop = {STOP_INTERRUPT, inferior_.process.GetSelectedThread().GetThreadID(), "interrupted"};
    } else {
        g_autoptr(GError) error = nullptr;
        if (start({.kind = MOTION_PROCEED}, &error)) {
            return std::nullopt;
        }
        return TargetEvent{TARGET_LOST, {.description = arena_string(arena, error->message)}};
    }
    want_interrupt(false);
    inferior_.process.SetSelectedThreadByID(stop.thread);
    const std::vector<Hit> &hits = findings.hits;
    auto *copy = arena_array(arena, Hit, hits.size());
    std::copy(hits.begin(), hits.end(), copy);
    return TargetEvent{TARGET_STOPPED, stop, copy, uint32_t(hits.size()), findings.stepped != 0};
}

TargetEvent Control::first_stop(Arena *arena) {
    /* LLDB takes the lowest id, which is not the main thread's once ids have wrapped around. */
    if (inferior_.options().entry == ENTRY_ATTACH) {
        inferior_.process.SetSelectedThreadByID(inferior_.process.GetProcessID());
    }
    lldb::SBThread thread = inferior_.process.GetSelectedThread();
    ThreadId id = thread.GetThreadID();
    switch (inferior_.options().entry) {
    case ENTRY_LAUNCH:
        return stop_event({STOP_LAUNCHED, id, "launched"});
    case ENTRY_CORE:
        break;
    default:
        return stop_event({STOP_ATTACH, id, "attached"});
    }
    Stop stop = {STOP_CORE, id, "core file"};
    int signal = int(thread.GetStopReasonDataAtIndex(0));
    if (thread.GetStopReason() == lldb::eStopReasonSignal && signal != 0) {
        Stop cause = signal_stop(arena, id, signal);
        stop.signal = cause.signal;
        stop.description = arena_printf(arena, "core file, %s", cause.description);
    }
    return stop_event(stop);
}

TargetEvent Control::ended(Arena *arena, Health health) {
    ended_ = true;
    running_ = false;
    inferior_.local_pid = 0;
    if (health != Health::KILLED && inferior_.process.GetExitStatus() < 0) {
        const char *remote = inferior_.options().remote;
        const char *cause = "lldb-server died, and the process is lost to ltui";
        if (remote && connection_.health() == Health::HUNG_UP) {
            cause = arena_printf(arena, "the remote %s closed the connection", remote);
        } else if (remote) {
            cause = arena_printf(arena, "the remote %s does not answer", remote);
        }
        return {TARGET_LOST, {.description = cause}};
    }
    std::optional<int> known = connection_.wait_status();
    if (released_ && !known) {
        return stop_event(
            {.reason = STOP_EXIT,
             .description = "exited after its leak check, with a code that only its parent knows",
             .exit_code = EXIT_CODE_UNKNOWN});
    }
    /* No other signal ends a process that is stopped. */
    int status = known.value_or(W_EXITCODE(0, SIGKILL));
    Stop stop = {.reason = STOP_EXIT};
    if (WIFSIGNALED(status)) {
        stop.signal = signal_name(inferior_, WTERMSIG(status));
        stop.description = arena_printf(arena, "was killed by %s", stop.signal);
    } else {
        stop.exit_code = WEXITSTATUS(status);
        stop.description = arena_printf(arena, "exited with %d", stop.exit_code);
    }
    return stop_event(stop);
}

} // namespace ltui
