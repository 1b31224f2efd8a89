/* cmocka with the headers that it needs, and what every unit test may want. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>

/* cmocka's macro would hide ltui's function of that name; use fail_msg. */
#undef fail
#undef fail_msg
#define fail_msg(...) (print_error(__VA_ARGS__), print_error("\n"), _fail(__FILE__, __LINE__))

#define TEST(name) static void name(G_GNUC_UNUSED void **state)

void assert_contains(const char *text, const char *part);
