/* The LLDB target and the program that it serves, on one really compiled program that stays
 * stopped. */
#include "unit.h"

#include "lldb/lldb_target.h"
#include "program/dwarf/type_names.h"
#include "program/expressions/evaluate.h"
#include "program/program.h"
#include "program/stacks/stack.h"
#include "program/stacks/variables.h"
#include "program/values/inspector.h"
#include "program/values/summary.h"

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
    char *file;
    Options options;
    Launch launch;
    TargetSetup setup;
    GString *warnings;
    Arena *arena;
    Target *target;
    Program *program;
    ThreadId thread;
    TargetBreakpointId breakpoint;
} the;

#define TARGET(operation, ...) the.target->ops->operation(the.target, __VA_ARGS__)
#define READER (&(ValueReader){the.program, the.arena})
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
    the.file = g_build_filename(the.folder, "subject", NULL);
    char *compile[] = {LTUI_CLANG, "-g", the.source, "-o", the.file, NULL};
    assert_true(g_file_set_contents(the.source, SOURCE, -1, NULL));
    assert_true(
        g_spawn_sync(NULL, compile, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, NULL, NULL));

    static char *arguments[] = {"ltui", NULL, NULL};
    arguments[1] = the.file;
    assert_true(options_parse(&the.options, 2, arguments, NULL));
    the.warnings = g_string_new("");
    the.arena = arena_new();
    the.setup = (TargetSetup){&the.options, NULL, -1, progress_new(NULL, NULL), note_warning};
    the.launch = (Launch){.program = the.options.program, .arguments = the.options.arguments};
    the.setup.launch = &the.launch;
    the.target = lldb_target_new(&the.setup);
    assert_true(TARGET(open, NULL));
    the.program = the.target->ops->program(the.target);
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
    char *paths[] = {the.source, the.file, the.folder};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_remove(paths[i]);
        g_free(paths[i]);
    }
    return 0;
}

static NativeFrame frame_at(uint32_t index) {
    NativeFrame frame;
    assert_true(program_native_frame(the.program, the.thread, index, &frame));
    return frame;
}

static Value evaluated(const char *text) {
    Bindings bindings = {*READER};
    assert_true(program_frame(the.program, the.thread, INSPECT_FRAME, &bindings.frame));
    return evaluate(&bindings, expression_parse(the.arena, text, NULL));
}

static const char *shown(Value value) {
    return summary_of(READER, value, SUMMARY_BRIEF).text;
}

TEST(test_code_is_described_and_reads_without_its_breakpoint) {
    NativeFrame frame = frame_at(INSPECT_FRAME);
    assert_string_equal(frame.name, "ns::inspect");
    assert_int_equal(frame.pc, frame_at(0).pc);

    uint32_t count = 0;
    const Scope *scopes = program_scopes_at(the.program, frame.pc, &count);
    assert_int_equal(count, 2);
    assert_string_equal(scopes[0].function, "touch");
    assert_int_equal(scopes[1].position.line, CALL_LINE);

    const Symbol *symbol = program_find_symbol(the.program, frame.symbol);
    assert_ptr_equal(symbol, program_symbol_at(the.program, frame.pc));
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    program_find_functions(the.program, "ns::inspect", functions);
    assert_int_equal(functions->len, 1);
    assert_ptr_equal(functions->pdata[0], program_function_at(the.program, frame.pc));

    LIST(rows, LineRow);
    program_line_rows(the.program, symbol->start, symbol->start + symbol->size, rows);
    assert_int_equal(g_array_index(rows, LineRow, 0).start, symbol->start);
    assert_int_equal(g_array_index(rows, LineRow, rows->len - 1).position.line, CALL_LINE + 1);

    uint8_t byte = 0;
    assert_int_equal(program_read(the.program, frame.pc, &byte, 1), 1);
    assert_int_not_equal(byte, 0xcc);
    assert_int_equal(program_read(the.program, 8, &byte, 1), 0);
    assert_int_equal(program_read(the.program, UINT64_MAX, &byte, 1), 0);
}

TEST(test_types_and_the_whole_object) {
    Value pointer =
        program_frame_variable(the.program, the.arena, the.thread, INSPECT_FRAME, "base");
    Value base = value_pointee(READER, pointer);
    assert_true(type_equal(base.type, program_find_type(the.program, "Base")));

    Value box = value_dynamic(READER, base);
    assert_string_equal(type_name(box.type), "Box<double>");
    assert_int_equal(
        box.address,
        program_frame_variable(the.program, the.arena, the.thread, MAIN_FRAME, "box").address);
    assert_int_equal(type_alignment(box.type), 32);
    assert_int_equal(type_argument(box.type, 0)->kind, TYPE_FLOAT);
    assert_ptr_equal(program_local_type(the.program, frame_at(MAIN_FRAME).pc, "box"), box.type);

    uint32_t count = 0;
    const Member *members = type_members(box.type, &count);
    assert_int_equal(count, 6);
    assert_true(members[1].is_base);
    assert_int_equal(box.address + members[1].offset, base.address);
    assert_string_equal(shown(value_of_member(READER, box, &members[3])), "-2");
    assert_int_equal(type_enumerators(members[5].type, &count)[1].value, 200);
    assert_non_null(program_frame_variable(the.program, the.arena, the.thread, 0, "absent").error);
}

