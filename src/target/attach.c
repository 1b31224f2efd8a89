#include "target/attach.h"

#include "base/error.h"
#include "model/process.h"

#include <string.h>
#include <unistd.h>

#define REFUSAL "cannot attach to process %d: "

enum {
    ATTEMPTS = 6,
    RETRY_PAUSE_US = 5 * 1000,
};

static int status_number(int process, const char *field) {
    g_autofree char *text = process_status_field(process, field);
    return (int)g_ascii_strtoll(text, NULL, 10);
}

bool attach_check(int process, GError **error) {
    int thread = process_live_thread(process);
    int leader = status_number(process, "Tgid");
    int tracer = status_number(thread, "TracerPid");
    if (!leader) {
        return fail(error, REFUSAL "there is no such process", process);
    }
    if (process == getpid()) {
        return fail(error, REFUSAL "it is this ltui", process);
    }
    if (process_state(thread) == 'Z') {
        return fail(error, REFUSAL "it has ended, and is a zombie", process);
    }
    if (leader != process) {
        return fail(error, REFUSAL "it is a thread; attach to its process, %d", process, leader);
    }
    return !tracer || fail(error, REFUSAL "it is already traced by process %d; detach that first",
                           process, tracer);
}

bool attach_explain(int process, const char *refusal, GError **error) {
    if (geteuid() != 0 && status_number(process, "Uid") != (int)geteuid()) {
        return fail(error,
                    REFUSAL "it belongs to another user; run ltui as that user, or with sudo",
                    process);
    }
    if (!strstr(refusal, "not permitted") && !strstr(refusal, "ptrace")) {
        return fail(error, REFUSAL "%s", process, refusal);
    }
    g_autofree char *scope = NULL;
    if (g_file_get_contents("/proc/sys/kernel/yama/ptrace_scope", &scope, NULL, NULL) &&
        scope[0] != '0' && (geteuid() != 0 || scope[0] == '3')) {
        return fail(error,
                    REFUSAL "the ptrace scope is %c; use sudo, or run: sudo sysctl "
                            "kernel.yama.ptrace_scope=0",
                    process, scope[0]);
    }
    return fail(error,
                REFUSAL
                "ptrace is not permitted; use sudo, or give the container --cap-add=SYS_PTRACE",
                process);
}

bool attach_with_retries(int process, AttachAttempt *attempt, void *payload, GError **error) {
    for (int left = ATTEMPTS - 1;; left--) {
        g_autoptr(GError) failure = NULL;
        bool is_final = left == 0;
        if (attach_check(process, &failure) && attempt(payload, &is_final, &failure)) {
            return true;
        }
        if (is_final || status_number(process, "Tgid") != process) {
            return fail(error, "%s", failure->message);
        }
        g_usleep(RETRY_PAUSE_US);
    }
}
