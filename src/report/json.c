#include "report/output.h"

#include <inttypes.h>
#include <jansson.h>

enum {
    REPORT_VERSION = 1,
    CACHED_FRAME_LIMIT = 4096,
};

typedef struct {
    const Report *report;
    FILE *file;
    /* The frames of a recursion differ in a field or two, so the others are encoded once. */
    GHashTable *cache; /* a frame's bytes, without those fields -> its members as text */
} Writer;

static json_t *text_or_null(const char *text) {
    json_t *valid = text ? json_string(text) : json_null();
    g_autofree char *repaired = valid ? NULL : g_utf8_make_valid(text, -1);
    return valid ? valid : json_string(repaired);
}

static json_t *number_or_null(uint64_t number) {
    return number ? json_integer((json_int_t)number) : json_null();
}

static json_t *address_text(uint64_t address) {
    return json_sprintf("0x%" PRIx64, address);
}

static json_t *address_or_null(uint64_t address) {
    return address ? address_text(address) : json_null();
}

static void put(json_t *object, const char *key, json_t *value) {
    json_object_set_new_nocheck(object, key, value);
}

/* ASCII only, so that not even a C1 control character can reach a terminal. */
static char *encode(json_t *value, size_t flags) {
    char *text =
        json_dumps(value, JSON_ENSURE_ASCII | JSON_ENCODE_ANY | JSON_REAL_PRECISION(12) | flags);
    json_decref(value);
    return text;
}

static void write_value(FILE *file, json_t *value) {
    g_autofree char *text = encode(value, 0);
    fputs(text, file);
}

/* GLib's hash takes a byte at a time, which shows in a deep stack. */
static guint hash_words(const void *key) {
    gsize size = 0;
    const char *bytes = g_bytes_get_data((GBytes *)key, &size);
    uint64_t hash = 0;
    for (uint64_t word = 0; size >= sizeof word; size -= sizeof word, bytes += sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = hash * 31 + word;
    }
    return (guint)(hash ^ hash >> 32);
}

static const char *cached_members(const Writer *writer, const void *frame, size_t size) {
    g_autoptr(GBytes) key = g_bytes_new_static(frame, size);
    return g_hash_table_lookup(writer->cache, key);
}

static const char *cache_members(Writer *writer, const void *frame, size_t size, json_t *members) {
    if (g_hash_table_size(writer->cache) == CACHED_FRAME_LIMIT) {
        g_hash_table_remove_all(writer->cache);
    }
    char *text = encode(members, JSON_EMBED);
    g_hash_table_insert(writer->cache, g_bytes_new(frame, size), text);
    return text;
}

/* A list is written an item at a time: a deep stack as one jansson tree would take gigabytes. */
static void begin_item(FILE *file, size_t index, int depth) {
    fprintf(file, "%s\n%*s", index ? "," : "", 2 * depth, "");
}

static json_t *annotation_json(const Annotation *annotation) {
    if (!annotation) {
        return json_null();
    }
    json_t *git = json_object();
    const Commit *commit = annotation->commit;
    if (annotation->kind == ANNOTATION_UNCOMMITTED) {
        put(git, "uncommitted", json_true());
    } else {
        put(git, "commit", text_or_null(commit->id));
        put(git, "author", text_or_null(commit->author));
        put(git, "time", json_integer(commit->time));
        put(git, "summary", text_or_null(commit->summary));
        if (commit->boundary) {
            put(git, "boundary", json_true());
        }
    }
    if (annotation->compared) {
        put(git, "line_changed", json_boolean(annotation->line_changed));
        put(git, "function_changed", json_boolean(annotation->function_changed));
    }
    return git;
}

static void put_source(json_t *frame, const char *function, const Position *position) {
    put(frame, "function", text_or_null(function));
    put(frame, "file", text_or_null(position->file));
    put(frame, "line", number_or_null(position->line));
    put(frame, "column", number_or_null(position->column));
}

static void put_units(json_t *frame, Units units) {
    if (units.are_known) {
        put(frame, "units", json_integer((json_int_t)units.count));
    }
}

