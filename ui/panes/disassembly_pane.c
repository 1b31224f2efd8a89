/* The selected frame's machine code, with a heading where each source line begins. */
#include "panes/classes.h"
#include "panes/labels.h"
#include "state/requests.h"
#include "state/run.h"
#include "state/selection.h"
#include "widgets/list.h"
#include "widgets/messages.h"

#include <inttypes.h>

typedef struct {
    const Instruction *instruction;
    bool is_heading;
} CodeRow;

typedef struct {
    Pane pane;
    Event *code;  /* NULL until the first reply */
    GArray *rows; /* CodeRow */
    char *function;
} DisassemblyPane;

static void init(Pane *pane) {
    ((DisassemblyPane *)pane)->rows = g_array_new(false, false, sizeof(CodeRow));
}

static void take_code(void *owner, Event *reply, G_GNUC_UNUSED void *payload) {
    Pane *pane = owner;
    DisassemblyPane *self = (DisassemblyPane *)pane;
    g_clear_pointer(&self->code, event_free);
    self->code = reply;
    g_free(self->function);
    self->function = g_strdup(selection_location(pane->ui).function);
    g_array_set_size(self->rows, 0);
    size_t current = 0;
    Position last = {0};
    for (uint32_t i = 0; i < reply->page.count; i++) {
        const Instruction *instruction = &reply->page.instructions[i];
        Position position = instruction->position;
        if (position.file && position.line &&
            (position.line != last.line || g_strcmp0(position.file, last.file))) {
            g_array_append_vals(self->rows, &(CodeRow){instruction, true}, 1);
            last = position;
        }
        if (instruction->current) {
            current = self->rows->len;
        }
        g_array_append_vals(self->rows, &(CodeRow){instruction, false}, 1);
    }
    list_jump_to(pane, current);
}

static void update(Pane *pane) {
    if (!pane->visible || !selection_claim_refresh(pane)) {
        return;
    }
    requests_forget(pane->ui, pane);
    if (pane->ui->run->state == RUN_STOPPED) {
        Request request = selection_request(pane->ui, REQUEST_DISASSEMBLY);
        requests_ask(pane->ui, &request, take_code, pane, NULL);
    }
}

static size_t row_count(Pane *pane) {
    return run_has_program(pane->ui) ? ((DisassemblyPane *)pane)->rows->len : 0;
}

static const Breakpoint *breakpoint_at(const Pane *pane, Address address) {
    const Page *list = run_breakpoints(pane->ui);
    for (uint32_t i = 0; i < list->count; i++) {
        const BreakpointSpec *spec = &list->breakpoints[i].spec;
        if (spec->kind == BREAK_AT_ADDRESS && spec->address == address) {
            return &list->breakpoints[i];
        }
    }
    return NULL;
}

static void draw_row(Pane *pane, size_t index, Row *row) {
    CodeRow code = g_array_index(((DisassemblyPane *)pane)->rows, CodeRow, index);
    const Instruction *instruction = code.instruction;
    if (code.is_heading) {
        g_autofree char *location = label_location(instruction->position);
        label_add_breakpoint(row, instruction->position, run_breakpoints(pane->ui));
        row_add(row, ROLE_LOCATION, location);
        return;
    }
    const Breakpoint *breakpoint = breakpoint_at(pane, instruction->address);
    if (breakpoint) {
        row_glyph(row, ROLE_BREAKPOINT, label_breakpoint(breakpoint));
    }
    row_pad_to(row, 1);
    if (instruction->current && pane->ui->run->state == RUN_STOPPED) {
        row_set_background(row, ROLE_CURRENT);
        row_glyph(row, ROLE_TEXT, GLYPH_SELECTED);
    }
    row_pad_to(row, 3);
    row_printf(row, ROLE_ADDRESS, "0x%" PRIx64 "  ", instruction->address);
    row_end_gutter(row);
    row_add(row, ROLE_TEXT, instruction->text);
    if (instruction->comment && *instruction->comment) {
        row_printf(row, ROLE_COMMENT, "  ; %s", instruction->comment);
    }
}

static void prepare(Pane *pane, PaneLabels *labels) {
    DisassemblyPane *self = (DisassemblyPane *)pane;
    labels->empty_text =
        label_why_empty(pane, self->code, "There is no code at this frame's address.");
    if (self->function && row_count(pane) > 0) {
        label_add_of_function(&labels->title, self->function);
    }
    if (!pane->open) {
        row_add(&labels->footer, ROLE_WARNING, pane->ui->source->unavailable);
    } else if (row_count(pane) > 0 && !selection_location(pane->ui).position.file) {
        row_add(&labels->footer, ROLE_DIM, "no source: this frame has no debug info");
    }
}

static void send_for_cursor(Pane *pane, int kind) {
    DisassemblyPane *self = (DisassemblyPane *)pane;
    if (pane->cursor >= row_count(pane)) {
        messages_error(pane->ui, "the cursor is on no instruction");
        return;
    }
    Address address = g_array_index(self->rows, CodeRow, pane->cursor).instruction->address;
    Request request = {.kind = kind, .breakpoint = {.kind = BREAK_AT_ADDRESS, .address = address}};
    const Breakpoint *existing = breakpoint_at(pane, address);
    if (existing && kind == REQUEST_BREAKPOINT_ADD) {
        request.kind = REQUEST_BREAKPOINT_REMOVE;
        request.number = existing->number;
    }
    requests_send(pane->ui, &request, NULL);
}

static const Action actions[] = {
    {"disassembly-break", "b", "set or delete a breakpoint at the instruction", NULL, "break",
     CAN_RUN, .run_with = send_for_cursor, .argument = REQUEST_BREAKPOINT_ADD},
    {"disassembly-run-to", "C", "run to the instruction", NULL, "run here", CAN_RUN,
     .run_with = send_for_cursor, .argument = REQUEST_RUN_TO},
    {NULL},
};

const PaneClass disassembly_pane_class = {
    .name = "disassembly",
    .title = "Disassembly",
    .place = PLACE_SOURCE,
    .size = sizeof(DisassemblyPane),
    .keys = "D",
    .help = "the frame's machine code, in place of the source",
    .actions = actions,
    .stands_in_for_source = true,
    .init = init,
    .update = update,
    .row_count = row_count,
    .prepare = prepare,
    .draw_row = draw_row,
};
