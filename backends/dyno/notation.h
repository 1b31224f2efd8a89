/* Dyno's types, actuals and signatures, spelt as in Chapel. What cannot be read is "?". */
#pragma once

#include "program/values/access.h"

/* Whether a C++ type's name is that of chpl::types::Type, or of a subclass. */
bool is_type_class(const char *name);
/* Of a TypedFnSignature. */
TextValue formal_name(const ValueReader *reader, Value signature, uint64_t index);

/* The text is in the reader's arena. A NULL `*error` gets the first reason for a "?". */

/* Of a CallInfo: "(int(64), n=param 3)". */
const char *spell_actuals(const ValueReader *reader, Value call_info, const char **error);
/* Of a TypedFnSignature: "(x: int(64), n: param 3)". */
const char *spell_formals(const ValueReader *reader, Value signature, const char **error);
/* Of a QualifiedType: "const ref Crate(int(64))", "param int(64) = 3". */
const char *spell_declared(const ValueReader *reader, Value qualified, const char **error);
/* A query's argument, of any C++ type. */
const char *spell_argument(const ValueReader *reader, Value argument, const char **error);
