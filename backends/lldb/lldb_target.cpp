/* Puts the parts together, behind the two C interfaces. */
#include "lldb/lldb_target.h"

#include "base/intern.h"
#include "base/path.h"
#include "lldb/running/console.h"
#include "lldb/stacks/stacks.h"

#include <tuple>

namespace ltui {
namespace {

std::unique_ptr<Entry> entry_for(Inferior &inferior) {
    switch (inferior.options().entry) {
    case ENTRY_ATTACH:
        return attach_entry(inferior);
    case ENTRY_CORE:
        return core_entry(inferior);
    case ENTRY_REMOTE:
        return remote_entry(inferior);
    default:
        return launch_entry(inferior);
    }
}

/* All that a restart begins afresh. */
struct Run {
    Run(Engine &engine, const TargetSetup &setup) : inferior{engine, setup} {}

    ~Run() {
        inferior.engine.forget_abandon();
        control.halt();
        entry.reset();
        if (inferior.target.IsValid()) {
            inferior.engine.debugger().DeleteTarget(inferior.target);
        }
    }

    template <class Part> Part &part() {
        return std::get<Part &>(std::tie(modules, memory, code, types, values, variables, stacks,
                                         breakpoints, control, console, unwinder));
    }

    Inferior inferior;
    std::unique_ptr<Entry> entry = entry_for(inferior);
    SourcePaths paths{inferior.options()};
    ModuleFiles files{inferior};
    Modules modules{inferior, files};
    Memory memory{inferior, modules};
    Code code{inferior, modules, paths};
    Unwinder unwinder{inferior, modules, memory, code};
    Types types{inferior};
    Values values{inferior, unwinder, types, memory};
    Variables variables{inferior, unwinder, types, values, memory};
    Stacks stacks{inferior, unwinder, modules, code, paths};
    Breakpoints breakpoints{inferior, unwinder, paths};
    Control control{inferior, unwinder, *entry, modules, memory, variables, breakpoints};
    Console console{inferior, unwinder, control, modules, memory, breakpoints};
};

struct Backend : Target, Debuggee {
    explicit Backend(const TargetSetup &given) : setup(given), engine(given) {}

