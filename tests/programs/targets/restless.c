/* restless LIBRARY ROUNDS SCRIPT...: each script is a thread's, and each of its letters an action.
 * A capital letter is done inside `mark`, which one thread is in at a time. With ROUNDS of 0 it
 * goes on until its input ends. It prints what went wrong, and "done" at the end. */
#define _GNU_SOURCE
#include <ctype.h>
#include <dlfcn.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char **arguments;
static pthread_mutex_t marking = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;
static atomic_long signals_sent, signals_taken;
long serial; /* of the next mark or plugin call */
int phase;

static void expect(const char *what, long seen, long wanted) {
    if (seen != wanted) {
        dprintf(STDOUT_FILENO, "%s: %#lx, not %#lx\n", what, seen, wanted);
    }
}

/* Any thread and any child calls it, at any time. */
int noise(int number) {
    return number + 1;
}

static void take_signal(int number) {
    signals_taken += noise(number) > 0;
}

static int status_of(pid_t child) {
    int status = -1;
    waitpid(child, &status, 0);
    return status;
}

static void *make_noise(void *unused) {
    noise(1);
    return unused;
}

static void call_plugin(void) {
    pthread_mutex_lock(&loading);
    void *library = dlopen(arguments[1], RTLD_NOW);
    long (*plugin)(long) = (long (*)(long))dlsym(library, "plugin");
    pthread_mutex_lock(&marking);
    serial = plugin(serial);
    pthread_mutex_unlock(&marking);
    dlclose(library);
    pthread_mutex_unlock(&loading);
}

static void act(int action) {
    pid_t child = 0;
    pthread_t thread;
    switch (action) {
    case 's':
        posix_spawn(&child, "/bin/false", NULL, NULL, (char *[]){"false", NULL}, environ);
        expect("spawn", status_of(child), 1 << 8);
        break;
    case 'y':
        expect("system", system("exit 3"), 3 << 8);
        break;
    case 'p':
        expect("popen", pclose(popen("exit 4", "r")), 4 << 8);
        break;
    case 'v':
        if ((child = vfork()) == 0) {
            _exit(noise(4));
        }
        expect("vfork", status_of(child), 5 << 8);
        break;
    case 'f':
        if ((child = fork()) == 0) {
            _exit(noise(5));
        }
        expect("fork", status_of(child), 6 << 8);
        break;
    case 'k':
        signals_sent++;
        sigqueue(getpid(), SIGRTMIN, (union sigval){0});
        break;
    case 'r':
        signals_sent++;
        raise(SIGUSR1);
        break;
    case 't':
        pthread_create(&thread, NULL, make_noise, NULL);
        pthread_join(thread, NULL);
        break;
    case 'l':
        call_plugin();
        break;
    case 'z':
        usleep(500);
        break;
    default:
        noise(0);
    }
}

long mark(long number, int action) {
    phase = 1;
    act(action);
    phase = 2;
    return number + 1;
}

static void *follow_script(void *script) {
    for (const char *letter = script; *letter; letter++) {
        if (isupper(*letter)) {
            pthread_mutex_lock(&marking);
            serial = mark(serial, tolower(*letter));
            phase = 0;
            pthread_mutex_unlock(&marking);
        } else {
            act(*letter);
        }
    }
    return NULL;
}

static void *begin_again(void *unused) {
    char number[32];
    snprintf(number, sizeof number, "%ld", serial);
    setenv("SERIAL", number, 1);
    execv(arguments[0], arguments);
    return unused;
}

/* An 'e' in the first script ends each round with an exec, and an 'x' with one by another thread.
 */
static void end_round(void) {
    for (int i = 0; i < 30000 && signals_taken < signals_sent; i++) {
        usleep(1000);
    }
    expect("signals", signals_taken, signals_sent);
    pthread_t thread;
    if (strchr(arguments[3], 'e')) {
        begin_again(NULL);
    } else if (strchr(arguments[3], 'x')) {
        pthread_create(&thread, NULL, begin_again, NULL);
        pthread_join(thread, NULL);
    }
}

static int marks_in(const char *script) {
    return *script ? (isupper(*script) || *script == 'l') + marks_in(script + 1) : 0;
}

int main(int count, char **given) {
    arguments = given;
    serial = atol(getenv("SERIAL") ?: "0");
    signal(SIGRTMIN, take_signal);
    signal(SIGUSR1, take_signal);
    long last = 0;
    for (int i = 3; i < count; i++) {
        last += atol(given[2]) * marks_in(given[i]);
    }
    while (last > 0 ? serial < last : poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, 5) <= 0) {
        pthread_t threads[count];
        for (int i = 4; i < count; i++) {
            pthread_create(&threads[i], NULL, follow_script, given[i]);
        }
        follow_script(given[3]);
        for (int i = 4; i < count; i++) {
            pthread_join(threads[i], NULL);
        }
        end_round();
    }
    dprintf(STDOUT_FILENO, "done\n");
    return 9;
}
