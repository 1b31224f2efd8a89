#include "process/tracer.h"

#include "base/sort.h"
#include "base/thread.h"
#include "model/process.h"
#include "target/restart_call.h"

#include <elf.h>
#include <errno.h>
#include <sched.h>
#include <semaphore.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    /* After so long, a thread that has not stopped is looked at; it may be in a call that nothing
     * interrupts, while all the others wait. */
    BRIEF_WAIT_US = 20 * 1000,
    LONGEST_WAIT_US = 5 * 1000 * 1000,
    PAUSE_US = 200,
    EXEC_CHECK_NS = 20 * 1000 * 1000,
    NS_PER_SECOND = 1000 * 1000 * 1000,
    SYSCALL_FIELD_LIMIT = 10,
};

struct Tracer {
    TracerJob job;
    pthread_t thread;
    sem_t is_ready;
    sem_t may_end;
    int refusal;
    gint64 stopped_us;
    gint64 released_us; /* 0 while it holds on */
};

static bool has_ended(int thread) {
    char state = process_state(thread);
    return !state || state == 'Z' || state == 'X';
}

/* Appends the threads that it did not have yet. They run on. */
static void seize_new(Tracer *tracer, GHashTable *known, GArray *seized) {
    g_autofree char *path = g_strdup_printf("/proc/%d/task", tracer->job.process);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *entry; folder && !tracer->refusal && (entry = g_dir_read_name(folder));) {
        int thread = (int)g_ascii_strtoll(entry, NULL, 10);
        if (!g_hash_table_add(known, GINT_TO_POINTER(thread))) {
            continue;
        }
        int failure = ptrace(PTRACE_SEIZE, thread, NULL, NULL) == 0 ? 0 : errno;
        g_array_append_vals(seized, &thread, !failure);
        tracer->refusal = failure && !has_ended(thread) ? failure : 0;
    }
}

static bool read_set(int thread, uintptr_t type, void *buffer, size_t size) {
    struct iovec room = {buffer, size};
    return ptrace(PTRACE_GETREGSET, thread, type, &room) == 0 && room.iov_len == size;
}

/* It fails until the thread has stopped. `wait` is not used: it would take a signal away from a
 * thread that has stopped for one. */
static bool read_registers(ThreadState *state) {
    int thread = (int)state->id;
    if (!read_set(thread, NT_PRSTATUS, state->general, sizeof state->general)) {
        return false;
    }
#ifdef __x86_64__
    if (call_needs_restart((const struct user_regs_struct *)state->general)) {
        ptrace(PTRACE_POKEUSER, thread, offsetof(struct user_regs_struct, rax),
               (long)-RESTART_UNLESS_HANDLED);
    }
#endif
    state->has_floats = read_set(thread, NT_PRFPREG, state->floats, sizeof state->floats);
    return true;
}

/* The line ends with the stack pointer and the pc. */
static void read_sleeper(ThreadState *state) {
    g_autofree char *text = process_read((int)state->id, "syscall", NULL);
    g_auto(GStrv) fields = g_strsplit(text ? text : "", " ", SYSCALL_FIELD_LIMIT);
    guint count = g_strv_length(fields);
    state->is_asleep = true;
    if (count > 2) {
        *thread_general_register(state, "rsp") = g_ascii_strtoull(fields[count - 2], NULL, 16);
        *thread_general_register(state, "rip") = g_ascii_strtoull(fields[count - 1], NULL, 16);
    }
}

/* False for a thread that has ended. */
static bool await_stop(const Tracer *tracer, ThreadState *state) {
    for (int tries = 0; !read_registers(state); tries++) {
        gint64 waited_us = g_get_monotonic_time() - tracer->stopped_us;
        if (tries < PAUSE_US && waited_us < BRIEF_WAIT_US) {
            sched_yield();
            continue;
        }
        if (has_ended((int)state->id)) {
            return false;
        }
        if (waited_us > LONGEST_WAIT_US ||
            (waited_us > BRIEF_WAIT_US && process_state((int)state->id) == 'D')) {
            read_sleeper(state);
            break;
        }
        g_usleep(PAUSE_US);
    }
    return true;
}

/* A thread that still runs can start another, so it takes rounds. */
static void stop_all(Tracer *tracer) {
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) seized = g_array_new(FALSE, FALSE, sizeof(int));
    for (seize_new(tracer, known, seized); seized->len > 0 && !tracer->refusal;
         seize_new(tracer, known, g_array_set_size(seized, 0))) {
        tracer->stopped_us = tracer->stopped_us ?: g_get_monotonic_time();
        for (guint i = 0; i < seized->len; i++) {
            ptrace(PTRACE_INTERRUPT, g_array_index(seized, int, i), NULL, NULL);
        }
        for (guint i = 0; i < seized->len; i++) {
            ThreadState state = {(ThreadId)g_array_index(seized, int, i)};
            g_array_append_vals(tracer->job.threads, &state, await_stop(tracer, &state));
        }
    }
    if (!tracer->refusal && tracer->job.threads->len == 0) {
        tracer->refusal = ESRCH;
    }
}

static void *trace(void *payload) {
    Tracer *tracer = payload;
    stop_all(tracer);
    bool holds = !tracer->refusal && !tracer->job.while_stopped(tracer->job.payload);
    tracer->released_us = holds ? 0 : g_get_monotonic_time();
    sem_post(&tracer->is_ready);
    if (holds) {
        TEMP_FAILURE_RETRY(sem_wait(&tracer->may_end));
    }
    return NULL;
}

/* An exec waits until the threads that it has killed are reaped, and a seize waits for the exec. */
static void reap_threads(int process) {
    for (siginfo_t end = {0}; waitid(P_ALL, 0, &end, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0 &&
                              end.si_pid && end.si_code != CLD_TRAPPED;
         end.si_pid = 0) {
        g_autofree char *path = g_strdup_printf("/proc/%d/task/%d", process, end.si_pid);
        if (access(path, F_OK) != 0 || waitpid(end.si_pid, NULL, WNOHANG | __WALL) <= 0) {
            return;
        }
    }
}

static bool is_ready_soon(Tracer *tracer) {
    int64_t limit_ns = g_get_real_time() * 1000 + EXEC_CHECK_NS;
    return sem_timedwait(&tracer->is_ready, &(struct timespec){limit_ns / NS_PER_SECOND,
                                                               limit_ns % NS_PER_SECOND}) == 0;
}

Tracer *tracer_stop(const TracerJob *job, int *refusal) {
    Tracer *tracer = g_memdup2(&(Tracer){*job}, sizeof(Tracer));
    g_array_set_size(job->threads, 0);
    sem_init(&tracer->is_ready, 0, 0);
    sem_init(&tracer->may_end, 0, 0);
    tracer->thread = thread_start("tracer", trace, tracer);
    while (!is_ready_soon(tracer)) {
        reap_threads(job->process);
    }
    *refusal = tracer->refusal;
    if (*refusal) {
        tracer_release(tracer);
        return NULL;
    }
    sort_by_first_word(job->threads);
    return tracer;
}

double tracer_release(Tracer *tracer) {
    sem_post(&tracer->may_end);
    pthread_join(tracer->thread, NULL);
    gint64 still_us = (tracer->released_us ?: g_get_monotonic_time()) - tracer->stopped_us;
    sem_destroy(&tracer->is_ready);
    sem_destroy(&tracer->may_end);
    g_free(tracer);
    return (double)still_us / G_USEC_PER_SEC;
}
