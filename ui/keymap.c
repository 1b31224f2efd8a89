#include "keymap.h"

#include "base/error.h"
#include "base/intern.h"
#include "base/spelling.h"

#include <string.h>

const PaneClass *binding_scope(const Binding *binding) {
    return binding->action.anywhere ? NULL : binding->owner;
}

static void name_keys(Binding *binding) {
    *binding->all_names = '\0';
    for (size_t i = 0; i < binding->key_count; i++) {
        g_autofree char *name = key_label(binding->keys[i]);
        g_strlcat(binding->all_names, i > 0 ? " " : "", sizeof binding->all_names);
        g_strlcat(binding->all_names, name, sizeof binding->all_names);
    }
    g_strlcpy(binding->first_name, binding->all_names, strcspn(binding->all_names, " ") + 1);
}

static bool set_keys(Binding *binding, const char *text, GError **error) {
    g_auto(GStrv) names = g_strsplit_set(text, " \t", -1);
    binding->key_count = 0;
    for (char **name = names; *name; name++) {
        size_t length = strlen(*name);
        if (length > 1 && (*name)[length - 1] == ',') {
            (*name)[length - 1] = '\0';
        }
        if (length == 0 || g_ascii_strcasecmp(*name, "none") == 0) {
            continue;
        }
        if (binding->key_count == KEYS_PER_ACTION) {
            return fail(error, "an action has at most %d keys", KEYS_PER_ACTION);
        }
        if (!key_parse(*name, &binding->keys[binding->key_count], error)) {
            return false;
        }
        binding->key_count++;
    }
    name_keys(binding);
    return true;
}

void keymap_add(Keymap *keymap, const char *group, const PaneClass *owner, const Action *action) {
    Binding binding = {*action, intern(group), owner};
    g_autoptr(GError) error = NULL;
    if (!set_keys(&binding, action->keys ? action->keys : "", &error)) {
        g_error("the action %s: %s", action->name, error->message);
    }
    g_array_append_val(keymap, binding);
}

const Binding *keymap_at(const Keymap *keymap, size_t index) {
    return index < keymap->len ? &g_array_index(keymap, Binding, index) : NULL;
}

const Binding *keymap_named(const Keymap *keymap, const char *name) {
    const Binding *binding = NULL;
    for (size_t i = 0; (binding = keymap_at(keymap, i)); i++) {
        if (strcmp(binding->action.name, name) == 0) {
            break;
        }
    }
    return binding;
}

size_t binding_place_of(const Binding *binding, Key key) {
    size_t place = 0;
    while (place < binding->key_count && binding->keys[place] != key) {
        place++;
    }
    return place;
}

const Binding *keymap_find(const Keymap *keymap, const PaneClass *focused, Key key) {
    const Binding *general = NULL;
    const Binding *binding = NULL;
    for (size_t i = 0; (binding = keymap_at(keymap, i)); i++) {
        if (binding_place_of(binding, key) == binding->key_count) {
            continue;
        }
        if (binding_scope(binding) == focused) {
            return binding;
        }
        if (!binding_scope(binding) && !general) {
            general = binding;
        }
    }
    return general;
}

static bool take_key(Keymap *keymap, const Binding *taker, Key key, GError **error) {
    for (guint i = 0; i < keymap->len; i++) {
        Binding *other = &g_array_index(keymap, Binding, i);
        size_t place = binding_place_of(other, key);
        if (other == taker || place == other->key_count ||
            binding_scope(other) != binding_scope(taker)) {
            continue;
        }
        if (other->config_line) {
            g_autofree char *name = key_label(key);
            return fail(error, "line %d has already given the key %s to '%s'", other->config_line,
                        name, other->action.name);
        }
        other->key_count--;
        memmove(&other->keys[place], &other->keys[place + 1],
                sizeof(Key) * (other->key_count - place));
        name_keys(other);
    }
    return true;
}

static bool refuse_action(const Keymap *keymap, const KeySetting *setting, GError **error) {
    if (keymap_named(keymap, setting->keys)) {
        return fail(error, "the action comes first, as in '%s = %s'", setting->keys,
                    setting->action);
    }
    g_autofree const char **names = g_new0(const char *, keymap->len + 1);
    for (size_t i = 0; i < keymap->len; i++) {
        names[i] = keymap_at(keymap, i)->action.name;
    }
    g_autofree char *hint = spelling_hint(setting->action, names);
    return fail(error, "unknown action '%s'%s", setting->action, hint);
}

static bool apply(Keymap *keymap, const KeySetting *setting, GError **error) {
    Binding *binding = (Binding *)keymap_named(keymap, setting->action);
    if (!binding) {
        return refuse_action(keymap, setting, error);
    }
    if (!*setting->keys) {
        return fail(error, "'%s' needs keys, or 'none'", setting->action);
    }
    binding->config_line = setting->line;
    bool good = set_keys(binding, setting->keys, error);
    for (size_t i = 0; good && i < binding->key_count; i++) {
        good = take_key(keymap, binding, binding->keys[i], error);
    }
    return good;
}

bool keymap_configure(Keymap *keymap, const Config *config, GError **error) {
    for (guint i = 0; i < config->keys->len; i++) {
        const KeySetting *setting = &g_array_index(config->keys, KeySetting, i);
        if (!apply(keymap, setting, error)) {
            g_prefix_error(error, "%s:%d: ", config->path, setting->line);
            return false;
        }
    }
    return true;
}