static json_t *native_json(const Report *report, const NativeFrame *native) {
    json_t *frame = json_object();
    put(frame, "pc", address_text(native->pc));
    put_source(frame, native->function, &native->position);
    put(frame, "module", text_or_null(native->module));
    put(frame, "inlined", json_boolean(native->inlined));
    put(frame, "frame_pointer", address_or_null(native->frame_pointer));
    put_units(frame, native->units);
    put(frame, "note", text_or_null(native->note));
    put(frame, "git", annotation_json(report_native_annotation(report, native)));
    return frame;
}

static void write_native(Writer *writer, NativeFrame frame) {
    fprintf(writer->file, "{\"index\": %u, ", frame.index);
    frame.index = 0;
    const char *members = cached_members(writer, &frame, sizeof frame);
    fputs(members
              ? members
              : cache_members(writer, &frame, sizeof frame, native_json(writer->report, &frame)),
          writer->file);
    fputc('}', writer->file);
}

static json_t *suspension_points_json(const LogicalFrame *logical) {
    json_t *points = logical->suspension_points ? json_array() : json_null();
    for (uint32_t i = 0; logical->suspension_points && i < logical->suspension_point_count; i++) {
        const SuspensionPoint *point = &logical->suspension_points[i];
        json_t *item = json_object();
        put(item, "line", number_or_null(point->line));
        put(item, "column", number_or_null(point->column));
        json_array_append_new(points, item);
    }
    return points;
}

static json_t *locals_json(const Locals *locals) {
    json_t *list = json_array();
    for (uint32_t i = 0; i < locals->count; i++) {
        const Variable *variable = &locals->variables[i];
        json_t *item = json_object();
        put(item, "name", text_or_null(variable->name));
        put(item, "type", text_or_null(variable->type));
        put(item, "value", text_or_null(variable->value));
        if (variable->out_of_scope) {
            put(item, "out_of_scope", json_true());
        }
        json_array_append_new(list, item);
    }
    return list;
}

static json_t *logical_json(const Report *report, const LogicalFrame *logical) {
    static const char *const states[] = {[FRAME_RUNNING] = "running",
                                         [FRAME_WAITING] = "waiting",
                                         [FRAME_NOT_STARTED] = "not_started",
                                         [FRAME_FINISHED] = "finished"};
    json_t *frame = json_object();
    put(frame, "kind", text_or_null(logical->kind));
    put_source(frame, logical->function, &logical->position);
    put(frame, "detail", text_or_null(logical->detail));
    put(frame, "state", json_string(states[logical->state]));
    put(frame, "count", number_or_null(logical->hidden_count));
    put(frame, "exact", json_boolean(!logical->inferred));
    put(frame, "note", text_or_null(logical->note));
    put_units(frame, logical->units);
    put(frame, "root", text_or_null(logical->root));
    put(frame, "waits_on", text_or_null(logical->waits_on));
    put(frame, "suspension_points", suspension_points_json(logical));
    put(frame, "git", annotation_json(report_logical_annotation(report, logical)));
    return frame;
}

static void write_logical(Writer *writer, const LogicalFrame *frame, const Locals *locals) {
    FILE *file = writer->file;
    LogicalFrame shared = *frame;
    shared.first_native = shared.last_native = 0;
    shared.address = shared.fiber = 0;
    shared.hidden = shared.decoder_data = NULL;
    const char *members = cached_members(writer, &shared, sizeof shared);
    fprintf(file, "{%s, \"native\": ",
            members ? members
                    : cache_members(writer, &shared, sizeof shared,
                                    logical_json(writer->report, frame)));
    if (frame->on_thread) {
        fprintf(file, "[%u, %u]", frame->first_native, frame->last_native);
    } else {
        fputs("null", file);
    }
    if (frame->address) {
        fprintf(file, ", \"address\": \"0x%" PRIx64 "\"", frame->address);
    } else {
        fputs(", \"address\": null", file);
    }
    fputs(", \"locals\": ", file);
    write_value(file, locals && !frame->hidden_count ? locals_json(locals) : json_null());
    fputc('}', file);
}

static void write_stack(Writer *writer, const LogicalStack *stack) {
    for (uint32_t i = 0; i < stack->count; i++) {
        begin_item(writer->file, i, 3);
        write_logical(writer, &stack->frames[i], stack->locals ? &stack->locals[i] : NULL);
    }
}

