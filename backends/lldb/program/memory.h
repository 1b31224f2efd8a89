/* The inferior's memory: read directly where it is local, with small reads served from pages. */
#pragma once

#include "lldb/program/modules.h"

namespace ltui {

class Memory {
public:
    Memory(Inferior &inferior, Modules &modules) : inferior_(inferior), modules_(modules) {}

    size_t read(Address address, void *buffer, size_t size);
    void regions(Arena *arena, GArray *regions);
    bool is_executable(Address address);
    /* Of a local process, without LLDB; breakpoints show. Negative where that is not allowed. */
    ssize_t read_directly(Address address, void *buffer, size_t size) const;
    /* The inferior has run, or was written to. */
    void forget() {
        pages_.clear();
    }

private:
    const std::vector<uint8_t> &page_at(Address start);
    size_t read_uncached(Address address, void *buffer, size_t size);

    Inferior &inferior_;
    Modules &modules_;
    std::unordered_map<Address, std::vector<uint8_t>> pages_; /* each as much as is readable */
};

} // namespace ltui
