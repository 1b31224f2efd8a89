#include "coroutine_checks.h"
#include "unit.h"

#include "coroutine/functions/protocol.h"

static void assert_clone(const char *symbol, CloneKind kind, const char *ramp, bool is_fragment) {
    CloneName name = symbol_parse(symbol);
    g_autofree char *found = g_strndup(name.ramp, name.ramp_length);
    assert_int_equal(name.kind, kind);
    assert_string_equal(found, ramp);
    assert_int_equal(name.is_fragment, is_fragment);
}

TEST(a_clone_names_its_ramp) {
    assert_clone("_Z4leafv.resume", CLONE_RESUME, "_Z4leafv", false);
    assert_clone("_Z4leafv.cleanup.llvm.42", CLONE_CLEANUP, "_Z4leafv", false);
    assert_clone("_Z4leafv.resumed", CLONE_NONE, "_Z4leafv", false);
    assert_clone("_Z3cfnPZ3cfnvE13_Z3cfnv.Frame.actor.cold", CLONE_ACTOR, "_Z3cfnv", true);
    assert_clone("_ZN2ns2stEPNS_18_ZN2nsL2stEi.FrameE.destroy", CLONE_DESTROY, "_ZN2nsL2stEi",
                 false);
    assert_clone("in_c.actor.lto_priv.0", CLONE_ACTOR, "in_c", false);
}

static void assert_name(const char *symbol, const char *expected, const char *last_word) {
    g_autofree char *name = symbol_source_name(symbol);
    const char *word = name_last_word(name);
    assert_string_equal(name, expected);
    assert_string_equal(word, last_word);
}

TEST(names_are_as_written) {
    assert_name("_ZN2ns1S4methEi", "ns::S::meth", "meth");
    assert_name("_ZN2ns2tpIiEE4taskIT_ES2_", "ns::tp<int>", "tp");
    assert_name("_Z9read_lineB5cxx11v", "read_line", "read_line");
    assert_name("_ZZ4mainENK3$_0clEi", "main::<lambda>", "operator");
    assert_name("_ZZ5serveiENKUlvE_clEv", "serve::<lambda>", "operator");
    assert_name("_ZN3libL4waitI?", "lib::wait", "wait");
    assert_name("_ZN12_GLOBAL__N_14waitI?", "(anonymous namespace)::wait", "wait");
    assert_name("_ZNK4UnitclEv", "Unit::operator()", "operator");
    assert_name("_ZZN3lib4Lazy5startI?", "lib::Lazy::start::<lambda>", "operator");
}

TEST(the_compilers_own_calls_are_known_by_either_name) {
    assert_int_equal(protocol_of("Park::await_suspend"), PROTOCOL_SUSPEND);
    assert_int_equal(protocol_of("_ZNK4Park12await_resumeEv.isra.0"), PROTOCOL_RESUME);
    assert_int_equal(protocol_of("await_transform<int>"), PROTOCOL_PREPARE);
    assert_int_equal(protocol_of("app::await_ready_signal"), PROTOCOL_NONE);
    assert_int_equal(protocol_of("_Z18await_ready_signalv"), PROTOCOL_NONE);
}

/* In the text, `@` stands before the position and `^` before the point that it should match. */
static void assert_match(const char *marked, MatchKind kind) {
    g_autoptr(GString) text = g_string_new("void f() { ");
    uint32_t position = 0;
    uint32_t point = 0;
    for (const char *at = marked; *at; at++) {
        if (*at == '@' || *at == '^') {
            *(*at == '@' ? &position : &point) = (uint32_t)text->len + 1;
        } else {
            g_string_append_c(text, *at);
        }
    }
    g_string_append(text, " }");
    g_autoptr(Source) source = source_from_text("a.cpp", text->str, text->len);
    g_autoptr(Arena) arena = arena_new();
    FunctionBody body;
    assert_true(source_function_body(source, 1, 0, &body));
    Match match = keywords_match(keywords_read(arena, source, body), 1, position);
    assert_int_equal(match.kind, kind);
    assert_int_equal(match.token ? match.token->column : 0, point);
}

