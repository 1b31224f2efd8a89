/* The ends of a process's sockets, from the tables of its own network namespace. */
#pragma once

#include "model/wait.h"
#include "program/program.h"

/* Fills in what the tables have of the socket with that inode. They are read once at each stop. */
void sockets_describe(Program *program, Arena *arena, uint64_t inode, Descriptor *descriptor);
/* A `struct sockaddr` in the program, as HOST:PORT or a path; NULL for another family. */
const char *sockets_address_at(Program *program, Arena *arena, Address address, size_t size);
