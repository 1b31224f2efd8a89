#include "rust/call.h"

#include "dwarf/location.h"
#include "rust/awaits.h"
#include "rust/naming.h"
#include "rust/wrappers.h"

enum {
    /* How many frames of an executor may lie between a wrapper and the body that it runs. */
    WRAPPER_REACH = 64,
};

static bool is_inlined(const Program *program, ThreadId thread, uint32_t index) {
    const NativeFrame *frame = scene_frame(program->scene, thread, index);
    return frame && frame->inlined;
}

bool call_at_frame(const Program *program, ThreadId thread, const NativeFrame *native, Call *call) {
    Image *image = native ? program_image_named(program, native->module) : NULL;
    if (!image || !image_debug_info(program, image)) {
        return false;
    }
    uint32_t first = native->index;
    while (first > 0 && is_inlined(program, thread, first - 1)) {
        first--;
    }
    /* Counted from outside, since LLDB hides inlined calls that have not yet begun. */
    uint32_t depth = 0;
    while (is_inlined(program, thread, native->index + depth)) {
        depth++;
    }
    Address pc = native->pc - image->module->bias - (first > 0);
    g_autoptr(GArray) scopes = g_array_new(false, false, sizeof(CodeScope));
    debug_info_scopes(image->info, pc, scopes);
    if (depth >= scopes->len) {
        return false;
    }
    CodeScope *holder = &g_array_index(scopes, CodeScope, scopes->len - 1);
    CodeScope *scope = holder - depth;
    if (!scope->die.addr || !scope->function || !die_is_rust(&scope->die)) {
        return false;
    }
    *call = (Call){.program = program,
                   .image = image,
                   .thread = thread,
                   .native = native,
                   .pc = pc,
                   .is_caller = first > 0,
                   .scope = *scope,
                   .holder = holder->die,
                   .key = key_of_function(program, &scope->die)};
    return true;
}

