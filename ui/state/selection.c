#include "state/selection.h"

#include "state/requests.h"
#include "state/run.h"
#include "widgets/messages.h"

enum {
    FIRST_PAGE = 64,
    /* Small enough that other requests, and keys, get their turn while a deep stack is read. */
    LARGEST_PAGE = 1024,
    KEEP_AFTER_RESUME_US = 200 * 1000,
};

/* How the frame to select is found once a stack has come. */
typedef enum {
    CHOOSE_AS_GIVEN,
    CHOOSE_FIRST_UNFOLDED,  /* the innermost that is not folded */
    CHOOSE_INNERMOST,       /* even in machinery: the user has asked to stop just there */
    CHOOSE_AS_IN_LAST_TASK, /* else the first that is not folded */
} InitialFrame;

struct Selection {
    Stack *shown;
    Stack *incoming;
    InitialFrame initial_frame;
    bool is_refresh; /* the incoming stack is the shown one, read again */
    bool begins_stop;
    int64_t deadline;
    SelectionChanges changes;
    uint64_t version; /* grows with the stop number, and with any change of the selected frame */
    Event *threads;
    /* The outer frame that the user last chose in a task; NULL after a choice of its innermost. */
    char *task_function;
    uint32_t task_index;
};

Selection *selection_new(void) {
    Selection *selection = g_new(Selection, 1);
    *selection = (Selection){.version = 1};
    return selection;
}

/* The stack that requests are about. */
static Stack *current(const Ui *ui) {
    return ui->selection->incoming ? ui->selection->incoming : ui->selection->shown;
}

static bool same_stack(StackRef a, StackRef b) {
    return a.thread == b.thread && a.task_group == b.task_group &&
           a.task_instance == b.task_instance;
}

static ReplyHandler on_page;

static bool ask_for_page(Ui *ui, StackList *list) {
    if (!list->complete && !list->asked) {
        list->asked = true;
        Request request = selection_request(ui, list->rows.logical ? REQUEST_LOGICAL_FRAMES
                                                                   : REQUEST_NATIVE_FRAMES);
        request.first = list->rows.frames->len;
        request.count = CLAMP(request.first, FIRST_PAGE, LARGEST_PAGE);
        if (ui->selection->initial_frame == CHOOSE_AS_IN_LAST_TASK) {
            request.count += ui->selection->task_index;
        }
        requests_ask(ui, &request, on_page, ui->selection, ui);
    }
    return !list->complete;
}

/* Reads on until the selected frame is known in both lists. True while it is not. */
static bool read_to_selected(Ui *ui, Stack *stack) {
    bool by_native = stack->selected.list == FRAME_IN_NATIVE;
    StackList *own = by_native ? &stack->native : &stack->logical;
    uint32_t count = own->rows.frames->len;
    if (own->complete && stack->selected.index >= count) {
        stack->selected.index = count > 0 ? count - 1 : 0;
    }
    FrameLine line;
    uint32_t first = 0;
    uint32_t last = 0;
    bool lacks_native = !stack->native.has_page || (stack_selected_range(stack, &first, &last) &&
                                                    first >= stack->native.rows.frames->len);
    bool awaits_logical = !stack_selected_line(stack, &line) && ask_for_page(ui, &stack->logical);
    bool awaits_native = lacks_native && ask_for_page(ui, &stack->native);
    return awaits_logical || awaits_native;
}

static void select_initial_frame(Selection *selection, Stack *stack) {
    if (selection->initial_frame == CHOOSE_AS_IN_LAST_TASK) {
        bool is_found =
            stack_select_function(stack, selection->task_function, selection->task_index);
        selection->initial_frame = is_found ? CHOOSE_AS_GIVEN : CHOOSE_FIRST_UNFOLDED;
    }
    const FrameRows *rows = &stack->logical.rows;
    const LogicalFrame *frame = frame_rows_logical(rows, 0);
    if (frame && frame->hidden_count > 0) {
        if (selection->initial_frame == CHOOSE_INNERMOST) {
            stack->selected.list = FRAME_IN_NATIVE;
        } else if (selection->initial_frame == CHOOSE_FIRST_UNFOLDED &&
                   frame_rows_logical(rows, 1)) {
            stack->selected.index = 1;
        }
    }
    selection->initial_frame = CHOOSE_AS_GIVEN;
}

static void on_threads(void *owner, Event *reply, G_GNUC_UNUSED void *payload) {
    Selection *selection = ((Ui *)owner)->selection;
    g_clear_pointer(&selection->threads, event_free);
    selection->threads = reply;
}

static void on_wait(void *owner, Event *reply, G_GNUC_UNUSED void *payload) {
    Stack *shown = ((Selection *)owner)->shown;
    g_clear_pointer(&shown->wait, event_free);
    shown->wait = reply;
}