TEST(a_position_finds_its_keyword) {
    assert_match("^co_await f(co_await g()@);", MATCH_OPERAND);
    assert_match("co_await f(^co_await g(@));", MATCH_OPERAND);
    assert_match("^co_await *a.b<c, d>(@) + co_await e;", MATCH_OPERAND);
    assert_match("^co_yield a + @b;", MATCH_OPERAND);
    assert_match("co_await a + @1;", MATCH_NONE);
    assert_match("co_await f(^@WAIT(1));", MATCH_NAME);
    assert_match("@CHECK(1 == ^co_await f());", MATCH_ARGUMENT);
}

TEST(the_frame_is_followed_through_registers_and_the_stack) {
    const Architecture *x86 = &ARCHITECTURE_X86_64;
    /* push %rbx; lea 16(%rdi),%rbx; call .; ret */
    const uint8_t moved[] = {0x53, 0x48, 0x8d, 0x5f, 0x10, 0xe8, 0, 0, 0, 0, 0xc3};
    Home home = last_home_in(x86, moved, sizeof moved);
    assert_string_equal(x86->registers[home.base], "rbx");
    assert_int_equal(home.offset, -16);

    /* push %rdi; sub $24,%rsp; xor %edi,%edi; ret */
    const uint8_t spilled[] = {0x57, 0x48, 0x83, 0xec, 0x18, 0x31, 0xff, 0xc3};
    home = last_home_in(x86, spilled, sizeof spilled);
    assert_true(home.base == (int)x86->stack_pointer && home.offset == 24 && home.in_memory);

    /* test %eax,%eax; je .+4; xor %edi,%edi; ret */
    const uint8_t lost_on_one_path[] = {0x85, 0xc0, 0x74, 0x02, 0x31, 0xff, 0xc3};
    assert_int_equal(last_home_in(x86, lost_on_one_path, sizeof lost_on_one_path).base,
                     REGISTER_NONE);
}

static char *random_text(GRand *dice, const char *start, const char *const *pieces, int count) {
    GString *text = g_string_new(start);
    for (int length = g_rand_int_range(dice, 0, 40); length > 0; length--) {
        g_string_append(text, pieces[g_rand_int_range(dice, 0, count)]);
    }
    return g_string_free(text, FALSE);
}

TEST(random_input_breaks_nothing) {
    static const char *const symbols[] = {"_Z", "N", "Z",      "4leaf",  "13", "9",
                                          "E",  "v", ".Frame", ".actor", ".",  "$_0"};
    static const char *const tokens[] = {"co_await ", "co_yield ", "a", "(", ")",       "{",
                                         "}",         "<",         ">", ";", ",",       "\n",
                                         "for ",      "case ",     ":", "+", "\n#if\n", "[]"};
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    for (int round = 0; round < 1000; round++) {
        g_autofree char *symbol = random_text(dice, "", symbols, G_N_ELEMENTS(symbols));
        check_symbol(symbol);
        g_autofree char *body = random_text(dice, "void f() {", tokens, G_N_ELEMENTS(tokens));
        g_autofree char *text = g_strconcat(body, "}}}", NULL);
        check_keywords(text, strlen(text));
        uint8_t code[96];
        for (size_t i = 0; i < sizeof code; i++) {
            code[i] = (uint8_t)g_rand_int(dice);
        }
        last_home_in(&ARCHITECTURE_X86_64, code, sizeof code);
        last_home_in(&ARCHITECTURE_AARCH64, code, sizeof code);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_clone_names_its_ramp),
        cmocka_unit_test(names_are_as_written),
        cmocka_unit_test(the_compilers_own_calls_are_known_by_either_name),
        cmocka_unit_test(a_position_finds_its_keyword),
        cmocka_unit_test(the_frame_is_followed_through_registers_and_the_stack),
        cmocka_unit_test(random_input_breaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
