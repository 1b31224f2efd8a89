/* A named thread for each way of blocking. It prints its port and its child's id once all are
 * started; the first argument is a folder for its files. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LONG_SECONDS = 5000
};

struct Shelf {
    int number;
    pthread_mutex_t locks[3];
};

pthread_mutex_t plain, own, orphan, inheriting, robust, timed, guarding, retaken, spoilt;
pthread_mutex_t recursive = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
pthread_mutex_t checking = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
pthread_mutex_t patient[2];
pthread_rwlock_t written, shared, joined;
pthread_cond_t condition, signalled;
pthread_barrier_t barrier, all_hold;
pthread_once_t once;
sem_t semaphore;
struct Shelf *shelf;
pthread_t rwlock_thread;
int pipes[2], full[2], client, listener, local_client, child;
struct sockaddr_un path = {AF_UNIX, "socket"};
char bytes[1 << 20];

#define LOCK(mutex) pthread_mutex_lock(&(mutex))
/* Each holder passes this with its locks in hand, and each waiter before it asks for one. */
#define MEET() pthread_barrier_wait(&all_hold)

static void forever(void) {
    for (;;) {
        pause();
    }
}

static struct timespec *far_off(void) {
    static struct timespec deadline;
    deadline.tv_sec = time(NULL) + LONG_SECONDS;
    return &deadline;
}

static void run_once(void) {
    MEET();
    forever();
}

static void holder(void) {
    LOCK(inheriting), LOCK(robust), LOCK(timed), LOCK(shelf->locks[2]), LOCK(spoilt);
    spoilt.__data.__owner = -7;
    pthread_rwlock_wrlock(&written), pthread_rwlock_rdlock(&shared);
    flockfile(stdin);
    while (LOCK(retaken), signalled.__data.__wrefs == 0) {
        pthread_mutex_unlock(&retaken);
    }
    pthread_cond_signal(&signalled);
    pthread_once(&once, run_once);
}

static void epoll_forever(void) {
    int epoll = epoll_create1(0);
    struct epoll_event event = {EPOLLIN};
    epoll_ctl(epoll, EPOLL_CTL_ADD, client, &event);
    epoll_ctl(epoll, EPOLL_CTL_ADD, pipes[0], &event);
    MEET();
    epoll_wait(epoll, &event, 1, -1);
}

static void select_long(void) {
    fd_set set;
    FD_ZERO(&set);
    FD_SET(client, &set);
    MEET();
    select(client + 1, &set, NULL, NULL, &(struct timeval){LONG_SECONDS});
}

static void await_signal(void) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR2);
    MEET();
    sigwaitinfo(&set, NULL);
}

/* The listener's queue is full. */
static void connect_in_vain(void) {
    MEET();
    while (connect(socket(AF_UNIX, SOCK_STREAM, 0), (struct sockaddr *)&path, sizeof path) == 0) {
    }
}

// clang-format off
#define WAYS(WAY) \
    WAY(holder, holder()) \
    WAY(ring0, LOCK(plain), MEET(), LOCK(recursive)) \
    WAY(ring1, LOCK(recursive), LOCK(recursive), MEET(), LOCK(checking)) \
    WAY(ring2, LOCK(checking), MEET(), LOCK(plain)) \
    WAY(behind, MEET(), LOCK(plain)) \
    WAY(self, LOCK(own), MEET(), LOCK(own)) \
    WAY(joined, rwlock_thread = pthread_self(), MEET(), pthread_rwlock_wrlock(&joined)) \
    WAY(joiner, pthread_rwlock_wrlock(&joined), MEET(), pthread_join(rwlock_thread, NULL)) \
    WAY(patient0, LOCK(patient[0]), MEET(), LOCK(patient[1])) \
    WAY(patient1, LOCK(patient[1]), MEET(), pthread_mutex_timedlock(&patient[0], far_off())) \
    WAY(orphan, MEET(), LOCK(orphan)) \
    WAY(spoilt, MEET(), LOCK(spoilt)) \
    WAY(inheriting, MEET(), LOCK(inheriting)) \
    WAY(robust, MEET(), LOCK(robust)) \
    WAY(timed, MEET(), pthread_mutex_timedlock(&timed, far_off())) \
    WAY(shelf, MEET(), LOCK(shelf->locks[2])) \
    WAY(stream, MEET(), flockfile(stdin)) \
    WAY(reader, MEET(), pthread_rwlock_rdlock(&written)) \
    WAY(writer, MEET(), pthread_rwlock_wrlock(&shared)) \
    WAY(condition, MEET(), LOCK(guarding), pthread_cond_wait(&condition, &guarding)) \
    WAY(semaphore, MEET(), sem_wait(&semaphore)) \
    WAY(barrier, MEET(), pthread_barrier_wait(&barrier)) \
    WAY(once, MEET(), pthread_once(&once, forever)) \
    WAY(sleep, MEET(), sleep(LONG_SECONDS)) \
    WAY(until, MEET(), clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, far_off(), NULL)) \
    WAY(poll, MEET(), poll(&(struct pollfd){client, POLLIN}, 1, LONG_SECONDS * 1000)) \
    WAY(select, select_long()) \
    WAY(epoll, epoll_forever()) \
    WAY(signal, await_signal()) \
    WAY(read, MEET(), *bytes = read(pipes[0], bytes, 1)) \
    WAY(write, MEET(), write(full[1], bytes, 1) && write(full[1], bytes, 1)) \
    WAY(recv, MEET(), recv(client, bytes, 1, 0)) \
    WAY(local, MEET(), recv(local_client, bytes, 1, 0)) \
    WAY(accept, MEET(), accept(listener, NULL, NULL)) \
    WAY(connect, connect_in_vain()) \
    WAY(waitpid, MEET(), waitpid(child, NULL, 0)) \
    WAY(flock, MEET(), flock(open("locked", O_RDWR), LOCK_EX)) \
    WAY(lockf, MEET(), *bytes = lockf(open("locked", O_RDWR), F_LOCK, 0))