TEST(test_children_come_by_page) {
    Inspector *inspector = inspector_new();
    Variable many = inspector_describe(inspector, READER, &(NamedValue){"many", evaluated("many")});
    assert_int_equal(many.child_count, 100000);
    LIST(page, Variable);
    inspector_children(inspector, many.handle, 99998, 256, page);
    assert_int_equal(page->len, 2);
    assert_string_equal(g_array_index(page, Variable, 1).name, "[99999]");
    inspector_free(inspector);
}

static char *random_expression(GRand *random, int depth) {
    static const char *const operands[] = {
        "local", "big", "box.low",     "box.high", "base->id",     "(int)box.colour", "many[2]",
        "3",     "7u",  "0x1ffffffff", "'a'",      "(short)70000", "(&box)->low"};
    static const char *const prefixes[] = {"", "", "", "- ", "~", "!"};
    static const char *const operators[] = {"+",  "-",  "*",  "&",  "|",     "^",     "==",    "!=",
                                            "<=", ">=", "&&", "||", "/ 5 +", "% 3 -", ">> 2 |"};
#define PICK(words) (words)[g_rand_int_range(random, 0, G_N_ELEMENTS(words))]
    if (depth == 0) {
        return g_strdup(PICK(operands));
    }
    g_autofree char *left = random_expression(random, g_rand_int_range(random, 0, depth));
    g_autofree char *right = random_expression(random, depth - 1);
    return g_strdup_printf(g_rand_boolean(random) ? "%s(%s %s (%s))" : "%s%s %s +%s",
                           PICK(prefixes), left, PICK(operators), right);
}

TEST(test_expressions_come_to_what_the_compiler_makes_of_them) {
    /* LLDB 19 promotes an enum to unsigned, so the random ones cast it. */
    assert_string_equal(shown(evaluated("-box.colour")), "-200");
    g_autoptr(GRand) random = g_rand_new_with_seed(17);
    for (int round = 0; round < 150; round++) {
        g_autofree char *made = random_expression(random, 3);
        g_autoptr(GString) text = g_string_new(made);
        g_string_replace(text, "++", "+ +", 0);
        const char *own = shown(evaluated(text->str));
        const char *theirs =
            shown(TARGET(evaluate, the.arena, the.thread, INSPECT_FRAME, text->str).value);
        if ((!g_str_equal(own, theirs) && !strstr(theirs, "chained comparison")) || *own == '<') {
            fail_msg("%s is %s, not %s", text->str, theirs, own);
        }
    }
}

TEST(test_a_write_shows_at_once) {
    Value local = evaluated("local");
    assert_true(TARGET(write, &local, &(int){82}, sizeof(int), NULL));
    assert_string_equal(shown(evaluated("local")), "82");
    assert_contains(TARGET(evaluate, the.arena, the.thread, 0, "absent + 1").value.error,
                    "undeclared identifier");
}

/* As a fiber's would be. */
TEST(test_a_stack_can_begin_at_saved_registers) {
    Frame caller;
    assert_true(program_frame(the.program, the.thread, MAIN_FRAME, &caller));
    StackId stack = program_add_stack(the.program, &caller.registers);
    NativeFrame frame;
    for (uint32_t i = 0; i < 3; i++) {
        assert_true(program_native_frame(the.program, stack, i, &frame));
        assert_int_equal(frame.pc, frame_at(MAIN_FRAME + i).pc);
    }
    Value box = program_frame_variable(the.program, the.arena, stack, 0, "box");
    assert_string_equal(shown(value_member(READER, box, "high")), "33");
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

/* With an argument, it runs what needs the C library's debug info. */
int main(int argc, G_GNUC_UNUSED char **argv) {
    const struct CMUnitTest with_symbols[] = {
        cmocka_unit_test(test_the_c_librarys_debug_info_is_read_on_request),
    };
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_code_is_described_and_reads_without_its_breakpoint),
        cmocka_unit_test(test_types_and_the_whole_object),
        cmocka_unit_test(test_children_come_by_page),
        cmocka_unit_test(test_expressions_come_to_what_the_compiler_makes_of_them),
        cmocka_unit_test(test_a_write_shows_at_once),
        cmocka_unit_test(test_a_stack_can_begin_at_saved_registers),
        cmocka_unit_test(test_a_watched_local_ends_with_its_function),
    };
    return argc > 1 ? cmocka_run_group_tests(with_symbols, start, finish)
                    : cmocka_run_group_tests(tests, start, finish);
}
