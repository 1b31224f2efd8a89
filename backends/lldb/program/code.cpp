#include "lldb/program/code.h"

#include "lldb/program/function_name.h"

#include <lldb/API/SBBlock.h>
#include <lldb/API/SBCompileUnit.h>
#include <lldb/API/SBFunction.h>
#include <lldb/API/SBSymbolContextList.h>
#include <unordered_set>

namespace ltui {
namespace {

enum {
    PLACE_LIMIT = 500 * 1000,
    /* Bytes without a line, such as padding, that a walk over the rows steps across. */
    LINE_GAP_LIMIT = 4096,
};

lldb::SBBlock inlined_around(lldb::SBBlock block) {
    return block.GetParent().GetContainingInlinedBlock();
}

bool is_system_source(std::string_view path) {
    return path.starts_with("/usr/include/") || path.starts_with("/usr/lib/") ||
           path.starts_with("/rustc/");
}

} // namespace

Position Code::call_site(const lldb::SBBlock &inlined) {
    return {paths_.on_disk(inlined.GetInlinedCallSiteFile()), inlined.GetInlinedCallSiteLine(),
            inlined.GetInlinedCallSiteColumn()};
}

std::vector<Code::Level> Code::levels_at(Address address) {
    lldb::SBAddress place = inferior_.target.ResolveLoadAddress(address);
    std::vector<Level> levels;
    Position position = paths_.position(place.GetLineEntry());
    for (lldb::SBBlock block = place.GetBlock().GetContainingInlinedBlock(); block.IsValid();
         block = inlined_around(block)) {
        levels.push_back({block.GetInlinedName(), position});
        position = call_site(block);
    }
    levels.push_back({place.GetFunction().GetName() ?: place.GetSymbol().GetName(), position});
    return levels;
}

const Function *Code::intern(lldb::SBFunction function) {
    lldb::SBAddress address = function.GetStartAddress();
    Address start = inferior_.load_address(address);
    if (start == LLDB_INVALID_ADDRESS) {
        return nullptr;
    }
    const char *name = function.GetName();
    auto [known, is_new] = functions_.try_emplace({start, name});
    if (is_new) {
        known->second = {function_plain_name(name ? name : ""), start,
                         start + function.GetPrologueByteSize(), levels_at(start).back().position};
    }
    return &known->second;
}

const Function *Code::function_at(Address address) {
    return intern(inferior_.target.ResolveLoadAddress(address).GetFunction());
}

void Code::find_functions(const char *name, GPtrArray *functions) {
    lldb::SBSymbolContextList found = inferior_.target.FindFunctions(name);
    std::unordered_set<const Function *> seen;
    for (uint32_t i = 0; i < found.GetSize(); i++) {
        lldb::SBSymbolContext context = found.GetContextAtIndex(i);
        /* An inlined copy comes with the function that holds it, which is another one. */
        const Function *function =
            context.GetBlock().IsInlined() ? nullptr : intern(context.GetFunction());
        if (function && seen.insert(function).second) {
            g_ptr_array_add(functions, const_cast<Function *>(function));
        }
    }
}

void Code::scopes_at(Address address, GArray *scopes) {
    lldb::SBAddress place = inferior_.target.ResolveLoadAddress(address);
    lldb::SBFunction function = place.GetFunction();
    if (!function.IsValid()) {
        return;
    }
    std::vector<Level> levels = levels_at(address);
    for (const Level &level : levels) {
        append(scopes, Scope{function_plain_name(level.full_name ?: ""),
                             &level == &levels.back() ? linkage_name(place.GetSymbol()) : nullptr,
                             level.position});
    }
}

void Code::line_rows(Address start, Address end, GArray *rows) {
    unsigned gap = 0;
    for (Address at = start; at < end && gap < LINE_GAP_LIMIT;) {
        lldb::SBLineEntry entry = inferior_.target.ResolveLoadAddress(at).GetLineEntry();
        Address size =
            entry.GetEndAddress().GetFileAddress() - entry.GetStartAddress().GetFileAddress();
        Address row_start = inferior_.load_address(entry.GetStartAddress());
        if (!entry.IsValid() || row_start + size <= at) {
            at++;
            gap++;
            continue;
        }
        append(rows, LineRow{row_start, row_start + size, paths_.position(entry)});
        at = row_start + size;
        gap = 0;
    }
}

void Code::add_places(lldb::SBModule module, GArray *places) {
    std::unordered_set<const char *> files;
    auto add_file = [&](const char *file) {
        if (file && files.insert(file).second && !is_system_source(file)) {
            append(places, Place{nullptr, {file, 1, 0}});
        }
    };
    for (uint32_t i = 0, count = module.GetNumCompileUnits(); i < count; i++) {
        lldb::SBCompileUnit unit = module.GetCompileUnitAtIndex(i);
        add_file(paths_.on_disk(unit.GetFileSpec()));
        for (uint32_t j = 0, known = unit.GetNumSupportFiles(); j < known; j++) {
            const char *file = paths_.on_disk(unit.GetSupportFileAtIndex(j));
            add_file(file && file[0] == '/' && !strchr(file, '<') ? file : nullptr);
        }
    }
    size_t count = module.GetNumSymbols();
    for (size_t i = 0; i < count && places->len < PLACE_LIMIT &&
                       progress_report(inferior_.setup.progress, "listing functions", i, count);
         i++) {
        lldb::SBSymbol symbol = module.GetSymbolAtIndex(i);
        if (symbol.GetType() != lldb::eSymbolTypeCode) {
            continue;
        }
        Position position = paths_.position(symbol.GetStartAddress().GetLineEntry());
        if (position.file && !is_system_source(position.file)) {
            append(places, Place{function_plain_name(symbol.GetName()), position});
        }
    }
}

void Code::places(Arena *, GArray *places) {
    g_autoptr(GPtrArray) modules = g_ptr_array_new();
    modules_.list(modules);
    for (guint i = 0; i < modules->len; i++) {
        const auto *module = static_cast<const Module *>(modules->pdata[i]);
        if (module->debug_path && !module->is_system) {
            add_places(modules_.handle(module), places);
        }
    }
}

} // namespace ltui
