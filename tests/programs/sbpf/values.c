/* Locals of every kind, in frames of awkward shapes. */
#include "solana.h"

typedef enum {
    RED,
    GREEN = 5,
    BLUE = -2
} Colour;

struct Point {
    int x;
    long y;
};

struct Node {
    short id;
    struct Node *next;
};

struct Flags {
    unsigned ready : 1;
    int level : 5;
    union {
        unsigned whole;
        u8 parts[4];
    };
};

/* The deepest slot is never touched, and the topmost holds no variable. */
static u64 unused_slot(u64 first, u64 second) {
    u64 sum = first + second;
    __attribute__((unused)) u64 never_set;
    if (sum == 0) {
        return 1;
    }
    return sum; /* in unused_slot */
}

/* Its frame is no multiple of eight bytes. */
static int narrow(short small, char letter) {
    int widened = small + letter;
    return widened; /* in narrow */
}

/* The linker drops this, but its lines stay in the DWARF, over the addresses of live code. */
#define SIX_TIMES(statement) statement statement statement statement statement statement
__attribute__((section(".text.discarded"))) u64 discarded(u64 count) {
    SIX_TIMES(SIX_TIMES(if (count) count++;)) /* never linked */
    return count;
}

u64 entrypoint(const u8 *input) {
    struct Point point;
    point.x = -7;
    point.y = 9000000000;
    int grid[2][3];
    for (int i = 0; i < 6; i++) {
        grid[i >= 3][i >= 3 ? i - 3 : i] = i * i;
    }
    struct Node ring;
    ring.id = 3;
    ring.next = &ring;
    struct Flags flags;
    flags.ready = 1;
    flags.level = -3;
    flags.whole = 0x04030201;
    Colour colour = BLUE;
    _Bool done = 1;
    const char *greeting = "hello\x1b[31m";
    const u64 *nothing = 0;
    const u64 *wild = (const u64 *)0x900000000;
    const u64 *heap = (const u64 *)0x300007ff8;
    const u64 *past_heap = heap + 1;
    const u64 *input_end = (const u64 *)(input + 8);
    const u64 *across_input_end = (const u64 *)(input + 9);
    const u64 *stack_gap = (const u64 *)0x200001008;
    u64 total = unused_slot(11, 22);
    total += narrow(-300, 'A');
    return total + done + 300; /* all set */
}
