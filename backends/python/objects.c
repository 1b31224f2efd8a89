#include "python/objects.h"

#include <string.h>

enum {
    C_NAME_LIMIT = 200,
    NAME_LIMIT = 4096,
    CLASS_MAKES_CLASSES_BIT = 31,
    /* Of a str's state. */
    WIDTH_SHIFT = 2,
    IS_COMPACT = 1 << 5,
    IS_ASCII = 1 << 6,
    /* From 3.14, the low bits of a frame's slot. */
    SLOT_IS_BORROWED = 1,
    SLOT_IS_NUMBER = 3,
};

static const struct {
    const char *name;
    Kind kind;
} KINDS[] = {
    {"NoneType", KIND_NONE},
    {"ellipsis", KIND_CONSTANT},
    {"NotImplementedType", KIND_CONSTANT},
    {"bool", KIND_BOOL},
    {"int", KIND_INT},
    {"float", KIND_FLOAT},
    {"complex", KIND_COMPLEX},
    {"str", KIND_STR},
    {"bytes", KIND_BYTES},
    {"bytearray", KIND_BYTEARRAY},
    {"tuple", KIND_TUPLE},
    {"list", KIND_LIST},
    {"collections.deque", KIND_DEQUE},
    {"set", KIND_SET},
    {"frozenset", KIND_FROZENSET},
    {"dict", KIND_DICT},
    {"collections.OrderedDict", KIND_ORDERED_DICT},
    {"range", KIND_RANGE},
    {"slice", KIND_SLICE},
    {"type", KIND_TYPE},
    {"module", KIND_MODULE},
    {"BaseException", KIND_EXCEPTION},
    {"function", KIND_FUNCTION},
    {"method", KIND_METHOD},
    {"builtin_function_or_method", KIND_BUILTIN},
    {"method_descriptor", KIND_DESCRIPTOR},
    {"cell", KIND_CELL},
    {"code", KIND_CODE},
    {"generator", KIND_GENERATOR},
    {"coroutine", KIND_GENERATOR},
    {"async_generator", KIND_GENERATOR},
    {"async_generator_asend", KIND_FORWARDER},
    {"async_generator_athrow", KIND_FORWARDER},
    {"anext_awaitable", KIND_FORWARDER},
    {"coroutine_wrapper", KIND_FORWARDER},
    {"weakref.ReferenceType", KIND_WEAK_REFERENCE},
    {"_asyncio.Future", KIND_FUTURE},
    {"_asyncio.Task", KIND_TASK},
    {"_thread.lock", KIND_LOCK},
    {"_thread.RLock", KIND_RLOCK},
    {"_queue.SimpleQueue", KIND_SIMPLE_QUEUE},
    {"_socket.socket", KIND_SOCKET},
};

static const Class DAMAGED = {.name = "?"};

const char *python_c_name(Python *python, Address address) {
    char name[C_NAME_LIMIT];
    for (size_t i = 0; i < sizeof name; i++) {
        if (!python_read(python, address + i, &name[i], 1) || g_ascii_iscntrl(name[i])) {
            return i > 0 && !name[i] ? arena_string(python_arena(python), name) : NULL;
        }
    }
    return NULL;
}

static Kind kind_by_name(const Python *python, const Class *class) {
    /* A program may call a class of its own `list`. */
    if (class->flags & CLASS_IS_ON_HEAP && !(class->flags & CLASS_IS_IMMUTABLE)) {
        return KIND_OTHER;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(KINDS); i++) {
        Kind kind = KINDS[i].kind;
        if (g_str_equal(KINDS[i].name, class->name)) {
            int32_t size = kind == KIND_TASK ? python->at.task_size : python->at.future_size;
            bool is_private = kind == KIND_TASK || kind == KIND_FUTURE;
            return !is_private || class->size == (uint64_t)size ? kind : KIND_OTHER;
        }
    }
    return KIND_OTHER;
}

static const Class *read_class(Python *python, Address type, int depth) {
    GHashTable *known = python_cache(python, CACHE_CLASSES);
    const Class *found = g_hash_table_lookup(known, GSIZE_TO_POINTER(type));
    if (found) {
        return found;
    }
    const Layout *at = &python->at;
    Address maker = python_word(python, type + at->object_type);
    if (type % WORD ||
        !(python_word(python, maker + at->type_flags) >> CLASS_MAKES_CLASSES_BIT & 1)) {
        return &DAMAGED;
    }
    Class class = {type, python_c_name(python, python_word(python, type + at->type_name)),
                   .flags = python_word(python, type + at->type_flags),
                   python_word(python, type + at->type_size)};
    if (!class.name) {
        return &DAMAGED;
    }
    class.kind = kind_by_name(python, &class);
    class.is_builtin = class.kind != KIND_OTHER;
    Address base = python_word(python, type + at->type_base);
    if (!class.is_builtin && base && depth < BASE_LIMIT) {
        class.kind = read_class(python, base, depth + 1)->kind;
        class.kind = class.kind == KIND_FUTURE && g_str_equal(class.name, "_asyncio.Task")
                         ? KIND_OTHER
                         : class.kind;
    }
    found = arena_copy(python_arena(python), &class, sizeof class);
    g_hash_table_insert(known, GSIZE_TO_POINTER(type), (void *)found);
    return found;
}

