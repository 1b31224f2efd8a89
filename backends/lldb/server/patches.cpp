#include "lldb/server/patches.h"

#include <cstring>
#include <sys/mman.h>

namespace ltui {
namespace {

constexpr uint8_t X86_TRAP[] = {0xcc};
constexpr uint8_t AARCH64_TRAP[] = {0x00, 0x00, 0x20, 0xd4};

} // namespace

bool Patch::remains_in(const Word &now) const {
    for (size_t i = 0; i < now.size(); i++) {
        if (now[i] != original[i] && now[i] != trapped[i]) {
            return false;
        }
    }
    return now != original;
}

Patches::Patches()
    : shared_(static_cast<Shared *>(mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE,
                                         MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))) {
    if (shared_ == MAP_FAILED) {
        g_error("out of memory");
    }
}

Patches::~Patches() {
    munmap(shared_, sizeof(Shared));
}

bool Patches::add(Address address, size_t size, const Word &original) {
    Address start = word_of(address);
    auto known = indices_.find(start);
    size_t index = known != indices_.end() ? known->second : shared_->count.load();
    if (index == CAPACITY) {
        return false;
    }
    Patch &patch = shared_->patches[index];
    /* A trap that a server shows in place of the code is not the original. */
    if (known == indices_.end() || (original != patch.original && !patch.remains_in(original))) {
        patch = {start, original, original};
    }
    const uint8_t *trap = size == sizeof X86_TRAP       ? X86_TRAP
                          : size == sizeof AARCH64_TRAP ? AARCH64_TRAP
                                                        : nullptr;
    if (trap && address - start + size <= sizeof(Word)) {
        memcpy(&patch.trapped[address - start], trap, size);
    }
    patch.starts |= 1U << (address - start);
    patch.size = uint8_t(size);
    indices_[start] = index;
    shared_->count = indices_.size();
    return true;
}

void Patches::clear() {
    shared_->count = 0;
    indices_.clear();
}

} // namespace ltui
