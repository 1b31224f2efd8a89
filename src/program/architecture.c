#include "program/architecture.h"

#include "base/intern.h"
#include "program/code/aarch64.h"
#include "program/code/x86.h"

#include <string.h>

static const SystemCall X86_64_CALLS[] = {
    {0, "read"},
    {1, "write"},
    {7, "poll"},
    {17, "pread"},
    {18, "pwrite"},
    {19, "readv"},
    {20, "writev"},
    {23, "select"},
    {34, "pause"},
    {35, "nanosleep"},
    {40, "sendfile"},
    {42, "connect"},
    {43, "accept"},
    {44, "sendto"},
    {45, "recvfrom"},
    {46, "sendmsg"},
    {47, "recvmsg"},
    {61, "wait4"},
    {65, "semop"},
    {72, "fcntl"},
    {73, "flock"},
    {74, "fsync"},
    {75, "fdatasync"},
    {128, "sigtimedwait"},
    {130, "sigsuspend"},
    {202, "futex"},
    {220, "semtimedop"},
    {230, "clock_nanosleep"},
    {232, "epoll_wait"},
    {247, "waitid"},
    {257, "openat"},
    {270, "pselect"},
    {271, "ppoll"},
    {275, "splice"},
    {281, "epoll_pwait"},
    {288, "accept4"},
    {299, "recvmmsg"},
    {307, "sendmmsg"},
    {426, "io_uring_enter"},
    {441, "epoll_pwait2"},
    {0},
};

const Architecture ARCHITECTURE_X86_64 = {
    .name = "x86_64",
    .word_size = 8,
    .registers = {"rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp", "r8", "r9", "r10", "r11",
                  "r12", "r13", "r14", "r15"},
    .register_count = 16,
    .pc = "rip",
    .vector_prefix = "xmm",
    .first_vector = 17,
    .vector_count = 16,
    .stack_pointer = 7,
    .frame_pointer = 6,
    .base_pointer = 3,
    .preserved = X86_PRESERVED,
    .arguments = {5, 4, 1, 2, 8, 9},
    .argument_count = 6,
    .code_mask = UINT64_MAX,
    .signal_return = "\x48\xc7\xc0\x0f\0\0\0\x0f\x05", /* mov $15,%rax; syscall */
    .signal_return_size = 9,
    .ucontext_layout = "- - - - - - - - - r12 r13 r14 r15 - - rbp rbx - - - sp pc",
    .system_call = "\x0f\x05",
    .blocking_calls = X86_64_CALLS,
    .restart_call = 219,
    .call_in_progress = "orig_rax",
    .call_result = "rax",
    .call_arguments = {"rdi", "rsi", "rdx", "r10", "r8", "r9"},
    .thread_pointer = "fs_base",
    .stub_slot = x86_stub_slot,
    .decode = x86_decode,
    .find_mentions = x86_find_mentions,
    .call_lengths = {5, 6, 2, 3, 4, 7},
};

static const Architecture I386 = {
    .name = "i386",
    .word_size = 4,
    .registers = {"eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi"},
    .register_count = 8,
    .pc = "eip",
    .stack_pointer = 4,
    .frame_pointer = 5,
    .preserved = 0xe8,
    .code_mask = UINT32_MAX,
    .system_call = "\xcd\x80",
};

const Architecture ARCHITECTURE_AARCH64 = {
    .name = "aarch64",
    .word_size = 8,
    .registers = {"x0",  "x1",  "x2",  "x3",  "x4",  "x5",  "x6",  "x7",  "x8",  "x9",  "x10",
                  "x11", "x12", "x13", "x14", "x15", "x16", "x17", "x18", "x19", "x20", "x21",
                  "x22", "x23", "x24", "x25", "x26", "x27", "x28", "fp",  "lr",  "sp"},
    .register_count = 32,
    .pc = "pc",
    .vector_prefix = "v",
    .first_vector = 64,
    .vector_count = 32,
    .stack_pointer = 31,
    .frame_pointer = 29,
    .base_pointer = 19,
    .link_register = 30,
    .preserved = AARCH64_PRESERVED,
    .arguments = {0, 1, 2, 3, 4, 5, 6, 7},
    .argument_count = 8,
    .code_mask = (UINT64_C(1) << 48) - 1,
    .tag_mask = UINT64_C(0xff) << 56,
    .signal_return = "\x68\x11\x80\xd2\x01\0\0\xd4", /* mov x8, 139; svc 0 */
    .signal_return_size = 8,
    .signal_registers = 312,
    .ucontext_layout = "- - - - - - - - - - - - - - - - - - - - - - - - x1 - - - - - - - - - - - - "
                       "- - - - - x19 x20 x21 x22 x23 x24 x25 x26 x27 x28 fp - sp pc",
    .system_call = "\x01",
    .thread_pointer = "tpidr",
    .stub_slot = aarch64_stub_slot,
    .decode = aarch64_decode,
    .find_mentions = aarch64_find_mentions,
    .call_lengths = {4},
};

/* The VM keeps its callers outside the program's memory, so its target supplies the frames. */
const Architecture ARCHITECTURE_SBPF = {
    .name = "sbpf",
    .word_size = 8,
    .registers = {"r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7", "r8", "r9", "r10"},
    .register_count = 11,
    .pc = "pc",
    .stack_pointer = 10,
    .frame_pointer = 10,
    .preserved = 0x7c0,
    .arguments = {1, 2, 3, 4, 5},
    .argument_count = 5,
};

const Architecture *architecture_named(const char *name) {
    static const Architecture unknown = {.name = "unknown", .word_size = 8, .pc = "pc"};
    static const Architecture *const known[] = {&ARCHITECTURE_X86_64, &I386, &ARCHITECTURE_AARCH64};
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        if (g_str_equal(known[i]->name, name)) {
            return known[i];
        }
    }
    return &unknown;
}

int architecture_register(const Architecture *architecture, const char *name) {
    if (g_str_equal(name, "sp") || g_str_equal(name, "fp")) {
        return (int)(*name == 's' ? architecture->stack_pointer : architecture->frame_pointer);
    }
    if (g_str_has_prefix(name, "arg")) {
        uint32_t index = (uint32_t)(name[strlen("arg")] - '1');
        return index < architecture->argument_count ? architecture->arguments[index] : -1;
    }
    for (uint32_t number = 0; number < architecture->register_count; number++) {
        if (g_str_equal(architecture->registers[number], name)) {
            return (int)number;
        }
    }
    return -1;
}

const char *architecture_register_name(const Architecture *architecture, uint64_t number) {
    if (number < architecture->register_count) {
        return architecture->registers[number];
    }
    uint64_t vector = number - architecture->first_vector;
    return vector < architecture->vector_count
               ? intern_taken(g_strdup_printf("%s%d", architecture->vector_prefix, (int)vector))
               : NULL;
}
