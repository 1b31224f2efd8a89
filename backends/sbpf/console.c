#include "sbpf/console.h"

#include "base/error.h"
#include "base/path.h"
#include "base/spelling.h"
#include "sbpf/invocations.h"
#include "sbpf/views.h"

#include <inttypes.h>
#include <string.h>

enum {
    BYTES_PER_ROW = 16,
    USUAL_DUMP_SIZE = 64,
    DUMP_SIZE_LIMIT = 4096,
    SKIP_LIMIT = 1000000,
};

typedef struct {
    Runner *runner;
    Arena *arena;
    const LevelFrame *frame;
    const char *argument;
    GString *output;
    bool resumed;
    uint32_t selected; /* the frame */
} Request;

typedef struct {
    const char *word;
    const char *arguments;
    const char *help;
    bool needs_frame;
    bool (*run)(Request *request, GError **error);
} Command;

static bool run_to_fault(Request *request, GError **error) {
    const Level *level = runner_level(request->runner);
    bool is_over = !level || level->has_faulted || level->state == LEVEL_GONE;
    if (is_over && request->runner->setup->options->batch) {
        return fail(error, "this run is over: give the command before the program fails");
    }
    if (is_over) {
        g_string_append(request->output, "run the test again: ltui will step until it fails\n");
    }
    runner_run_to_fault(request->runner);
    request->resumed = level != NULL;
    return true;
}

static bool skip(Request *request, GError **error) {
    guint64 count = 1;
    if (*request->argument &&
        !g_ascii_string_to_unsigned(request->argument, 10, 1, SKIP_LIMIT, &count, NULL)) {
        return fail(error, "write it as skip, or as skip 3 for three instructions");
    }
    runner_skip(request->runner, (uint32_t)count);
    request->resumed = true;
    return true;
}

static bool print_accounts(Request *request, GError **error) {
    g_autoptr(GArray) invocations = g_array_new(FALSE, FALSE, sizeof(Invocation));
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(const char *));
    invocations_list(request->runner->levels, request->arena, invocations);
    invocations_describe((const Invocation *)invocations->data, invocations->len, request->arena,
                         lines);
    for (guint i = 0; i < lines->len; i++) {
        g_string_append_printf(request->output, "%s\n", g_array_index(lines, const char *, i));
    }
    return lines->len > 0 || fail(error, "the program's input is not laid out as Solana's");
}

static bool select_frame(Request *request, int direction, GError **error) {
    guint64 count = 1;
    LevelFrame frame;
    bool is_count = !*request->argument ||
                    g_ascii_string_to_unsigned(request->argument, 10, 0, G_MAXINT, &count, NULL);
    int64_t index = request->selected + direction * (int64_t)count;
    if (!is_count || index < 0 ||
        !levels_find_frame(request->runner->levels, (uint32_t)index, &frame)) {
        return fail(error, "there is no such frame");
    }
    request->selected = (uint32_t)index;
    return true;
}

static bool go_up(Request *request, GError **error) {
    return select_frame(request, 1, error);
}

static bool go_down(Request *request, GError **error) {
    return select_frame(request, -1, error);
}

static bool print_stack(Request *request, G_GNUC_UNUSED GError **error) {
    LevelFrame place;
    for (uint32_t i = 0; levels_find_frame(request->runner->levels, i, &place); i++) {
        NativeFrame frame = view_native_frame(request->runner->levels, request->arena, &place, i);
        g_string_append_printf(request->output, "%2u  0x%" PRIx64 "  fp 0x%" PRIx64 "  %s", i,
                               frame.pc, frame.frame_pointer, frame.name ? frame.name : "?");
        if (frame.position.file) {
            g_string_append_printf(request->output, "  %s:%u", path_base_name(frame.position.file),
                                   frame.position.line);
        }
        g_string_append_printf(request->output, frame.note ? "  (%s)\n" : "\n", frame.note);
    }
    return true;
}

static bool print_registers(Request *request, GError **error) {
    g_autoptr(GArray) registers = g_array_new(FALSE, FALSE, sizeof(NamedValue));
    bool known = view_registers(request->arena, request->frame, registers, error);
    for (guint i = 0; i < registers->len; i++) {
        const NamedValue *entry = &g_array_index(registers, NamedValue, i);
        g_string_append_printf(request->output, "%5s = %s\n", entry->name,
                               entry->text ? entry->text : "<not saved>");
    }
    return known;
}

