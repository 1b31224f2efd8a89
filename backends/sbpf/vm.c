#include "sbpf/vm.h"

#include "base/intern.h"
#include "target/packet.h"

#include <inttypes.h>
#include <string.h>

enum {
    PC_REGISTER = 11,
    UNITS_REGISTER = 12,
    SIGNAL_INTERRUPT = 2,
    /* So that neither side's socket fills up while the other is still writing. */
    REQUESTS_AT_ONCE = 512,
    CONSOLE_PACKET_LIMIT = 16,
};

static int read_version(Stub *stub) {
    static const char tag[] = "<architecture>sbpf";
    const char *found = strstr(stub_ask(stub, "qXfer:features:read:target.xml:0,c0"), tag);
    if (!found) {
        return -1;
    }
    const char *rest = found + strlen(tag);
    return rest[0] == 'v' ? g_ascii_digit_value(rest[1]) : 0;
}

static const char *read_program_id(Stub *stub) {
    static const char key[] = "program_id=";
    g_autoptr(GString) metadata = g_string_new(NULL);
    const char *reply = stub_ask(stub, "qRcmd,6d65746164617461"); /* "metadata" */
    for (int packets = 0; reply[0] == 'O' && strcmp(reply, "OK") != 0; packets++) {
        size_t start = metadata->len;
        g_string_set_size(metadata, start + strlen(reply + 1) / 2);
        if (packets == CONSOLE_PACKET_LIMIT ||
            !hex_decode(reply + 1, metadata->str + start, metadata->len - start)) {
            stub_reject(stub, reply);
            return NULL;
        }
        reply = stub_receive(stub);
    }
    const char *found = strstr(metadata->str, key);
    g_autofree char *id =
        found ? g_strndup(found + strlen(key), strcspn(found + strlen(key), ";\n")) : NULL;
    return intern(id);
}

/* What the stub adds to an address of the file. */
static uint64_t slide(const Vm *vm) {
    return vm->code ? vm->first_pc - vm->code->entry : 0;
}

static void ask_for_state(Vm *vm) {
    stub_send(vm->stub, "g");
    stub_send(vm->stub, "p%x", UNITS_REGISTER);
}

static void receive_state(Vm *vm) {
    uint64_t words[REGISTER_COUNT + 1];
    const char *reply = stub_receive(vm->stub);
    if (!hex_decode_words(reply, words, G_N_ELEMENTS(words))) {
        stub_fail(vm->stub, "sent no SBPF registers: is it an SBPF VM's?");
        return;
    }
    vm->top = (VmFrame){.pc = words[PC_REGISTER] - slide(vm)};
    memcpy(vm->top.registers, words, sizeof vm->top.registers);
    vm->has_units = hex_decode_words(stub_receive(vm->stub), &vm->top.units_left, 1);
}

Vm *vm_new(int socket, const TargetSetup *setup) {
    Vm *vm = g_new0(Vm, 1);
    vm->setup = setup;
    vm->stub = stub_new(socket);
    vm->memory = memory_new(vm->stub);
    vm->traps = g_hash_table_new(NULL, NULL);
    stub_ask(vm->stub, "qSupported:swbreak+");
    stub_ask(vm->stub, "QStartNoAckMode");
    vm->version = read_version(vm->stub);
    vm->program_id = read_program_id(vm->stub);
    ask_for_state(vm);
    receive_state(vm);
    vm->first_pc = vm->top.pc;
    vm->first_units = vm->top.units_left;
    vm->first_frame_pointer = vm->top.registers[FRAME_POINTER];
    return vm;
}

void vm_free(Vm *vm) {
    g_hash_table_unref(vm->traps);
    g_clear_pointer(&vm->input, input_free);
    memory_clear(&vm->memory);
    stub_free(vm->stub);
    g_free(vm);
}

void vm_set_executable(Vm *vm, const Executable *executable) {
    vm->executable = executable;
    vm->code = executable->code;
    vm->version = executable->code->version;
    vm->top.pc = executable->code->entry;
}