const Class *class_at(Python *python, Address type) {
    const Class **recent = &python->recent_classes[type % RECENT_CLASS_COUNT];
    if (python->generation != context_generation(python->context) || !*recent ||
        (*recent)->address != type) {
        *recent = read_class(python, type, 0);
    }
    return *recent;
}

const Class *class_of(Python *python, Address object) {
    Address head[2];
    /* Nothing refers to what has been freed. */
    return object % WORD == 0 && python_read(python, object, head, sizeof head) && head[0]
               ? class_at(python, head[1])
               : &DAMAGED;
}

Address object_in_slot(Python *python, Address slot) {
    Address word = python_word(python, slot);
    if (python->minor < 14) {
        return word;
    }
    return (word & SLOT_IS_NUMBER) == SLOT_IS_NUMBER ? 0 : word & ~(Address)SLOT_IS_BORROWED;
}

Characters characters_of(Python *python, Address object) {
    const Layout *at = &python->at;
    Kind kind = kind_of(python, object);
    uint64_t length = python_word(python, object + at->object_size);
    if (length > INT64_MAX || kind < KIND_STR || kind > KIND_BYTEARRAY) {
        return (Characters){0};
    }
    if (kind != KIND_STR) {
        return (Characters){kind == KIND_BYTES ? object + at->bytes_data
                                               : python_word(python, object + at->bytearray_data),
                            length, 1};
    }
    uint8_t state = python_byte(python, object + at->text_state);
    uint32_t width = state >> WIDTH_SHIFT & 7;
    Address start = !(state & IS_COMPACT) ? python_word(python, object + at->text_compact)
                    : state & IS_ASCII    ? object + at->text_ascii
                                          : object + at->text_compact;
    return (Characters){start, length, width == 1 || width == 2 || width == 4 ? width : 0};
}

gunichar *characters_read(Python *python, Characters characters, uint64_t count) {
    g_autofree uint8_t *bytes = g_malloc(count * characters.width + 1);
    if (!characters.width ||
        (count && !python_read(python, characters.start, bytes, count * characters.width))) {
        return NULL;
    }
    gunichar *all = g_new0(gunichar, count + 1);
    for (uint64_t i = 0; i < count; i++) {
        memcpy(&all[i], bytes + i * characters.width, characters.width);
    }
    return all;
}

const char *object_text(Python *python, Arena *arena, Address object, uint64_t limit) {
    Characters characters = characters_of(python, object);
    g_autofree gunichar *all = kind_of(python, object) == KIND_STR && characters.length <= limit
                                   ? characters_read(python, characters, characters.length)
                                   : NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint64_t i = 0; all && i < characters.length; i++) {
        /* That is how a path keeps a byte that is no UTF-8. */
        if (all[i] >= 0xdc80 && all[i] <= 0xdcff) {
            g_string_append_c(text, (char)all[i]);
        } else {
            g_string_append_unichar(text, all[i] && g_unichar_validate(all[i]) ? all[i] : 0xfffd);
        }
    }
    return all ? arena_string(arena, text->str) : NULL;
}

const char *object_name(Python *python, Address object) {
    return object_text(python, python_arena(python), object, NAME_LIMIT);
}

bool object_is_text(Python *python, Address object, const char *ascii) {
    size_t length = strlen(ascii);
    if (python_word(python, object + python->at.object_size) != length) {
        return false;
    }
    char bytes[C_NAME_LIMIT];
    Characters characters = characters_of(python, object);
    return characters.width == 1 && length <= sizeof bytes &&
           python_read(python, characters.start, bytes, length) &&
           memcmp(bytes, ascii, length) == 0;
}

Digits digits_of(Python *python, Address object) {
    uint64_t tag = object_member(python, object, 0);
    Digits digits = {object + OBJECT_BODY + WORD, tag >> 3, (tag & 3) == 2};
    if (python->minor == 11) {
        digits.is_negative = (int64_t)tag < 0;
        digits.count = digits.is_negative ? -tag : tag;
    }
    return digits;
}

bool object_integer(Python *python, Address object, int64_t *number) {
    Kind kind = kind_of(python, object);
    Digits digits = digits_of(python, object);
    if ((kind != KIND_INT && kind != KIND_BOOL) || digits.count > 3) {
        return false;
    }
    Wide size = 0;
    for (uint64_t i = digits.count; i-- > 0;) {
        size =
            size << DIGIT_BITS | (uint32_t)python_int(python, digits.start + i * sizeof(int32_t));
    }
    *number = (int64_t)(digits.is_negative ? -size : size);
    return size <= INT64_MAX;
}

bool object_real(Python *python, Address object, double *number) {
    int64_t whole = 0;
    if (object_integer(python, object, &whole)) {
        *number = (double)whole;
        return true;
    }
    return kind_of(python, object) == KIND_FLOAT &&
           python_read(python, object + OBJECT_BODY, number, sizeof *number);
}
