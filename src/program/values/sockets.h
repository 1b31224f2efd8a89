/* The socket types of Rust's std, Tokio, smol and Asio, which all come down to a descriptor. */
#pragma once

#include "program/values/value.h"

bool type_is_socket(const Type *type);
/* Of a value of such a type. It is negative once the socket is closed. */
IntegerValue value_socket_number(const ValueReader *reader, Value socket);
