#include "program/values/contents.h"

#include <string.h>

enum {
    TREE_DEPTH_LIMIT = 128,
    UNCOUNTED_LIMIT = 1 << 20,
};

static const char DAMAGED[] = "its size is impossible: it is damaged, or not made yet";

Element contents_next(const ValueReader *reader, Contents *contents) {
    Value first = contents->first;
    Element element = {first};
    if (!first.error) {
        element =
            contents->step
                ? contents->step(reader, contents)
                : (Element){value_part(first, first.type, contents->index * first.type->size)};
    }
    contents->index++;
    contents->first.error = element.value.error;
    if (contents->kind == CONTENTS_MAP && !element.key.type) {
        element.pair = element.value;
        element.key = field_at(reader, element.pair, "first|0");
        element.value = field_at(reader, element.pair, "second|1");
    }
    return element;
}

void contents_seek(const ValueReader *reader, Contents *contents, uint64_t index) {
    index = MIN(index, contents->count);
    while (contents->is_linked && contents->index < index && !contents->first.error) {
        contents_next(reader, contents);
        if (progress_cancelled(reader->program->setup.progress)) {
            contents->first.error = "cancelled";
        }
    }
    contents->index = index;
}

Contents contents_in_row(ContentsKind kind, const Type *element, IntegerValue start,
                         IntegerValue count) {
    Value first = value_at(element, start.value);
    first.error = start.error                    ? start.error
                  : count.error                  ? count.error
                  : count.value > CONTENTS_LIMIT ? DAMAGED
                                                 : first.error;
    return (Contents){kind, first, first.error ? 0 : count.value};
}

Contents contents_of_range(const Type *element, IntegerValue start, IntegerValue end) {
    uint64_t bytes = end.value - start.value;
    if (element && element->size) {
        end.value = bytes % element->size ? UINT64_MAX : bytes / element->size;
    }
    return contents_in_row(CONTENTS_LIST, element && element->size ? element : NULL, start, end);
}

static Element next_bit(G_GNUC_UNUSED const ValueReader *reader, Contents *contents) {
    Value bit = value_part(contents->first, contents->first.type, contents->index / 8);
    bit.bit_offset = contents->index % 8;
    bit.bit_size = 1;
    return (Element){bit};
}

Contents contents_of_bits(const ValueReader *reader, IntegerValue start, IntegerValue count) {
    const Type *bit = type_new(reader->arena, (Type){TYPE_INTEGER, 1, .is_boolean = true}, "bool");
    Contents contents = contents_in_row(CONTENTS_LIST, bit, start, count);
    contents.step = next_bit;
    return contents;
}

static Element element_in(const Contents *contents, IntegerValue node, uint64_t offset) {
    Value value = value_at(contents->first.type, node.value + offset);
    value.error = node.error ? node.error : node.value ? NULL : "its links end early";
    return (Element){value};
}

static Element next_in_blocks(const ValueReader *reader, Contents *contents) {
    uint64_t place = contents->start + contents->index;
    Address slot = contents->first.address + place / contents->capacity * sizeof(Address);
    return element_in(contents, value_word_at(reader, slot),
                      place % contents->capacity * contents->first.type->size);
}

Contents contents_in_blocks(const Type *element, IntegerValue blocks, uint64_t capacity,
                            uint64_t start, IntegerValue count) {
    Contents contents = contents_in_row(CONTENTS_LIST, element, blocks, count);
    contents.step = next_in_blocks;
    contents.capacity = capacity;
    contents.start = start;
    return contents;
}

/* Brent's way to find a cycle: `start` is the node at the last index that was a power of two. */
static Element arrive(Contents *contents, IntegerValue node) {
    if (contents->index > 0 && node.value == contents->start) {
        node.error = "its links form a cycle";
    }
    contents->node = node.value;
    contents->start = contents->index & (contents->index - 1) ? contents->start : node.value;
    return element_in(contents, node, contents->offset);
}

static Element next_in_list(const ValueReader *reader, Contents *contents) {
    return arrive(contents, contents->index == 0
                                ? (IntegerValue){.value = contents->node}
                                : value_word_at(reader, contents->node + contents->links.right));
}

