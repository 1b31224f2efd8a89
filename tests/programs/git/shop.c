/* The first version of a program whose later commits, made by the tests, bring a crash. */
#include <stddef.h>

static int price_of(const char *name) {
    return name[0] == 't' ? 3 : 4;
}

static int bill(const char **names, int count) {
    int total = 0;
    for (int i = 0; i < count; i++) {
        total += price_of(names[i]);
    }
    return total;
}

int main(void) {
    const char *names[] = {"tea", "coffee", NULL};
    int total = bill(names, 2);
    return total > 100;
}