static json_t *stop_json(const Stop *stop) {
    static const char *const reasons[] = {
        [STOP_BREAKPOINT] = "breakpoint", [STOP_WATCHPOINT] = "watchpoint",
        [STOP_EXCEPTION] = "exception",   [STOP_STEP] = "step",
        [STOP_SIGNAL] = "signal",         [STOP_INTERRUPT] = "interrupt",
        [STOP_ATTACH] = "attach",         [STOP_CORE] = "core",
        [STOP_FAULT] = "fault",           [STOP_EXIT] = "exit"};
    bool exited = stop->reason == STOP_EXIT;
    json_t *object = json_object();
    put(object, "reason", json_string(reasons[stop->reason]));
    put(object, "thread", number_or_null(exited ? 0 : stop->thread));
    put(object, "description", text_or_null(stop->description));
    if (stop->signal) {
        put(object, "signal", text_or_null(stop->signal));
    } else if (exited && stop->exit_code != EXIT_CODE_UNKNOWN) {
        put(object, "exit_code", json_integer(stop->exit_code));
    }
    if (stop->has_result) {
        put(object, "result", address_text(stop->result));
    }
    if (stop->status) {
        put(object, "status", text_or_null(stop->status));
    }
    return object;
}

static json_t *party_json(const Party *party) {
    json_t *object = json_object();
    put(object, "thread", number_or_null(party->frame.stack.thread));
    put(object, "task", party->frame.stack.thread ? json_null() : address_text(party->task));
    put(object, "function", text_or_null(party->function));
    put(object, "file", text_or_null(party->position.file));
    put(object, "line", number_or_null(party->position.line));
    return object;
}

static void put_descriptor(json_t *object, const Descriptor *descriptor) {
    put(object, "fd", descriptor ? json_integer(descriptor->number) : json_null());
    put(object, "local", text_or_null(descriptor ? descriptor->local : NULL));
    put(object, "peer", text_or_null(descriptor ? descriptor->peer : NULL));
}

static void put_set(json_t *object, const Wait *wait) {
    json_t *set = json_array();
    for (uint32_t i = 0; i < wait->set_count; i++) {
        json_t *member = json_object();
        put(member, "kind", json_string(wait_kind_name(wait->set[i].kind)));
        put(member, "name", text_or_null(wait->set[i].path));
        put_descriptor(member, &wait->set[i]);
        json_array_append_new(set, member);
    }
    put(object, "set", set);
    put(object, "set_size", json_integer(wait->set_total));
}

static json_t *wait_json(const Wait *wait) {
    if (!wait) {
        return json_null();
    }
    json_t *object = json_object();
    json_t *holders = json_array();
    for (uint32_t i = 0; i < wait->holder_count; i++) {
        json_array_append_new(holders, party_json(&wait->holders[i]));
    }
    put(object, "kind", json_string(wait_kind_name(wait->kind)));
    put(object, "name", text_or_null(wait->name));
    put(object, "address", address_or_null(wait->address));
    put(object, "holders", holders);
    put_descriptor(object, wait->descriptor || wait->set_total != 1 ? wait->descriptor : wait->set);
    put(object, "due_in", wait->has_due ? json_real(wait->due_in) : json_null());
    put(object, "exact", json_boolean(!wait->inferred));
    put(object, "note", text_or_null(wait->note));
    if (wait->kind == WAIT_POLL) {
        put_set(object, wait);
    }
    return object;
}

static void write_deadlocks(FILE *file, const WaitSummary *waits) {
    for (uint32_t i = 0; i < waits->deadlock_count; i++) {
        json_t *cycle = json_array();
        for (uint32_t j = 0; j < waits->deadlocks[i].member_count; j++) {
            json_array_append_new(cycle, party_json(&waits->deadlocks[i].members[j].party));
        }
        begin_item(file, i, 2);
        write_value(file, cycle);
    }
}

