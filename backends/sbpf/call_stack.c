#include "sbpf/call_stack.h"

#include "target/packet.h"

#include <string.h>

enum {
    /* Solana allows 64, but a test's VM can be set up otherwise. */
    DEPTH_LIMIT = 1024,
    UNITS_PER_CALLER = 2,
    /* A walk must not be what exhausts the budget, so it leaves at least these. */
    UNITS_IN_RESERVE = 200,
};

static GArray *frame_array(void) {
    return g_array_new(FALSE, FALSE, sizeof(VmFrame));
}

static uint64_t frame_pointer(const VmFrame *frame) {
    return frame->registers[FRAME_POINTER];
}

static void replace_callers(CallStack *stack, GArray *callers, bool is_complete) {
    g_array_unref(stack->callers);
    stack->callers = callers;
    stack->is_complete = is_complete;
}

static bool is_return_address(const Code *code, Address address) {
    return code_is_missing(code) || code_at(code, address - SLOT_SIZE).effect == EFFECT_CALL;
}

/* Pairs of pc and frame pointer, innermost first. The pcs may count from anywhere. */
static GArray *parse_callers(const CallStack *stack, const char *reply) {
    const VmFrame *top = &stack->vm->top;
    size_t count = strlen(reply) / (4 * sizeof(uint64_t));
    g_autofree uint64_t *words = g_new(uint64_t, 2 * count);
    if (count == 0 || count > DEPTH_LIMIT || !hex_decode_words(reply, words, 2 * count) ||
        words[1] != frame_pointer(top)) {
        return NULL;
    }
    uint64_t slide = words[0] - top->pc;
    if (slide != 0 && slide != stack->vm->first_pc - stack->vm->code->entry) {
        return NULL;
    }
    g_autoptr(GArray) callers = frame_array();
    for (size_t i = count - 1; i > 0; i--) {
        VmFrame caller = {.pc = words[2 * i] - slide, .first_known = FRAME_POINTER};
        caller.registers[FRAME_POINTER] = words[2 * i + 1];
        if (!is_return_address(stack->vm->code, caller.pc)) {
            return NULL;
        }
        g_array_append_val(callers, caller);
    }
    return g_steal_pointer(&callers);
}

static bool has_callers(const CallStack *stack, const GArray *callers) {
    bool same = stack->is_complete && stack->callers->len == callers->len;
    for (guint i = 0; same && i < callers->len; i++) {
        same =
            g_array_index(callers, VmFrame, i).pc == g_array_index(stack->callers, VmFrame, i).pc;
    }
    return same;
}

/* The stub tells none of a caller's registers, so frames that agree with it are kept. */
static void ask_stub(CallStack *stack) {
    const char *reply = stub_ask(stack->vm->stub, "qSBPFCallStack:%x", VM_THREAD);
    g_autoptr(GArray) callers = parse_callers(stack, reply);
    stack->stub_may_tell = callers != NULL;
    if (callers && !has_callers(stack, callers)) {
        replace_callers(stack, g_steal_pointer(&callers), true);
    } else if (!callers && *reply) {
        vm_warn(
            stack->vm,
            "the stub's reply to qSBPFCallStack is malformed, so ltui finds the callers itself");
    }
}

void call_stack_init(CallStack *stack, Vm *vm, bool may_walk) {
    *stack = (CallStack){.vm = vm,
                         .callers = frame_array(),
                         .is_complete = true,
                         .may_walk = may_walk,
                         .stub_may_tell = true};
}

void call_stack_clear(CallStack *stack) {
    call_stack_stop_awaiting(stack);
    g_array_unref(stack->callers);
}

static bool is_surely_outermost(const CallStack *stack, const VmFrame *frame) {
    const Code *code = stack->vm->code;
    uint64_t first = stack->vm->first_frame_pointer;
    if (!version_has_dynamic_frames(stack->vm->version)) {
        return frame_pointer(frame) == first;
    }
    return !stack->entry_was_reentered && code_in_entry_function(code, frame->pc) &&
           frame_pointer(frame) >= first + (uint64_t)code_frame_move(code, code->entry);
}

