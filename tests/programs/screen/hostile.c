/* Puts its argument into a thread's name, a value and its output. */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdio.h>

int main(int argc, char **argv) {
    char text[32];
    snprintf(text, sizeof text, "%st", argv[argc - 1]);
    pthread_setname_np(pthread_self(), text);
    snprintf(text, sizeof text, "%svalue", argv[argc - 1]);
    printf("%s\n%d arguments\n", text, argc);
    raise(SIGABRT);
}
