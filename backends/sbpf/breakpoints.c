#include "sbpf/breakpoints.h"

#include "base/intern.h"
#include "sbpf/vm.h"

typedef struct {
    TargetBreakpointId id;
    BreakpointSpec spec; /* its subject is interned */
    const Program *only_in;
    uint32_t hits;
    GHashTable *addresses; /* Program -> GArray */
} Entry;

struct VmBreakpoints {
    GPtrArray *entries;
    TargetBreakpointId last_id;
    uint64_t edition;
};

static void entry_free(void *data) {
    Entry *entry = data;
    g_hash_table_unref(entry->addresses);
    g_free(entry);
}

VmBreakpoints *vm_breakpoints_new(void) {
    VmBreakpoints *breakpoints = g_new0(VmBreakpoints, 1);
    breakpoints->entries = g_ptr_array_new_with_free_func(entry_free);
    return breakpoints;
}

void vm_breakpoints_free(VmBreakpoints *breakpoints) {
    g_ptr_array_unref(breakpoints->entries);
    g_free(breakpoints);
}

static Entry *find_entry(const VmBreakpoints *breakpoints, TargetBreakpointId id) {
    for (guint i = 0; i < breakpoints->entries->len; i++) {
        Entry *entry = breakpoints->entries->pdata[i];
        if (entry->id == id) {
            return entry;
        }
    }
    g_error("no SBPF breakpoint has the id %u", id);
}

TargetBreakpointId vm_breakpoints_insert(VmBreakpoints *breakpoints, const BreakpointSpec *spec,
                                         const Program *current) {
    Entry *entry = g_new(Entry, 1);
    *entry = (Entry){
        .id = ++breakpoints->last_id,
        .spec = *spec,
        .only_in = spec->kind == BREAK_AT_ADDRESS ? current : NULL,
        .addresses = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
    };
    entry->spec.subject = intern(spec->subject);
    g_ptr_array_add(breakpoints->entries, entry);
    breakpoints->edition++;
    return entry->id;
}

void vm_breakpoints_update(VmBreakpoints *breakpoints, TargetBreakpointId id,
                           const BreakpointSpec *spec) {
    Entry *entry = find_entry(breakpoints, id);
    entry->spec.disabled = spec->disabled;
    entry->spec.ignore_count = spec->ignore_count;
    breakpoints->edition++;
}

void vm_breakpoints_remove(VmBreakpoints *breakpoints, TargetBreakpointId id) {
    g_ptr_array_remove(breakpoints->entries, find_entry(breakpoints, id));
    breakpoints->edition++;
}

uint64_t vm_breakpoints_edition(const VmBreakpoints *breakpoints) {
    return breakpoints->edition;
}

bool vm_breakpoints_any_enabled(const VmBreakpoints *breakpoints) {
    for (guint i = 0; i < breakpoints->entries->len; i++) {
        if (!((const Entry *)breakpoints->entries->pdata[i])->spec.disabled) {
            return true;
        }
    }
    return false;
}

static void find_by_symbol(const Program *program, const char *name, GArray *addresses) {
    for (guint i = 0; i < program->symbols->len; i++) {
        const ProgramSymbol *symbol = &g_array_index(program->symbols, ProgramSymbol, i);
        if (symbol->mangled == name ||
            function_name_matches(program_function_at(program, symbol->start), name)) {
            g_array_append_val(addresses, symbol->start);
        }
    }
}

static void find_syscalls(const Code *code, const char *name, GArray *addresses) {
    FOR_EACH_OPERATION(operation, code, code_start(code), code_end(code)) {
        if (operation.syscall == name) {
            g_array_append_val(addresses, operation.address);
        }
    }
}

static void find_function(const Program *program, const char *name, GArray *addresses) {
    if (program->info) {
        debug_info_find_function(program->info, name, addresses);
    }
    if (addresses->len == 0) {
        find_by_symbol(program, name, addresses);
    }
    if (addresses->len == 0) {
        find_syscalls(program->code, name, addresses);
    }
}

static const GArray *addresses_in(Entry *entry, const Program *program) {
    GArray *addresses = g_hash_table_lookup(entry->addresses, program);
    if (addresses) {
        return addresses;
    }
    addresses = g_array_new(FALSE, FALSE, sizeof(Address));
    const BreakpointSpec *spec = &entry->spec;
    if (spec->kind == BREAK_AT_ADDRESS && (!entry->only_in || entry->only_in == program)) {
        g_array_append_val(addresses, spec->address);
    } else if (spec->kind == BREAK_AT_FUNCTION) {
        find_function(program, spec->subject, addresses);
    } else if (spec->kind == BREAK_AT_LINE && program->info) {
        debug_info_find_line(program->info, spec->subject, spec->line, addresses);
    }
    g_hash_table_insert(entry->addresses, (void *)program, addresses);
    return addresses;
}

const GArray *vm_breakpoints_addresses(VmBreakpoints *breakpoints, TargetBreakpointId id,
                                       const Program *program) {
    return addresses_in(find_entry(breakpoints, id), program);
}

void vm_breakpoints_add_traps(VmBreakpoints *breakpoints, const Program *program,
                              GHashTable *traps) {
    for (guint i = 0; i < breakpoints->entries->len; i++) {
        Entry *entry = breakpoints->entries->pdata[i];
        const GArray *addresses = addresses_in(entry, program);
        for (guint k = 0; k < addresses->len && !entry->spec.disabled; k++) {
            g_hash_table_add(traps, GSIZE_TO_POINTER(g_array_index(addresses, Address, k)));
        }
    }
}

static bool stops_at(Entry *entry, const Program *program, Address address) {
    const GArray *addresses = addresses_in(entry, program);
    for (guint i = 0; i < addresses->len; i++) {
        if (g_array_index(addresses, Address, i) == address) {
            return !entry->spec.disabled;
        }
    }
    return false;
}

bool vm_breakpoints_hit(VmBreakpoints *breakpoints, const Program *program, Address address,
                        GArray *hits) {
    bool counts = false;
    for (guint i = 0; i < breakpoints->entries->len; i++) {
        Entry *entry = breakpoints->entries->pdata[i];
        if (stops_at(entry, program, address)) {
            g_array_append_vals(hits, &(Hit){VM_THREAD, entry->id}, 1);
            counts |= ++entry->hits > entry->spec.ignore_count;
        }
    }
    return counts;
}
