#include "rust/panics.h"

#include "decode/frames.h"
#include "decode/text.h"

#include <string.h>

enum {
    WORD = sizeof(uint64_t),
    SLICE_BYTES = 2 * WORD,
    PAYLOAD_WORD_LIMIT = 4,
    MESSAGE_LENGTH_LIMIT = 1 << 30,
    CALLER_REACH = 4,
};

static void note_start(void *payload, const char *name, Address start,
                       G_GNUC_UNUSED uint64_t size) {
    if (g_str_equal(name, "rust_panic") || g_str_has_suffix(name, "___rustc10rust_panic")) {
        ((Image *)payload)->panic_start = start;
    }
}

void panics_find_starts(Decoder *decoder, GArray *addresses) {
    Rust *rust = (Rust *)decoder;
    for (guint i = 0; i < rust->images->len; i++) {
        Image *image = rust->images->pdata[i];
        if (!image->is_searched_for_panic) {
            image->is_searched_for_panic = true;
            symbols_each(module_symbols(image->module), note_start, image);
        }
        g_array_append_vals(addresses, &image->panic_start, image->panic_start != 0);
    }
}

/* The standard library has no debug info for its types. A payload is a `&str`, or has a `String`
 * whose three words are in an order of the compiler's choosing: the length is the last of them. */
static char *read_message(Rust *rust, Address payload, Address vtable) {
    uint64_t size = program_word(rust->program, vtable + WORD);
    uint64_t words[PAYLOAD_WORD_LIMIT] = {0};
    if (size > sizeof words || size < SLICE_BYTES) {
        return NULL;
    }
    program_read(rust->program, payload, words, size);
    if (size == SLICE_BYTES) {
        return words[1] < MESSAGE_LENGTH_LIMIT ? text_read(rust->program, words[0], words[1])
                                               : NULL;
    }
    for (size_t last = 2; last < size / WORD; last++) {
        uint64_t capacity = MIN(words[last - 2], words[last - 1]);
        if (words[last] <= capacity && capacity < MESSAGE_LENGTH_LIMIT) {
            return text_read(rust->program, MAX(words[last - 2], words[last - 1]), words[last]);
        }
    }
    return NULL;
}

Catch panics_describe(Decoder *decoder, ThreadId thread, Address address) {
    Rust *rust = (Rust *)decoder;
    const Image *image = rust_image_at(rust, address);
    if (!image || image->panic_start != address) {
        return (Catch){0};
    }
    bool has_any_payload = false;
    const NativeFrame *caller = NULL;
    for (uint32_t i = 1; i <= CALLER_REACH && (caller = context_frame(rust->context, thread, i));
         i++) {
        const char *name = caller->function ? caller->function : "";
        if (i == 1 && (strstr(name, "resume_unwind") || strstr(name, "without_hook"))) {
            return (Catch){0};
        }
        /* `panic_any`, and `panic!` before the 2021 edition. */
        has_any_payload |=
            strstr(name, "begin_panic") && !strstr(name, "handler") && !strstr(name, "str");
    }
    g_autofree char *message = has_any_payload
                                   ? NULL
                                   : read_message(rust, frames_argument(rust->context, thread, 0),
                                                  frames_argument(rust->context, thread, 1));
    return (Catch){message ? arena_printf(context_arena(rust->context), "panicked: %s", message)
                           : "panicked"};
}
