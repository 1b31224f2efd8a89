// The stand-in's query database: each file's text, and the location of each of its nodes.
#pragma once

#include "layouts.h"

// Keeps a value, and the frame that has it, from the optimiser.
#define KEEP(value) asm volatile("" : : "g"(value) : "memory")

namespace chpl {

inline UniqueString intern(const std::string &text) {
    static thread_local std::map<std::string, const char *> interned;
    UniqueString string;
    if (text.size() > 6) {
        const char *&kept = interned[text];
        if (!kept) {
            char *block = new char[text.size() + 7];
            int32_t length = text.size();
            memcpy(block, &length, sizeof length);
            kept = strcpy(block + 6, text.c_str());
        }
        string.s.i.v = kept;
    } else if (!text.empty()) {
        string.s.i.data[0] = char(0xbb);
        memcpy(string.s.i.data + 1, text.data(), text.size());
    }
    return string;
}

template <typename Map> Map *queryMap(Context *context, const char *name) {
    auto &table = context->queryDB;
    const void *unused = reinterpret_cast<const void *>(-4096);
    if (!table.Buckets) {
        table.NumBuckets = 16;
        table.Buckets = new std::remove_pointer_t<decltype(table.Buckets)>[table.NumBuckets];
        for (unsigned i = 0; i < table.NumBuckets; i++) {
            table.Buckets[i].first = unused;
        }
    }
    for (unsigned i = strlen(name);; i++) {
        auto &bucket = table.Buckets[i % table.NumBuckets];
        if (bucket.first == unused) {
            bucket.first = name;
            bucket.second.reset(new Map);
            bucket.second->queryName = name;
            table.NumEntries++;
        }
        if (strcmp(bucket.second->queryName, name) == 0) {
            return static_cast<Map *>(bucket.second.get());
        }
    }
}

template <typename Result, typename... Args>
Result &addResult(querydetail::QueryMap<Result, Args...> *map, int64_t revision, Args... args) {
    querydetail::QueryMapResult<Result, Args...> entry;
    entry.lastChecked = revision;
    entry.tupleOfArgs = {args...};
    return map->map.insert(entry).first->result;
}

namespace parsing {

using ParseMap = querydetail::QueryMap<uast::BuilderResult, UniqueString>;

__attribute__((noinline)) FileContents &fileTextQuery(Context *context, std::string path) {
    auto BEGIN_QUERY_MAP =
        queryMap<querydetail::QueryMap<FileContents, std::string>>(context, "fileTextQuery");
    return addResult(BEGIN_QUERY_MAP, context->currentRevisionNumber, path);
}

__attribute__((noinline)) uast::BuilderResult &
parseFileToBuilderResultQuery(Context *context, UniqueString path, int64_t revision) {
    auto BEGIN_QUERY_MAP = queryMap<ParseMap>(context, "parseFileToBuilderResultQuery");
    return addResult(BEGIN_QUERY_MAP, revision, path);
}

using Locations = std::vector<std::pair<ID, Location>>;

// Nearly full, so that keys collide, and with a tombstone on the way to the first one.
inline void fillLocations(llvm::DenseMap<ID, Location> &table, const Locations &locations,
                          uint64_t hashChange) {
    for (table.NumBuckets = 4; table.NumBuckets * 3 < (locations.size() + 1) * 4;) {
        table.NumBuckets *= 2;
    }
    table.Buckets = new llvm::detail::DenseMapPair<ID, Location>[table.NumBuckets];
    const ID empty = {intern("<empty>")};
    for (unsigned i = 0; i < table.NumBuckets; i++) {
        table.Buckets[i].first = empty;
    }
    auto freeBucket = [&](const ID &id) {
        uint64_t index = IDHash()(id) + hashChange;
        for (uint64_t step = 1; !(table.Buckets[index % table.NumBuckets].first == empty); step++) {
            index += step;
        }
        return &table.Buckets[index % table.NumBuckets];
    };
    freeBucket(locations[0].first)->first = {intern("<tombstone>")};
    table.NumTombstones = 1;
    for (const auto &entry : locations) {
        static_cast<std::pair<ID, Location> &>(*freeBucket(entry.first)) = entry;
        table.NumEntries++;
    }
}

#ifdef ACCESSORS
__attribute__((used)) Location locateAst(Context *context, const uast::AstNode *node) {
    for (const auto &file : queryMap<ParseMap>(context, "parseFileToBuilderResultQuery")->map) {
        const auto &table = file.result.idToLocation_;
        for (unsigned i = 0; i < table.NumBuckets; i++) {
            if (file.lastChecked == context->currentRevisionNumber &&
                table.Buckets[i].first == node->id_) {
                return table.Buckets[i].second;
            }
        }
    }
    return {};
}
#endif

} // namespace parsing
} // namespace chpl
