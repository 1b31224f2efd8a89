/* The one table of actions, the screen's and every pane's, with the keys that the user has. */
#pragma once

#include "config/config.h"
#include "pane.h"
#include "tty/key.h"

enum {
    KEYS_PER_ACTION = 12,
    KEY_NAME_BYTES = sizeof "Alt-Backspace", /* the longest */
};

typedef struct {
    Action action;
    const char *group;
    const PaneClass *owner; /* NULL for the screen's own */
    Key keys[KEYS_PER_ACTION];
    size_t key_count;
    char first_name[KEY_NAME_BYTES]; /* "" without a key */
    char all_names[KEYS_PER_ACTION * KEY_NAME_BYTES];
    int config_line; /* 0 while it has its default keys */
} Binding;

typedef GArray Keymap; /* of Binding */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Keymap, g_array_unref)

/* Copies the action. */
void keymap_add(Keymap *keymap, const char *group, const PaneClass *owner, const Action *action);
/* A key that the user gives to one action is taken from the one that had it by default. */
bool keymap_configure(Keymap *keymap, const Config *config, GError **error);

/* NULL past the end. */
const Binding *keymap_at(const Keymap *keymap, size_t index);
const Binding *keymap_named(const Keymap *keymap, const char *name);
/* What a key does while a pane of that class has the focus; NULL for nothing. */
const Binding *keymap_find(const Keymap *keymap, const PaneClass *focused, Key key);

/* The class whose focus it needs; NULL where it works from any pane. */
const PaneClass *binding_scope(const Binding *binding);
/* Which of its keys that is; `key_count` for none. */
size_t binding_place_of(const Binding *binding, Key key);
