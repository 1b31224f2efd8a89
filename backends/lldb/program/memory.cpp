#include "lldb/program/memory.h"

#include <lldb/API/SBMemoryRegionInfo.h>
#include <lldb/API/SBMemoryRegionInfoList.h>
#include <sys/uio.h>

namespace ltui {
namespace {

enum : size_t {
    PAGE_BYTES = 4096,
    CACHED_PAGE_LIMIT = 4096,
};

} // namespace

ssize_t Memory::read_directly(Address address, void *buffer, size_t size) const {
    iovec here = {buffer, size};
    iovec there = {reinterpret_cast<void *>(address), size};
    ssize_t count = process_vm_readv(inferior_.local_pid, &here, 1, &there, 1, 0);
    if (count < 0 && errno == ESRCH) {
        count = process_vm_readv(inferior_.live_thread(), &here, 1, &there, 1, 0);
    }
    return count < 0 && errno == EFAULT ? 0 : count;
}

size_t Memory::read_uncached(Address address, void *buffer, size_t size) {
    /* Code goes through LLDB, which hides its breakpoints. */
    if (inferior_.local_pid != 0 && !modules_.overlaps_code(address, size)) {
        if (ssize_t count = read_directly(address, buffer, size); count >= 0) {
            return count;
        }
    }
    /* The target, unlike the process, has what a core leaves to the program's file. */
    size_t done = 0;
    while (done < size) {
        lldb::SBError failure;
        size_t count = inferior_.target.ReadMemory(
            inferior_.target.ResolveLoadAddress(address + done),
            static_cast<uint8_t *>(buffer) + done, size - done, failure);
        if (count == 0) {
            break;
        }
        done += count;
    }
    return done;
}

const std::vector<uint8_t> &Memory::page_at(Address start) {
    if (pages_.size() >= CACHED_PAGE_LIMIT) {
        forget();
    }
    auto [page, is_new] = pages_.try_emplace(start);
    if (is_new) {
        page->second.resize(PAGE_BYTES);
        page->second.resize(read_uncached(start, page->second.data(), PAGE_BYTES));
    }
    return page->second;
}

size_t Memory::read(Address address, void *buffer, size_t size) {
    size = std::min<uint64_t>(size, UINT64_MAX - address);
    if (size > PAGE_BYTES) {
        return read_uncached(address, buffer, size);
    }
    size_t done = 0;
    while (done < size) {
        size_t offset = (address + done) % PAGE_BYTES;
        const std::vector<uint8_t> &page = page_at(address + done - offset);
        if (offset >= page.size()) {
            /* A section that is read from the program's file may start within the page. */
            return done + read_uncached(address + done, static_cast<uint8_t *>(buffer) + done,
                                        size - done);
        }
        size_t count = std::min(size - done, page.size() - offset);
        memcpy(static_cast<uint8_t *>(buffer) + done, page.data() + offset, count);
        done += count;
    }
    return done;
}

bool Memory::is_executable(Address address) {
    lldb::SBMemoryRegionInfo info;
    return inferior_.process.GetMemoryRegionInfo(address, info).Fail() || info.IsExecutable();
}

void Memory::regions(Arena *arena, GArray *regions) {
    lldb::SBMemoryRegionInfoList list = inferior_.process.GetMemoryRegions();
    lldb::SBMemoryRegionInfo info;
    for (uint32_t i = 0; list.GetMemoryRegionAtIndex(i, info); i++) {
        if (info.IsReadable()) {
            append(regions, Region{info.GetRegionBase(), info.GetRegionEnd(), info.IsWritable(),
                                   arena_string(arena, info.GetName())});
        }
    }
}

} // namespace ltui
