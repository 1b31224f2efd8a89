/* The elements of the list that a rule names. */
#pragma once

#include "program/expressions/bindings.h"
#include "rules/rule_file.h"

typedef struct {
    const char *error; /* NULL where it is whole */
    RuleKey key;
} ListEnd;

/* Binds `item` to each in turn. Without `next`, `first` is an array or a container. */
typedef void ItemVisitor(void *payload, Address item);
ListEnd items_visit(Bindings *bindings, const Rule *rule, RuleKey first, ItemVisitor *visit,
                    void *payload);
/* Where a pointer leads, or where any other object lies. */
IntegerValue item_address(const ValueReader *reader, Value item);
