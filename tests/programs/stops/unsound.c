/* Has the fault that its argument names, or none. */
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static int shared;

static void *race(void *unused) {
    shared++; /* race */
    return unused;
}

int main(int count, char **words) {
    const char *fault = count > 1 ? words[1] : "";
    char *volatile block = malloc(8);
    if (strcmp(fault, "leak") == 0) {
        block = NULL;
    }
    free(block);
    if (strcmp(fault, "use") == 0) {
        return block[1]; /* use */
    }
    if (strcmp(fault, "free") == 0) {
        free(block); /* free */
    }
    if (strcmp(fault, "overflow") == 0) {
        shared = INT_MAX - 1 + count; /* overflow */
    }
    pthread_t threads[2];
    for (int i = 0; i < 2 && strcmp(fault, "race") == 0; i++) {
        pthread_create(&threads[i], NULL, race, NULL);
    }
    for (int i = 0; i < 2 && strcmp(fault, "race") == 0; i++) {
        pthread_join(threads[i], NULL);
    }
    return 0;
}
