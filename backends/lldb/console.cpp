#include "lldb/console.h"

#include <lldb/API/SBCommandInterpreter.h>
#include <lldb/API/SBStringList.h>

namespace ltui {
namespace {

enum {
    COMPLETION_LIMIT = 1000,
};

struct Refusal {
    const char *command;
    const char *advice;
};

/* These would take the terminal, or swap the program behind the panes' back. */
constexpr Refusal REFUSALS[] = {
    {"gui", "ltui has the screen"},
    {"quit", "leave ltui with its own key"},
    {"process detach", "leaving ltui lets an attached process run on"},
    {"process launch", "use ltui's restart"},
    {"process attach", "start ltui with -p"},
    {"process connect", "start ltui with --remote"},
    {"gdb-remote", "start ltui with --remote"},
    {"target create", "start ltui on that program"},
    {"target delete", "leave ltui with its own key"},
    {"target select", "ltui has one target"},
};

/* Commands after which nothing need be read again. */
constexpr const char *HARMLESS[] = {
    "_regexp-bt",
    "_regexp-up",
    "_regexp-down",
    "_regexp-list",
    "apropos",
    "breakpoint",
    "_regexp-break",
    "disassemble",
    "frame",
    "help",
    "memory read",
    "register read",
    "source",
    "thread backtrace",
    "thread info",
    "thread list",
    "thread select",
    "version",
    "watchpoint",
    "target modules list",
    "settings show",
    "process status",
    "target modules lookup",
};

bool is_command(std::string_view line, std::string_view command) {
    return line.starts_with(command) &&
           (line.size() == command.size() || line[command.size()] == ' ');
}

} // namespace

/* The line with its aliases and abbreviations written out. */
std::string Console::resolve(const char *line) {
    lldb::SBCommandReturnObject result;
    inferior_.engine.debugger().GetCommandInterpreter().ResolveCommand(line, result);
    return std::string(view(result.GetOutput()));
}

CommandResult Console::run(Arena *arena, ThreadId thread, uint32_t frame, const char *line) {
    std::string command = resolve(line);
    for (const Refusal &refusal : REFUSALS) {
        if (is_command(command, refusal.command)) {
            return {.output = arena_printf(arena, "error: '%s' does not work here: %s\n",
                                           refusal.command, refusal.advice),
                    .failed = true,
                    .thread = thread,
                    .frame = frame};
        }
    }
    lldb::SBProcess &process = inferior_.process;
    if (process.SetSelectedThreadByID(thread)) {
        process.GetSelectedThread().SetSelectedFrame(frame);
    }
    if (is_command(command, "process continue") || command.starts_with("thread step-")) {
        control_.drop_step();
    }

    bool was_alive = process.GetState() != lldb::eStateExited;
    lldb::SBCommandReturnObject answer = inferior_.engine.run(line);
    std::string output = std::string(view(answer.GetOutput())).append(view(answer.GetError()));
    CommandResult result = {.output = arena_string(arena, output.c_str()),
                            .failed = !answer.Succeeded(),
                            .resumed =
                                answer.GetStatus() == lldb::eReturnStatusSuccessContinuingNoResult,
                            .thread = thread,
                            .frame = frame};
    breakpoints_.follow_console();
    /* The exit that `process kill` brings about comes as an event, like any other. */
    result.resumed |= was_alive && process.GetState() == lldb::eStateExited;
    if (result.resumed) {
        control_.note_resumed();
        return result;
    }
    result.state_changed = std::ranges::none_of(
        HARMLESS, [&](const char *harmless) { return is_command(command, harmless); });
    if (result.state_changed) {
        memory_.forget();
        modules_.refresh();
    }
    if (lldb::SBThread selected = process.GetSelectedThread(); selected.IsValid()) {
        result.thread = selected.GetThreadID();
        result.frame = selected.GetSelectedFrame().GetFrameID();
    }
    return result;
}

void Console::complete(Arena *arena, const char *line, GArray *words) {
    lldb::SBStringList matches;
    inferior_.engine.debugger().GetCommandInterpreter().HandleCompletion(line, strlen(line), 0, -1,
                                                                         matches);
    /* The first is what all the others have in common. */
    for (uint32_t i = 1; i < matches.GetSize() && i <= COMPLETION_LIMIT; i++) {
        if (const char *word = matches.GetStringAtIndex(i); word && *word) {
            append(words, arena_string(arena, word));
        }
    }
}

} // namespace ltui
