#include "lldb/running/read_ahead.h"

#include <climits>
#include <cstring>
#include <sys/uio.h>
#include <vector>

namespace ltui {

void ReadAhead::refresh(int thread) {
    std::erase_if(blocks_, [](const auto &known) { return !known.second.is_used; });
    std::vector<iovec> here;
    std::vector<iovec> there;
    for (auto &[start, block] : blocks_) {
        here.push_back({block.bytes.data(), BLOCK_BYTES});
        there.push_back({reinterpret_cast<void *>(start), BLOCK_BYTES});
    }
    /* It ends at the first block that is gone. */
    size_t count = std::min<size_t>(here.size(), IOV_MAX);
    ssize_t left = process_vm_readv(thread, here.data(), count, there.data(), count, 0);
    for (auto &[start, block] : blocks_) {
        left -= BLOCK_BYTES;
        block.is_fresh = left >= 0;
        block.is_used = false;
    }
}

size_t ReadAhead::fetch(Address address, void *buffer, size_t size) const {
    return std::max<ssize_t>(memory_.read_directly(address, buffer, size), 0);
}

const ReadAhead::Block *ReadAhead::block_at(Address start) {
    Block &block = blocks_[start];
    block.is_fresh = block.is_used =
        block.is_fresh || fetch(start, block.bytes.data(), BLOCK_BYTES) == BLOCK_BYTES;
    return block.is_fresh ? &block : nullptr;
}

size_t ReadAhead::read(Address address, void *buffer, size_t size) {
    size = std::min<uint64_t>(size, UINT64_MAX - address);
    if (size > 2 * BLOCK_BYTES) {
        return fetch(address, buffer, size);
    }
    size_t done = 0;
    while (done < size) {
        size_t offset = (address + done) % BLOCK_BYTES;
        const Block *block = block_at(address + done - offset);
        if (!block) {
            break;
        }
        size_t count = std::min(size - done, BLOCK_BYTES - offset);
        memcpy(static_cast<uint8_t *>(buffer) + done, &block->bytes[offset], count);
        done += count;
    }
    return done;
}

} // namespace ltui
