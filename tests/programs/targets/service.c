/* Built twice: with REBUILT, other functions lie at the same addresses. */
#include <stdio.h>

#ifdef REBUILT
int rebuilt_only(int count) {
    for (int i = 0; i < count; i++) {
        printf("%d of %d, and enough code to cover that of the first build\n", i, count);
        printf("%d more\n", count - i);
    }
    return count;
}
#endif

int count_line(int count) {
    return count + 1; /* count */
}

static int wait_for_line(void) {
    return getchar(); /* wait */
}

void serve(void) {
    int count = 0;
    do {
        printf("%d\n", count);
        fflush(stdout);
        count = count_line(count);
    } while (wait_for_line() != EOF);
}
