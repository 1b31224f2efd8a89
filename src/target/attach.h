/* Why a process of this machine cannot be attached to. */
#pragma once

#include <glib.h>
#include <stdbool.h>

G_BEGIN_DECLS

/* Fails with what rules an attach out before it is tried. */
bool attach_check(int process, GError **error);
/* Fails with the cause and the cure of a refusal, which the system has put in those words. */
bool attach_explain(int process, const char *refusal, GError **error);

typedef bool AttachAttempt(void *payload, bool *is_final, GError **error);
/* Tries a few times: in the middle of an exec, a process seems to have ended, or to be another
 * user's. */
bool attach_with_retries(int process, AttachAttempt *attempt, void *payload, GError **error);

G_END_DECLS
