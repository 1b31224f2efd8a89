/* What a machine instruction does to the flow of control. */
#pragma once

#include "model/frame.h"

typedef enum {
    BRANCH_NONE,
    BRANCH_ALWAYS,
    BRANCH_CONDITIONAL,
    BRANCH_CALL,
    BRANCH_RETURN,
    BRANCH_UNKNOWN, /* any of those: only running it tells */
    BRANCH_TRAP,    /* nothing runs after it */
} BranchKind;

typedef struct {
    Address address;
    Address next;        /* the instruction after it in memory */
    Address destination; /* 0 where it is computed */
    BranchKind kind;
} Branch;
