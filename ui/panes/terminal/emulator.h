/* The picture that a program's output makes: libvterm's screen, under the lines that left it. */
#pragma once

#include "draw/style.h"
#include "tty/key.h"

enum {
    EMULATOR_SCROLLBACK_LIMIT = 10000, /* lines */
};

typedef struct {
    gunichar character; /* 0 in the second column of a wide one */
    gunichar mark;      /* a combining one, or 0 */
    Style style;
} EmulatorCell;

typedef struct Emulator Emulator;

/* Bytes that the program should read: keys, and replies to its questions. */
typedef void EmulatorAnswer(const char *bytes, size_t length, void *payload);

Emulator *emulator_new(int rows, int columns, EmulatorAnswer *answer, void *payload);
void emulator_free(Emulator *emulator);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Emulator, emulator_free)

void emulator_feed(Emulator *emulator, const char *bytes, size_t length);
/* Lines that no longer fit are wrapped, not cut. */
void emulator_resize(Emulator *emulator, int rows, int columns);
/* Undoes the modes that a program has left set, and begins a new line. The text stays. */
void emulator_reset(Emulator *emulator);
void emulator_press(Emulator *emulator, Key key);
void emulator_paste(Emulator *emulator, const char *text);

/* The scrollback, then the screen down to its last used row; a full-screen program's screen alone.
 */
size_t emulator_line_count(const Emulator *emulator);
/* Valid until the next call. */
const EmulatorCell *emulator_line(Emulator *emulator, size_t index, int *columns);
/* False while the program hides its cursor. */
bool emulator_cursor(const Emulator *emulator, size_t *line, int *column);
