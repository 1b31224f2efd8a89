/* Paths between the debug info and the disk, through --source-map. */
#pragma once

#include "config/options.h"
#include "model/frame.h"

#include <lldb/API/SBLineEntry.h>
#include <map>
#include <string>

namespace ltui {

class SourcePaths {
public:
    explicit SourcePaths(const Options &options) : map_(&options.source_map) {}

    /* The strings live for ever. */
    const char *on_disk(const lldb::SBFileSpec &file);
    Position position(const lldb::SBLineEntry &entry);
    std::string as_built(const char *path) const;

private:
    const SourceMap *map_;
    /* By folder and name, of which LLDB keeps one copy each. */
    std::map<std::pair<const char *, const char *>, const char *> known_;
};

std::string path_of(const lldb::SBFileSpec &file);

} // namespace ltui