static bool print_disassembly(Request *request, GError **error) {
    g_autoptr(GArray) instructions = g_array_new(FALSE, FALSE, sizeof(Instruction));
    bool known = view_disassembly(request->arena, request->frame, instructions, error);
    for (guint i = 0; i < instructions->len; i++) {
        const Instruction *row = &g_array_index(instructions, Instruction, i);
        g_string_append_printf(request->output, "%s 0x%" PRIx64 "  %s%s%s\n",
                               row->current ? "->" : "  ", row->address, row->text,
                               row->comment ? "  ; " : "", row->comment ? row->comment : "");
    }
    return known;
}

/* The session serves any that has a path. */
static bool print_variable(G_GNUC_UNUSED Request *request, GError **error) {
    return fail(error, "write it as p PATH");
}

static bool print_memory(Request *request, GError **error) {
    char *rest;
    Address address = g_ascii_strtoull(request->argument, &rest, 16);
    bool has_address = rest != request->argument;
    uint64_t size = *rest ? g_ascii_strtoull(rest, &rest, 0) : USUAL_DUMP_SIZE;
    if (!has_address || *rest || size == 0 || size > DUMP_SIZE_LIMIT) {
        return fail(error, "write it as x 0x400000000 64, with at most %d bytes", DUMP_SIZE_LIMIT);
    }
    if (level_is_stale(request->frame->level)) {
        return fail(error, "the VM ran on from this frame, so its memory is unknown");
    }
    for (uint64_t i = 0; i < size; i++) {
        uint8_t byte;
        if (i % BYTES_PER_ROW == 0) {
            g_string_append_printf(request->output, "%s0x%" PRIx64 ":", i ? "\n" : "", address + i);
        }
        const char *reason = vm_read(request->frame->level->vm, address + i, &byte, 1);
        if (reason) {
            g_string_append_printf(request->output, " <%s>", reason);
            break;
        }
        g_string_append_printf(request->output, " %02x", byte);
    }
    g_string_append_c(request->output, '\n');
    return true;
}

static bool print_help(Request *request, GError **error);

static const Command commands[] = {
    {RUN_TO_FAULT_COMMAND, "", "step until an instruction fails, and stop on it", false,
     run_to_fault},
    {"skip", " [COUNT]", "let this instruction of the test run through, or so many", true, skip},
    {"accounts", "", "the instruction's accounts and data", true, print_accounts},
    {"bt", "", "the VM's frames", true, print_stack},
    {"up", " [COUNT]", "select the caller", true, go_up},
    {"down", " [COUNT]", "select the callee", true, go_down},
    {"p", " PATH", "a variable or a part of one: p accounts[0].key", true, print_variable},
    {"x", " ADDRESS [COUNT]", "bytes of memory", true, print_memory},
    {"registers", "", "the frame's registers, and the compute units left", true, print_registers},
    {"disassemble", "", "the frame's function", true, print_disassembly},
    {"help", "", "this list", false, print_help},
};

static bool print_help(Request *request, G_GNUC_UNUSED GError **error) {
    g_string_append(request->output,
                    "continue, next, step, finish, nexti, stepi, break PLACE, and:\n");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autofree char *usage = g_strconcat(commands[i].word, commands[i].arguments, NULL);
        g_string_append_printf(request->output, "%-18s %s\n", usage, commands[i].help);
    }
    return true;
}

static bool dispatch(Request *request, const char *word, GError **error) {
    const char *words[G_N_ELEMENTS(commands) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        words[i] = commands[i].word;
        if (strcmp(word, commands[i].word) == 0) {
            return commands[i].needs_frame && !request->frame
                       ? fail(error, "'%s' needs a program that stands still", word)
                       : commands[i].run(request, error);
        }
    }
    g_autofree char *hint = spelling_hint(word, words);
    return fail(error, "an SBPF VM has no command '%s'%s", word, *hint ? hint : "; try 'help'");
}

CommandResult vm_console_run(Runner *runner, Arena *arena, const LevelFrame *frame, uint32_t index,
                             const char *line) {
    g_autofree char *word = g_strndup(line, strcspn(line, " "));
    const char *argument = line + strlen(word);
    g_autoptr(GString) output = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    Request request = {runner,           arena, frame, argument + strspn(argument, " "), output,
                       .selected = index};
    if (!dispatch(&request, word, &error)) {
        g_string_append_printf(output, "error: %s\n", error->message);
    }
    return (CommandResult){.output = arena_string(arena, output->str),
                           .failed = error != NULL,
                           .resumed = request.resumed,
                           .thread = frame ? VM_THREAD : 0,
                           .frame = request.selected};
}

void vm_console_complete(const char *line, GArray *words) {
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (g_str_has_prefix(commands[i].word, line)) {
            g_array_append_vals(words, &commands[i].word, 1);
        }
    }
}