static void write_thread(Writer *writer, const ThreadSnapshot *thread) {
    FILE *file = writer->file;
    fprintf(file, "{\"id\": %" PRIu64 ", \"name\": ", thread->thread.id);
    write_value(file, text_or_null(thread->thread.name));
    fputs(", \"wait\": ", file);
    write_value(file, wait_json(thread->wait));
    fputs(", \"native\": [", file);
    for (uint32_t i = 0; i < thread->native_count; i++) {
        begin_item(file, i, 3);
        write_native(writer, thread->native[i]);
    }
    fputs("],\n    \"logical\": [", file);
    write_stack(writer, &thread->logical);
    fputs("]}", file);
}

static json_t *place_json(Position position) {
    if (!position.file) {
        return json_null();
    }
    json_t *object = json_object();
    put(object, "file", text_or_null(position.file));
    put(object, "line", number_or_null(position.line));
    return object;
}

static const char *task_state_name(TaskState state) {
    static const char *const states[] = {[TASK_WAITING] = "waiting",
                                         [TASK_NOT_STARTED] = "not_started",
                                         [TASK_FINISHED] = "finished",
                                         [TASK_DEADLOCK] = "deadlock",
                                         [TASK_RUNNING] = "running"};
    return states[state];
}

static void write_task(Writer *writer, const TaskSnapshot *task) {
    FILE *file = writer->file;
    const TaskGroup *group = &task->group;
    fprintf(file,
            "{\"count\": %" PRIu64 ", \"state\": \"%s\", \"verified\": %s, \"bytes\": %" PRIu64
            ", \"waits_on\": ",
            group->count, task_state_name(group->state), group->verified ? "true" : "false",
            group->bytes);
    write_value(file, text_or_null(group->waits_on));
    fputs(", \"name\": ", file);
    write_value(file, text_or_null(group->name));
    fputs(", \"spawned_at\": ", file);
    write_value(file, place_json(group->spawned_at));
    fputs(", \"wait\": ", file);
    write_value(file, wait_json(group->wait));
    fputs(", \"frames\": [", file);
    write_stack(writer, &task->stack);
    fputs("]}", file);
}

static json_t *instance_json(const TaskInstance *instance) {
    json_t *values = json_array();
    for (uint32_t i = 0; i < instance->value_count; i++) {
        const TaskValue *value = &instance->values[i];
        json_array_append_new(
            values, json_pack("{s:o, s:o, s:o}", "value",
                              text_or_null(value->unavailable ? NULL : value->text), "note",
                              text_or_null(value->unavailable ? value->text : NULL), "function",
                              text_or_null(value->function)));
    }
    return json_pack("{s:I, s:o, s:o, s:o, s:o}", "number", (json_int_t)instance->task + 1,
                     "address", address_text(instance->address), "name",
                     text_or_null(instance->name), "values", values, "wait",
                     wait_json(instance->wait));
}

/* A branch has the same form. Its frames are not told again where `tasks` has them. */
static void write_task_group(Writer *writer, const TaskSnapshot *task, int depth) {
    FILE *file = writer->file;
    const TaskGroup *group = &task->group;
    fprintf(file, "{\"count\": %" PRIu64 ", \"state\": \"%s\", \"chain\": ", group->count,
            task_state_name(group->state));
    write_value(file, task->chain ? json_integer(task->chain - writer->report->snapshot->tasks)
                                  : json_null());
    if (!task->chain) {
        fputs(", \"wait\": ", file);
        write_value(file, wait_json(group->wait));
        fputs(", \"frames\": [", file);
        write_stack(writer, &task->stack);
        fputc(']', file);
    }
    fputs(task->instances ? ", \"instances\": [" : ", \"instances\": null", file);
    for (uint32_t i = 0; task->instances && i < task->instance_count; i++) {
        begin_item(file, i, depth + 1);
        write_value(file, instance_json(&task->instances[i]));
    }
    fputs(task->instances ? "], \"branches\": [" : ", \"branches\": [", file);
    for (uint32_t i = 0; i < group->branch_count; i++) {
        begin_item(file, i, depth + 1);
        write_task_group(writer, &task->branches[i], depth + 1);
    }
    fputs("]}", file);
}

