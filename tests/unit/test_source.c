/* Lines, tokens, function bodies and suspension points. */
#include "source_checks.h"
#include "unit.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static Source *source_of(const char *name, const char *text) {
    return source_from_text(name, text, strlen(text));
}

/* Each token that is no identifier or punctuation, as a letter for its kind and its <text>. */
static void assert_tokens(const char *name, const char *text, const char *expected) {
    g_autoptr(Source) source = source_of(name, text);
    g_autoptr(GString) seen = g_string_new("");
    uint32_t count = 0;
    const Token *tokens = source_tokens(source, &count);
    for (const Token *token = tokens; token < tokens + count; token++) {
        if (token->kind > TOKEN_PUNCTUATION) {
            g_string_append_printf(seen, "%c<%.*s>", "  ktnscpl!"[token->kind], (int)token->length,
                                   source_token_text(source, token));
        }
    }
    assert_string_equal(seen->str, expected);
}

TEST(cpp_is_cut_into_tokens) {
    assert_tokens("a.cpp", "int x = 1'000 + 0x1p-3 - 1e+5 + .5f+0xe+1;",
                  "t<int>n<1'000>n<0x1p-3>n<1e+5>n<.5f>n<0xe>n<1>");
    assert_tokens("a.cpp", "u8R\"x(co_await )\" \n)x\" L'\\'' \"\\\"//\" co_yield",
                  "s<u8R\"x(co_await )\" >s<)x\">s<L'\\''>s<\"\\\"//\">!<co_yield>");
    assert_tokens("a.cpp", "/* /* co_await */ co_await // a \\\r\nco_await\r\noperator co_await",
                  "c</* /* co_await */>!<co_await>c<// a \\>c<co_await>k<operator>k<co_await>");
    assert_tokens("a.cpp", " # define A \"//\" \\\n co_await /* c */ b\nreturn # if",
                  "p<# define A \"//\" \\>p< co_await >c</* c */>p<b>k<return>k<if>");
    assert_tokens("a.cpp", "#if 0\nit's\n#if A\n#else\n#endif\n#else\nco_await\n#endif",
                  "p<#if 0>c<it's>c<#if A>c<#else>c<#endif>p<#else>!<co_await>p<#endif>");
    assert_tokens("a.cpp", "\"never closed\nint", "s<\"never closed>t<int>");
}

TEST(other_languages_are_cut_into_tokens) {
    assert_tokens("a.c", "class co_await _Bool", "t<_Bool>");
    assert_tokens("a.rs", "&'a 'b' 'é' '\\'' b'\"' r#\"\"a\"\"# r#await 'static",
                  "l<'a>s<'b'>s<'é'>s<'\\''>s<b'\"'>s<r#\"\"a\"\"#>l<'static>");
    assert_tokens("a.rs", "/* /* */ .await */ x.0.await; 1..2 1usize-1 \"a\nb\" y.\n await await",
                  "c</* /* */ .await */>n<0>!<await>n<1>n<2>n<1usize>n<1>s<\"a>s<b\">!<await>"
                  "k<await>");
    assert_tokens("a.chpl", "proc 1..#n 'a\"' \"\"\"x\n\"y\"\"\" /* /* */ */ real",
                  "k<proc>n<1>s<'a\"'>s<\"\"\"x>s<\"y\"\"\">c</* /* */ */>t<real>");
    assert_tokens("Makefile", "if 1", "");
    assert_tokens("A.CPP", "class", "k<class>");
    assert_tokens("/usr/include/c++/12/coroutine", "class", "k<class>");
}

static void assert_line(const Source *source, uint32_t line, const char *expected) {
    size_t length = 0;
    const char *text = source_line(source, line, &length);
    assert_int_equal(length, strlen(expected));
    assert_memory_equal(text, expected, length);
}

