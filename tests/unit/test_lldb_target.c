/* Both interfaces of the LLDB target, on one really compiled program that stays stopped. */
#include "unit.h"

#include "decode/debuggee.h"
#include "lldb/lldb_target.h"

#include <glib/gstdio.h>
#include <string.h>

static const char SOURCE[] =
    "enum Colour : unsigned char { red, green = 200 };\n"
    "struct Base { virtual ~Base() {} long id = 1; };\n"
    "struct Other { virtual ~Other() {} };\n"
    "template <class T> struct alignas(32) Box : Other, Base {\n"
    "    T item = 2.5; int low : 3, high : 7; Colour colour = green; };\n"
    "int many[100000];\n"
    "__attribute__((always_inline)) inline void touch(int &local) {\n"
    "    local++; }\n" /* line 8 */
    "namespace ns { int inspect(Base *base, Box<double> &box) {\n"
    "    int local = 41; unsigned long big = 0;\n"
    "    touch(local);\n" /* line 11 */
    "    return local + big; } }\n"
    "void scribble() { volatile char junk[512]; for (auto &byte : junk) byte = 9; }\n"
    "int main() { Box<double> box; box.low = -2; box.high = 33;\n"
    "    int result = ns::inspect(&box, box); scribble(); return result; }\n";

enum {
    INLINED_LINE = 8,
    CALL_LINE = 11,
    INSPECT_FRAME = 1,
    MAIN_FRAME = 2,
};

static struct {
    char *folder;
    char *source;
    char *program;
    Options options;
    TargetSetup setup;
    GString *warnings;
    Arena *arena;
    Target *target;
    Debuggee *debuggee;
    ThreadId thread;
    TargetBreakpointId breakpoint;
} the;

#define TARGET(operation, ...) the.target->ops->operation(the.target, __VA_ARGS__)
#define DEBUGGEE(operation, ...) the.debuggee->ops->operation(the.debuggee, __VA_ARGS__)
#define LIST(name, Type) g_autoptr(GArray) name = g_array_new(FALSE, FALSE, sizeof(Type))

static void note_warning(G_GNUC_UNUSED void *payload, const char *message) {
    g_string_append(the.warnings, message);
}

static TargetEvent go(MotionKind kind) {
    for (;; kind = MOTION_PROCEED) {
        assert_true(TARGET(resume, &(Motion){kind, the.thread}, NULL));
        TargetEvent event;
        do {
            event = TARGET(wait, the.arena);
        } while (event.kind == TARGET_WOKEN);
        if (event.stop.reason != STOP_MODULES_CHANGED) {
            return event;
        }
    }
}

static int start(G_GNUC_UNUSED void **state) {
    the.folder = g_dir_make_tmp("ltui-XXXXXX", NULL);
    the.source = g_build_filename(the.folder, "subject.cpp", NULL);
    the.program = g_build_filename(the.folder, "subject", NULL);
    char *compile[] = {"clang++-22", "-g", the.source, "-o", the.program, NULL};
    assert_true(g_file_set_contents(the.source, SOURCE, -1, NULL));
    assert_true(
        g_spawn_sync(NULL, compile, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, NULL, NULL));

    static char *arguments[] = {"ltui", NULL, NULL};
    arguments[1] = the.program;
    assert_true(options_parse(&the.options, 2, arguments, NULL));
    the.warnings = g_string_new("");
    the.arena = arena_new();
    the.setup = (TargetSetup){&the.options, NULL, progress_new(NULL, NULL), note_warning};
    the.target = lldb_target_new(&the.setup);
    assert_true(TARGET(open, NULL));
    the.debuggee = the.target->ops->debuggee(the.target);
    the.thread = TARGET(wait, the.arena).stop.thread;
    BreakpointSpec spec = {BREAK_AT_LINE, "subject.cpp", INLINED_LINE};
    the.breakpoint = TARGET(breakpoint_insert, &spec, NULL, NULL);
    assert_int_equal(go(MOTION_CONTINUE).hits[0].breakpoint, the.breakpoint);
    return 0;
}

static int finish(G_GNUC_UNUSED void **state) {
    the.target->ops->close(the.target);
    progress_free(the.setup.progress);
    options_clear(&the.options);
    arena_unref(the.arena);
    g_string_free(the.warnings, TRUE);
    char *paths[] = {the.source, the.program, the.folder};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_remove(paths[i]);
        g_free(paths[i]);
    }
    return 0;
}

static NativeFrame frame_at(uint32_t index) {
    LIST(frames, NativeFrame);
    TARGET(frames, the.arena, the.thread, index, 1, frames);
    assert_int_equal(frames->len, 1);
    return g_array_index(frames, NativeFrame, 0);
}

static Variable evaluated(const char *expression) {
    return TARGET(evaluate, the.arena, the.thread, INSPECT_FRAME, expression);
}

