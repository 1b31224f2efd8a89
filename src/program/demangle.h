/* Symbols as their programmers wrote them. */
#pragma once

/* A Rust or C++ symbol with its namespaces, without hash or parameters; any other, copied. */
char *demangled_name(const char *symbol);
/* The same of a C++ type, as its type_info names it. */
char *demangled_type(const char *mangled);
