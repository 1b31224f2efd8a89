/* Every word of code that has ever held a breakpoint, and what it was before. The list lies in
 * memory that a fork shares, so the guardian has it when ltui is gone. */
#pragma once

#include "model/frame.h"

#include <array>
#include <atomic>
#include <span>
#include <unordered_map>

namespace ltui {

using Word = std::array<uint8_t, 8>;

struct Patch {
    Address address; /* a multiple of a word's size */
    Word original;
    Word trapped;   /* with every breakpoint instruction that it has had */
    uint8_t starts; /* a bit for each byte at which one has begun */
    uint8_t size;   /* of each */

    /* False too where other code has come to lie there. */
    bool remains_in(const Word &now) const;
};

class Patches {
public:
    Patches();
    ~Patches();
    Patches(const Patches &) = delete;
    Patches &operator=(const Patches &) = delete;

    static Address word_of(Address address) {
        return address - address % sizeof(Word);
    }
    /* Before a breakpoint of `size` bytes is written. False if the list is full. */
    bool add(Address address, size_t size, const Word &original);
    /* After an exec. */
    void clear();
    std::span<const Patch> all() const {
        return {shared_->patches, shared_->count};
    }

private:
    static constexpr size_t CAPACITY = 1 << 20;
    struct Shared {
        std::atomic<size_t> count;
        Patch patches[CAPACITY];
    };

    Shared *shared_;
    std::unordered_map<Address, size_t> indices_;
};

} // namespace ltui
