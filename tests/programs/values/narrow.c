/* A 32-bit program that needs no C library. */
struct Link {
    const char *name;
    struct Link *next;
};

static int inner(const struct Link *link, long long wide) {
    return link->next->name[0] + (int)wide;
}

void _start(void) {
    struct Link last = {"last", 0};
    struct Link first = {"first", &last};
    inner(&first, -5000000000LL);
    __builtin_trap();
}
