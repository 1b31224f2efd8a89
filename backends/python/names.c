#include "python/names.h"

#include "python/items.h"
#include "python/repr.h"

#include <inttypes.h>

enum {
    FRAME_LIMIT = 4,
    STEP_LIMIT = 4096,
    PART_LIMIT = 128, /* of one object */
    DEPTH_LIMIT = 3,
    KEY_LIMIT = 40,
    NO_STEP = -1,
};

typedef struct {
    Address object;
    int32_t owner;
    uint32_t depth;
    const char *name; /* NULL for an element, which has `key` or else `index` */
    Address key;
    uint64_t index;
} Step;

static void add_parts(Python *python, GArray *steps, int32_t owner) {
    Step from = g_array_index(steps, Step, owner);
    Items items = items_of(python, from.object);
    while (items.kind != KIND_SET && items.kind != KIND_FROZENSET && items.taken < PART_LIMIT &&
           items_next(python, &items)) {
        Step step = {items.value, owner, from.depth + 1, NULL, items.key, items.taken - 1};
        g_array_append_val(steps, step);
    }
    g_autoptr(GArray) attributes = g_array_new(false, false, sizeof(Attribute));
    if (kind_of(python, from.object) == KIND_OTHER) {
        attributes_list(python, from.object, PART_LIMIT, attributes);
    }
    for (guint i = 0; i < attributes->len; i++) {
        const Attribute *attribute = &g_array_index(attributes, Attribute, i);
        Step step = {attribute->value, owner, from.depth + 1, attribute->name};
        g_array_append_val(steps, step);
    }
}

static void spell(Python *python, const GArray *steps, const Step *step, GString *text) {
    if (step->owner != NO_STEP) {
        spell(python, steps, &g_array_index(steps, Step, step->owner), text);
    }
    if (step->name) {
        g_string_append_printf(text, "%s%s", step->owner == NO_STEP ? "" : ".", step->name);
    } else if (step->key) {
        g_string_append_c(text, '[');
        repr_append(python, text, step->key, text->len + KEY_LIMIT);
        g_string_append_c(text, ']');
    } else {
        g_string_append_printf(text, "[%" PRIu64 "]", step->index);
    }
}

static void add_variable(GArray *steps, const char *name, Address value) {
    g_array_append_vals(steps, &(Step){value, NO_STEP, .name = name},
                        name && value && !g_str_has_prefix(name, "__"));
}

/* A global comes first, since every frame calls it the same. */
static void add_variables(Python *python, const GArray *frames, GArray *steps) {
    const PythonFrame *all = (const PythonFrame *)frames->data;
    Origin shown = ORIGIN_STANDARD;
    for (guint i = 0; i < frames->len; i++) {
        shown = all[i].code ? MIN(shown, all[i].code->origin) : shown;
    }
    g_autoptr(GArray) locals = g_array_new(false, false, sizeof(Local));
    for (guint i = 0, taken = 0; i < frames->len && taken < FRAME_LIMIT; i++) {
        if (!all[i].code || all[i].code->origin > shown) {
            continue;
        }
        Items globals = items_of(
            python, taken++ ? 0 : python_word(python, all[i].address + python->at.frame_globals));
        while (globals.taken < STEP_LIMIT && items_next(python, &globals)) {
            add_variable(steps, object_name(python, globals.key), globals.value);
        }
        frames_list_locals(python, &all[i], locals);
    }
    for (guint i = 0; i < locals->len; i++) {
        add_variable(steps, g_array_index(locals, Local, i).name,
                     g_array_index(locals, Local, i).value);
    }
}

const char *names_find(Python *python, const GArray *frames, Address object) {
    g_autoptr(GArray) steps = g_array_new(false, false, sizeof(Step));
    add_variables(python, frames, steps);
    for (guint checked = 0, opened = 0; opened < steps->len; opened++) {
        for (; checked < steps->len; checked++) {
            if (g_array_index(steps, Step, checked).object == object) {
                g_autoptr(GString) text = g_string_new(NULL);
                spell(python, steps, &g_array_index(steps, Step, checked), text);
                return arena_string(python_arena(python), text->str);
            }
        }
        if (steps->len < STEP_LIMIT && g_array_index(steps, Step, opened).depth < DEPTH_LIMIT) {
            add_parts(python, steps, (int32_t)opened);
        }
    }
    return NULL;
}