    const TargetSetup &setup;
    Engine engine;
    std::unique_ptr<Run> run;
};

template <class Interface> Backend &backend(Interface *self) {
    return *static_cast<Backend *>(self);
}

/* A C function that calls this method on the part of the run that has it. */
template <auto method> struct Forward;
template <class Part, class Result, class... Arguments, Result (Part::*method)(Arguments...)>
struct Forward<method> {
    template <class Interface> static Result call(Interface *self, Arguments... arguments) {
        return (backend(self).run->template part<Part>().*method)(arguments...);
    }
};

bool begin_run(Target *target, GError **error) {
    Backend &self = backend(target);
    self.run.reset();
    self.run = std::make_unique<Run>(self.engine, self.setup);
    progress_report(self.setup.progress, "opening the program", 0, 0);
    self.run->files.prepare();
    if (!self.run->entry->open(error)) {
        return false;
    }
    self.run->control.begin();
    return true;
}

bool open_target(Target *target, GError **error) {
    progress_report(backend(target).setup.progress, "starting LLDB", 0, 0);
    backend(target).engine.start();
    return begin_run(target, error);
}

void close_target(Target *target) {
    if (std::optional<Downloads> &downloads = backend(target).engine.downloads()) {
        downloads->forbid();
    }
    delete &backend(target);
}

TargetInfo target_info(Target *target) {
    Backend &self = backend(target);
    const Options &options = *self.setup.options;
    TargetInfo info = {.name = options.remote, .abilities = CAN_EVALUATE | CAN_LIST_TASKS};
    if (options.entry != ENTRY_CORE) {
        info.abilities |= CAN_RUN | CAN_WATCH | CAN_BREAK_ON_THROW;
    }
    if (options.entry == ENTRY_LAUNCH) {
        info.abilities |= CAN_RESTART;
    }
    if (self.run) {
        const Module *program = self.run->modules.program();
        info.name = program ? path_base_name(program->path) : info.name;
        info.process_id = int(self.run->inferior.process.GetProcessID());
    }
    info.name = info.name ?: "";
    return info;
}

const char *architecture(Debuggee *debuggee) {
    std::string triple(view(backend(debuggee).run->inferior.target.GetTriple()));
    return intern(triple.substr(0, triple.find('-')).c_str());
}

const char *working_directory(Debuggee *debuggee, Arena *arena) {
    int pid = backend(debuggee).run->inferior.live_thread();
    g_autofree char *link = g_strdup_printf("/proc/%d/cwd", pid);
    g_autofree char *folder = pid != 0 ? g_file_read_link(link, nullptr) : nullptr;
    return arena_string(arena, folder);
}

constexpr DebuggeeOps DEBUGGEE_OPS = {
    .architecture = architecture,
    .working_directory = working_directory,
    .read = Forward<&Memory::read>::call,
    .regions = Forward<&Memory::regions>::call,
    .modules = Forward<&Modules::list>::call,
    .each_symbol = Forward<&Modules::each_symbol>::call,
    .symbol_at = Forward<&Modules::symbol_at>::call,
    .find_symbol = Forward<&Modules::find_symbol>::call,
    .function_at = Forward<&Code::function_at>::call,
    .find_functions = Forward<&Code::find_functions>::call,
    .scopes_at = Forward<&Code::scopes_at>::call,
    .line_rows = Forward<&Code::line_rows>::call,
    .find_type = Forward<&Types::find>::call,
    .type_target = Forward<&Types::target>::call,
    .type_argument = Forward<&Types::argument>::call,
    .type_alignment = Forward<&Types::alignment>::call,
    .type_members = Forward<&Types::members>::call,
    .type_enumerators = Forward<&Types::enumerators>::call,
    .dynamic_value = Forward<&Values::dynamic>::call,
    .local_type = Forward<&Types::of_local>::call,
    .frame_variable = Forward<&Values::frame_variable>::call,
    .frame_variables = Forward<&Values::frame_variables>::call,
    .global_variable = Forward<&Values::global_variable>::call,
    .frame_register = Forward<&Stacks::frame_register>::call,
    .describe = Forward<&Variables::describe>::call,
};

constexpr TargetOps TARGET_OPS = {
    .open = open_target,
    .close = close_target,
    .restart = begin_run,
    .info = target_info,
    .resume = Forward<&Control::resume>::call,
    .interrupt = Forward<&Control::interrupt>::call,
    .release = Forward<&Control::release>::call,
    .can_finish = Forward<&Unwinder::can_finish>::call,
    .hide_inlined = Forward<&Unwinder::hide_inlined>::call,
    .wait = Forward<&Control::wait>::call,
    .wake = [](Target *target) { backend(target).engine.wake(); },
    .abandon = [](Target *target) { backend(target).engine.abandon(); },
    .threads = Forward<&Stacks::threads>::call,
    .frames = Forward<&Stacks::frames>::call,
    .load_symbols = Forward<&Modules::load_symbols>::call,
    .breakpoint_insert = Forward<&Breakpoints::insert>::call,
    .breakpoint_update = Forward<&Breakpoints::update>::call,
    .breakpoint_check = Forward<&Breakpoints::check>::call,
    .breakpoint_remove = Forward<&Breakpoints::remove>::call,
    .breakpoint_addresses = Forward<&Breakpoints::addresses>::call,
    .breakpoint_move = Forward<&Breakpoints::move>::call,
    .breakpoint_list = Forward<&Breakpoints::list>::call,
    .breakpoint_label = Forward<&Breakpoints::label>::call,
    .variables = Forward<&Variables::of_frame>::call,
    .children = Forward<&Variables::children>::call,
    .evaluate = Forward<&Variables::evaluate>::call,
    .assign = Forward<&Variables::assign>::call,
    .registers = Forward<&Variables::registers>::call,
    .disassemble = Forward<&Stacks::disassemble>::call,
    .places = Forward<&Code::places>::call,
    .command = Forward<&Console::run>::call,
    .complete = Forward<&Console::complete>::call,
    .debuggee = [](Target *target) -> Debuggee * { return &backend(target); },
};

} // namespace
} // namespace ltui

Target *lldb_target_new(const TargetSetup *setup) {
    auto *backend = new ltui::Backend(*setup);
    backend->Target::ops = &ltui::TARGET_OPS;
    backend->Debuggee::ops = &ltui::DEBUGGEE_OPS;
    return backend;
}

const char *lldb_version(void) {
    std::string_view text = lldb::SBDebugger::GetVersionString();
    text.remove_prefix(std::min(text.find_first_of("0123456789"), text.size()));
    return intern(std::string(text.substr(0, text.find_first_of(" \n"))).c_str());
}
