#include "lldb/running/console.h"

#include "base/error.h"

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

constexpr const char *LOGPOINT_ADVICE = R"(a logpoint is written as b PLACE log "text {NAME}")";

/* These would take the terminal, swap the program behind the panes' back, or have no effect. */
constexpr Refusal REFUSALS[] = {
    {"gui", "ltui has the screen"},
    {"quit", "leave ltui with its own key"},
    {"process detach", "leaving ltui lets an attached process run on"},
    {"process launch", "use ltui's restart"},
    {"thread step-out", "use ltui's finish"}, /* LLDB overruns a buffer on a Rust result */
    {"process attach", "start ltui with -p"},
    {"process connect", "start ltui with --remote"},
    {"gdb-remote", "start ltui with --remote"},
    {"target create", "start ltui on that program"},
    {"target delete", "leave ltui with its own key"},
    {"target select", "ltui has one target"},
    {"breakpoint command add", LOGPOINT_ADVICE},
    {"watchpoint command add", LOGPOINT_ADVICE},
    {"target stop-hook add", "w watches an expression at each stop"},
    {"_regexp-display", "w watches an expression at each stop"},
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

/* LLDB would go on to read them from a terminal that it does not have. */
bool needs_more_lines(const std::string &command) {
    return matches(R"(^(script|expression)( +--)? *$)", command.c_str());
}

/* Quoted words, such as a condition, are passed over. */
bool gives_breakpoint_commands(const std::string &command) {
    return matches(R"(^breakpoint (set|modify|name configure)(?:[^"']|"[^"]*"|'[^']*')*? )"
                   R"((-C|-G|--command|--auto-continue))",
                   command.c_str());
}

uint32_t number_in(const std::string &digits) {
    return uint32_t(g_ascii_strtoull(digits.c_str(), nullptr, 10));
}

CommandResult refusal_of(Arena *arena, ThreadId thread, uint32_t frame, const char *reason) {
    return {.output = arena_printf(arena, "error: %s\n", reason),
            .failed = true,
            .thread = thread,
            .frame = frame};
}

} // namespace

/* The line with its aliases and abbreviations written out. */
std::string Console::resolve(const char *line) {
    lldb::SBCommandReturnObject result;
    inferior_.engine.debugger().GetCommandInterpreter().ResolveCommand(line, result);
    return std::string(view(result.GetOutput()));
}

/* From the numbers that the user sees to LLDB's. They end the command, after any options. */
bool Console::renumber_arguments(std::string &command, GError **error) {
    Captures parts = captures(R"(^((breakpoint|watchpoint) (?!set|add|read|write|clear))"
                              R"(.*?(?<! -[citx]|ignore-count|thread-id|thread-index)))"
                              R"(((?: +\d[\d.-]*)+) *$)",
                              command.c_str());
    if (parts.empty()) {
        return true;
    }
    if (parts[3].find('-') != std::string::npos) {
        return fail(error, "give each number by itself, not as a range");
    }
    bool known = true;
    command = parts[1] + replaced(R"( (\d+))", parts[3], [&](const Captures &number) {
                  int id = breakpoints_.lldb_number(number_in(number[1]), parts[2] == "watchpoint");
                  known = known && (id != 0 || fail(error, "there is no %s %s", parts[2].c_str(),
                                                    number[1].c_str()));
                  return " " + std::to_string(id);
              });
    return known;
}

std::string Console::renumber_output(const std::string &command, const std::string &output) {
    const char *pattern = is_command(command, "breakpoint list")
                              ? R"(^( *)(\d+)(?=(?:\.\d+)?: ))"
                              : R"((^Breakpoint |Watchpoint |reason = (?:break|watch)point )(\d+))";
    return replaced(pattern, output, [&](const Captures &parts) {
        bool is_watchpoint = parts[1].ends_with("atchpoint ");
        uint32_t number = breakpoints_.user_number(int(number_in(parts[2])), is_watchpoint);
        return number ? parts[1] + std::to_string(number) : parts[0];
    });
}

CommandResult Console::run(Arena *arena, ThreadId thread, uint32_t frame, const char *line) {
    std::string command = resolve(line);
    for (const Refusal &refusal : REFUSALS) {
        if (is_command(command, refusal.command)) {
            return refusal_of(arena, thread, frame,
                              arena_printf(arena, "'%s' does not work here: %s", refusal.command,
                                           refusal.advice));
        }
    }
    if (gives_breakpoint_commands(command)) {
        return refusal_of(
            arena, thread, frame,
            arena_printf(arena, "a breakpoint's commands do not run here: %s", LOGPOINT_ADVICE));
    }
    if (needs_more_lines(command)) {
        return refusal_of(arena, thread, frame, "give the whole of that command on one line");
    }
    modules_.share_debug_files();
    breakpoints_.follow_modules();
    if (is_command(command, "breakpoint") || is_command(command, "script") ||
        is_command(command, "command")) {
        breakpoints_.show_places();
    }
    std::string renumbered = command;
    if (g_autoptr(GError) error = nullptr; !renumber_arguments(renumbered, &error)) {
        return refusal_of(arena, thread, frame, error->message);
    }
    inferior_.engine.load_formatters();
    lldb::SBProcess &process = inferior_.process;
    uint32_t given = UINT32_MAX;
    if (process.SetSelectedThreadByID(thread)) {
        for (uint32_t i = frame + 1; given == UINT32_MAX && i-- > 0;) {
            given = frames_.frame(thread, i).GetFrameID();
        }
        process.GetSelectedThread().SetSelectedFrame(given);
    }
    if (is_command(command, "process continue") || command.starts_with("thread step-")) {
        control_.drop_step();
    }

    if (is_command(command, "breakpoint") || is_command(command, "watchpoint")) {
        breakpoints_.show_conditions();
    }
    bool was_alive = process.GetState() != lldb::eStateExited;
    lldb::SBCommandReturnObject answer =
        inferior_.engine.run_in(process, renumbered == command ? line : renumbered);
    breakpoints_.follow_console();
    std::string output = std::string(view(answer.GetOutput())).append(view(answer.GetError()));
    CommandResult result = {.output = arena_string(arena, renumber_output(command, output).c_str()),
                            .failed = !answer.Succeeded(),
                            .resumed =
                                answer.GetStatus() == lldb::eReturnStatusSuccessContinuingNoResult,
                            .thread = thread,
                            .frame = frame};
    if (result.resumed) {
        control_.note_resumed();
        return result;
    }
    /* LLDB may tell of this end late or never, so it is awaited as any stopped process's is. */
    if (was_alive && (process.GetState() == lldb::eStateExited ||
                      (is_command(command, "process kill") && answer.Succeeded()))) {
        result.resumed = true;
        return result;
    }
    result.state_changed = std::ranges::none_of(
        HARMLESS, [&](const char *harmless) { return is_command(command, harmless); });
    if (result.state_changed) {
        memory_.forget();
        frames_.forget();
        variables_.note_command();
        modules_.refresh();
    }
    if (lldb::SBThread selected = process.GetSelectedThread();
        selected.IsValid() &&
        (selected.GetThreadID() != thread || selected.GetSelectedFrame().GetFrameID() != given)) {
        result.thread = selected.GetThreadID();
        result.frame = frames_.index_of(selected.GetSelectedFrame());
    }
    return result;
}

void Console::complete(Arena *arena, const char *line, GArray *words) {
    modules_.share_debug_files();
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
