#include "git/change_reader.h"

#include "base/error.h"
#include "git/blame.h"
#include "git/hunks.h"
#include "git/line_source.h"

enum {
    CONTEXT_LINES = 3,
};

typedef struct {
    Version *version;
    uint32_t line; /* from 0 */
} Origin;

typedef struct {
    Arena *arena;
    GArray *lines;
    uint32_t wanted; /* the new line to focus on */
    uint32_t focus;
} DiffBuilder;

static void keep_origin(void *payload, Version *version, TracedLine line) {
    *(Origin *)payload = (Origin){version_ref(version), line.here};
}

static void add_diff_line(DiffBuilder *builder, DiffLine line, const char *text, size_t length) {
    length -= length > 0 && text[length - 1] == '\n';
    length -= length > 0 && text[length - 1] == '\r';
    line.text = arena_substring(builder->arena, text, length);
    if (line.new_line == builder->wanted) {
        builder->focus = builder->lines->len;
    }
    g_array_append_val(builder->lines, line);
}

static int on_hunk(G_GNUC_UNUSED const git_diff_delta *delta, const git_diff_hunk *hunk,
                   void *builder) {
    add_diff_line(builder, (DiffLine){.kind = DIFF_HUNK_HEADER}, hunk->header, hunk->header_len);
    return 0;
}

static int on_line(G_GNUC_UNUSED const git_diff_delta *delta,
                   G_GNUC_UNUSED const git_diff_hunk *hunk, const git_diff_line *found,
                   void *builder) {
    DiffLine line = {.new_line = (uint32_t)MAX(found->new_lineno, 0)};
    switch (found->origin) {
    case GIT_DIFF_LINE_CONTEXT:
        line.kind = DIFF_CONTEXT;
        break;
    case GIT_DIFF_LINE_ADDITION:
        line.kind = DIFF_ADDED;
        break;
    case GIT_DIFF_LINE_DELETION:
        line.kind = DIFF_REMOVED;
        break;
    default:
        return 0; /* a remark on the last newline */
    }
    add_diff_line(builder, line, found->content, found->content_len);
    return 0;
}

static bool read_diff(Arena *arena, Text old_text, Text new_text, uint32_t line, Change *change,
                      GError **error) {
    g_autoptr(GArray) lines = g_array_new(false, false, sizeof(DiffLine));
    DiffBuilder builder = {.arena = arena, .lines = lines, .wanted = line + 1};
    git_diff_options options = diff_options_with_context(CONTEXT_LINES);
    int status =
        git_diff_buffers(old_text.bytes, old_text.length, NULL, new_text.bytes, new_text.length,
                         NULL, &options, NULL, NULL, on_hunk, on_line, &builder);
    change->lines = arena_elements(arena, lines);
    change->line_count = lines->len;
    change->focus = builder.focus;
    return libgit2_check(status, error);
}

static bool find_before(const ChangeReader *reader, Origin origin, Version *parent, Change *change,
                        GError **error) {
    LineSource source = {0};
    if (!line_source_find(reader->repository, reader->progress, origin.version, origin.line, parent,
                          &source, error)) {
        return false;
    }
    g_autoptr(Version) version = source.version;
    change->event = source.event;
    change->guessed = source.guessed;
    if (version) {
        ChangeRef before = {
            .file = arena_string(reader->arena, reader->file),
            .commit = arena_string(reader->arena, git_oid_tostr_s(git_commit_id(version->commit))),
            .path = version->path,
            .line = source.line + 1,
        };
        change->before = arena_copy(reader->arena, &before, sizeof before);
    }
    return true;
}

static bool describe(const ChangeReader *reader, Origin origin, Change *change, GError **error) {
    Repository *repository = reader->repository;
    Version *version = origin.version;
    g_autoptr(GPtrArray) parents = version_parents(repository, version, error);
    Version *parent = parents && parents->len > 0 ? parents->pdata[0] : NULL;
    Text old_text = {0};
    Text new_text = {0};
    if (!parents || !version_text(repository, version, &new_text, error) ||
        (parent && !version_text(repository, parent, &old_text, error))) {
        return false;
    }
    change->path = version->path;
    change->old_path = parent && parent->path != version->path ? parent->path : NULL;
    if (version->commit) {
        const git_commit *content = repository_content(repository, version->commit);
        g_autofree char *message = commit_text(content, git_commit_message(content));
        change->message = arena_string(reader->arena, g_strchomp(message));
        change->commit = repository_describe(repository, version->commit);
    }
    return find_before(reader, origin, parent, change, error) &&
           read_diff(reader->arena, old_text, new_text, origin.line, change, error);
}

bool change_read(const ChangeReader *reader, Version *start, uint32_t line, Change *change,
                 GError **error) {
    Text text;
    if (!version_text(reader->repository, start, &text, error)) {
        return false;
    }
    g_autoptr(GArray) lines = text_lines(text);
    if (line == 0 || line > lines->len) {
        return fail(error, "%s has no line %u", start->path, line);
    }
    Origin origin = {0};
    Blame blame = {reader->repository, reader->progress, NULL, keep_origin, &origin};
    bool found = blame_lines(&blame, start, &(uint32_t){line - 1}, 1, error);
    g_autoptr(Version) version = origin.version;
    return found && version && describe(reader, origin, change, error) &&
           !progress_cancelled(reader->progress);
}
