/* Connects to an lldb-server or a gdbserver that already holds a process. */
#include "base/error.h"
#include "lldb/entry.h"

namespace ltui {
namespace {

class Remote : public Entry {
public:
    explicit Remote(Inferior &inferior) : inferior_(inferior) {}

    ~Remote() override {
        inferior_.process.Detach();
    }

    bool open(GError **error) override {
        const Options &options = inferior_.options();
        if (!inferior_.create_target(options.program, error)) {
            return false;
        }
        std::string url = std::string("connect://") + options.remote;
        lldb::SBListener listener = inferior_.engine.debugger().GetListener();
        lldb::SBError failure;
        inferior_.engine.debugger().SetAsync(false);
        inferior_.process =
            inferior_.target.ConnectRemote(listener, url.c_str(), "gdb-remote", failure);
        inferior_.engine.debugger().SetAsync(true);
        return failure.Success() || fail(error, "cannot connect to %s: %s", options.remote,
                                         one_line(failure.GetCString()).c_str());
    }

private:
    Inferior &inferior_;
};

} // namespace

std::unique_ptr<Entry> remote_entry(Inferior &inferior) {
    return std::make_unique<Remote>(inferior);
}

} // namespace ltui
