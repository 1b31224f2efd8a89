#include "program/kernel/sockets.h"

#include "base/root.h"
#include "program/kernel/entries.h"

#include <arpa/inet.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <linux/unix_diag.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    UNIX_ACCEPTS = 1 << 16,
    WORD_DIGITS = 8,
};

/* The columns of the kernel's tables. */
enum {
    IP_LOCAL = 1,
    IP_PEER = 2,
    IP_STATE = 3,
    IP_INODE = 9,
    UNIX_FLAGS = 3,
    UNIX_INODE = 6,
    UNIX_PATH = 7,
};

typedef struct {
    bool is_unix;
    char line[];
} Entry;

static const char *column(const char *line, int number) {
    for (line += strspn(line, " "); number-- > 0; line += strspn(line, " ")) {
        line += strcspn(line, " ");
    }
    return line;
}

static uint64_t number_in(const char *line, int number, unsigned base) {
    return g_ascii_strtoull(column(line, number), NULL, base);
}

static void read_table(Program *program, const char *name) {
    bool is_unix = g_str_has_suffix(name, "unix");
    g_autofree char *text = process_read_entry(program, name);
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        size_t size = strlen(line) + 1;
        Entry *entry = g_malloc(sizeof *entry + size);
        entry->is_unix = is_unix;
        memcpy(entry->line, line, size);
        uint64_t inode = number_in(line, is_unix ? UNIX_INODE : IP_INODE, 10);
        g_hash_table_insert(program->sockets, GSIZE_TO_POINTER(inode), entry);
    }
}

/* A table is read only while the socket has not been found: a busy host's are long. */
static const Entry *entry_of(Program *program, uint64_t inode) {
    static const char *const tables[] = {"net/unix", "net/tcp", "net/tcp6", "net/udp", "net/udp6"};
    if (!program->sockets) {
        program->sockets = g_hash_table_new_full(NULL, NULL, NULL, g_free);
        program->socket_tables_read = 0;
    }
    const Entry *entry = NULL;
    while (inode && !(entry = g_hash_table_lookup(program->sockets, GSIZE_TO_POINTER(inode))) &&
           program->socket_tables_read < G_N_ELEMENTS(tables)) {
        read_table(program, tables[program->socket_tables_read++]);
    }
    return entry;
}

static const char *host_and_port(Arena *arena, int family, const void *host, unsigned port) {
    char text[INET6_ADDRSTRLEN];
    inet_ntop(family, host, text, sizeof text);
    return port ? arena_printf(arena, family == AF_INET ? "%s:%u" : "[%s]:%u", text, port) : NULL;
}

/* "0100007F:1F90": the address as words in the machine's order, then the port. */
static const char *ip_end(Arena *arena, const char *text) {
    uint32_t words[4] = {0};
    size_t length = strcspn(text, ":");
    size_t count = MIN(length / WORD_DIGITS, G_N_ELEMENTS(words));
    for (size_t i = 0; i < count; i++) {
        char digits[WORD_DIGITS + 1] = "";
        memcpy(digits, text + i * WORD_DIGITS, WORD_DIGITS);
        words[i] = (uint32_t)g_ascii_strtoull(digits, NULL, 16);
    }
    unsigned port = text[length] ? (unsigned)g_ascii_strtoull(text + length + 1, NULL, 16) : 0;
    return host_and_port(arena, count == 1 ? AF_INET : AF_INET6, words, port);
}

/* No table has it, and the kernel tells it only within ltui's own network namespace. */
static uint32_t unix_peer(Program *program, uint32_t inode) {
    struct {
        struct nlmsghdr header;
        struct unix_diag_req body;
    } request = {{sizeof request, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST},
                 {AF_UNIX, .udiag_states = UINT32_MAX, .udiag_ino = inode,
                  .udiag_show = UDIAG_SHOW_PEER, .udiag_cookie = {UINT32_MAX, UINT32_MAX}}};
    struct {
        struct nlmsghdr header;
        struct unix_diag_msg body;
        struct nlattr attribute;
        uint32_t peer;
    } reply = {0};
    g_autofree char *theirs = g_strdup_printf("/proc/%d/ns/net", program_local_process(program));
    int link = is_same_file(theirs, "/proc/self/ns/net")
                   ? socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG)
                   : -1;
    if (link >= 0) {
        send(link, &request, sizeof request, 0);
        recv(link, &reply, sizeof reply, MSG_DONTWAIT);
        close(link);
    }
    return reply.header.nlmsg_type == SOCK_DIAG_BY_FAMILY &&
                   reply.attribute.nla_type == UNIX_DIAG_PEER
               ? reply.peer
               : 0;
}

static const char *unix_path(Arena *arena, const Entry *entry) {
    const char *path = entry ? column(entry->line, UNIX_PATH) : "";
    return *path ? arena_string(arena, path) : NULL;
}

void sockets_describe(Program *program, Arena *arena, uint64_t inode, Descriptor *descriptor) {
    const Entry *entry = entry_of(program, inode);
    if (entry && entry->is_unix) {
        descriptor->local = unix_path(arena, entry);
        descriptor->peer = unix_path(arena, entry_of(program, unix_peer(program, (uint32_t)inode)));
        descriptor->is_listening = number_in(entry->line, UNIX_FLAGS, 16) & UNIX_ACCEPTS;
    } else if (entry) {
        descriptor->local = ip_end(arena, column(entry->line, IP_LOCAL));
        descriptor->peer = ip_end(arena, column(entry->line, IP_PEER));
        descriptor->is_listening = number_in(entry->line, IP_STATE, 16) == TCP_LISTEN;
    }
}

const char *sockets_address_at(Program *program, Arena *arena, Address address, size_t size) {
    union {
        struct sockaddr_storage any;
        struct sockaddr_in ip;
        struct sockaddr_in6 ip6;
        struct sockaddr_un local;
    } end = {0};
    program_read(program, address, &end, MIN(size, sizeof end.local));
    switch (end.any.ss_family) {
    case AF_INET:
        return host_and_port(arena, AF_INET, &end.ip.sin_addr, ntohs(end.ip.sin_port));
    case AF_INET6:
        return host_and_port(arena, AF_INET6, &end.ip6.sin6_addr, ntohs(end.ip6.sin6_port));
    case AF_UNIX:
        *end.local.sun_path = (char)(*end.local.sun_path ?: '@');
        return arena_string(arena, end.local.sun_path);
    default:
        return NULL;
    }
}