static void write_task_groups(Writer *writer, const Snapshot *snapshot) {
    fputs("],\n  \"task_columns\": [", writer->file);
    for (uint32_t i = 0; i < snapshot->task_column_count; i++) {
        begin_item(writer->file, i, 2);
        write_value(writer->file, text_or_null(snapshot->task_columns[i]));
    }
    fputs("],\n  \"task_groups\": [", writer->file);
    for (uint32_t i = 0; i < snapshot->task_group_count; i++) {
        begin_item(writer->file, i, 2);
        write_task_group(writer, &snapshot->task_groups[i], 2);
    }
}

static json_t *data_json(const InputData *data) {
    return json_pack("{s:o, s:I, s:s}", "address", address_text(data->address), "size",
                     (json_int_t)MIN(data->size, G_MAXINT64), "hex", data->hex);
}

/* Lamports are text, since a JSON number cannot hold all 64 bits. */
static json_t *account_json(const Account *account) {
    if (account->error) {
        return json_pack("{s:s}", "error", account->error);
    }
    return json_pack("{s:s, s:s, s:o, s:b, s:b, s:b, s:o}", "key", account->key, "owner",
                     account->owner, "lamports", json_sprintf("%" PRIu64, account->lamports),
                     "signer", account->is_signer, "writable", account->is_writable, "executable",
                     account->is_executable, "data", data_json(&account->data));
}

static void write_invocations(FILE *file, const Snapshot *snapshot) {
    for (uint32_t i = 0; i < snapshot->invocation_count; i++) {
        const Invocation *invocation = &snapshot->invocations[i];
        json_t *accounts = json_array();
        for (uint32_t k = 0; k < invocation->account_count; k++) {
            json_array_append_new(accounts, account_json(&invocation->accounts[k]));
        }
        begin_item(file, i, 2);
        write_value(file, json_pack("{s:s, s:o, s:o}", "program_id", invocation->program_id, "data",
                                    data_json(&invocation->data), "accounts", accounts));
    }
}

static void write_texts(FILE *file, const GPtrArray *texts) {
    for (guint i = 0; i < texts->len; i++) {
        begin_item(file, i, 2);
        write_value(file, text_or_null(texts->pdata[i]));
    }
}

void report_write_json(const Report *report, FILE *file) {
    g_autoptr(GHashTable) cache =
        g_hash_table_new_full(hash_words, g_bytes_equal, (GDestroyNotify)g_bytes_unref, g_free);
    Writer writer = {report, file, cache};
    const Snapshot *snapshot = report->snapshot;
    fprintf(file, "{\n  \"version\": %d,\n  \"stop\": ", REPORT_VERSION);
    write_value(file, stop_json(&snapshot->stop));
    fputs(",\n  \"deadlocks\": [", file);
    write_deadlocks(file, &snapshot->waits);
    fputs("],\n  \"threads\": [", file);
    for (uint32_t i = 0; i < snapshot->thread_count; i++) {
        begin_item(file, i, 2);
        write_thread(&writer, &snapshot->threads[i]);
    }
    fputs("],\n  \"tasks\": [", file);
    for (uint32_t i = 0; i < snapshot->task_count; i++) {
        begin_item(file, i, 2);
        write_task(&writer, &snapshot->tasks[i]);
    }
    write_task_groups(&writer, snapshot);
    fprintf(file, "],\n  \"hidden_frames\": %u,\n  \"standstill\": ", snapshot->hidden_frame_count);
    const Standstill *still = &snapshot->standstill;
    write_value(file, still->stops ? json_pack("{s:f, s:i}", "seconds", still->seconds, "stops",
                                               (int)still->stops)
                                   : json_null());
    fputs(",\n  \"commands\": [", file);
    for (guint i = 0; i < report->commands->len; i++) {
        const CommandRecord *record = &g_array_index(report->commands, CommandRecord, i);
        begin_item(file, i, 2);
        write_value(file, json_pack("{s:o, s:o}", "command", text_or_null(record->command),
                                    "output", text_or_null(record->output)));
    }
    fputs("],\n  \"invocations\": [", file);
    write_invocations(file, snapshot);
    fputs("],\n  \"logs\": [", file);
    write_texts(file, report->logs);
    fputs("],\n  \"warnings\": [", file);
    write_texts(file, report->warnings);
    fputs("]\n}\n", file);
}
