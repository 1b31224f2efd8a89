#include "tasks/wait_graph.h"

#include "tasks/holdings.h"
#include "tasks/object_names.h"

WaitGraph *wait_graph_new(const WaitSource *source, TaskForest *forest) {
    WaitGraph *graph = g_new(WaitGraph, 1);
    *graph = (WaitGraph){
        .source = *source,
        .context = source->context,
        .reader = {context_program(source->context), context_arena(source->context)},
        .forest = forest,
        .thread_waits = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .blocked = g_hash_table_new(NULL, NULL),
        .more_children = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
        .nodes = g_array_new(false, false, sizeof(WaitNode)),
        .meanings = g_array_new(false, false, sizeof(NodeMeaning)),
        .objects = g_array_new(false, false, sizeof(WaitEdge)),
    };
    graph->tasks = forest ? task_forest_list(forest, &graph->frame_count) : NULL;
    graph->threads = context_threads(graph->context, &graph->thread_count);
    graph->holdings = holdings_new(graph);
    graph->names = object_names_new(graph->context);
    return graph;
}

void wait_graph_free(WaitGraph *graph) {
    holdings_free(graph->holdings);
    object_names_free(graph->names);
    cycles_clear(&graph->cycles);
    g_hash_table_unref(graph->thread_waits);
    g_hash_table_unref(graph->blocked);
    g_hash_table_unref(graph->more_children);
    g_clear_pointer(&graph->running, g_hash_table_unref);
    g_clear_pointer(&graph->owners, g_hash_table_unref);
    g_array_unref(graph->nodes);
    g_array_unref(graph->meanings);
    g_array_unref(graph->objects);
    g_free(graph->first_child);
    g_free(graph->next_sibling);
    g_free(graph);
}

static bool take_if_same(void *payload, const LogicalFrame *frame, G_GNUC_UNUSED uint32_t index) {
    LogicalFrame *wanted = payload;
    bool is_same = frame->on_thread && frame->address == wanted->address &&
                   g_strcmp0(frame->function, wanted->function) == 0;
    *wanted = is_same ? *frame : *wanted;
    return !is_same;
}

bool wait_graph_find_frame(WaitGraph *graph, TaskFrameId id, StackRef *stack, LogicalFrame *frame) {
    *frame = graph_frame(graph, id);
    *stack = (StackRef){graph_runner(graph, id)};
    if (stack->thread) {
        graph_each_frame(graph, stack->thread, take_if_same, frame);
    }
    return frame->state != FRAME_RUNNING || frame->on_thread;
}