void selection_ask_for_wait(Ui *ui) {
    if (ui->selection->shown && !ui->selection->incoming && ui->run->state == RUN_STOPPED) {
        Request request = selection_request(ui, REQUEST_WAIT);
        requests_ask(ui, &request, on_wait, ui->selection, NULL);
    }
}

static void show_incoming(Ui *ui) {
    Selection *selection = ui->selection;
    if (selection->is_refresh) {
        stack_restore_selection(selection->incoming, selection->shown);
        read_to_selected(ui, selection->incoming);
    }
    g_clear_pointer(&selection->shown, stack_free);
    selection->shown = g_steal_pointer(&selection->incoming);
    selection->deadline = 0;
    selection->version++;
    if (!selection->is_refresh) {
        selection->changes.stacks++;
        selection->changes.choices++;
    }
    if (selection->begins_stop) {
        selection->begins_stop = false;
        requests_ask(ui, &(Request){.kind = REQUEST_THREADS}, on_threads, ui, NULL);
    }
    selection_ask_for_wait(ui);
}

static void on_page(void *owner, Event *reply, void *payload) {
    Selection *selection = owner;
    Ui *ui = payload;
    Stack *stack = current(ui);
    if (reply->page.thread && !stack->selected.stack.thread) {
        selection_choose_stack(ui, (StackRef){reply->page.thread});
        event_free(reply);
        return;
    }
    bool was_known = stack_selected_logical(stack) != NULL;
    stack_add_page(stack, reply);
    event_free(reply);
    if (stack->logical.has_page) {
        select_initial_frame(selection, stack);
    }
    bool reading = read_to_selected(ui, stack);
    if (stack == selection->shown) {
        selection->version += !was_known && stack_selected_logical(stack);
    } else if (!reading) {
        show_incoming(ui);
    }
}

static void stop_reading(Ui *ui) {
    requests_forget(ui, ui->selection);
    g_clear_pointer(&ui->selection->incoming, stack_free);
}

static void read_stack(Ui *ui, FrameRef selected, InitialFrame initial_frame, bool is_refresh) {
    Selection *selection = ui->selection;
    stop_reading(ui);
    Stack *stack = selection->incoming = stack_new(selected.stack);
    stack->selected = selected;
    selection->initial_frame = initial_frame;
    selection->is_refresh = is_refresh;
    if (is_refresh) {
        frame_rows_share_folds(&stack->native.rows, &selection->shown->native.rows);
        frame_rows_share_folds(&stack->logical.rows, &selection->shown->logical.rows);
    }
    read_to_selected(ui, stack);
}

static void drop_shown(Ui *ui) {
    g_clear_pointer(&ui->selection->shown, stack_free);
    ui->selection->is_refresh = false;
    ui->selection->deadline = 0;
    ui->selection->version++;
}

int64_t selection_deadline(const Ui *ui) {
    return ui->selection->deadline;
}

void selection_check_deadline(Ui *ui) {
    if (ui->selection->deadline && g_get_monotonic_time() >= ui->selection->deadline) {
        drop_shown(ui);
    }
}

Stack *selection_stack(const Ui *ui) {
    return ui->selection->shown;
}

bool selection_is_read(const Ui *ui) {
    return !ui->selection->incoming;
}

bool selection_awaits_stop(const Ui *ui) {
    return ui->selection->incoming && ui->selection->begins_stop;
}

SelectionChanges selection_changes(const Ui *ui) {
    return ui->selection->changes;
}

bool selection_claim_refresh(Pane *pane) {
    uint64_t version = pane->ui->selection->version;
    bool forced = pane->shown_version == 0;
    bool due = forced || (pane->shown_version != version && selection_is_read(pane->ui));
    if (due) {
        pane->shown_version = version;
    }
    return due;
}

void selection_force_refresh(Pane *pane) {
    pane->shown_version = 0;
}

static bool shown_is_current(const Ui *ui) {
    return ui->selection->shown && !ui->selection->incoming && ui->run->state == RUN_STOPPED;
}

bool selection_load_more(Ui *ui, bool logical) {
    Stack *stack = ui->selection->shown;
    if (!shown_is_current(ui)) {
        return ui->selection->incoming && ui->selection->is_refresh;
    }
    return ask_for_page(ui, logical ? &stack->logical : &stack->native);
}

/* Debug info of system libraries is read only once the user shows an interest in one. */
static void ask_for_symbols(Ui *ui, const Stack *stack) {
    FrameLine line;
    bool is_fold = stack->selected.list == FRAME_IN_LOGICAL && stack_selected_line(stack, &line) &&
                   stack_logical_at(stack, &line)->hidden_count > 0;
    if (!is_fold && stack_selected_native(stack) && !stack_selected_location(stack).position.file) {
        Request request = selection_request(ui, REQUEST_LOAD_SYMBOLS);
        requests_send(ui, &request, NULL);
    }
}

