#include "lldb/source_paths.h"

#include "lldb/engine.h"

#include <lldb/API/SBFileSpec.h>

namespace ltui {
namespace {

/* `path` with the folder `from` replaced, if it lies in that folder. */
std::optional<std::string> moved(const std::string &path, const std::string &from,
                                 const std::string &to) {
    std::string_view rest = path;
    if (from == ".") {
        if (rest.starts_with('/')) {
            return std::nullopt;
        }
    } else if (rest.starts_with(from) &&
               (from == "/" || rest.size() == from.size() || rest[from.size()] == '/')) {
        rest.remove_prefix(from.size());
    } else {
        return std::nullopt;
    }
    g_autofree char *joined = g_build_filename(to.c_str(), std::string(rest).c_str(), nullptr);
    return joined;
}

} // namespace

std::string path_of(const lldb::SBFileSpec &file) {
    char path[PATH_MAX] = "";
    file.GetPath(path, sizeof path);
    return path;
}

SourcePaths::SourcePaths(const Options &options) {
    for (char **map = options.source_maps; *map; map++) {
        if (const char *equals = strchr(*map, '=')) {
            std::string built(*map, equals - *map);
            g_autofree char *now = g_canonicalize_filename(equals + 1, nullptr);
            moves_.push_back({path_of(lldb::SBFileSpec(built.c_str(), false)), now});
        }
    }
}

const char *SourcePaths::on_disk(const lldb::SBFileSpec &file) {
    const char *name = file.GetFilename();
    if (!name) {
        return nullptr;
    }
    const char *&known = known_[{file.GetDirectory(), name}];
    if (known) {
        return known;
    }
    std::string path = path_of(file);
    for (const Move &move : moves_) {
        if (std::optional<std::string> result = moved(path, move.built, move.now)) {
            path = *result;
            break;
        }
    }
    bool resolvable = path[0] == '/' || g_file_test(path.c_str(), G_FILE_TEST_EXISTS);
    g_autofree char *absolute =
        resolvable ? g_canonicalize_filename(path.c_str(), nullptr) : nullptr;
    known = g_intern_string(absolute ? absolute : path.c_str());
    return known;
}

Position SourcePaths::position(const lldb::SBLineEntry &entry) {
    if (!entry.IsValid()) {
        return {};
    }
    return {on_disk(entry.GetFileSpec()), entry.GetLine(), entry.GetColumn()};
}

std::string SourcePaths::as_built(const char *path) const {
    for (const Move &move : moves_) {
        if (std::optional<std::string> result = moved(path, move.now, move.built)) {
            return *result;
        }
    }
    return path;
}

} // namespace ltui
