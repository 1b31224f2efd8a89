/* Does one thing that a debugger must cope with, named by its first argument. */
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/wait.h>
#include <unistd.h>

static char **arguments;
static int counter;

static void landmark(int number) {
    counter += number; /* landmark */
}

static int surroundings(void) {
    for (char **argument = arguments + 2; *argument; argument++) {
        printf("argument %s\n", *argument);
    }
    for (char **variable = environ; *variable; variable++) {
        printf("variable %s\n", *variable);
    }
    DIR *descriptors = opendir("/proc/self/fd");
    for (struct dirent *entry; (entry = readdir(descriptors));) {
        if (entry->d_name[0] != '.' && atoi(entry->d_name) != dirfd(descriptors)) {
            printf("descriptor %s\n", entry->d_name);
        }
    }
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    for (int number = 1; number < 32; number++) {
        struct sigaction action;
        sigaction(number, NULL, &action);
        if (action.sa_handler != SIG_DFL || sigismember(&blocked, number)) {
            printf("changed %d\n", number);
        }
    }
    char line[64];
    printf("input %s\n", fgets(line, sizeof line, stdin) ? line : "");
    printf("randomised %s\n", personality(0xffffffff) & ADDR_NO_RANDOMIZE ? "no" : "yes");
    return 3;
}

static void count_signal(int number) {
    counter += number != 0;
}

static int signals(void) {
    int numbers[] = {SIGUSR1, SIGINT, SIGTERM, SIGALRM, SIGCHLD, SIGRTMIN + 1};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        signal(numbers[i], count_signal);
        raise(numbers[i]);
    }
    signal(SIGPIPE, SIG_IGN);
    raise(SIGPIPE);
    printf("caught %d\n", counter);
    fflush(stdout);
    return raise(SIGUSR2);
}

static int crash(void) {
    int *volatile nowhere = NULL;
    return *nowhere; /* crash */
}

static int killed(void) {
    return raise(SIGKILL);
}

static int replace(void) {
    return execl(arguments[2], arguments[2], arguments[3], NULL);
}

static int forks(void) {
    if (fork() == 0) {
        landmark(1);
        _exit(40);
    }
    int status = 0;
    wait(&status);
    landmark(2);
    return (WIFEXITED(status) ? WEXITSTATUS(status) : 0) + (system("exit 1") != 0);
}

static int leaves(void) {
    exit(7); /* leave */
}

static void *pass_by(void *number) {
    landmark((int)(long)number);
    return NULL;
}

static int churn(void) {
    for (long round = 0; round < 10; round++) {
        pthread_t threads[4];
        for (long i = 0; i < 4; i++) {
            pthread_create(&threads[i], NULL, pass_by, (void *)(round * 4 + i));
        }
        for (int i = 0; i < 4; i++) {
            pthread_join(threads[i], NULL);
        }
    }
    return 0;
}

static void *keep_passing(void *barrier) {
    for (int round = 0; round < 50; round++) {
        pthread_barrier_wait(barrier);
        landmark(round);
    }
    return NULL;
}

static int crowd(void) {
    pthread_t threads[4];
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, 4);
    for (int i = 0; i < 4; i++) {
        pthread_create(&threads[i], NULL, keep_passing, &barrier);
    }
    return pthread_join(threads[0], NULL);
}

static int traps(void) {
    __asm__("int3");
    return raise(SIGTRAP);
}

static int loads(void) {
    void *library = dlopen(arguments[2], RTLD_NOW); /* load */
    return library == NULL;                         /* loaded */
}

static int descend(long depth) {
    if (depth == 0) {
        landmark(0);
        return 0;
    }
    return descend(depth - 1) + 1; /* descend */
}

static int deep(void) {
    return descend(atol(arguments[2])) == 0;
}

static int hangs(void) {
    pthread_setname_np(pthread_self(), "a\033[2Jb");
    return pause();
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        int (*run)(void);
    } deeds[] = {
        {"surroundings", surroundings},
        {"signals", signals},
        {"crash", crash},
        {"killed", killed},
        {"replace", replace},
        {"forks", forks},
        {"leaves", leaves},
        {"churn", churn},
        {"loads", loads},
        {"deep", deep},
        {"hangs", hangs},
        {"crowd", crowd},
        {"traps", traps},
    };
    arguments = argv;
    for (size_t i = 0; argc > 1 && i < sizeof deeds / sizeof *deeds; i++) {
        if (strcmp(argv[1], deeds[i].name) == 0) {
            return deeds[i].run(); /* dispatch */
        }
    }
    return 2;
}
