/* Puts the parts together, behind the C interfaces. */
#include "lldb/lldb_target.h"

#include "base/intern.h"
#include "base/path.h"
#include "lldb/running/console.h"
#include "lldb/running/hit_filter.h"
#include "lldb/stacks/stacks.h"
#include "program/regions.h"

#include <tuple>

namespace ltui {
namespace {

std::unique_ptr<Connection> connection_for(Inferior &inferior) {
    switch (inferior.options().entry) {
    case ENTRY_ATTACH:
        return attach_connection(inferior);
    case ENTRY_CORE:
        return core_connection(inferior);
    case ENTRY_REMOTE:
        return remote_connection(inferior);
    default:
        return launch_connection(inferior);
    }
}

struct Run;
Program *program_for(Run &run, const TargetSetup &setup);

/* All that a restart begins afresh. */
struct Run {
    Run(Engine &engine, const TargetSetup &setup) : inferior{engine, setup} {
        inferior.program = program_for(*this, setup);
    }
    ~Run() {
        inferior.engine.forget_abandon();
        control.halt();
        entry.reset();
        if (inferior.target.IsValid()) {
            inferior.engine.debugger().DeleteTarget(inferior.target);
        }
        program_free(inferior.program);
    }

    template <class Part> Part &part() {
        return std::get<Part &>(
            std::tie(modules, memory, frames, variables, stacks, breakpoints, control, console));
    }

    Inferior inferior;
    std::unique_ptr<Connection> entry = connection_for(inferior);
    ModuleFiles files{inferior};
    Modules modules{inferior, files};
    Memory memory{inferior, modules};
    Frames frames{inferior, modules};
    Variables variables{inferior, modules, frames, memory};
    Stacks stacks{inferior};
    HitFilter filter{inferior, memory};
    Breakpoints breakpoints{inferior, variables, filter};
    Control control{inferior, frames, *entry, modules, memory, variables, breakpoints, filter};
    Console console{inferior, frames, control, modules, memory, variables, breakpoints};
};

struct Backend : Target {
    explicit Backend(const TargetSetup &given) : setup(given), engine(given) {}

    const TargetSetup &setup;
    Engine engine;
    std::unique_ptr<Run> run;
};

Backend &backend(Target *self) {
    return *static_cast<Backend *>(self);
}

Run &run_of(Target *self) {
    return *backend(self).run;
}

Run &run_of(void *self) {
    return *static_cast<Run *>(self);
}

/* A C function that calls this method on the part of the run that has it. */
template <auto method> struct Forward;
template <class Part, class Result, class... Arguments, Result (Part::*method)(Arguments...)>
struct Forward<method> {
    template <class Interface> static Result call(Interface *self, Arguments... arguments) {
        return (run_of(self).template part<Part>().*method)(arguments...);
    }
    /* The same, but nothing on the relay's thread. */
    static Result unless_judging(void *self, Arguments... arguments) {
        return run_of(self).filter.is_judging() ? Result() : call(self, arguments...);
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
    delete &backend(target);
}

TargetInfo target_info(Target *target) {
    Backend &self = backend(target);
    const Options &options = *self.setup.options;
    TargetInfo info = {.name = options.remote, .abilities = CAN_LIST_TASKS};
    if (options.entry != ENTRY_CORE) {
        info.abilities |= CAN_RUN | CAN_ASSIGN | CAN_WATCH | CAN_BREAK_ON_THROW;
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

size_t read_memory(void *self, Address address, void *buffer, size_t size) {
    Run &run = run_of(self);
    return run.filter.is_judging() ? run.filter.read_memory(address, buffer, size)
                                   : run.memory.read(address, buffer, size);
}

bool read_register(void *self, ThreadId thread, const char *name, void *buffer, size_t size) {
    Run &run = run_of(self);
    return run.filter.is_judging() ? run.filter.read_register(name, buffer, size)
                                   : run.frames.read_register(thread, name, buffer, size);
}

/* gdbserver tells LLDB of none, but lets its machine's files be read. */
void list_regions(void *self, Arena *arena, GArray *regions) {
    Run &run = run_of(self);
    run.memory.regions(arena, regions);
    if (regions->len == 0) {
        std::string path = formatted("/proc/%d/maps", int(run.inferior.process.GetProcessID()));
        regions_parse(run.entry->read_file(path).c_str(), arena, regions);
    }
}

Program *program_for(Run &run, const TargetSetup &setup) {
    static constexpr ProgramSource source = {
        .read = read_memory,
        .regions = list_regions,
        .is_executable = Forward<&Memory::is_executable>::unless_judging,
        .local_process = [](void *self) { return run_of(self).inferior.live_thread(); },
        .read_register = read_register,
        .unentered_calls = Forward<&Frames::unentered_calls>::unless_judging,
        .format = Forward<&Variables::format>::unless_judging,
    };
    return program_new(&source, &run, architecture_named(""), &setup.options->source_map,
                       setup.progress);
}

constexpr TargetOps TARGET_OPS = {
    .open = open_target,
    .close = close_target,
    .restart = begin_run,
    .info = target_info,
    .resume = Forward<&Control::resume>::call,
    .interrupt = Forward<&Control::interrupt>::call,
    .release = Forward<&Control::release>::call,
    .can_finish = Forward<&Frames::can_finish>::call,
    .hide_inlined = Forward<&Frames::hide_inlined>::call,
    .wait = Forward<&Control::wait>::call,
    .wake = [](Target *target) { backend(target).engine.wake(); },
    .abandon = [](Target *target) { backend(target).engine.abandon(); },
    .threads = Forward<&Stacks::threads>::call,

    .load_symbols = Forward<&Modules::load_symbols>::call,
    .breakpoint_insert = Forward<&Breakpoints::insert>::call,
    .breakpoint_update = Forward<&Breakpoints::update>::call,

    .breakpoint_remove = Forward<&Breakpoints::remove>::call,
    .breakpoint_addresses = Forward<&Breakpoints::addresses>::call,
    .breakpoint_move = Forward<&Breakpoints::move>::call,
    .breakpoint_list = Forward<&Breakpoints::list>::call,
    .breakpoint_label = Forward<&Breakpoints::label>::call,
    .evaluate = Forward<&Variables::evaluate>::call,
    .children = Forward<&Variables::children>::call,
    .write = Forward<&Variables::write>::call,
    .registers = Forward<&Variables::registers>::call,
    .disassemble = Forward<&Stacks::disassemble>::call,
    .places = Forward<&Modules::places>::call,
    .command = Forward<&Console::run>::call,
    .complete = Forward<&Console::complete>::call,
    .program = [](Target *target) { return run_of(target).inferior.program; },
};

} // namespace
} // namespace ltui

Target *lldb_target_new(const TargetSetup *setup) {
    auto *backend = new ltui::Backend(*setup);
    backend->ops = &ltui::TARGET_OPS;

    return backend;
}

const char *lldb_version(void) {
    std::string_view text = lldb::SBDebugger::GetVersionString();
    text.remove_prefix(std::min(text.find_first_of("0123456789"), text.size()));
    return intern(std::string(text.substr(0, text.find_first_of(" \n"))).c_str());
}