/* By DWARF's number for it. The caller frees the name. */
static char *register_name(const char *architecture, uint64_t number) {
    enum {
        X86_NAMED = 8,
        X86_COUNT = 16,
        ARM_NUMBERED = 29,
        ARM_COUNT = 32
    };
    static const char *const x86[] = {"rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "sp"};
    static const char *const arm[] = {"fp", "lr", "sp"};
    if (g_str_equal(architecture, "x86_64") && number < X86_COUNT) {
        return number < X86_NAMED ? g_strdup(x86[number]) : g_strdup_printf("r%d", (int)number);
    }
    if (g_str_equal(architecture, "aarch64") && number < ARM_COUNT) {
        return number < ARM_NUMBERED ? g_strdup_printf("x%d", (int)number)
                                     : g_strdup(arm[number - ARM_NUMBERED]);
    }
    return NULL;
}

static const char *read_register(void *payload, uint64_t number, uint64_t *value) {
    const Call *call = payload;
    Debuggee *debuggee = call->program->debuggee;
    g_autofree char *name = register_name(debuggee->ops->architecture(debuggee), number);
    if (!name) {
        return "<in a register that ltui cannot read>";
    }
    return debuggee->ops->frame_register(debuggee, call->thread, call->native->index, name, value)
               ? NULL
               : OBJECT_OPTIMISED_OUT;
}

static const char *address_from(void *payload, uint64_t number, int64_t offset, uint64_t *value) {
    const char *error = read_register(payload, number, value);
    *value += (uint64_t)offset;
    return error;
}

static uint64_t frame_base_register(Dwarf_Die function) {
    Dwarf_Attribute attribute;
    Dwarf_Op *operations = NULL;
    size_t count = 0;
    bool is_register = dwarf_getlocation(dwarf_attr(&function, DW_AT_frame_base, &attribute),
                                         &operations, &count) == 0 &&
                       count == 1 && operations->atom >= DW_OP_reg0 &&
                       operations->atom <= DW_OP_reg31;
    return is_register ? (uint64_t)(operations->atom - DW_OP_reg0) : UINT64_MAX;
}

DwarfObject call_variable(const Call *call, Dwarf_Die *variable) {
    FrameMachine machine = {
        .address_from = address_from,
        .read_register = read_register,
        .payload = (void *)call,
        .frame_base_register = frame_base_register(call->holder),
        .static_bias = call->image->module->bias,
        .memory = &call->program->memory,
    };
    return location_of_variable(&machine, scene_arena(call->program->scene), variable, call->pc);
}

/* The pointer inside a variable of type `Pin<&mut T>`. */
static bool is_pin(Dwarf_Die *variable, Dwarf_Die *pointer) {
    Dwarf_Die type;
    return die_reference(variable, DW_AT_type, &type) && name_starts_with(&type, "Pin<&mut ") &&
           die_first_child(&type, DW_TAG_member, pointer);
}

DwarfObject call_future(const Call *call) {
    Dwarf_Die function = call->scope.die;
    FOR_EACH_CHILD(parameter, &function) {
        Dwarf_Die member;
        if (dwarf_tag(&parameter) == DW_TAG_formal_parameter && is_pin(&parameter, &member)) {
            DwarfObject pin = call_variable(call, &parameter);
            DwarfObject pointer = object_member_at(&pin, &member);
            return object_pointee(&pointer);
        }
    }
    return (DwarfObject){.error = OBJECT_OPTIMISED_OUT};
}

/* Its value, if somewhere in the function that is the frame's base plus a constant. */
static Address frame_relative_value(const Call *call, Dwarf_Die *variable) {
    uint64_t base_register = frame_base_register(call->holder);
    Dwarf_Attribute attribute;
    Dwarf_Attribute *location = dwarf_attr(variable, DW_AT_location, &attribute);
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    Dwarf_Op *operations = NULL;
    size_t count = 0;
    for (ptrdiff_t next = 0; (next = dwarf_getlocations(location, next, &base, &start, &end,
                                                        &operations, &count)) > 0;) {
        Address value = 0;
        if (count == 2 && operations[1].atom == DW_OP_stack_value &&
            (operations->atom == DW_OP_fbreg || operations->atom == DW_OP_breg0 + base_register) &&
            !address_from((void *)call, base_register, (int64_t)operations->number, &value)) {
            return value;
        }
    }
    return 0;
}

static Address find_pinned(const Call *call, Dwarf_Die *scope, const char *key, int depth) {
    FOR_EACH_CHILD(child, scope) {
        Dwarf_Die type;
        Address found = 0;
        if (dwarf_haschildren(&child) > 0 && depth < DIE_DEPTH_LIMIT) {
            found = find_pinned(call, &child, key, depth + 1);
        } else if (is_pin(&child, &type) && die_reference(&type, DW_AT_type, &type) &&
                   die_reference(&type, DW_AT_type, &type) &&
                   key_of_type(call->program, &type) == key) {
            found = frame_relative_value(call, &child);
        }
        if (found) {
            return found;
        }
    }
    return 0;
}

Address call_pinned_future(const Call *call, const char *key) {
    Dwarf_Die function = call->scope.die;
    return find_pinned(call, &function, key, 0);
}

bool call_is_scheduler(const Call *call) {
    return g_str_has_prefix(call->scope.function, "tokio::runtime::");
}

static bool is_library_call(const Call *call) {
    Dwarf_Die function = call->scope.die;
    return is_library_code(call->scope.function,
                           debug_info_declaration(call->image->info, &function).file);
}

/* Whether it only waits for its own body, which is the next of the programmer's frames inward. */
static bool runs_its_body(const Call *call) {
    const Program *program = call->program;
    uint32_t own = call->native->index;
    for (uint32_t distance = 1; distance <= MIN(own, WRAPPER_REACH); distance++) {
        uint32_t index = own - distance;
        Call inner;
        if (call_at_frame(program, call->thread, scene_frame(program->scene, call->thread, index),
                          &inner) &&
            !is_library_call(&inner)) {
            return wrappers_wraps(program, (Entry){call->image, call->scope.die},
                                  (Entry){inner.image, inner.scope.die});
        }
    }
    return false;
}

LogicalFrame call_frame(const Call *call) {
    Dwarf_Die function = call->scope.die;
    LogicalFrame frame = logical_from_native(call->native);
    frame.decoder = call->program->decoder;
    frame.function = call->scope.function;
    frame.machinery = is_library_call(call);
    if (call->key) {
        awaits_describe(call->program, call->key,
                        debug_info_declaration(call->image->info, &function), &frame);
        DwarfObject future = call_future(call);
        frame.address = future.error ? 0 : future.address;
    }
    if (!frame.machinery && wrappers_is_generated(call->program, (Entry){call->image, function})) {
        frame.function = name_as_written(frame.function);
        frame.detail = NULL;
    }
    frame.machinery = frame.machinery || runs_its_body(call);
    return frame;
}
