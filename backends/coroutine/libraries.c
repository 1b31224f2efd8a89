#include "coroutine/libraries.h"

#include "base/intern.h"
#include "program/dwarf/units.h"

#include <glib.h>
#include <string.h>

static const MemberException member_exceptions[] = {
    {"*asio::detail::awaitable_frame<*", "top_of_stack_", NULL},
    {"cppcoro::detail::shared_task_promise_base", "m_waiters",
     "cppcoro::detail::shared_task_waiter"},
    {"folly::coro::detail::TaskPromiseBase", "scopeExit_", NULL},
    /* libstdc++'s std::generator: the innermost and the outermost of a nest. */
    {"std::__gen::*::_Bottom_frame", "_M_top", NULL},
    {"std::__gen::*::_Frame", "_M_bottom", NULL},
};

/* The first that matches counts. */
static const Carrier carriers[] = {
    {"*4asio*co_spawn_entry_point*parallel_group_op_handler*awaitable_*handler*",
     CARRIES_SHARED_CHAIN, "handler", "top_of_stack_"},
    {"*4asio*co_spawn_entry_point*awaitable_handler*", CARRIES_CHAIN, "handler", "top_of_stack_"},
    {"*4asio*co_spawn_entry_point*awaitable_async_op_handler*", CARRIES_CHAIN, "handler",
     "top_of_stack_"},
};

const char *library_operation(const char *function) {
    static const char starter[] = "::initiate_";
    const char *arguments =
        strstr(function, "asio::async_result<") ? strstr(function, "::initiate<") : NULL;
    const char *name = arguments ? strstr(arguments, starter) : NULL;
    if (!name) {
        return NULL;
    }
    name += strlen(starter);
    g_autofree char *operation = g_strndup(name, strcspn(name, "<>, "));
    /* Asio has a starter for each overload. */
    g_auto(GStrv) parts = g_regex_split_simple(
        "_(delim|match|expr|dynbuf|streambuf|buffer_sequence)", operation, G_REGEX_RAW, 0);
    return parts[0] ? intern(parts[0]) : NULL;
}

const MemberException *library_member_exception(const char *owner, const char *member) {
    for (size_t i = 0; i < G_N_ELEMENTS(member_exceptions); i++) {
        const MemberException *exception = &member_exceptions[i];
        if (strcmp(exception->member, member) == 0 &&
            g_pattern_match_simple(exception->owner, owner)) {
            return exception;
        }
    }
    return NULL;
}

bool library_is_detached(const char *symbol) {
    return g_pattern_match_simple("*4asio*co_spawn_entry_point*16detached_handler*", symbol);
}

bool library_calls_back(const char *symbol) {
    return g_pattern_match_simple("*4asio*co_spawn_entry_point*", symbol);
}

const Carrier *library_carrier(const char *symbol) {
    for (size_t i = 0; i < G_N_ELEMENTS(carriers); i++) {
        if (g_pattern_match_simple(carriers[i].symbol, symbol)) {
            return &carriers[i];
        }
    }
    return NULL;
}

bool library_is_blocking_wait(const char *function) {
    static const char *const words[] = {"syncwait",
                                        "syncawait",
                                        "blockingwait",
                                        "blockon",
                                        "cobalt::run",
                                        "::runmain",
                                        "std::basicfuture",
                                        "statebasev2::wait",
                                        "assocsubstate::wait",
                                        "futures::detail::wait"};
    static const char *const methods[] = {"future::get",  "future::wait", "result::get",
                                          "result::wait", "task::get",    "task::wait"};
    g_autofree char *name = name_without_arguments(function ? function : "");
    g_autoptr(GString) text = g_string_ascii_down(g_string_new(name));
    g_string_replace(text, "_", "", 0);
    const char *plain = text->str;
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (strstr(plain, words[i])) {
            return true;
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(methods); i++) {
        if (g_str_has_suffix(plain, methods[i])) {
            return true;
        }
    }
    return false;
}
