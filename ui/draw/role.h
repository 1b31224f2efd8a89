/* What a piece of text is for. Drawing asks for a role, and the theme gives it a look. */
#pragma once

/* The enum's name, and the key in a theme file. */
#define ROLES(ROLE)                                                                                \
    ROLE(TEXT, "text")                                                                             \
    ROLE(DIM, "dim")                                                                               \
    ROLE(HEADING, "heading")                                                                       \
    ROLE(BORDER, "border")                                                                         \
    ROLE(BORDER_FOCUSED, "border-focused")                                                         \
    ROLE(TITLE, "title")                                                                           \
    ROLE(TITLE_FOCUSED, "title-focused")                                                           \
    ROLE(BAR, "bar")                                                                               \
    ROLE(KEY, "key")                                                                               \
    ROLE(CURSOR, "cursor")                                                                         \
    ROLE(LINKED, "linked")                                                                         \
    ROLE(MATCH, "match")                                                                           \
    ROLE(GOOD, "good")                                                                             \
    ROLE(WARNING, "warning")                                                                       \
    ROLE(ERROR, "error")                                                                           \
    ROLE(FUNCTION, "function")                                                                     \
    ROLE(LOCATION, "location")                                                                     \
    ROLE(ADDRESS, "address")                                                                       \
    ROLE(WAITING, "waiting")                                                                       \
    ROLE(VARIABLE, "variable")                                                                     \
    ROLE(VALUE, "value")                                                                           \
    ROLE(CHANGED, "changed")                                                                       \
    ROLE(LINE_NUMBER, "line-number")                                                               \
    ROLE(CURRENT, "current")                                                                       \
    ROLE(BREAKPOINT, "breakpoint")                                                                 \
    ROLE(SUSPENSION, "suspension")                                                                 \
    ROLE(MARKED, "marked")                                                                         \
    ROLE(KEYWORD, "keyword")                                                                       \
    ROLE(TYPE, "type")                                                                             \
    ROLE(STRING, "string")                                                                         \
    ROLE(NUMBER, "number")                                                                         \
    ROLE(COMMENT, "comment")                                                                       \
    ROLE(DIRECTIVE, "directive")                                                                   \
    ROLE(COMMIT, "commit")                                                                         \
    ROLE(AUTHOR, "author")                                                                         \
    ROLE(AGE_FRESH, "age-fresh")                                                                   \
    ROLE(AGE_RECENT, "age-recent")                                                                 \
    ROLE(AGE_OLD, "age-old")                                                                       \
    ROLE(ADDED, "added")                                                                           \
    ROLE(REMOVED, "removed")

typedef enum {
#define ROLE_ENUMERATOR(name, key) ROLE_##name,
    ROLES(ROLE_ENUMERATOR)
#undef ROLE_ENUMERATOR
    ROLE_COUNT,
} Role;
