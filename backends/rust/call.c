#include "rust/call.h"

#include "program/stacks/location.h"
#include "program/stacks/variables.h"
#include "rust/awaits.h"
#include "rust/wrappers.h"

enum {
    /* How many frames of an executor may lie between a wrapper and the body that it runs. */
    WRAPPER_REACH = 64,
};

bool call_at_frame(Rust *rust, ThreadId thread, const NativeFrame *native, Call *call) {
    *call = (Call){rust, thread, native};
    const Image *image = native ? rust_image_named(rust, native->module) : NULL;
    bool has_frame = image && program_frame(rust->program, thread, native->index, &call->frame);
    const Scope *scope = has_frame ? frame_scope(&call->frame) : NULL;
    if (!scope || !scope->die.addr || !scope->function) {
        return false;
    }
    call->scope = *scope;
    call->function = (FunctionDie){image->module, scope->die};
    call->key = key_of_function(call->function);
    return die_is_rust(&call->function.die);
}

/* The pointer inside a variable of type `Pin<&mut T>`; else NULL. */
static const Member *pinned_pointer(const Call *call, Dwarf_Die *variable) {
    const Type *type = type_of_entry(module_debug_info(call->function.module), variable);
    uint32_t count = 0;
    const Member *members = type_name_begins(type, "Pin<&mut ") ? type_members(type, &count) : NULL;
    return count ? members : NULL;
}

Value call_future(const Call *call) {
    ValueReader reader = rust_reader(call->rust);
    Dwarf_Die function = call->scope.die;
    FOR_EACH_CHILD(parameter, &function) {
        const Member *pointer = dwarf_tag(&parameter) == DW_TAG_formal_parameter
                                    ? pinned_pointer(call, &parameter)
                                    : NULL;
        if (pointer) {
            Value pin = frame_value_of(&call->frame, reader.arena, &parameter);
            return value_pointee(&reader, value_of_member(&reader, pin, pointer));
        }
    }
    return (Value){OPTIMISED_OUT};
}

/* Its value, if somewhere in the function that is the frame's base plus a constant. */
static Address frame_relative_value(const Call *call, Dwarf_Die *variable) {
    Dwarf_Die function;
    Dwarf_Attribute attribute;
    Dwarf_Op *operations = NULL;
    size_t count = 0;
    frame_function(&call->frame, &function);
    dwarf_getlocation(dwarf_attr(&function, DW_AT_frame_base, &attribute), &operations, &count);
    int base_register = location_register(operations, count);

    Dwarf_Attribute *location = dwarf_attr(variable, DW_AT_location, &attribute);
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; (next = dwarf_getlocations(location, next, &base, &start, &end,
                                                        &operations, &count)) > 0;) {
        Address value = 0;
        if (count == 2 && operations[1].atom == DW_OP_stack_value &&
            (operations->atom == DW_OP_fbreg || operations->atom == DW_OP_breg0 + base_register) &&
            location_number(&(LocationContext){&call->frame, location}, operations, 1, false,
                            &value)) {
            return value;
        }
    }
    return 0;
}

static Address find_pinned(const Call *call, Dwarf_Die scope, const char *key, int depth) {
    FOR_EACH_CHILD(child, &scope) {
        const Member *pointer = NULL;
        Address found = 0;
        if (dwarf_haschildren(&child) > 0 && depth < DIE_DEPTH_LIMIT) {
            found = find_pinned(call, child, key, depth + 1);
        } else if ((pointer = pinned_pointer(call, &child)) &&
                   key_of_type(type_target(pointer->type)) == key) {
            found = frame_relative_value(call, &child);
        }
        if (found) {
            return found;
        }
    }
    return 0;
}

Address call_pinned_future(const Call *call, const char *key) {
    return find_pinned(call, call->function.die, key, 0);
}

bool call_is_scheduler(const Call *call) {
    return g_str_has_prefix(call->scope.function, "tokio::runtime::");
}

static bool is_library_call(const Call *call) {
    return is_library_code(call->scope.function, function_declaration(call->function).file);
}

/* Whether it only waits for its own body, which is the next of the programmer's frames inward. */
static bool runs_its_body(const Call *call) {
    Rust *rust = call->rust;
    uint32_t own = call->native->index;
    for (uint32_t distance = 1; distance <= MIN(own, WRAPPER_REACH); distance++) {
        uint32_t index = own - distance;
        Call inner;
        if (call_at_frame(rust, call->thread, context_frame(rust->context, call->thread, index),
                          &inner) &&
            !is_library_call(&inner)) {
            return wrappers_wraps(rust, call->function, inner.function);
        }
    }
    return false;
}

LogicalFrame call_frame(const Call *call) {
    LogicalFrame frame = logical_from_native(call->native);
    frame.decoder = &call->rust->base;
    frame.function = call->scope.function;
    frame.machinery = is_library_call(call);
    if (call->key) {
        awaits_describe(call->rust, call->key, function_declaration(call->function), &frame);
        Value future = call_future(call);
        frame.address = future.error ? 0 : future.address;
    }
    if (!frame.machinery && wrappers_is_generated(call->rust, call->function)) {
        frame.function = name_as_written(frame.function);
        frame.detail = NULL;
    }
    frame.machinery = frame.machinery || runs_its_body(call);
    return frame;
}
