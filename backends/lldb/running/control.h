/* Sets the inferior running, and tells what each of LLDB's stops means. */
#pragma once

#include "lldb/connections/connection.h"
#include "lldb/running/breakpoints.h"
#include "lldb/values/variables.h"

namespace ltui {

class Control {
public:
    Control(Inferior &inferior, Frames &frames, Connection &entry, Modules &modules, Memory &memory,
            Variables &variables, Breakpoints &breakpoints, HitFilter &filter)
        : inferior_(inferior), frames_(frames), connection_(entry), modules_(modules),
          memory_(memory), variables_(variables), breakpoints_(breakpoints), filter_(filter) {}

    /* The way in has just left the process stopped. */
    void begin();
    bool resume(const Motion *motion, GError **error);
    void interrupt();
    bool release(GError **error);
    /* Before the process is killed or let go: LLDB can crash or stall if a stop comes meanwhile. */
    void halt();
    TargetEvent wait(Arena *arena);
    /* A console command has set the process running. */
    void note_resumed();
    /* Drops a step that a stop has cut short. */
    void drop_step();

private:
    /* What the threads say of one stop. */
    struct Findings {
        std::vector<Hit> hits;
        ThreadId signalled = 0;
        int signal = 0;
        ThreadId troubled = 0; /* by what LLDB calls an exception */
        ThreadId stepped = 0;
        bool halted = false;
        bool modules_may_differ = false;
    };

    /* Where a frame stands, as far as a step cares. */
    struct Point {
        Address pc;
        Address cfa;
        uint32_t inline_depth;
        uint32_t line;
    };

    static Point point_of(const lldb::SBFrame &frame);
    bool start(const Motion &motion, GError **error);
    bool is_step_pending(lldb::SBThread &thread);
    void want_interrupt(bool wanted);
    void tell_of_children();
    bool has_run(ThreadId id);
    void examine(lldb::SBThread thread, Findings &findings);
    void examine_hits(lldb::SBThread &thread, Findings &findings);
    void examine_step_end(lldb::SBThread &thread, Findings &findings);
    bool go_on_to_next_line(Findings &findings);
    std::optional<TargetEvent> interpret(Arena *arena, lldb::SBEvent &event);
    std::optional<TargetEvent> stopped(Arena *arena);
    std::optional<TargetEvent> conclude(Arena *arena, Findings findings);
    TargetEvent first_stop(Arena *arena);
    TargetEvent ended(Arena *arena, Health health);
    Stop signal_stop(Arena *arena, ThreadId thread, int signal);

    Inferior &inferior_;
    Frames &frames_;
    Connection &connection_;
    Modules &modules_;
    Memory &memory_;
    Variables &variables_;
    Breakpoints &breakpoints_;
    HitFilter &filter_;

    bool first_stop_due_ = false;
    bool running_ = false;
    bool ended_ = false;
    bool released_ = false;
    bool interrupt_wanted_ = false;
    RelayStatus told_;
    bool runs_plainly_ = false; /* with no plan of LLDB's that a hit may be part of */
    ThreadId stepping_thread_ = 0;
    MotionKind step_kind_ = MOTION_CONTINUE;
    Point step_start_ = {};
    /* `next` in an outer frame first returns to it; this is the line to get past there. */
    uint32_t line_to_leave_ = 0;
    /* A stop that came together with new modules, and is told after them. */
    std::optional<Findings> postponed_;
    /* A step's end at a breakpoint that was told as a hit, and that LLDB will hit once more. */
    std::map<ThreadId, Address> told_early_;
    /* How far each thread had got when its last reason for stopping was read. */
    std::map<ThreadId, std::string> progress_;
    uint64_t shared_motions_ = 0; /* those in which every thread may run */
};

} // namespace ltui
