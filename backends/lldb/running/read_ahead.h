/* The memory of a local process at a hit. One hit is judged by much the same words as the last, and
 * one system call fetches them all anew for the price of a few. */
#pragma once

#include "lldb/program/memory.h"

#include <array>
#include <map>

namespace ltui {

class ReadAhead {
public:
    explicit ReadAhead(const Memory &memory) : memory_(memory) {}

    /* At each hit, before any `read`: nothing that was read earlier outlasts it. */
    void refresh(int thread);
    size_t read(Address address, void *buffer, size_t size);

private:
    static constexpr size_t BLOCK_BYTES = 128; /* no block spans two pages */

    struct Block {
        std::array<uint8_t, BLOCK_BYTES> bytes;
        bool is_fresh;
        bool is_used;
    };

    size_t fetch(Address address, void *buffer, size_t size) const;
    const Block *block_at(Address start);

    const Memory &memory_;
    std::map<Address, Block> blocks_;
};

} // namespace ltui
