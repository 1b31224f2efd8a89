/* Any bytes as config.ini, its keys included. */
#include "../unit/memory_file.h"
#include "loop/catalog.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Config) config = config_load(memory_file(data, size), &error);
    g_assert((config == NULL) == (error != NULL));
    if (config && config->keys->len > 0) {
        g_autoptr(Keymap) keymap = catalog_keymap_new();
        bool good = keymap_configure(keymap, config, &error);
        g_assert(good == (error == NULL));
    }
    return 0;
}