const char *vm_name(const Vm *vm) {
    if (!vm->executable->path) {
        return vm->program_id;
    }
    g_autofree char *file = g_path_get_basename(vm->executable->path);
    if (g_str_has_suffix(file, ".so.debug")) {
        *strrchr(file, '.') = '\0';
    }
    return intern(file);
}

void vm_warn(const Vm *vm, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    vm->setup->warn(vm->setup->payload, message);
}

const char *vm_read(Vm *vm, Address address, void *buffer, size_t size) {
    return vm_read_from(vm, &vm->memory, address, buffer, size);
}

const char *vm_read_from(const Vm *vm, Memory *memory, Address address, void *buffer, size_t size) {
    Bytes constants = vm->executable->constants;
    if (constants.bytes && address < constants.size && size <= constants.size - address) {
        memcpy(buffer, constants.bytes + address, size);
        return NULL;
    }
    return memory_read(memory, address, buffer, size);
}

VmFrame vm_frame_as_caller(const VmFrame *frame) {
    VmFrame caller = *frame;
    caller.pc += SLOT_SIZE;
    caller.first_known = FIRST_SAVED_REGISTER;
    return caller;
}

uint64_t vm_code_pointer(const Vm *vm, Address address) {
    return version_is_static(vm->version) ? address : address + CODE_REGION;
}

static bool write_pc(Vm *vm, uint64_t value) {
    g_autoptr(GString) digits = g_string_new(NULL);
    hex_append_word(digits, value);
    return strcmp(stub_ask(vm->stub, "P%x=%s", PC_REGISTER, digits->str), "OK") == 0;
}

static uint64_t pc_to_write(const Vm *vm, Address pc) {
    uint64_t spelt = pc + slide(vm);
    return vm->first_slot_pc ? (spelt - vm->first_slot_pc) / SLOT_SIZE : spelt;
}

bool vm_can_write_registers(Vm *vm) {
    uint64_t pc = vm->top.pc + slide(vm);
    uint64_t echo;
    if (vm->pc_is_probed || !write_pc(vm, pc)) {
        return vm->pc_is_probed;
    }
    const char *reply = stub_ask(vm->stub, "p%x", PC_REGISTER);
    if (!hex_decode_words(reply, &echo, 1)) {
        stub_reject(vm->stub, reply);
        return false;
    }
    vm->first_slot_pc = echo == pc ? 0 : echo - pc * SLOT_SIZE;
    vm->pc_is_probed = write_pc(vm, pc_to_write(vm, vm->top.pc));
    return vm->pc_is_probed;
}

uint64_t vm_text_offset(Vm *vm) {
    return vm_can_write_registers(vm) && vm->first_slot_pc <= vm->first_pc ? vm->first_slot_pc : 0;
}

void vm_write_registers(Vm *vm, const VmFrame *frame) {
    g_autoptr(GString) digits = g_string_new(NULL);
    for (int i = 0; i < REGISTER_COUNT; i++) {
        hex_append_word(digits, frame->registers[i]);
    }
    hex_append_word(digits, pc_to_write(vm, frame->pc));
    stub_send(vm->stub, "G%s", digits->str);
    stub_receive_ok(vm->stub);
    uint64_t units_left = vm->top.units_left;
    vm->top = *frame;
    vm->top.units_left = units_left;
}

/* Any kind but 0 makes the VM panic. */
static void send_trap(Vm *vm, bool present, Address address) {
    stub_send(vm->stub, "%c0,%" PRIx64 ",0", present ? 'Z' : 'z', address + slide(vm));
}

static void receive_oks(Vm *vm, unsigned count) {
    for (; count > 0; count--) {
        stub_receive_ok(vm->stub);
    }
}

static void send_traps_not_in(Vm *vm, bool present, GHashTable *addresses, GHashTable *others) {
    unsigned unanswered = 0;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, addresses);
    for (void *address; g_hash_table_iter_next(&iterator, &address, NULL);) {
        if (!g_hash_table_contains(others, address)) {
            send_trap(vm, present, GPOINTER_TO_SIZE(address));
            if (++unanswered == REQUESTS_AT_ONCE) {
                receive_oks(vm, unanswered);
                unanswered = 0;
            }
        }
    }
    receive_oks(vm, unanswered);
}