TEST(files_as_people_save_them_read_alike) {
    const char *texts[] = {
        "a\n\n\t/*日\xff*/ co_await b\n",
        "a\n\n\t/*日\xff*/ co_await b",
        "a\r\n\r\n\t/*日\xff*/ co_await b\r\n",
        "a\r\r\t/*日\xff*/ co_await b\r",
        ("\xef\xbb\xbf"
         "a\r\n\n\t/*日\xff*/ co_await b\n"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(Source) source = source_of("a.cpp", texts[i]);
        assert_int_equal(source_line_count(source), 3);
        assert_line(source, 1, "a");
        assert_line(source, 2, "");
        assert_line(source, 3, "\t/*日\xff*/ co_await b");
        assert_null(source_token_at(source, 3, 10));
        assert_int_equal(source_token_at(source, 3, 11)->kind, TOKEN_SUSPENSION);
        uint32_t count = 0;
        assert_int_equal(source_line_tokens(source, 3, &count)->kind, TOKEN_COMMENT);
        assert_int_equal(count, 3);
    }
}

TEST(a_very_long_line_keeps_its_columns) {
    g_autofree char *filler = g_strnfill(3000000, '(');
    g_autofree char *text = g_strconcat(filler, "co_await", NULL);
    g_autoptr(Source) source = source_of("a.cpp", text);
    assert_int_equal(source_token_at(source, 1, 3000001)->kind, TOKEN_SUSPENSION);
}

static void assert_refused(const char *path, const char *reason) {
    g_autoptr(GError) error = NULL;
    assert_null(source_load(path, &error));
    assert_contains(error->message, path);
    assert_contains(error->message, reason);
}

TEST(what_is_no_source_file_is_refused) {
    g_autofree char *folder = g_dir_make_tmp("ltui-XXXXXX", NULL);
    g_autofree char *path = g_build_filename(folder, "a.c", NULL);
    assert_refused(path, "No such file");
    assert_refused(folder, "a folder");
    assert_refused("/dev/zero", "a device");
    assert_int_equal(mkfifo(path, 0600), 0);
    assert_refused(path, "a pipe");
    g_unlink(path);

    assert_true(g_file_set_contents(path, "int a;\n", -1, NULL));
    g_autoptr(Source) source = source_load(path, NULL);
    assert_false(source_is_stale(source));
    assert_int_equal(truncate(path, 2LL << 30), 0);
    assert_true(source_is_stale(source));
    assert_refused(path, "64 MiB");
    g_unlink(path);
    g_rmdir(folder);
}

/* `@` stands at the declaration, and the word after each of its own suspension points is `own`. */
static void assert_own_points(const char *name, const char *marked) {
    g_autofree char *text = g_strdelimit(g_strdup(marked), "@", ' ');
    g_autoptr(Source) positions = source_of(name, marked);
    g_autoptr(Source) source = source_of(name, text);
    uint32_t count = 0;
    const Token *tokens = source_tokens(positions, &count);
    g_autoptr(GArray) expected = g_array_new(false, false, sizeof(SuspensionPoint));
    FunctionBody body = {0};
    for (const Token *token = tokens; token < tokens + count; token++) {
        if (source_token_is(positions, token, "@")) {
            if (!source_function_body(source, token->line, token->column, &body)) {
                fail_msg("no body in: %s", marked);
            }
        } else if (source_token_is(positions, token, "own")) {
            const Token *keyword = token[-1].kind == TOKEN_SUSPENSION ? token - 1 : token + 2;
            SuspensionPoint point = {keyword->line, keyword->column};
            g_array_append_val(expected, point);
        }
    }
    g_autoptr(GArray) points = source_suspension_points(source, &body);
    if (points->len != expected->len) {
        fail_msg("%u points in: %s", points->len, marked);
    }
    assert_memory_equal(points->data, expected->data, points->len * sizeof(SuspensionPoint));
    for (guint i = 0; i < points->len; i++) {
        SuspensionPoint point = g_array_index(points, SuspensionPoint, i);
        FunctionBody around;
        assert_true(source_enclosing_body(source, point.line, point.column, &around));
        assert_ptr_equal(around.open, body.open);
    }
}

TEST(a_cpp_function_has_only_its_own_points) {
    const char *cases[] = {
        "T @f() { co_await own; if (a[0]) { co_yield own; } } T g() { co_await x; }",
        "T @f() { auto g = [&, a = co_await own](int) mutable -> T<A, B> { co_await x; }; }",
        "T @f() { run([] { co_await x; }, co_await own); int a[2]{co_await own}; }",
        "T f() { co_await x; run(@[&]<class A = int>(A) -> T { co_await own; }); }",
        "T @f() { for (auto &[a, b] : c) { co_await own; } if (a) [[likely]] { co_await own; } }",
        "T @f() { auto &[a, b] = T{co_await own}; EACH(a) { co_await own; } }",
        "T @f() { struct S : public B<1> { T g() { co_await x; } }; struct S s = {co_await own}; }",
        ("namespace a::b { template <class T = int, int N = (1 > 2)>\nT<V<int>> S<T>::\n@f(\n"
         "T a = {}, F b = [] { co_await x; }) const noexcept(N < 2)\n{\n co_await own;\n}}"),
        "struct alignas(8) S : B<decltype(g())> { public: T @operator()() { co_await own; } };",
        "struct S { bool operator<(S) const; T @operator[](int) { co_await own; } };",
        "struct S { int a = 1; S &operator=(S) = default; T @operator<<(S) { co_await own; } };",
        "@S::S() : a{1}, b<T>{2}, c(3) { co_await own; }",
        "MACRO(a)\nextern \"C\" { struct S *@f(void) try { co_await own; } catch (...) {} }",
        "T @f() try { [] { co_await x; }; } /**/ catch (A) {} catch (...) { co_await own; }",
        "auto g = @[](int a) -> T { co_await own; };",
        "auto g = [] {}; T @f() { co_await own; }",
        "template <class A> T @f(A a) requires requires(A b) { b.c; } { co_await own; }",
        "T @f() {\n#if A\nif (a) {\n#else\nif (b) {\n#endif\nco_await own; }\n}\nT g() {}",
        "#ifdef A\nT f() { co_await x; }\n#else\nT @f() { co_await own; }\n#endif",
        "T @f() { g(\"}\", '}'); /* } */ if (a < b) { co_await own; } }",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_own_points("a.cpp", cases[i]);
    }
}

TEST(a_rust_function_has_only_its_own_points) {
    const char *cases[] = {
        "async @fn f<'a>(a: [u8; 2]) -> R<'a> where A: Fn() { own.await; async { x.await }; }",
        "@async fn f() { spawn(async move { x.await }); if a || b { own.await } }",
        "async fn f() { x.await; spawn(@async move { own.await; |a| async { x.await } }); }",
        "@async fn f() { g(async |a, b| x.await, own.await); async fn h() { x.await } }",
        "@async fn f() { match a { | A | B => { own.await } C | D => { own.await } } }",
        "@async fn f() { select! { a = b => { own.await } } let c: fn() = d; { own.await } }",
        "fn f() { g(@async move |a| -> R { own.await }) }",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_own_points("a.rs", cases[i]);
    }
}

TEST(a_body_is_found_from_its_line_alone) {
    g_autoptr(Source) c = source_of("a.c", "int f(void);\nstatic int\ng(void)\n{\n}\nint h() {\n");
    FunctionBody body;
    assert_false(source_function_body(c, 1, 0, &body));
    assert_true(source_function_body(c, 3, 0, &body));
    assert_int_equal(body.open->line, 4);
    assert_int_equal(body.close->line, 5);
    assert_false(source_function_body(c, 6, 0, &body));
    assert_false(source_enclosing_body(c, 1, 0, &body));

    g_autoptr(Source) chapel = source_of("a.chpl", "module M {\nproc f(x) {\nif x {\n}\n}\n}");
    assert_true(source_enclosing_body(chapel, 4, 0, &body));
    assert_int_equal(body.close->line, 5);
}

TEST(random_text_keeps_every_invariant) {
    const char *pieces[] = {
        "{",    "}",     "(",      ")",        "[",        "]",        "\"",     "'",     "\\",
        "\n",   "\r\n",  "\r",     " ",        "/*",       "*/",       "//",     "R\"",   "r#",
        "#",    "#if 0", "#if",    "#else",    "#endif",   "co_await", ".await", "async", "|",
        "fn f", "f()",   "struct", "proc",     "operator", "1e",       "-",      ";",     ",",
        "<",    ">",     "=",      ":",        "\xff",     "\"\"\"",   " var ",  " for ", " in ",
        " do ", "..",    " x ",    " record ", " proc ",
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 3000; round++) {
        g_autoptr(GString) text = g_string_new("");
        for (int i = g_rand_int_range(random, 0, 60); i > 0; i--) {
            g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        }
        check_in_every_language(text->str, text->len);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cpp_is_cut_into_tokens),
        cmocka_unit_test(other_languages_are_cut_into_tokens),
        cmocka_unit_test(files_as_people_save_them_read_alike),
        cmocka_unit_test(a_very_long_line_keeps_its_columns),
        cmocka_unit_test(what_is_no_source_file_is_refused),
        cmocka_unit_test(a_cpp_function_has_only_its_own_points),
        cmocka_unit_test(a_rust_function_has_only_its_own_points),
        cmocka_unit_test(a_body_is_found_from_its_line_alone),
        cmocka_unit_test(random_text_keeps_every_invariant),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
