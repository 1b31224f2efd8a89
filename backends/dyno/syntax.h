/* Dyno's interned strings, its IDs and the nodes of its syntax tree. */
#pragma once

#include "program/values/access.h"

/* A node's identity: a symbol, and a place within it. */
typedef struct {
    const char *error;
    uint64_t symbol_path; /* a UniqueString's word: equal strings have equal words */
    int32_t post_order;
} NodeId;

/* Of the member at that path, as `value_path` takes it. */
IntegerValue member_integer(const ValueReader *reader, Value value, const char *path);
TextValue member_string(const ValueReader *reader, Value value, const char *path);

TextValue unique_string_of_word(const ValueReader *reader, uint64_t word);
TextValue unique_string_text(const ValueReader *reader, Value string);

NodeId node_id_read(const ValueReader *reader, Value id);
NodeId node_id_of(const ValueReader *reader, Value node);
/* Whether the compiler made the node up, so that no source text stands behind it. */
bool node_id_is_generated(const NodeId *id);
/* As Dyno prints it: "Module.proc@7". */
const char *node_id_format(const ValueReader *reader, const NodeId *id);

/* The node's class: "FnCall", "Return". */
TextValue node_kind(const ValueReader *reader, Value node);
/* Whether `node` is what the call `parent` calls, as `a.b` is in `a.b()`. */
bool node_is_callee(const ValueReader *reader, Value node, Value parent);
/* The name that a call is written with. Empty for a node that calls nothing by name. */
TextValue node_called_name(const ValueReader *reader, Value node);
