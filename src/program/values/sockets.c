#include "program/values/sockets.h"

#include "program/values/access.h"

#include <string.h>

enum {
    WRAPPER_LIMIT = 24,
};

bool type_is_socket(const Type *type) {
    static const char *const words[] = {"ocket", "Stream", "Listener",   "Datagram",
                                        "Half",  "Async<", "descriptor<"};
    static const char *const names[] = {"*asio::basic_*socket*", "*asio::posix::basic_*descriptor",
                                        "std::net::*",           "std::os::unix::net::*",
                                        "tokio::net::*",         "mio::net::*",
                                        "async_io::Async",       "async_net::*",
                                        "async_std::net::*",     "async_std::os::unix::net::*"};
    if (!type || type->kind != TYPE_STRUCT) {
        return false;
    }
    /* The bare name is a cheap sieve. */
    const char *bare = type_bare_name(type);
    size_t word = 0;
    while (word < G_N_ELEMENTS(words) &&
           !g_strstr_len(bare, (gssize)strcspn(bare, "<") + 1, words[word])) {
        word++;
    }
    if (word == G_N_ELEMENTS(words) || strstr(bare, "SocketAddr") == bare || *bare == '&') {
        return false;
    }
    const char *whole = type_name(type);
    g_autofree char *name = g_strndup(whole, strcspn(whole, "<"));
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (g_pattern_match_simple(names[i], name)) {
            return g_str_has_suffix(whole, bare) || !type->is_rust;
        }
    }
    return false;
}

/* The member through which a wrapper of Rust's holds its descriptor. */
static Value inner_socket(const ValueReader *reader, Value wrapper) {
    static const char *const names[] = {"io", "inner", "watcher", "fd", "__0", NULL};
    uint32_t count = 0;
    for (const Member *member = type_members(wrapper.type, &count); count > 0; member++, count--) {
        if (g_strv_contains(names, member->name)) {
            return value_of_member(reader, wrapper, member);
        }
    }
    return (Value){"its descriptor cannot be found"};
}

IntegerValue value_socket_number(const ValueReader *reader, Value socket) {
    if (!socket.type->is_rust) {
        bool is_posix = strstr(type_name(socket.type), "posix::basic_");
        return value_integer(reader,
                             value_nested(reader, socket, is_posix ? "descriptor_" : "socket_"));
    }
    for (int i = 0; i < WRAPPER_LIMIT && !socket.error && socket.type->kind != TYPE_INTEGER; i++) {
        socket = inner_socket(reader, value_variant(reader, socket));
        socket = socket.error ? socket : value_unwrapped(reader, socket);
    }
    IntegerValue number = value_integer(reader, socket);
    return (IntegerValue){number.error, (uint64_t)(int32_t)number.value};
}
