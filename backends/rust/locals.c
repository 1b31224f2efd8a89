#include "rust/locals.h"

#include "program/stacks/variables.h"
#include "rust/naming.h"

#include <string.h>

#define CAPTURE_PREFIX "_ref__"

/* A number or a reference, whose copy stays good after a move. */
static bool is_plain(const Type *type) {
    return type->kind == TYPE_INTEGER || type->kind == TYPE_FLOAT || type_name_begins(type, "&");
}

static NamedValue *local_named(const GArray *locals, const char *name) {
    for (guint i = 0; i < locals->len; i++) {
        if (g_str_equal(g_array_index(locals, NamedValue, i).name, name)) {
            return &g_array_index(locals, NamedValue, i);
        }
    }
    return NULL;
}

/* A later variable shadows an earlier one of its name. */
static void add_local(GArray *locals, NamedValue local) {
    NamedValue *shadowed = local_named(locals, local.name);
    if (shadowed) {
        *shadowed = local;
    } else if (!g_str_has_prefix(local.name, "__") && !g_str_equal(local.name, "_task_context")) {
        g_array_append_val(locals, local);
    }
}

/* What is moved or dropped leaves its bytes behind, and they point to memory that is another's. */
static void apply_move(NamedValue *local, Move move) {
    static const char *const reasons[] = {[MOVE_POSSIBLE] = "may have been moved",
                                          [MOVE_MADE] = "moved",
                                          [MOVE_DROP] = "dropped",
                                          [MOVE_UNBOUND] = "has no value here"};
    if (move != MOVE_NONE && !local->value.error) {
        local->value.error = reasons[move];
        local->out_of_scope = move != MOVE_POSSIBLE;
    }
}

static Move find_move(const Rust *rust, const LogicalFrame *frame, const NamedValue *local,
                      Dwarf_Die declaration) {
    const Source *source =
        frame->function_line ? context_source(rust->context, frame->position.file) : NULL;
    uint32_t declared = (uint32_t)die_number(&declaration, DW_AT_decl_line, 0);
    Move move = source && !local->value.error
                    ? moves_find(source, local->name, local->value.type,
                                 MAX(declared, frame->function_line), frame->position)
                    : MOVE_NONE;
    return is_plain(local->value.type) && move != MOVE_UNBOUND ? MOVE_NONE : move;
}

/* A future keeps only what is used after an await. The rest stays on the stack of an earlier poll,
 * though its DWARF does not say so. */
static bool is_left_behind(const LogicalFrame *frame, Value future, Value value,
                           uint64_t declared) {
    if (value.error || value.copy || future.error ||
        value.address - future.address < future.type->size) {
        return false;
    }
    Position here = frame->position;
    for (uint32_t i = 0; i < frame->suspension_point_count; i++) {
        SuspensionPoint point = frame->suspension_points[i];
        if (point.line > declared &&
            (point.line < here.line || (point.line == here.line && point.column <= here.column))) {
            return true;
        }
    }
    return false;
}

bool locals_is_passed_copy(const Call *call, const GArray *variables, guint index) {
    Dwarf_Die *all = (Dwarf_Die *)variables->data;
    for (guint i = index + 1; call->key && !key_is_block(call->key) && i < variables->len; i++) {
        if (g_str_equal(dwarf_diename(&all[i]), dwarf_diename(&all[index])) &&
            die_number(&all[i], DW_AT_decl_line, 0) ==
                die_number(&all[index], DW_AT_decl_line, 0)) {
            return true;
        }
    }
    return false;
}

void locals_of_call(const Call *call, GArray *locals) {
    LogicalFrame frame = call_frame(call);
    Value future = call->key ? call_future(call) : (Value){OPTIMISED_OUT};
    g_autoptr(GArray) dies = g_array_new(false, false, sizeof(Dwarf_Die));
    debug_info_variables(&call->scope, call->frame.site - call->frame.module->bias, dies);
    for (guint i = 0; i < dies->len; i++) {
        Dwarf_Die *die = &g_array_index(dies, Dwarf_Die, i);
        uint64_t declared = die_number(die, DW_AT_decl_line, 0);
        NamedValue local = {dwarf_diename(die),
                            frame_value_of(&call->frame, context_arena(call->rust->context), die)};
        if (is_left_behind(&frame, future, local.value, declared)) {
            local.value.error = "not kept over an await";
        }
        /* An async function's parameter is there twice: as it was passed, and as a local. Where the
         * local is lost, the other is shown, though it may be out of date. */
        const NamedValue *passed = call->key ? local_named(locals, local.name) : NULL;
        if (passed && local.value.error && is_plain(passed->value.type) &&
            declared <= call->scope.function_line) {
            local = (NamedValue){local.name, passed->value, .out_of_scope = true};
        }
        apply_move(&local, find_move(call->rust, &frame, &local, *die));
        add_local(locals, local);
    }
}

/* rustc keeps a nameless `bool` for each variable that only some ways move, true while it is held.
 */
Move locals_settle_by_flags(const ValueReader *reader, Value state) {
    bool seen[2] = {false};
    uint32_t count = 0;
    for (const Member *member = type_members(state.type, &count); count > 0; member++, count--) {
        if (member->type->is_boolean && g_str_has_prefix(member->name, "__") &&
            g_ascii_isdigit(member->name[2])) {
            seen[value_integer(reader, value_of_member(reader, state, member)).value != 0] = true;
        }
    }
    return seen[false] == seen[true] ? MOVE_POSSIBLE : seen[true] ? MOVE_NONE : MOVE_MADE;
}

/* The source says the same for every future in that state, and a list may ask about millions. */
static Move find_parked_move(Rust *rust, const LogicalFrame *frame, const NamedValue *local,
                             const Member *member) {
    if (frame->state != FRAME_WAITING || local->value.error) {
        return MOVE_NONE;
    }
    if (rust->moves_generation != context_generation(rust->context)) {
        rust->moves_generation = context_generation(rust->context);
        g_hash_table_remove_all(rust->parked_moves);
    }
    guint known = GPOINTER_TO_UINT(g_hash_table_lookup(rust->parked_moves, member));
    if (!known) {
        known = find_move(rust, frame, local, member->die) + 1;
        g_hash_table_insert(rust->parked_moves, (void *)member, GUINT_TO_POINTER(known));
    }
    return (Move)(known - 1);
}

bool locals_of_future(Rust *rust, const LogicalFrame *frame, bool raw, GArray *locals) {
    const Shape *future = frame->decoder_data;
    ValueReader reader = rust_reader(rust);
    Value state = value_variant(&reader, value_at(future->type, frame->address));
    uint32_t count = 0;
    for (const Member *member = type_members(state.type, &count); count > 0; member++, count--) {
        NamedValue local = {member->name, value_of_member(&reader, state, member)};
        bool is_copy = shape_is_stale_parameter(future, state.type, member);
        apply_move(&local, is_copy && !is_plain(member->type) ? MOVE_MADE : MOVE_NONE);
        if (raw) {
            g_array_append_val(locals, local);
        } else if (!is_copy || !local_named(locals, local.name)) {
            local.name += g_str_has_prefix(local.name, CAPTURE_PREFIX) ? strlen(CAPTURE_PREFIX) : 0;
            Move move = find_parked_move(rust, frame, &local, member);
            apply_move(&local,
                       move == MOVE_POSSIBLE ? locals_settle_by_flags(&reader, state) : move);
            add_local(locals, local);
        }
    }
    return !state.error;
}
