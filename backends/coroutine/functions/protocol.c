#include "coroutine/functions/protocol.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* As a whole word, or in a mangled name after its length. */
static bool names(const char *function, const char *word) {
    size_t length = strlen(word);
    for (const char *at = function; (at = strstr(at, word)); at++) {
        bool is_mangled = at - function >= 2 && g_ascii_isdigit(at[-2]) &&
                          g_ascii_isdigit(at[-1]) &&
                          (size_t)(at[-2] - '0') * 10 + (size_t)(at[-1] - '0') == length;
        bool is_whole = (at == function || at[-1] == ':') && strchr("(<[", at[length]);
        if (is_mangled || is_whole) {
            return true;
        }
    }
    return false;
}

Protocol protocol_of(const char *function) {
    static const struct {
        const char *name;
        Protocol protocol;
    } members[] = {
        {"await_suspend", PROTOCOL_SUSPEND},       {"await_resume", PROTOCOL_RESUME},
        {"await_ready", PROTOCOL_PREPARE},         {"await_transform", PROTOCOL_PREPARE},
        {"yield_value", PROTOCOL_PREPARE},         {"operator co_await", PROTOCOL_PREPARE},
        {"initial_suspend", PROTOCOL_PROMISE},     {"final_suspend", PROTOCOL_PROMISE},
        {"return_value", PROTOCOL_PROMISE},        {"return_void", PROTOCOL_PROMISE},
        {"unhandled_exception", PROTOCOL_PROMISE}, {"get_return_object", PROTOCOL_PROMISE},
    };
    if (function && strstr(function, "__await_suspend_wrapper")) {
        return PROTOCOL_SUSPEND;
    }
    for (size_t i = 0; function && i < G_N_ELEMENTS(members); i++) {
        if (names(function, members[i].name)) {
            return members[i].protocol;
        }
    }
    return PROTOCOL_NONE;
}
