/* helpers WAY THREADS: each thread runs helper processes in that way, while `main` calls `beat`.
 * With a third argument `main` calls `once` instead, and ends. It prints each helper that failed.
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char **words;
volatile long beats;

void beat(void) {
    beats++;
}

void once(void) {
    beats++;
}

void in_child(void) {
    beats++; /* in child */
}

static int run_helper(const char *way) {
    pid_t child = 0;
    if (strcmp(way, "system") == 0) {
        return system("true");
    }
    if (strcmp(way, "spawn") == 0) {
        posix_spawn(&child, "/bin/true", NULL, NULL, (char *[]){"true", NULL}, environ);
    } else if ((child = strcmp(way, "fork") == 0 ? fork() : vfork()) == 0) {
        in_child();
        _exit(0);
    }
    int status = 0;
    waitpid(child, &status, 0);
    return status;
}

static void *run_helpers(void *unused) {
    for (;;) {
        int status = run_helper(words[1]);
        if (status != 0) {
            dprintf(STDOUT_FILENO, "a helper failed with %#x\n", status);
        }
        usleep(1000);
    }
    return unused;
}

static void *exec_again(void *unused) {
    execl(words[0], words[0], "none", "0", "once", NULL);
    return unused;
}

static void *keep_beating(void *unused) {
    for (;; usleep(1000)) {
        beat();
    }
    return unused;
}

static void *end_at_once(void *unused) {
    return unused;
}

static void *churn(void *unused) {
    for (pthread_t thread;; pthread_join(thread, NULL)) {
        pthread_create(&thread, NULL, end_at_once, NULL);
    }
    return unused;
}

int main(int count, char **arguments) {
    words = arguments;
    const char *way = words[1];
    void *(*work)(void *) = strcmp(way, "exec") == 0     ? exec_again
                            : strcmp(way, "leader") == 0 ? keep_beating
                            : strcmp(way, "churn") == 0  ? churn
                                                         : run_helpers;
    pthread_t thread;
    for (int i = 0; i < atoi(words[2]); i++) {
        pthread_create(&thread, NULL, work, NULL);
    }
    if (strcmp(way, "leader") == 0) {
        pthread_exit(NULL);
    }
    if (count > 3) {
        usleep(50000);
        once();
        return 0;
    }
    keep_beating(NULL);
}
