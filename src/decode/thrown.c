#include "decode/thrown.h"

#include "decode/text.h"
#include "program/demangle.h"

#include <string.h>

enum {
    /* From the unwinder's header: the type lies before it, and the object after. */
    TYPE_OFFSET = -80,
    OBJECT_OFFSET = 32,
    /* What `rethrow_exception` throws points to the object in place of the type, or just before. */
    GNU_OBJECT_OFFSET = -80,
    LLVM_OBJECT_OFFSET = -88,
    /* In a type_info. */
    NAME_OFFSET = 8,
    BASE_OFFSET = 16,
    BASE_LIMIT = 16,
};

static char *mangled_name(Program *program, Address type) {
    return text_read(program, program_word(program, type + NAME_OFFSET), TEXT_ENDS_AT_NUL);
}

static bool has_single_base(Program *program, Address type) {
    const Symbol *table = program_symbol_at(program, program_word(program, type));
    return table && strstr(table->name, "__si_class_type_info");
}

/* These two keep a pointer to it after that to their virtual functions. */
static Address find_message(Program *program, Address type, Address object) {
    for (int i = 0; i < BASE_LIMIT && type; i++) {
        g_autofree char *name = mangled_name(program, type);
        if (g_strcmp0(name, "St13runtime_error") == 0 || g_strcmp0(name, "St11logic_error") == 0) {
            return program_word(program, object + sizeof(Address));
        }
        if (g_strcmp0(name, "PKc") == 0) {
            return program_word(program, object);
        }
        type = has_single_base(program, type) ? program_word(program, type + BASE_OFFSET) : 0;
    }
    return 0;
}

char *thrown_describe(Program *program, Address header) {
    /* The vendor's four letters, then "C++" and whether it is rethrown. */
    Address class = program_word(program, header);
    if ((class & 0xfffffffe) != 0x432b2b00) {
        return g_strdup("an exception of another language");
    }
    Address object = header + OBJECT_OFFSET;
    if (class & 1) {
        bool is_gnu = class >> 32 == 0x474e5543;
        object = program_word(program,
                              header + (Address)(is_gnu ? GNU_OBJECT_OFFSET : LLVM_OBJECT_OFFSET));
    }
    Address type = program_word(program, object - OBJECT_OFFSET + (Address)TYPE_OFFSET);
    g_autofree char *mangled = mangled_name(program, type);
    g_autofree char *name = mangled ? demangle(mangled + (*mangled == '*'), DEMANGLE_TYPE) : NULL;
    name = name ? name : g_strdup(mangled ? mangled : "an exception");
    g_autofree char *message =
        text_read(program, find_message(program, type, object), TEXT_ENDS_AT_NUL);
    return message ? g_strdup_printf("%s (\"%s\")", name, message) : g_steal_pointer(&name);
}
