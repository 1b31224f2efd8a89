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
