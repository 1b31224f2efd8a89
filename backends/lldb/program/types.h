/* LLDB's types as the plain ones that decoders read. */
#pragma once

#include "decode/debuggee.h"
#include "lldb/engine/inferior.h"

#include <lldb/API/SBType.h>
#include <unordered_map>
#include <vector>

namespace ltui {

class Types {
public:
    explicit Types(Inferior &inferior) : inferior_(inferior) {}

    /* NULL for an invalid type. */
    const Type *intern(lldb::SBType type);
    static lldb::SBType handle(const Type *type);

    const Type *find(const char *name);
    const Type *target(const Type *type);
    const Type *argument(const Type *type, uint32_t index);
    uint64_t alignment(const Type *type);
    const Member *members(const Type *type, uint32_t *count);
    const Enumerator *enumerators(const Type *type, uint32_t *count);
    const Type *of_local(Address function, const char *name);

private:
    struct Record : Type {
        lldb::SBType handle;
        mutable const Type *target = nullptr;
        mutable std::optional<std::vector<Member>> members;
        mutable std::optional<std::vector<Enumerator>> enumerators;
    };

    static const Record &record(const Type *type) {
        return *static_cast<const Record *>(type);
    }
    void add_member(std::vector<Member> &members, lldb::SBTypeMember member, bool is_base);
    void add_lost_pointer(std::vector<Member> &members, const Type *holder);
    lldb::SBType search_block(lldb::SBBlock block, const char *name);

    Inferior &inferior_;
    /* By name, of which LLDB keeps one copy; different types may share a name. */
    std::unordered_multimap<const char *, Record> records_;
};

} // namespace ltui
