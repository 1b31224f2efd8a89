/* What the debug info says of code: functions, inlined calls and lines. */
#pragma once

#include "lldb/program/modules.h"
#include "lldb/program/source_paths.h"

namespace ltui {

class Code {
public:
    Code(Inferior &inferior, Modules &modules, SourcePaths &paths)
        : inferior_(inferior), modules_(modules), paths_(paths) {}

    const Function *function_at(Address address);
    void find_functions(const char *name, GPtrArray *functions);
    void scopes_at(Address address, GArray *scopes);
    void line_rows(Address start, Address end, GArray *rows);
    void places(Arena *arena, GArray *places);

    /* An inlined call, or last whatever holds the address, even without debug info. */
    struct Level {
        const char *full_name; /* NULL without a symbol */
        Position position;
    };
    std::vector<Level> levels_at(Address address);
    const Function *intern(lldb::SBFunction function);

private:
    Position call_site(const lldb::SBBlock &inlined);
    void add_places(lldb::SBModule module, GArray *places);

    Inferior &inferior_;
    Modules &modules_;
    SourcePaths &paths_;
    std::map<std::pair<Address, const char *>, Function> functions_;
};

} // namespace ltui
