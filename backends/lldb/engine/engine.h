/* LLDB itself: its start, its settings, its commands and its queue of events. */
#pragma once

#include "lldb/engine/server.h"
#include "lldb/engine/text.h"
#include "target/target.h"

#include <algorithm>
#include <cinttypes>
#include <lldb/API/SBBroadcaster.h>
#include <lldb/API/SBCommandReturnObject.h>
#include <lldb/API/SBDebugger.h>
#include <lldb/API/SBListener.h>
#include <lldb/API/SBProcess.h>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

namespace ltui {

class Engine {
public:
    explicit Engine(const TargetSetup &setup);
    ~Engine();
    Engine(const Engine &) = delete;
    Engine &operator=(const Engine &) = delete;

    void start();
    lldb::SBDebugger &debugger() {
        return live_->debugger;
    }
    /* The environment as the user gave it to ltui. */
    char **environment() const {
        return environment_;
    }
    /* The one that `start` began, or else a new one. */
    std::unique_ptr<Server> take_server() {
        return server_ ? std::move(server_) : std::make_unique<Server>();
    }
    /* Before anything that may show a value. Put off until then, since it wakes LLDB's Python. */
    void load_formatters();

    void set(const char *setting, const std::string &value);
    /* Whatever comes from outside ltui must go through `quoted` first. */
    lldb::SBCommandReturnObject run(const std::string &command);
    /* The same, for a command that may call into `process`, which `abandon` then interrupts. */
    lldb::SBCommandReturnObject run_in(const lldb::SBProcess &process, const std::string &command);

    /* Blocks; false if `wake` ended the wait. */
    bool next_event(lldb::SBEvent &event);
    void wake();
    void abandon();
    /* Called before slow work, so that `abandon` meant for earlier work does not end it. */
    void forget_abandon();

private:
    struct Live {
        lldb::SBDebugger debugger;
        lldb::SBListener listener;
        lldb::SBBroadcaster alarm{"ltui"};
    };

    void configure();

    const TargetSetup &setup_;
    char **environment_;

    std::unique_ptr<Server> server_;
    bool has_formatters_ = false;

    std::mutex mutex_; /* for `wake` and `abandon`, which may come before `start` */
    std::unique_ptr<Live> live_;
    bool woken_early_ = false;
    bool abandoned_ = false;
    lldb::SBProcess calling_;
};

template <class Element> void append(GArray *array, const Element &element) {
    g_array_append_vals(array, &element, 1);
}

} // namespace ltui
