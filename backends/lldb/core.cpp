/* Opens a core file. */
#include "base/error.h"
#include "lldb/entry.h"

namespace ltui {
namespace {

class Core : public Entry {
public:
    explicit Core(Inferior &inferior) : inferior_(inferior) {}

    bool open(GError **error) override {
        const Options &options = inferior_.options();
        if (!check_readable(options.core, error) ||
            !inferior_.create_target(options.program, error)) {
            return false;
        }
        g_autofree char *path = g_canonicalize_filename(options.core, nullptr);
        lldb::SBError failure;
        inferior_.process = inferior_.target.LoadCore(path, failure);
        return inferior_.process.IsValid() ||
               fail(error, "cannot read the core file %s: %s", options.core,
                    one_line(failure.GetCString()).c_str());
    }

private:
    Inferior &inferior_;
};

} // namespace

std::unique_ptr<Entry> core_entry(Inferior &inferior) {
    return std::make_unique<Core>(inferior);
}

} // namespace ltui