static IntegerValue successor(const ValueReader *reader, NodeLinks links, Address node) {
    IntegerValue next = value_word_at(reader, node + links.right);
    bool descends = next.value != 0;
    for (int depth = 0; depth < TREE_DEPTH_LIMIT && !next.error; depth++) {
        node = descends || depth > 0 ? next.value : node;
        next = value_word_at(reader, node + (descends ? links.left : links.parent));
        if (descends ? !next.value : value_word_at(reader, next.value + links.left).value == node) {
            return descends ? (IntegerValue){next.error, node} : next;
        }
    }
    return (IntegerValue){next.error ? next.error : "its links form a cycle"};
}

static Element next_in_tree(const ValueReader *reader, Contents *contents) {
    return arrive(contents, contents->index == 0
                                ? (IntegerValue){.value = contents->node}
                                : successor(reader, contents->links, contents->node));
}

Contents contents_in_list(ContentsKind kind, const Type *element, IntegerValue first,
                          IntegerValue count, uint32_t link, uint64_t header) {
    Contents contents = contents_in_row(kind, element, first, count);
    uint64_t alignment = element ? type_alignment(element) : 1;
    contents.step = next_in_list;
    contents.is_linked = true;
    contents.node = first.value;
    contents.offset = (header + alignment - 1) / alignment * alignment;
    contents.links.right = link;
    return contents;
}

Contents contents_in_tree(ContentsKind kind, const Type *element, IntegerValue first,
                          IntegerValue count, NodeLinks links, uint64_t header) {
    Contents contents = contents_in_list(kind, element, first, count, 0, header);
    contents.step = next_in_tree;
    contents.links = links;
    return contents;
}

static Element next_item(G_GNUC_UNUSED const ValueReader *reader, Contents *contents) {
    return (Element){contents->items[contents->index]};
}

Contents contents_of_tuple(Arena *arena, GArray *items) {
    return (Contents){CONTENTS_TUPLE, .count = items->len, .step = next_item,
                      .items = arena_elements(arena, items)};
}

Contents contents_held(Value value, const char *label) {
    return (Contents){CONTENTS_HELD, value, 1, label};
}

Contents contents_optional(Value held, IntegerValue engaged) {
    held.error =
        engaged.error || engaged.value <= 1 ? engaged.error : "it is damaged, or not made yet";
    return (Contents){CONTENTS_HELD, held, engaged.value, engaged.value ? NULL : "nullopt"};
}

IntegerValue contents_count_nodes(const ValueReader *reader, IntegerValue first) {
    uint64_t count = 0;
    for (; first.value && count < UNCOUNTED_LIMIT; count++) {
        first = value_word_at(reader, first.value);
    }
    return (IntegerValue){first.value ? "it has over a million links, or a cycle" : first.error,
                          count};
}

Value field_at(const ValueReader *reader, Value value, const char *path) {
    return value_follow(reader, value, path, value_field);
}

IntegerValue integer_at(const ValueReader *reader, Value value, const char *path) {
    return value_integer(reader, field_at(reader, value, path));
}

const Type *target_at(const ValueReader *reader, Value value, const char *path) {
    const Type *pointer = field_at(reader, value, path).type;
    return pointer ? type_target(pointer) : NULL;
}

/* By its name, since the string's own type may be only declared. */
const Type *character_of(const ValueReader *reader, const Type *string) {
    const char *argument = strchrnul(type_bare_name(string), '<');
    const char *name = arena_substring(reader->arena, argument + !!*argument,
                                       strcspn(argument + !!*argument, ",>"));
    uint64_t size = g_str_equal(name, "char16_t")                                   ? 2
                    : g_str_equal(name, "char32_t") || g_str_equal(name, "wchar_t") ? 4
                                                                                    : 1;
    return type_new(reader->arena, (Type){TYPE_INTEGER, size, .is_character = true}, name);
}

ContentsKind set_or_map(Value value) {
    const char *name = type_bare_name(value.type);
    return memmem(name, strcspn(name, "<"), "map", strlen("map")) ? CONTENTS_MAP : CONTENTS_SET;
}
