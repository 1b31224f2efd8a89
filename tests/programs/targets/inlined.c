/* Crashes two inlined calls deep. */
static int *volatile nowhere;
static volatile int steps;

static inline int inner(void) {
    steps++;
    *nowhere = 1; /* in inner */
    return steps;
}

static inline int outer(void) {
    steps++;
    return inner() + 1; /* in outer */
}

int main(void) {
    return outer() * 3; /* in main */
}