static void note_choice_in_task(Selection *selection, const Stack *stack) {
    const FrameRows *rows = &stack->logical.rows;
    uint32_t index = stack->selected.index;
    const LogicalFrame *frame = frame_rows_logical(rows, index);
    bool is_outer = frame && frame->hidden_count == 0 &&
                    index > (frame_rows_logical(rows, 0)->hidden_count > 0 ? 1 : 0);
    g_free(selection->task_function);
    selection->task_function = is_outer ? g_strdup(frame->function) : NULL;
    selection->task_index = index;
}

void selection_choose(Ui *ui, FrameList list, uint32_t index, uint32_t hidden_index) {
    Selection *selection = ui->selection;
    Stack *stack = selection->shown;
    FrameRef *selected = &stack->selected;
    bool same = selected->list == list && selected->index == index &&
                selected->hidden_index == hidden_index;
    *selected = (FrameRef){selected->stack, list, index, hidden_index};
    if (selection->incoming && selection->is_refresh) {
        selection->incoming->selected = *selected;
    }
    if (!selected->stack.thread && !same) {
        note_choice_in_task(selection, stack);
    }
    if (shown_is_current(ui) && !same) {
        read_to_selected(ui, stack);
        ask_for_symbols(ui, stack);
    }
    selection->version++;
    selection->changes.choices++;
}

void selection_choose_frame(Ui *ui, FrameRef frame) {
    if (shown_is_current(ui) && same_stack(frame.stack, ui->selection->shown->selected.stack)) {
        selection_choose(ui, frame.list, frame.index, frame.hidden_index);
    } else if (ui->run->state == RUN_STOPPED) {
        read_stack(ui, frame, CHOOSE_AS_GIVEN, false);
    }
}

static void read_stopped_thread(Ui *ui, const Stop *stop) {
    bool asked_for = stop->reason == STOP_STEP || stop->reason == STOP_BREAKPOINT;
    ui->selection->begins_stop = true;
    read_stack(ui, (FrameRef){{stop->thread}}, asked_for ? CHOOSE_INNERMOST : CHOOSE_FIRST_UNFOLDED,
               false);
}

void selection_take_event(Ui *ui, const Event *event) {
    Selection *selection = ui->selection;
    if (event->kind == EVENT_SELECTED) {
        selection_choose_frame(ui, event->request.frame);
    } else if (event->kind == EVENT_RUNNING) {
        selection->version++;
        stop_reading(ui);
        selection->deadline = g_get_monotonic_time() + KEEP_AFTER_RESUME_US;
    } else if (event->kind == EVENT_STOPPED && event->stop.reason != STOP_EXIT) {
        selection->version++;
        read_stopped_thread(ui, &event->stop);
    } else if (event->kind == EVENT_STOPPED || event->kind == EVENT_FAILED) {
        stop_reading(ui);
        drop_shown(ui);
    } else if (event->kind == EVENT_REFRESHED && current(ui)) {
        selection->version++;
        read_stack(ui, current(ui)->selected, selection->initial_frame,
                   selection->shown && (!selection->incoming || selection->is_refresh));
    }
}

void selection_choose_stack(Ui *ui, StackRef stack) {
    if (ui->run->state == RUN_STOPPED) {
        bool keeps_frame = !stack.thread && ui->selection->task_function;
        read_stack(ui, (FrameRef){stack},
                   keeps_frame ? CHOOSE_AS_IN_LAST_TASK : CHOOSE_FIRST_UNFOLDED, false);
    }
}

FrameRef selection_frame(const Ui *ui) {
    return current(ui) ? current(ui)->selected : (FrameRef){0};
}

FrameLocation selection_location(const Ui *ui) {
    const Stack *stack = ui->selection->shown;
    return stack ? stack_selected_location(stack) : (FrameLocation){0};
}

Request selection_request(const Ui *ui, RequestKind kind) {
    return (Request){kind, ui->run->stop_number, selection_frame(ui)};
}

const Thread *selection_thread(const Ui *ui, uint32_t *place, uint32_t *count) {
    const Event *threads = ui->selection->threads;
    *count = threads && current(ui) ? threads->page.count : 0;
    for (*place = 0; *place < *count; ++*place) {
        if (threads->page.threads[*place].id == current(ui)->selected.stack.thread) {
            return &threads->page.threads[*place];
        }
    }
    return NULL;
}

void selection_step_thread(Ui *ui, int step) {
    uint32_t place = 0;
    uint32_t count = 0;
    const Thread *thread = selection_thread(ui, &place, &count);
    if (run_why_not_stopped(ui)) {
        messages_info(ui, "%s", run_why_not_stopped(ui));
    } else if (thread && count == 1) {
        messages_info(ui, "There is only one thread.");
    } else if (count > 0) {
        place = thread ? (place + count + (uint32_t)step) % count : 0;
        selection_choose_stack(ui, (StackRef){ui->selection->threads->page.threads[place].id});
    }
}
