#include "session/memory.h"

#include "base/error.h"
#include "program/values/access.h"
#include "program/values/contents.h"
#include "session/expressions.h"
#include "session/stacks.h"
#include "session/values.h"

#include <inttypes.h>

enum {
    ROW_BYTES = 16,
    ROW_LIMIT = 1 << 20,
};

static Value failed(const char *error) {
    return (Value){error};
}

/* What the user most likely means: a pointer's target, a string's or a vector's elements, and with
 * a number that is no variable the address. */
static Value meant_by(const ValueReader *reader, Value value) {
    if (!value.type || value.error) {
        return value;
    }
    Contents contents = value_elements(reader, value);
    if ((contents.kind == CONTENTS_TEXT || contents.kind == CONTENTS_LIST) && !contents.step &&
        !contents.first.error && contents.count > 0 && contents.count <= CONTENTS_LIMIT) {
        return contents.first;
    }
    value = value_raw_pointer(reader, value);
    bool is_address = value.type && (value.type->kind == TYPE_POINTER ||
                                     (value.copy && !value.copy->register_name));
    IntegerValue address = is_address ? value_integer(reader, value) : (IntegerValue){"no address"};
    return !address.error ? value_at(value.type, address.value)
           : value.copy   ? failed("that value is not in memory")
                          : value;
}

static const char *row_text(Arena *arena, Address address, const uint8_t *bytes, size_t count) {
    g_autoptr(GString) row = g_string_new(NULL);
    g_string_printf(row, "0x%012" PRIx64 " ", address);
    for (size_t i = 0; i < ROW_BYTES; i++) {
        g_string_append(row, i % 4 ? "" : " ");
        g_string_append_printf(row, i < count ? "%02x" : "  ", bytes[i]);
    }
    g_string_append(row, "  ");
    for (size_t i = 0; i < count; i++) {
        g_string_append_c(row, g_ascii_isprint(bytes[i]) ? (char)bytes[i] : '.');
    }
    return arena_string(arena, row->str);
}

bool serve_memory(Session *session, const Request *request, Event *reply, GError **error) {
    LogicalFrame frame;
    if (!stacks_find_frame(session, &request->frame, &frame, error)) {
        return false;
    }
    Bindings bindings = expressions_bind(session, &request->frame.stack, &frame);
    ValueReader reader = bindings.reader;
    Value value = failed("that value is from an earlier stop");
    if (request->handle) {
        values_find(session->values, request->handle, &reader, &value);
    } else {
        value = expressions_read(session, &bindings, request->text, NULL, &(const char *){NULL});
    }
    Value start = meant_by(&reader, value);
    if (start.error) {
        return fail(error, "%s", start.error);
    }
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(const char *));
    size_t count = ROW_BYTES;
    for (uint32_t i = request->first;
         count == ROW_BYTES && i < ROW_LIMIT && rows->len < request->count; i++) {
        uint8_t bytes[ROW_BYTES] = {0};
        Address address = start.address + (Address)i * ROW_BYTES;
        count = program_read(reader.program, address, bytes, sizeof bytes);
        const char *row = row_text(reply->own_arena, address, bytes, count);
        g_array_append_vals(rows, &row, count > 0);
        if (count < ROW_BYTES) {
            row =
                arena_printf(reply->own_arena, "0x%012" PRIx64 "  cannot be read", address + count);
            g_array_append_val(rows, row);
        }
    }
    reply->text = arena_printf(reply->own_arena, "0x%" PRIx64, start.address);
    return page_at(reply, request->first, rows, count < ROW_BYTES || rows->len < request->count);
}
