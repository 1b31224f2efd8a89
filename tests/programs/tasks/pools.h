// Pools for a promise's frames. Neither gives memory back.
#pragma once

#include <cstdlib>
#include <map>
#include <mutex>
#include <vector>

template <class FreeList> struct Pool {
    static void *operator new(size_t size) {
        std::lock_guard guard(lock);
        if (void *block = lists[size].pop()) {
            return block;
        }
        size = (size + 15) / 16 * 16;
        if (left < size) {
            next = static_cast<char *>(calloc(left = 1 << 20, 1));
        }
        left -= size;
        return (next += size) - size;
    }
    static void operator delete(void *block, size_t size) {
        std::lock_guard guard(lock);
        lists[size].push(block);
    }

    static inline std::mutex lock;
    static inline std::map<size_t, FreeList> lists;
    static inline char *next;
    static inline size_t left;
};

// Writes its link into each freed block.
struct LinkedPool {
    void *head = nullptr;
    void *pop() {
        void *block = head;
        head = block ? *static_cast<void **>(block) : nullptr;
        return block;
    }
    [[gnu::noinline]] void push(void *block) {
        *static_cast<void **>(block) = head;
        head = block;
    }
};

// Leaves a freed block as it was.
struct ListedPool {
    std::vector<void *> blocks;
    void *pop() {
        void *block = blocks.empty() ? nullptr : blocks.back();
        blocks.resize(blocks.size() - !blocks.empty());
        return block;
    }
    void push(void *block) {
        blocks.push_back(block);
    }
};