void vm_set_traps(Vm *vm, GHashTable *addresses) {
    send_traps_not_in(vm, false, vm->traps, addresses);
    send_traps_not_in(vm, true, addresses, vm->traps);
    g_hash_table_unref(vm->traps);
    vm->traps = addresses;
}

static VmOutcome receive_outcome(Vm *vm) {
    const char *reply = stub_receive(vm->stub);
    g_autofree char *digits = g_strndup(reply[0] ? reply + 1 : "", 2);
    uint8_t number;
    if (!hex_decode(digits, &number, 1) || !strchr("STWX", reply[0])) {
        stub_reject(vm->stub, reply);
        return VM_FAILED;
    }
    if (reply[0] == 'W' || reply[0] == 'X') {
        vm->exit_status = number;
        return reply[0] == 'W' ? VM_RETURNED : VM_FAILED;
    }
    return number == SIGNAL_INTERRUPT ? VM_INTERRUPTED : VM_STOPPED;
}

/* The stub looks for a trap at the pc after each step, even one that failed or ended the program,
 * and then reports the trap instead. That is what holds an instruction. */
VmOutcome vm_step(Vm *vm, unsigned count, Address last, bool hold) {
    bool changes_trap = hold != g_hash_table_contains(vm->traps, GSIZE_TO_POINTER(last));
    if (changes_trap) {
        send_trap(vm, hold, last);
    }
    for (unsigned i = 0; i < count; i++) {
        stub_send(vm->stub, "s");
    }
    receive_oks(vm, changes_trap);
    g_hash_table_remove_all(vm->memory.pages);
    for (unsigned i = 0; i < count; i++) {
        VmOutcome outcome = receive_outcome(vm);
        if (outcome == VM_INTERRUPTED) {
            stub_send(vm->stub, "s");
            outcome = receive_outcome(vm);
        }
        if (outcome >= VM_RETURNED) {
            return outcome;
        }
    }
    if (changes_trap) {
        send_trap(vm, !hold, last);
    }
    ask_for_state(vm);
    receive_oks(vm, changes_trap);
    receive_state(vm);
    return vm->stub->error ? VM_FAILED : VM_STOPPED;
}

void vm_start_running(Vm *vm, Address extra_trap) {
    if (extra_trap && !g_hash_table_contains(vm->traps, GSIZE_TO_POINTER(extra_trap))) {
        vm->extra_trap = extra_trap;
        send_trap(vm, true, extra_trap);
    }
    stub_send(vm->stub, "c");
    receive_oks(vm, vm->extra_trap != 0);
    g_hash_table_remove_all(vm->memory.pages);
}

/* With a trap there, a system call that fails would be held, and then made a second time. */
void vm_start_step(Vm *vm) {
    if (g_hash_table_contains(vm->traps, GSIZE_TO_POINTER(vm->top.pc))) {
        vm->lifted_trap = vm->top.pc;
        send_trap(vm, false, vm->top.pc);
        stub_receive_ok(vm->stub);
    }
    stub_send(vm->stub, "s");
}

void vm_interrupt(Vm *vm) {
    stub_send_interrupt(vm->stub);
    vm->interrupt_unanswered = true;
}

VmOutcome vm_finish_move(Vm *vm) {
    VmOutcome outcome = receive_outcome(vm);
    vm->interrupt_unanswered = false;
    if (outcome < VM_RETURNED) {
        Address changed = vm->lifted_trap ? vm->lifted_trap : vm->extra_trap;
        if (changed) {
            send_trap(vm, vm->lifted_trap != 0, changed);
        }
        vm->lifted_trap = vm->extra_trap = 0;
        g_hash_table_remove_all(vm->memory.pages);
        ask_for_state(vm);
        receive_oks(vm, changed != 0);
        receive_state(vm);
    }
    return vm->stub->error ? VM_FAILED : outcome;
}

void vm_detach(Vm *vm) {
    stub_ask(vm->stub, "D");
}
