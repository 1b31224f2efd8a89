#include "git/annotation.h"

static int64_t recency(const Annotation *annotation) {
    if (!annotation || annotation->kind == ANNOTATION_NONE) {
        return INT64_MIN;
    }
    return annotation->commit ? annotation->commit->time : INT64_MAX;
}

bool annotation_is_newer(const Annotation *a, const Annotation *b) {
    return recency(a) > recency(b);
}

bool change_continues(const Change *change) {
    return change->event == LINE_EDITED || change->event == LINE_MOVED ||
           change->event == LINE_COPIED;
}

static bool is_boundary(const Change *change) {
    return change->commit && change->commit->boundary;
}

const char *change_event_name(const Change *change) {
    switch (change->event) {
    case LINE_EDITED:
        return change->guessed ? "probably edited" : "edited";
    case LINE_MOVED:
        return change->guessed ? "probably moved" : "moved";
    case LINE_COPIED:
        return "probably copied";
    case LINE_ADDED:
        return "probably new";
    case LINE_FIRST:
        return is_boundary(change) ? "origin unknown" : "new";
    case LINE_UNTRACED:
        break;
    }
    return "origin unknown";
}

char *change_event_text(const Change *change) {
    const char *name = change_event_name(change);
    if (!change_continues(change)) {
        return g_strdup(name);
    }
    const ChangeRef *before = change->before;
    return g_str_equal(before->path, change->path)
               ? g_strdup_printf("%s from line %u", name, before->line)
               : g_strdup_printf("%s from %s:%u", name, before->path, before->line);
}

const char *change_end_text(const Change *change) {
    if (change->event == LINE_FIRST) {
        return is_boundary(change) ? "The shallow clone has no earlier history"
                                   : "The file began with this change";
    }
    return change->event == LINE_UNTRACED
               ? "Not all of this commit could be searched for an earlier version of the line"
               : "No earlier version of the line was found";
}

Age age_between(int64_t then, int64_t now) {
    enum {
        MINUTE = 60,
        HOUR = 60 * MINUTE,
        DAY = 24 * HOUR,
        LARGEST_COUNT = 999
    };
    static const struct {
        int from;
        int seconds;
        const char *unit;
    } steps[] = {
        {365 * DAY, 365 * DAY, "y"}, {61 * DAY, 61 * DAY / 2, "mo"},
        {14 * DAY, 7 * DAY, "w"},    {DAY, DAY, "d"},
        {HOUR, HOUR, "h"},           {MINUTE, MINUTE, "m"},
    };
    Age age = {"now"};
    uint64_t elapsed = then < now ? (uint64_t)now - (uint64_t)then : 0;
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        if (elapsed >= (uint64_t)steps[i].from) {
            int count = (int)MIN(elapsed / (uint64_t)steps[i].seconds, LARGEST_COUNT);
            g_snprintf(age.text, sizeof age.text, "%d%s", count, steps[i].unit);
            break;
        }
    }
    return age;
}