// clang-format on

#define DEFINE(name, ...)                                                                          \
    static void *as_##name(void *unused) {                                                         \
        (void)(__VA_ARGS__);                                                                       \
        dprintf(STDOUT_FILENO, "%s has returned\n", #name);                                        \
        return unused;                                                                             \
    }
WAYS(DEFINE)
DEFINE(retake, LOCK(retaken), pthread_cond_wait(&signalled, &retaken))

static void *leave_locked(void *unused) {
    LOCK(orphan);
    return unused;
}

static pthread_t start(void *(*function)(void *), const char *name) {
    pthread_t thread;
    pthread_create(&thread, NULL, function, NULL);
    pthread_setname_np(thread, name);
    return thread;
}

static void start_locking_child(void) {
    int ready[2];
    if (pipe(ready) == 0 && (child = fork()) == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        prctl(PR_SET_NAME, "locker");
        int file = open("locked", O_RDWR | O_CREAT, 0600);
        if (flock(file, LOCK_EX) == 0 && lockf(file, F_LOCK, 0) == 0 && write(ready[1], "", 1)) {
            forever();
        }
    }
    *bytes = (char)read(ready[0], bytes, 1);
}

static int open_sockets(void) {
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    struct sockaddr *any = (struct sockaddr *)&address;
    int local_listener = socket(AF_UNIX, SOCK_STREAM, 0);
    listener = socket(AF_INET, SOCK_STREAM, 0);
    client = socket(AF_INET, SOCK_STREAM, 0);
    local_client = socket(AF_UNIX, SOCK_STREAM, 0);
    if (pipe(pipes) || pipe(full) || bind(listener, any, sizeof address) || listen(listener, 1) ||
        getsockname(listener, any, &(socklen_t){sizeof address}) ||
        connect(client, any, sizeof address) || accept(listener, NULL, NULL) < 0 ||
        bind(local_listener, (struct sockaddr *)&path, sizeof path) || listen(local_listener, 1) ||
        connect(local_client, (struct sockaddr *)&path, sizeof path) ||
        accept(local_listener, NULL, NULL) < 0 ||
        write(full[1], bytes, fcntl(full[1], F_GETPIPE_SZ)) < 0) {
        abort();
    }
    return ntohs(address.sin_port);
}

int main(int count, char **arguments) {
    if (count < 2 || chdir(arguments[1]) != 0) {
        return 2;
    }
    start_locking_child();
    int port = open_sockets();
    pthread_mutexattr_t kinds[2];
    pthread_mutexattr_init(&kinds[0]), pthread_mutexattr_init(&kinds[1]);
    pthread_mutexattr_setprotocol(&kinds[0], PTHREAD_PRIO_INHERIT);
    pthread_mutexattr_setrobust(&kinds[1], PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&inheriting, &kinds[0]), pthread_mutex_init(&robust, &kinds[1]);
    shelf = calloc(1, sizeof *shelf);
    sem_init(&semaphore, 0, 0);
    pthread_barrier_init(&barrier, NULL, 2);
#define COUNT(...) +1
    pthread_barrier_init(&all_hold, NULL, 1 WAYS(COUNT));
    pthread_join(start(leave_locked, "leaver"), NULL);
    start(as_retake, "retake");
#define START(name, ...) start(as_##name, #name);
    WAYS(START)
    MEET();
    dprintf(STDOUT_FILENO, "%d %d\n", port, child);
    forever();
}