/* Runs one instruction from that state, and says whether the pc moved. */
static bool step_from(CallStack *stack, const VmFrame *state) {
    vm_write_registers(stack->vm, state);
    stack->units_spent++;
    return vm_step(stack->vm, 1, state->pc, true) == VM_STOPPED && stack->vm->top.pc != state->pc;
}

/* False in the outermost frame, whose `exit` is held and so ends nothing. */
static bool pop(CallStack *stack, Address exit) {
    Vm *vm = stack->vm;
    uint64_t callee_frame = frame_pointer(&vm->top);
    /* With no pointer in a register, a file from another build cannot turn this into a store. */
    VmFrame state = {.pc = exit, .registers[FRAME_POINTER] = callee_frame};
    return step_from(stack, &state) &&
           (version_has_dynamic_frames(vm->version) || frame_pointer(&vm->top) < callee_frame);
}

static void push(CallStack *stack, VmFrame caller) {
    /* An indirect call needs some address of code, in whichever of these registers it names. */
    for (int i = 0; i < FIRST_SAVED_REGISTER; i++) {
        caller.registers[i] = vm_code_pointer(stack->vm, stack->vm->code->start);
    }
    caller.pc -= SLOT_SIZE;
    step_from(stack, &caller);
}

/* Each frame that was left costs a unit to enter again. */
static bool can_afford_another(const Vm *vm, guint frames_left) {
    return !vm->has_units ||
           vm->top.units_left >= UNITS_IN_RESERVE + UNITS_PER_CALLER + frames_left;
}

/* Returns from frame after frame. The result is why it ended early, or NULL. */
static const char *pop_all(CallStack *stack, Address exit, GArray *callers) {
    Vm *vm = stack->vm;
    while (!is_surely_outermost(stack, &vm->top)) {
        if (!can_afford_another(vm, callers->len)) {
            return "too few compute units are left to look for them; "
                   "only --sbpf-stack=walk needs any";
        }
        if (callers->len == DEPTH_LIMIT) {
            return "the stack is too deep";
        }
        if (!pop(stack, exit)) {
            bool was_held = vm->top.pc == exit && version_has_dynamic_frames(vm->version);
            return was_held ? NULL : "the program's file is not the code that runs";
        }
        VmFrame caller = vm->top;
        caller.first_known = FIRST_SAVED_REGISTER;
        caller.units_left = 0;
        g_array_prepend_val(callers, caller);
    }
    return NULL;
}

static const char *walk(CallStack *stack) {
    Vm *vm = stack->vm;
    Address exit = code_lone_exit(stack->vm->code);
    if (code_is_missing(stack->vm->code)) {
        return "the program's file is missing";
    }
    if (!stack->may_walk) {
        return "the VM did not run as ltui foresaw; --sbpf-stack=walk asks it, for compute units";
    }
    if (!exit || !vm_can_write_registers(vm)) {
        return "this VM cannot be made to return to them";
    }
    VmFrame top = vm->top;
    g_autoptr(GArray) callers = frame_array();
    const char *gap = pop_all(stack, exit, callers);
    for (guint i = 0; i < callers->len; i++) {
        push(stack, g_array_index(callers, VmFrame, i));
    }
    vm_write_registers(vm, &top);
    if (!gap || callers->len > stack->callers->len) {
        replace_callers(stack, g_steal_pointer(&callers), !gap);
    }
    return gap;
}

void call_stack_complete(CallStack *stack) {
    if (stack->stub_may_tell) {
        ask_stub(stack);
    }
    stack->is_complete |= is_surely_outermost(stack, call_stack_frame(stack, stack->callers->len));
    const char *earlier_gap = stack->gap;
    stack->gap = stack->is_complete ? earlier_gap : walk(stack);
    if (!stack->is_complete && stack->gap != earlier_gap && !stack->vm->stub->error) {
        vm_warn(stack->vm, "the callers are unknown: %s", stack->gap);
    }
}

const VmFrame *call_stack_frame(const CallStack *stack, uint32_t index) {
    if (index == 0) {
        return &stack->vm->top;
    }
    guint count = stack->callers->len;
    return index <= count ? &g_array_index(stack->callers, VmFrame, count - index) : NULL;
}

