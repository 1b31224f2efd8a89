/* The selected frame as the machine has it: its registers, and a coroutine's frame. */
#include "panes/classes.h"
#include "panes/values/value_pane.h"

static void init_registers(Pane *pane) {
    value_pane_init(pane, REQUEST_REGISTERS);
    ((ValuePane *)pane)->hex = true;
}

static const Action register_actions[] = {
    {"registers-change", "=", "change the register", value_pane_change_value, "change", CAN_ASSIGN},
    {"registers-hex", "x", "show integers in hex, or not", value_pane_toggle_hex, "hex"},
    {NULL},
};

const PaneClass registers_pane_class = {
    .name = "registers",
    .title = "Registers",
    .keys = "R",
    .help = "the frame's registers",
    .actions = register_actions,
    .init = init_registers,
    VALUE_PANE_METHODS,
};

static void init_raw_frame(Pane *pane) {
    value_pane_init(pane, REQUEST_RAW_FRAME);
}

static const Action raw_frame_actions[] = {
    {"raw-frame-hex", "x", "show integers in hex, or not", value_pane_toggle_hex, "hex"},
    {NULL},
};

const PaneClass raw_frame_pane_class = {
    .name = "raw-frame",
    .title = "Raw frame",
    .keys = "F",
    .help = "a coroutine's frame as the compiler laid it out",
    .actions = raw_frame_actions,
    .init = init_raw_frame,
    VALUE_PANE_METHODS,
};
