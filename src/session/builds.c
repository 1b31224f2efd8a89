#include "session/builds.h"

#include "base/error.h"
#include "launch/cargo.h"
#include "launch/cargo_rebuild.h"
#include "launch/cmake.h"
#include "launch/python.h"
#include "session/control.h"

enum {
    NAMES_IN_AN_ERROR = 12,
};

struct Builds {
    Build build;
    const char *const *words; /* the cargo or ctest command; NULL for a plain program */
    const char *command;      /* the user's own, for a shell; or NULL */
    Tool usual;         /* what built a plain program; its words are NULL where that is not known */
    const char *chosen; /* the name of one of several launches; or NULL */
};

static void post_line(void *payload, const BuildLine *line) {
    Event *event = event_new(payload, EVENT_BUILD_LINE);
    event->text = arena_string(event->own_arena, line->text);
    event->position = line->position;
    event->position.file = arena_string(event->own_arena, line->position.file);
    event->error = line->is_error ? event->text : NULL;
    event_post(payload, event);
}

Builds *builds_new(Session *session) {
    const Options *options = session->setup.options;
    Builds *builds = g_new0(Builds, 1);
    builds->build =
        (Build){arena_new(), session->target_setup.progress, g_get_environ(), post_line, session};
    builds->command = session->setup.build_command;
    if (options->entry == ENTRY_LAUNCH) {
        session->launch = (Launch){.program = options->program, .arguments = options->arguments};
        const char *const *words = (const char *const *)words_joined(
            builds->build.arena, WORDS(options->program), (const char *const *)options->arguments);
        builds->words = cargo_runs_program(words) || g_str_equal(words[0], "ctest") ? words : NULL;
    }
    return builds;
}

void builds_free(Builds *builds) {
    arena_unref(builds->build.arena);
    g_strfreev(builds->build.environment);
    g_free(builds);
}

static bool ask_for_choice(Session *session, const GArray *launches, GError **error) {
    g_autoptr(GArray) names = g_array_new(FALSE, FALSE, sizeof(const char *));
    g_autoptr(GString) list = g_string_new(NULL);
    g_autoptr(Event) event = event_new(session, EVENT_CHOICE);
    for (guint i = 0; i < launches->len; i++) {
        const char *name = arena_string(event->own_arena, g_array_index(launches, Launch, i).name);
        g_array_append_val(names, name);
        if (i <= NAMES_IN_AN_ERROR) {
            g_string_append_printf(list, "%s%s", i ? ", " : "",
                                   i < NAMES_IN_AN_ERROR ? name : "...");
        }
    }
    if (session->setup.options->batch || session->state != SESSION_UNBUILT) {
        return fail(error, "%u match, so narrow the command: %s", launches->len, list->str);
    }
    page_of_array(event, names);
    event_post(session, g_steal_pointer(&event));
    return true;
}

/* Leaves `session->launch` alone where the user is asked. */
static bool find_launch(Session *session, bool *is_found, GError **error) {
    Builds *builds = session->builds;
    g_autoptr(GArray) launches = g_array_new(FALSE, FALSE, sizeof(Launch));
    if (!(cargo_runs_program(builds->words)
              ? cargo_find_launches(&builds->build, builds->words, builds->chosen, launches, error)
              : ctest_find_launches(&builds->build, builds->words, launches, error))) {
        return false;
    }
    for (guint i = 0; i < launches->len && !*is_found; i++) {
        const Launch *launch = &g_array_index(launches, Launch, i);
        if (launch->program &&
            (launches->len == 1 || g_strcmp0(launch->name, builds->chosen) == 0)) {
            session->launch = *launch;
            /* An edit may add a second test that matches. */
            builds->chosen = launch->is_test ? launch->name : builds->chosen;
            *is_found = true;
        }
    }
    return *is_found || (launches->len ? ask_for_choice(session, launches, error)
                                       : fail(error, "no test matches"));
}

static Tool rebuild_of(const Session *session) {
    const Builds *builds = session->builds;
    Arena *arena = builds->build.arena;
    if (builds->command) {
        return (Tool){
            (const char *const *)words_joined(arena, WORDS("sh", "-c", builds->command), NO_WORDS)};
    }
    return builds->usual;
}

/* Now, since a build that fails may delete the program. */
static void find_usual_build(Session *session) {
    Builds *builds = session->builds;
    g_autofree char *program =
        session->launch.program ? realpath(session->launch.program, NULL) : NULL;
    if (program && !builds->words) {
        Tool cargo = cargo_rebuild(builds->build.arena, program);
        builds->usual = cargo.words ? cargo : cmake_rebuild(builds->build.arena, program);
    }
}

/* The user's own command comes first, since it may make what the tool needs. */
static bool build(Session *session, bool *is_ready, GError **error) {
    Builds *builds = session->builds;
    Tool tool = rebuild_of(session);
    event_post(session, event_new(session, EVENT_BUILDING));
    *is_ready = !builds->words;
    bool is_built = (!tool.words || tool_run(&builds->build, &tool, error)) &&
                    (!builds->words || find_launch(session, is_ready, error));
    Event *end = event_new(session, EVENT_BUILT);
    end->error = is_built ? NULL : arena_string(end->own_arena, (*error)->message);
    event_post(session, end);
    return is_built;
}

void builds_open_target(Session *session) {
    g_autoptr(GError) error = NULL;
    bool is_ready = !session->builds->words;
    session->state = SESSION_UNBUILT;
    find_usual_build(session);
    if (!is_ready && !build(session, &is_ready, &error) && session->setup.options->batch) {
        control_fail(session, error->message);
    } else if (is_ready) {
        session->state = SESSION_OPENING;
        bool is_launch = session->setup.options->entry == ENTRY_LAUNCH;
        if ((is_launch &&
             !python_resolve_launch(&session->builds->build, &session->launch, &error)) ||
            !session->target->ops->open(session->target, &error)) {
            control_fail(session, error->message);
        }
    }
}

bool serve_build(Session *session, const Request *request, Event *reply, GError **error) {
    Builds *builds = session->builds;
    if (request->text && *request->text) {
        builds->command = arena_string(builds->build.arena, request->text);
    }
    if (session->state == SESSION_UNBUILT) {
        builds_open_target(session);
        return true;
    }
    if (!(session->target->ops->info(session->target).abilities & CAN_RESTART)) {
        return fail(error, "only a program that ltui launched can be built and run again");
    }
    reply->lacks_command = !builds->words && !rebuild_of(session).words;
    if (reply->lacks_command) {
        return fail(error, "ltui does not know how this program is built: write build COMMAND");
    }
    reply->request.enable = build(session, &(bool){false}, error);
    return reply->request.enable;
}

bool serve_choose(Session *session, const Request *request, G_GNUC_UNUSED Event *reply,
                  G_GNUC_UNUSED GError **error) {
    session->builds->chosen = arena_string(session->builds->build.arena, request->text);
    builds_open_target(session);
    return true;
}
