#include "lldb/program/source_paths.h"

#include "base/intern.h"
#include "config/source_map.h"

#include <lldb/API/SBFileSpec.h>

namespace ltui {

std::string path_of(const lldb::SBFileSpec &file) {
    char path[PATH_MAX] = "";
    file.GetPath(path, sizeof path);
    return path;
}

const char *SourcePaths::on_disk(const lldb::SBFileSpec &file) {
    const char *name = file.GetFilename();
    if (!name) {
        return nullptr;
    }
    const char *&known = known_[{file.GetDirectory(), name}];
    if (!known) {
        g_autofree char *path = source_map_on_disk(map_, path_of(file).c_str());
        known = intern(path);
    }
    return known;
}

Position SourcePaths::position(const lldb::SBLineEntry &entry) {
    if (!entry.IsValid()) {
        return {};
    }
    return {on_disk(entry.GetFileSpec()), entry.GetLine(), entry.GetColumn()};
}

std::string SourcePaths::as_built(const char *path) const {
    g_autofree char *built = source_map_as_built(map_, path);
    return built;
}

} // namespace ltui
