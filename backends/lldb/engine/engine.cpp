#include "lldb/engine/engine.h"

#include "lldb/engine/installation.h"
#include "program/files/debug_files.h"

#include <fcntl.h>
#include <lldb/API/SBCommandInterpreter.h>
#include <lldb/API/SBEvent.h>
#include <lldb/API/SBFile.h>
#include <lldb/API/SBTypeCategory.h>
#include <lldb/API/SBTypeNameSpecifier.h>
#include <lldb/API/SBTypeSummary.h>
#include <lldb/API/SBTypeSynthetic.h>
#include <malloc.h>
#include <unistd.h>

namespace ltui {
namespace {

constexpr int HEAP_STEP_BYTES = 4 << 20;
constexpr uint32_t WAKE_EVENT = 1;
constexpr uint32_t FOR_EVER = UINT32_MAX;

lldb::SBFile null_file(const char *mode) {
    return {open("/dev/null", O_RDWR | O_CLOEXEC), mode, true};
}

} // namespace

Engine::Engine(const TargetSetup &setup) : setup_(setup), environment_(g_get_environ()) {
    /* One that is meant for another Python makes LLDB's own end the whole process. */
    g_unsetenv("PYTHONHOME");

    if (!setup.options->debuginfod) {
        g_unsetenv("DEBUGINFOD_URLS");
    }
}

Engine::~Engine() {
    if (live_) {
        lldb::SBDebugger::Destroy(live_->debugger);
    }
    g_strfreev(environment_);
}

void Engine::start() {
    if (setup_.options->entry == ENTRY_LAUNCH || setup_.options->entry == ENTRY_ATTACH) {
        server_ = std::make_unique<Server>();
    }
    if (const char *fault = setup_.options->debuginfod ? debug_file_server_fault() : nullptr) {
        setup_.warn(setup_.payload, fault);
    }
    /* Or the heap of each of LLDB's threads grows by a page, and a system call, at a time. */
    mallopt(M_TOP_PAD, HEAP_STEP_BYTES);
    use_installed_python();
    lldb::SBDebugger::Initialize();
    Live live{lldb::SBDebugger::Create(false)};
    live.debugger.SetInputFile(null_file("r"));
    live.debugger.SetOutputFile(null_file("w"));
    live.debugger.SetErrorFile(null_file("w"));
    live.listener = live.debugger.GetListener();
    live.listener.StartListeningForEvents(live.alarm, WAKE_EVENT);
    {
        std::lock_guard lock(mutex_);
        live_ = std::make_unique<Live>(live);
        if (woken_early_) {
            live.alarm.BroadcastEventByType(WAKE_EVENT);
        }
    }
    configure();
}

void Engine::configure() {
    const Options &options = *setup_.options;
    debugger().SetUseColor(false);
    set("auto-confirm", "true");
    set("target.preload-symbols", "false");
    /* Fewer round trips. More than a page would fail wherever a mapping begins within a line. */
    set("target.process.memory-cache-line-size", "4096");
    set("target.load-script-from-symbol-file", "false");
    set("target.process.thread.step-avoid-regexp", "^(std|__gnu_cxx|core|alloc)::");
    /* ltui finds debug info itself, and tells LLDB. */
    set("symbols.enable-external-lookup", "false");
    /* Each looks for a symbol, for which LLDB would demangle all. It has this command from 21 on.
     */
    run("plugin disable instrumentation-runtime");
    if (options.init_files) {
        debugger().SkipLLDBInitFiles(false);
        lldb::SBCommandInterpreter interpreter = debugger().GetCommandInterpreter();
        lldb::SBCommandReturnObject result;
        interpreter.SourceInitFileInHomeDirectory(result);
        if (result.GetErrorSize() > 0) {
            std::string message = "LLDB's init file: " + one_line(result.GetError());
            setup_.warn(setup_.payload, message.c_str());
        }
    }

    /* What ltui depends on, whatever an init file said. */
    debugger().SetAsync(true);
    set("target.process.stop-on-sharedlibrary-events", "true");
    set("target.process.stop-on-exec", "true");
    run("settings clear plugin.symbol-locator.debuginfod.server-urls");
}

void Engine::load_formatters() {
    if (std::exchange(has_formatters_, true)) {
        return;
    }
    run("script --language python -- exec(bytes.fromhex('" LTUI_FORMATTERS_HEX "'))");
    lldb::SBTypeCategory category = debugger().CreateCategory("ltui");
    auto add = [&](const char *pattern, const char *children, const char *summary) {
        lldb::SBTypeNameSpecifier types(pattern, lldb::eFormatterMatchRegex);
        category.AddTypeSynthetic(
            types, lldb::SBTypeSynthetic::CreateWithClassName(children, lldb::eTypeOptionCascade));
        category.AddTypeSummary(
            types, lldb::SBTypeSummary::CreateWithFunctionName(summary, lldb::eTypeOptionCascade));
    };
    add("^std::unique_ptr<.+>$", "LtuiUniquePointer", "ltui_unique_pointer_summary");
    add("^std::optional<.+>$", "LtuiOptional", "ltui_optional_summary");
    category.SetEnabled(true);
}

void Engine::set(const char *setting, const std::string &value) {
    lldb::SBDebugger::SetInternalVariable(setting, value.c_str(), debugger().GetInstanceName());
}

lldb::SBCommandReturnObject Engine::run(const std::string &command) {
    forget_abandon();
    lldb::SBCommandReturnObject result;
    debugger().GetCommandInterpreter().HandleCommand(command.c_str(), result);
    return result;
}

lldb::SBCommandReturnObject Engine::run_in(const lldb::SBProcess &process,
                                           const std::string &command) {
    auto note = [this](const lldb::SBProcess &called) {
        std::lock_guard lock(mutex_);
        calling_ = called;
    };
    note(process);
    lldb::SBCommandReturnObject result = run(command);
    note({});
    return result;
}

bool Engine::next_event(lldb::SBEvent &event) {
    return live_->listener.WaitForEvent(FOR_EVER, event) &&
           !event.BroadcasterMatchesRef(live_->alarm);
}

void Engine::wake() {
    std::lock_guard lock(mutex_);
    if (live_) {
        live_->alarm.BroadcastEventByType(WAKE_EVENT, true);
    } else {
        woken_early_ = true;
    }
}

void Engine::abandon() {
    std::lock_guard lock(mutex_);
    if (live_ && !abandoned_) {
        abandoned_ = true;
        live_->debugger.RequestInterrupt();
    }
    /* A function that an expression has called heeds no request. */
    calling_.SendAsyncInterrupt();
}

void Engine::forget_abandon() {
    std::lock_guard lock(mutex_);
    if (abandoned_) {
        abandoned_ = false;
        live_->debugger.CancelInterruptRequest();
    }
}

} // namespace ltui
