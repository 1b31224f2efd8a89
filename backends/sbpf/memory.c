/* The stub's reads never fail. It answers from the buffer that held the request, and leaves the
 * unmapped bytes of it as they were. So the buffer is filled first, by a query that the stub does
 * not know: a byte that shows two different fillings in turn is unmapped. That holds for any size
 * of heap, input and stack frame, none of which the stub tells. */
#include "sbpf/memory.h"

#include "target/packet.h"

#include <inttypes.h>
#include <string.h>

enum {
    /* The request itself overwrites the start of the buffer, so reads begin this much early. */
    LEAD_IN = 32,
    FILL_SIZE = MEMORY_PAGE_SIZE + 2 * LEAD_IN,
    FIRST_FILL = '~',
    SECOND_FILL = '^',
};

/* Near the end of the address space the stub's own arithmetic overflows. */
#define ADDRESS_LIMIT (UINT64_C(1) << 48)
#define SURELY_UNMAPPED (ADDRESS_LIMIT - CODE_REGION / 2)

const char MEMORY_UNMAPPED[] = "unmapped address";

typedef struct {
    uint8_t bytes[MEMORY_PAGE_SIZE];
    bool mapped[MEMORY_PAGE_SIZE];
} Page;

Memory memory_new(Stub *stub) {
    return (Memory){stub, g_hash_table_new_full(NULL, NULL, NULL, g_free),
                    g_hash_table_new_full(NULL, NULL, NULL, g_free)};
}

void memory_clear(Memory *memory) {
    g_hash_table_unref(memory->pages);
    g_hash_table_unref(memory->originals);
}

void memory_forget(Memory *memory, Address address, uint64_t size) {
    Address first = address - address % MEMORY_PAGE_SIZE;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, memory->pages);
    for (void *key; size > 0 && g_hash_table_iter_next(&iterator, &key, NULL);) {
        Address start = GPOINTER_TO_SIZE(key);
        if (start == first || (start > first && start - address < size)) {
            g_hash_table_iter_remove(&iterator);
        }
    }
}

bool memory_peek(Memory *memory, Address address, void *buffer, size_t size) {
    return address < ADDRESS_LIMIT &&
           hex_decode(stub_ask(memory->stub, "m%" PRIx64 ",%zx", address, size), buffer, size);
}

static bool read_over_fill(Memory *memory, Address start, char fill, uint8_t *bytes) {
    g_autofree char *filling = g_strnfill(FILL_SIZE, fill);
    uint8_t window[LEAD_IN + MEMORY_PAGE_SIZE];
    stub_ask(memory->stub, "qLtuiFill:%s", filling);
    if (!memory_peek(memory, start - LEAD_IN, window, sizeof window)) {
        return false;
    }
    memcpy(bytes, window + LEAD_IN, MEMORY_PAGE_SIZE);
    return true;
}

static Holes test_holes(Memory *memory) {
    uint8_t bytes[MEMORY_PAGE_SIZE];
    if (!read_over_fill(memory, SURELY_UNMAPPED, FIRST_FILL, bytes)) {
        return HOLES_REFUSED;
    }
    bool all_fill = bytes[0] == FIRST_FILL && memcmp(bytes, bytes + 1, sizeof bytes - 1) == 0;
    return all_fill ? HOLES_SHOW_FILL : HOLES_INVISIBLE;
}

static void load_by_fills(Memory *memory, Address start, Page *page) {
    uint8_t second[MEMORY_PAGE_SIZE] = {0};
    if (!read_over_fill(memory, start, FIRST_FILL, page->bytes) ||
        (memchr(page->bytes, FIRST_FILL, MEMORY_PAGE_SIZE) &&
         !read_over_fill(memory, start, SECOND_FILL, second))) {
        return;
    }
    for (size_t i = 0; i < MEMORY_PAGE_SIZE; i++) {
        page->mapped[i] = page->bytes[i] != FIRST_FILL || second[i] == FIRST_FILL;
    }
}

/* Regions start on a page's boundary, so what is mapped of a page is its start. */
static void load_by_refusals(Memory *memory, Address start, Page *page) {
    size_t known = 0;
    for (size_t step = MEMORY_PAGE_SIZE; step > 0 && known < MEMORY_PAGE_SIZE; step /= 2) {
        if (memory_peek(memory, start + known, page->bytes + known, step)) {
            known += step;
        }
    }
    memset(page->mapped, true, known);
}

static const char *find_page(Memory *memory, Address start, Page **result) {
    /* The stub would take a null pointer for one into the program's file. */
    if (start < CODE_REGION || start >= ADDRESS_LIMIT) {
        return MEMORY_UNMAPPED;
    }
    if ((*result = g_hash_table_lookup(memory->pages, GSIZE_TO_POINTER(start)))) {
        return NULL;
    }
    if (memory->unreachable) {
        return memory->unreachable;
    }
    if (memory->holes == HOLES_UNTESTED) {
        memory->holes = test_holes(memory);
    }
    if (memory->holes == HOLES_INVISIBLE) {
        return "this stub cannot tell what is mapped";
    }
    Page *page = g_new0(Page, 1);
    if (memory->holes == HOLES_REFUSED) {
        load_by_refusals(memory, start, page);
    } else {
        load_by_fills(memory, start, page);
    }
    g_hash_table_insert(memory->pages, GSIZE_TO_POINTER(start), page);
    *result = page;
    return memory->stub->error ? "the stub is lost" : NULL;
}

const char *memory_read(Memory *memory, Address address, void *buffer, size_t size) {
    Page *page = NULL;
    for (size_t copied = 0; copied < size; copied++, address++) {
        size_t offset = address % MEMORY_PAGE_SIZE;
        const char *error = page && offset > 0 ? NULL : find_page(memory, address - offset, &page);
        if (error || !page->mapped[offset]) {
            return error ? error : MEMORY_UNMAPPED;
        }
        if (buffer) {
            ((uint8_t *)buffer)[copied] = page->bytes[offset];
        }
    }
    return NULL;
}

const char *memory_write(Memory *memory, Address address, const void *bytes, size_t size) {
    const char *error = memory_read(memory, address, NULL, size);
    for (size_t done = 0, part; !error && done < size; done += part) {
        size_t offset = (address + done) % MEMORY_PAGE_SIZE;
        void *key = GSIZE_TO_POINTER(address + done - offset);
        Page *page = g_hash_table_lookup(memory->pages, key);
        if (!g_hash_table_contains(memory->originals, key)) {
            g_hash_table_insert(memory->originals, key, g_memdup2(page, sizeof *page));
        }
        part = MIN(size - done, MEMORY_PAGE_SIZE - offset);
        memcpy(page->bytes + offset, (const uint8_t *)bytes + done, part);
    }
    return error;
}

static gboolean restore_page(void *key, void *original, void *pages) {
    g_hash_table_insert(pages, key, original);
    return TRUE;
}

void memory_rewind(Memory *memory) {
    g_hash_table_foreach_steal(memory->originals, restore_page, memory->pages);
}

void memory_commit(Memory *memory) {
    g_hash_table_remove_all(memory->originals);
}
