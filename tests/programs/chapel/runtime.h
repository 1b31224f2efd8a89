/* A stand-in for Chapel's runtime and for qthreads: their symbols and layouts, and one worker. */
#pragma once

#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

enum {
    NEW = 1,
    RUNNING,
    YIELDED,
    BLOCKED = 6,
    TERMINATED = 11
};
enum {
    STACK_BYTES = 1 << 16,
    BIG_STRUCT = 1 << 9,
    TASK_LIMIT = 16
};

typedef struct {
    uint32_t kind;
    int lineno, filename, requestedSubloc, requested_fid;
    void (*requested_fn)(void *);
    uint64_t id;
    void *infoChapel[4];
} chpl_task_bundle_t;

typedef struct {
    void *stack;
    void *context[10];
} RuntimeData;

typedef struct {
    void (*f)(void *);
    void *arg, *ret;
    RuntimeData *rdata;
    void *team, *preconds;
    uint32_t thread_id;
    uint16_t target_shepherd, flags;
    uint8_t thread_state;
    uint64_t data[32];
} Task;

/* The record of a word that is empty. */
struct {
    void *lock_and_queues[5];
    uint8_t full, valid;
} emptied = {.valid = 1};
struct {
    void *word, *record;
} entries[4];
struct {
    void *lock, *entries;
    uint64_t mask, count;
} stripe = {NULL, entries, 3, 4}, *stripes[] = {&stripe}, **FEBs = stripes;
unsigned QTHREAD_LOCKING_STRIPES = 1;

static Task *tasks[TASK_LIMIT], *current;
static int task_count;
static void *scheduler[10];

void qt_swapctxt(void **save, void **load);
__asm__(".text; .type qt_swapctxt, @function; qt_swapctxt: .cfi_startproc;"
        "mov %rdi, (%rdi); mov %rbp, 8(%rdi); mov %rbx, 16(%rdi); mov %r12, 24(%rdi);"
        "mov %r13, 32(%rdi); mov %r14, 40(%rdi); mov %r15, 48(%rdi); mov %rsp, 56(%rdi);"
        "lea 1f(%rip), %rax; mov %rax, 64(%rdi);"
        "mov 8(%rsi), %rbp; mov 16(%rsi), %rbx; mov 24(%rsi), %r12; mov 32(%rsi), %r13;"
        "mov 40(%rsi), %r14; mov 48(%rsi), %r15; mov 56(%rsi), %rsp; jmp *64(%rsi);"
        "1: ret; .cfi_endproc; .size qt_swapctxt, .-qt_swapctxt");

static void qthread_back_to_master(int state) {
    current->thread_state = state;
    qt_swapctxt(current->rdata->context, scheduler);
}

static void chapel_wrapper(void *bundle) {
    ((chpl_task_bundle_t *)bundle)->requested_fn(bundle);
}

static void qthread_wrapper(void) {
    current->f(current->arg);
    qthread_back_to_master(TERMINATED);
}

static void chpl_task_add(void *body, void *bundle, size_t size, int line) {
    Task *task = tasks[task_count++] = calloc(1, sizeof *task);
    *task = (Task){chapel_wrapper, task->data, .flags = BIG_STRUCT, .thread_state = NEW};
    memcpy(task->data, bundle, size);
    *(chpl_task_bundle_t *)task->data = (chpl_task_bundle_t){0, line, 2, .requested_fn = body};
}

static void qt_scheduler_get_thread(void) {
    puts("idle"), fflush(stdout);
    pause();
}

static void qthread_exec(Task *task) {
    if (task->thread_state == NEW) {
        char *stack = calloc(1, STACK_BYTES + sizeof *task->rdata);
        task->rdata = (RuntimeData *)(stack + STACK_BYTES);
        *task->rdata = (RuntimeData){stack, {[7] = stack + STACK_BYTES - 8, qthread_wrapper}};
    }
    task->thread_state = RUNNING;
    qt_swapctxt(scheduler, (current = task)->rdata->context);
}

/* It is idle once a whole round has started or ended no task. */
static void *qthread_master(void *unused) {
    for (int changes = 1; changes > 0;) {
        changes = 0;
        for (int i = 0; i < task_count; i++) {
            int state = tasks[i]->thread_state;
            if (state == NEW || state == YIELDED) {
                qthread_exec(tasks[i]);
                changes += tasks[i]->thread_state != state;
            }
        }
    }
    qt_scheduler_get_thread();
    return unused;
}

void qthread_initialize(void) {
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    pthread_create(&(pthread_t){0}, NULL, qthread_master, NULL);
}

/* This is how a thread waits for a task. */
void qthread_readFF(void) {
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    qthread_initialize();
    pthread_mutex_lock(&lock);
}

void chpl_error(const char *message) {
    exit(fputs(message, stderr) > 0);
}

void chpl_error_preformatted(const char *message) {
    exit(fputs(message, stderr) > 0);
}
