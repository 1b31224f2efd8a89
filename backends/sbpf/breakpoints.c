#include "sbpf/breakpoints.h"

#include "base/intern.h"
#include "program/locations.h"

typedef struct {
    TargetBreakpointId id;
    BreakpointSpec spec; /* its subject is interned */
    const Executable *only_in;
    uint32_t hits;
    GHashTable *addresses; /* Executable -> GArray */
} VmBreakpoint;

static void vm_breakpoint_free(void *data) {
    VmBreakpoint *point = data;
    g_hash_table_unref(point->addresses);
    g_free(point);
}

VmBreakpoints vm_breakpoints_new(void) {
    return (VmBreakpoints){g_ptr_array_new_with_free_func(vm_breakpoint_free)};
}

static VmBreakpoint *find_by_id(const VmBreakpoints *breakpoints, TargetBreakpointId id) {
    for (guint i = 0; i < breakpoints->all->len; i++) {
        VmBreakpoint *point = breakpoints->all->pdata[i];
        if (point->id == id) {
            return point;
        }
    }
    g_error("no SBPF breakpoint has the id %u", id);
}

TargetBreakpointId vm_breakpoints_insert(VmBreakpoints *breakpoints, const BreakpointSpec *spec,
                                         const Executable *current) {
    VmBreakpoint *point = g_new(VmBreakpoint, 1);
    *point = (VmBreakpoint){
        .id = ++breakpoints->last_id,
        .spec = *spec,
        .only_in = spec->kind == BREAK_AT_ADDRESS ? current : NULL,
        .addresses = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
    };
    point->spec.subject = intern(spec->subject);
    g_ptr_array_add(breakpoints->all, point);
    breakpoints->edition++;
    return point->id;
}

void vm_breakpoints_update(VmBreakpoints *breakpoints, TargetBreakpointId id,
                           const BreakpointSpec *spec) {
    VmBreakpoint *point = find_by_id(breakpoints, id);
    point->spec.disabled = spec->disabled;
    point->spec.ignore_count = spec->ignore_count;
    breakpoints->edition++;
}

void vm_breakpoints_remove(VmBreakpoints *breakpoints, TargetBreakpointId id) {
    g_ptr_array_remove(breakpoints->all, find_by_id(breakpoints, id));
    breakpoints->edition++;
}

void vm_breakpoints_remove_all(VmBreakpoints *breakpoints) {
    g_ptr_array_set_size(breakpoints->all, 0);
    breakpoints->edition++;
}

bool vm_breakpoints_any_enabled(const VmBreakpoints *breakpoints) {
    for (guint i = 0; i < breakpoints->all->len; i++) {
        if (!((const VmBreakpoint *)breakpoints->all->pdata[i])->spec.disabled) {
            return true;
        }
    }
    return false;
}

static void find_syscalls(const Code *code, const char *name, GArray *addresses) {
    FOR_EACH_OPERATION(operation, code, code->start, code->end) {
        if (operation.syscall == name) {
            g_array_append_val(addresses, operation.address);
        }
    }
}

static const GArray *addresses_in(VmBreakpoint *point, const Executable *executable) {
    GArray *addresses = g_hash_table_lookup(point->addresses, executable);
    if (addresses) {
        return addresses;
    }
    addresses = g_array_new(FALSE, FALSE, sizeof(Address));
    const BreakpointSpec *spec = &point->spec;
    if (spec->kind == BREAK_AT_ADDRESS && (!point->only_in || point->only_in == executable)) {
        g_array_append_val(addresses, spec->address);
    } else if (executable->module) {
        module_locate(executable->module, spec, addresses);
        for (guint i = 0; i < addresses->len; i++) {
            g_array_index(addresses, Address, i) -= executable->module->bias;
        }
    }
    if (spec->kind == BREAK_AT_FUNCTION && addresses->len == 0) {
        find_syscalls(executable->code, spec->subject, addresses);
    }
    g_hash_table_insert(point->addresses, (void *)executable, addresses);
    return addresses;
}

const GArray *vm_breakpoints_addresses(VmBreakpoints *breakpoints, TargetBreakpointId id,
                                       const Executable *executable) {
    return addresses_in(find_by_id(breakpoints, id), executable);
}

void vm_breakpoints_add_traps(VmBreakpoints *breakpoints, const Executable *executable,
                              GHashTable *traps) {
    for (guint i = 0; i < breakpoints->all->len; i++) {
        VmBreakpoint *point = breakpoints->all->pdata[i];
        const GArray *addresses = addresses_in(point, executable);
        for (guint k = 0; k < addresses->len && !point->spec.disabled; k++) {
            g_hash_table_add(traps, GSIZE_TO_POINTER(g_array_index(addresses, Address, k)));
        }
    }
}

static bool stops_at(VmBreakpoint *point, const Executable *executable, Address address) {
    const GArray *addresses = addresses_in(point, executable);
    for (guint i = 0; i < addresses->len; i++) {
        if (g_array_index(addresses, Address, i) == address) {
            return !point->spec.disabled;
        }
    }
    return false;
}

bool vm_breakpoints_hit(VmBreakpoints *breakpoints, const Vm *vm, GArray *hits) {
    bool counts = false;
    for (guint i = 0; i < breakpoints->all->len; i++) {
        VmBreakpoint *point = breakpoints->all->pdata[i];
        Hit hit = {VM_THREAD, point->id};
        if (stops_at(point, vm->executable, vm->top.pc) &&
            !vm->setup->is_false(vm->setup->payload, &hit)) {
            g_array_append_val(hits, hit);
            counts |= ++point->hits > point->spec.ignore_count;
        }
    }
    return counts;
}
