/* Where each of `Breakpoints` stops. ltui finds the addresses, so that LLDB needs no index. */
#include "base/intern.h"
#include "lldb/running/breakpoints.h"
#include "program/locations.h"

#include <lldb/API/SBBreakpointLocation.h>

namespace ltui {

Position Breakpoints::locate(Record &record, std::vector<Address> &addresses) {
    Position first = {};
    const GPtrArray *modules = inferior_.program->modules;
    for (guint i = 0; i < modules->len; i++) {
        const auto *module = static_cast<const Module *>(modules->pdata[i]);
        auto [known, is_new] = record.locations.try_emplace({module, module->debug_path});
        Locations &found = known->second;
        if (is_new) {
            BreakpointSpec spec = {record.kind, record.subject.c_str(), record.line};
            g_autoptr(GArray) list = g_array_new(false, false, sizeof(Address));
            found.first = module_locate(module, &spec, list);
            std::copy_n(reinterpret_cast<Address *>(list->data), list->len,
                        std::back_inserter(found.addresses));
        }
        addresses.insert(addresses.end(), found.addresses.begin(), found.addresses.end());
        first = first.line ? first : found.first;
        if (is_new && progress_cancelled(inferior_.setup.progress)) {
            record.locations.erase(known);
            searched_.clear();
        }
    }
    return first;
}

/* Of one that the console has made. */
Position Breakpoints::ask_lldb(Record &record, std::vector<Address> &addresses) {
    Position first = {};
    for (size_t i = 0, count = record.breakpoint.GetNumLocations(); i < count; i++) {
        lldb::SBBreakpointLocation location = record.breakpoint.GetLocationAtIndex(i);
        if (Address address = location.GetLoadAddress(); address != LLDB_INVALID_ADDRESS) {
            addresses.push_back(address);
            lldb::SBLineEntry line = location.GetAddress().GetLineEntry();
            if (!first.line && line.IsValid()) {
                first = {intern_taken(source_map_on_disk(&inferior_.options().source_map,
                                                         path_of(line.GetFileSpec()).c_str())),
                         line.GetLine(), line.GetColumn()};
            }
        }
    }
    return first;
}

Position Breakpoints::addresses(Arena *, TargetBreakpointId id, GArray *addresses) {
    auto found = records_.find(id);
    if (found == records_.end()) {
        return {};
    }
    Record &record = found->second;
    if (record.kind == BREAK_ON_WRITE) {
        append(addresses, Address{record.watchpoint.GetWatchAddress()});
        return {};
    }
    record.resolved.clear();
    Position first =
        record.is_located ? locate(record, record.resolved) : ask_lldb(record, record.resolved);
    if (record.is_located && !record.is_moved) {
        place(id, record, {record.resolved.begin(), record.resolved.end()});
    }
    g_array_append_vals(addresses, record.resolved.data(), record.resolved.size());
    return first;
}

void Breakpoints::place(TargetBreakpointId id, Record &record, std::set<Address> wanted) {
    record.wanted = wanted;
    for (size_t i = 0, known = record.breakpoint.GetNumLocations(); i < known; i++) {
        lldb::SBBreakpointLocation location = record.breakpoint.GetLocationAtIndex(i);
        location.SetEnabled(wanted.erase(location.GetLoadAddress()) > 0);
    }
    for (auto extra = record.extras.begin(); extra != record.extras.end();) {
        /* LLDB ties an address to the module that had it. */
        if (extra->second.module == program_module_at(inferior_.program, extra->first) &&
            wanted.erase(extra->first) > 0) {
            ++extra;
        } else {
            drop(extra->second.breakpoint);
            extra = record.extras.erase(extra);
        }
    }
    for (Address address : wanted) {
        Extra &extra =
            record.extras[address] = {inferior_.target.BreakpointCreateByAddress(address),
                                      program_module_at(inferior_.program, address)};
        by_breakpoint_[extra.breakpoint.GetID()] = id;
    }
    apply(record);
}

void Breakpoints::move(TargetBreakpointId id, const Address *addresses, size_t count) {
    auto found = records_.find(id);
    if (found != records_.end() && found->second.kind != BREAK_ON_WRITE) {
        Record &record = found->second;
        std::set<Address> resolved(record.resolved.begin(), record.resolved.end());
        record.is_moved = true;
        record.has_chosen_places = !std::all_of(addresses, addresses + count, [&](Address address) {
            return resolved.contains(address);
        });
        place(id, record, {addresses, addresses + count});
    }
}

void Breakpoints::follow_modules() {
    std::vector<Edition> loaded;
    for (guint i = 0; i < inferior_.program->modules->len; i++) {
        const auto *module = static_cast<const Module *>(inferior_.program->modules->pdata[i]);
        loaded.emplace_back(module, module->debug_path);
    }
    if (std::exchange(searched_, loaded) == loaded) {
        return;
    }
    for (auto &[id, record] : records_) {
        if (record.is_located) {
            std::vector<Address> found;
            locate(record, found);
            /* What a decoder has not been asked about stops where it was found. */
            std::set<Address> wanted = record.is_moved ? record.wanted : std::set<Address>();
            std::set<Address> seen(record.resolved.begin(), record.resolved.end());
            std::ranges::copy_if(found, std::inserter(wanted, wanted.end()), [&](Address address) {
                return !record.is_moved || !seen.contains(address);
            });
            place(id, record, wanted);
        }
    }
}

/* gdbserver lets LLDB learn of the first libraries without a stop. */
void Breakpoints::stop_at_entry(const Module &program) {
    GElf_Ehdr header;
    Address pc = inferior_.process.GetSelectedThread().GetFrameAtIndex(0).GetPC();
    const Module *current = program_module_at(inferior_.program, pc);
    if (gelf_getehdr(program.elf, &header) && (!current || strstr(current->path, "/ld-"))) {
        entry_ = inferior_.target.BreakpointCreateByAddress(header.e_entry + program.bias);
        entry_.SetOneShot(true);
        hide(entry_);
    }
}

} // namespace ltui