bool call_stack_units(const CallStack *stack, uint32_t index, uint64_t units_left, uint64_t *used) {
    guint count = stack->callers->len;
    uint64_t at_entry = stack->is_complete ? stack->vm->first_units : 0;
    if (index < count) {
        at_entry = MAX(g_array_index(stack->callers, VmFrame, count - 1 - index).units_left, 1) - 1;
    }
    *used = at_entry - units_left;
    return at_entry > 0 && at_entry >= units_left && stack->units_spent == 0;
}

static void follow(CallStack *stack, const VmFrame *before, Effect effect) {
    if (effect == EFFECT_CALL) {
        VmFrame caller = vm_frame_as_caller(before);
        g_array_append_val(stack->callers, caller);
        stack->depth++;
    } else if (effect == EFFECT_EXIT) {
        g_array_set_size(stack->callers, MAX(stack->callers->len, 1) - 1);
        stack->depth--;
    }
}

static void note_arrival(CallStack *stack) {
    const VmFrame *top = &stack->vm->top;
    stack->entry_was_reentered |= top->pc == stack->vm->code->entry;
    AwaitedFrame *awaited = stack->awaited;
    if (awaited && top->pc == awaited->frame.pc &&
        (stack->is_forecast || call_stack_follows_calls(stack)
             ? stack->depth == awaited->depth
             : frame_pointer(top) == frame_pointer(&awaited->frame))) {
        replace_callers(stack, g_array_ref(awaited->callers), awaited->is_complete);
        stack->depth = awaited->depth;
        call_stack_stop_awaiting(stack);
    }
}

void call_stack_note_step(CallStack *stack, const VmFrame *before) {
    Effect effect = code_at(stack->vm->code, before->pc).effect;
    uint64_t now = frame_pointer(&stack->vm->top);
    if (effect == EFFECT_UNKNOWN && !version_has_dynamic_frames(stack->vm->version) &&
        now != frame_pointer(before)) {
        effect = now > frame_pointer(before) ? EFFECT_CALL : EFFECT_EXIT;
    }
    follow(stack, before, effect);
    note_arrival(stack);
}

void call_stack_note_run(CallStack *stack, const VmFrame *before) {
    bool has_followed = call_stack_follows_calls(stack);
    stack->is_forecast = false;
    if (has_followed) {
        follow(stack, before, code_at(stack->vm->code, before->pc).effect);
    } else {
        replace_callers(stack, frame_array(), false);
    }
    note_arrival(stack);
}

void call_stack_note_forecast(CallStack *stack, const GArray *callers) {
    stack->depth += (int)callers->len - (int)stack->callers->len;
    replace_callers(stack, g_array_copy((GArray *)callers), stack->is_complete);
    note_arrival(stack);
}

void call_stack_undo_failed_call(CallStack *stack, const VmFrame *before) {
    Address exit = code_lone_exit(stack->vm->code);
    if (exit && vm_can_write_registers(stack->vm)) {
        step_from(stack, &(VmFrame){.pc = exit});
        vm_write_registers(stack->vm, before);
    }
}

void call_stack_await(CallStack *stack, uint32_t index) {
    call_stack_stop_awaiting(stack);
    stack->awaited = g_new(AwaitedFrame, 1);
    *stack->awaited = (AwaitedFrame){
        .frame = *call_stack_frame(stack, index),
        .callers = g_array_set_size(g_array_copy(stack->callers), stack->callers->len - index),
        .is_complete = stack->is_complete,
        .depth = stack->depth - (int)index,
    };
}

void call_stack_stop_awaiting(CallStack *stack) {
    if (stack->awaited) {
        g_array_unref(stack->awaited->callers);
        g_clear_pointer(&stack->awaited, g_free);
    }
}

bool call_stack_follows_calls(const CallStack *stack) {
    const Code *code = stack->vm->code;
    /* Recursive calls of a function that leaves the frame pointer alone look all alike. */
    bool is_ambiguous = stack->awaited && version_has_dynamic_frames(stack->vm->version) &&
                        code_frame_move(code, stack->awaited->frame.pc - SLOT_SIZE) == 0;
    return !code_is_missing(code) && !stack->is_forecast && is_ambiguous;
}