TEST(test_code_is_described_and_reads_without_its_breakpoint) {
    NativeFrame frame = frame_at(INSPECT_FRAME);
    assert_string_equal(frame.name, "ns::inspect");
    assert_int_equal(frame.pc, frame_at(0).pc);

    LIST(scopes, Scope);
    DEBUGGEE(scopes_at, frame.pc, scopes);
    assert_int_equal(scopes->len, 2);
    assert_string_equal(g_array_index(scopes, Scope, 0).function, "touch");
    assert_int_equal(g_array_index(scopes, Scope, 1).position.line, CALL_LINE);

    const Symbol *symbol = DEBUGGEE(find_symbol, frame.symbol);
    assert_ptr_equal(symbol, DEBUGGEE(symbol_at, frame.pc));
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    DEBUGGEE(find_functions, "ns::inspect", functions);
    assert_int_equal(functions->len, 1);
    assert_ptr_equal(functions->pdata[0], DEBUGGEE(function_at, frame.pc));

    LIST(rows, LineRow);
    DEBUGGEE(line_rows, symbol->start, symbol->start + symbol->size, rows);
    assert_int_equal(g_array_index(rows, LineRow, 0).start, symbol->start);
    assert_int_equal(g_array_index(rows, LineRow, rows->len - 1).position.line, CALL_LINE + 1);

    uint8_t byte = 0;
    assert_int_equal(DEBUGGEE(read, frame.pc, &byte, 1), 1);
    assert_int_not_equal(byte, 0xcc);
    assert_int_equal(DEBUGGEE(read, 8, &byte, 1), 0);
    assert_int_equal(DEBUGGEE(read, UINT64_MAX, &byte, 1), 0);
}

TEST(test_types_and_the_whole_object) {
    Value pointer = DEBUGGEE(frame_variable, the.arena, the.thread, INSPECT_FRAME, "base");
    Value base = {.type = DEBUGGEE(type_target, pointer.type), .in_memory = true};
    DEBUGGEE(read, pointer.address, &base.address, sizeof base.address);
    assert_ptr_equal(base.type, DEBUGGEE(find_type, "Base"));

    Value box = DEBUGGEE(dynamic_value, base);
    assert_string_equal(box.type->name, "Box<double>");
    assert_int_equal(box.address,
                     DEBUGGEE(frame_variable, the.arena, the.thread, MAIN_FRAME, "box").address);
    assert_int_equal(DEBUGGEE(type_alignment, box.type), 32);
    assert_int_equal(DEBUGGEE(type_argument, box.type, 0)->kind, TYPE_FLOAT);
    assert_ptr_equal(DEBUGGEE(local_type, frame_at(MAIN_FRAME).pc, "box"), box.type);

    uint32_t count = 0;
    const Member *members = DEBUGGEE(type_members, box.type, &count);
    assert_int_equal(count, 6);
    assert_true(members[1].is_base);
    assert_int_equal(box.address + members[1].offset, base.address);
    const Member *low = &members[3];
    Value field = {NULL, low->type,       true,         box.address + low->offset,
                   NULL, low->bit_offset, low->bit_size};
    assert_string_equal(DEBUGGEE(describe, the.arena, "low", field).value, "-2");
    assert_int_equal(DEBUGGEE(type_enumerators, members[5].type, &count)[1].value, 200);
    assert_non_null(DEBUGGEE(frame_variable, the.arena, the.thread, 0, "absent").error);
}

TEST(test_children_come_by_page) {
    Variable many = evaluated("many");
    assert_int_equal(many.child_count, 100000);
    LIST(page, Variable);
    TARGET(children, the.arena, many.handle, 99998, 256, page);
    assert_int_equal(page->len, 2);
    assert_string_equal(g_array_index(page, Variable, 1).name, "[99999]");
}

TEST(test_expressions_and_assignment) {
    assert_string_equal(evaluated("local-1").value, "40");
    assert_string_equal(evaluated("-local").hex, "0xffffffd7");
    assert_true(evaluated("absent + 1").unavailable);
    assert_contains(evaluated("absent + 1").value, "undeclared identifier");

    static const char *const changes[][3] = {
        {"local", "local * 2", "82"}, {"big", "~0UL", "18446744073709551615"},
        {"box.item", "1.5", "1.5"},   {"box.low", "1", "1"},
        {"box.colour", "red", "red"}, {"box.colour", "green", "green"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
        g_autoptr(GError) error = NULL;
        if (!TARGET(assign, evaluated(changes[i][0]).handle, changes[i][1], &error)) {
            fail_msg("%s: %s", changes[i][0], error->message);
        }
        assert_string_equal(evaluated(changes[i][0]).value, changes[i][2]);
    }
    assert_string_equal(evaluated("box.high").value, "33");
    assert_false(TARGET(assign, evaluated("local").handle, "absent", NULL));
    assert_false(TARGET(assign, evaluated("local + 1").handle, "3", NULL));
    assert_false(TARGET(assign, evaluated("box").handle, "3", NULL));
}

TEST(test_the_c_librarys_debug_info_is_read_on_request) {
    NativeFrame before = frame_at(MAIN_FRAME + 1);
    assert_true(before.in_system_module);
    assert_null(before.position.file);
    assert_true(TARGET(load_symbols, &before));
    assert_non_null(frame_at(MAIN_FRAME + 1).position.file);
    assert_false(TARGET(load_symbols, &before));
}

TEST(test_a_watched_local_ends_with_its_function) {
    BreakpointSpec spec = {BREAK_ON_WRITE, "local"};
    assert_true(TARGET(breakpoint_insert, &spec, &(Motion){0, the.thread, INSPECT_FRAME}, NULL));
    TargetEvent event = go(MOTION_CONTINUE);
    assert_int_equal(event.stop.reason, STOP_WATCHPOINT);
    assert_string_equal(event.stop.description, "local changed from 82 to 83");
    assert_int_equal(go(MOTION_CONTINUE).stop.reason, STOP_EXIT);
    assert_contains(the.warnings->str, "local is no longer watched");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_code_is_described_and_reads_without_its_breakpoint),
        cmocka_unit_test(test_types_and_the_whole_object),
        cmocka_unit_test(test_children_come_by_page),
        cmocka_unit_test(test_expressions_and_assignment),
        cmocka_unit_test(test_the_c_librarys_debug_info_is_read_on_request),
        cmocka_unit_test(test_a_watched_local_ends_with_its_function),
    };
    return cmocka_run_group_tests(tests, start, finish);
}
