// The stand-in's data: Dyno's names and encodings, with none of its logic. RECENT moves members as
// later versions do. Only with ACCESSORS is there anything for an expression to call.
#pragma once

#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

namespace llvm {

namespace detail {
template <typename K, typename V> struct DenseMapPair : std::pair<K, V> {};
} // namespace detail

template <typename K, typename V> struct DenseMap {
    detail::DenseMapPair<K, V> *Buckets = nullptr;
    unsigned NumEntries = 0;
    unsigned NumTombstones = 0;
    unsigned NumBuckets = 0;
};

} // namespace llvm

namespace chpl {

namespace detail {
struct InlinedString {
    union {
        const char *v;
        char data[8];
    };
};
struct PODUniqueString {
    InlinedString i;
};
} // namespace detail

struct UniqueString {
    detail::PODUniqueString s = {};
#ifdef ACCESSORS
    __attribute__((used)) std::string str() const {
        return s.i.data[0] == char(0xbb) ? s.i.data + 1 : s.i.v ? s.i.v : "";
    }
#endif
};

inline uint64_t wordOf(UniqueString string) {
    return reinterpret_cast<uint64_t>(string.s.i.v);
}

struct ID {
    UniqueString symbolPath_;
    int postOrderId_ = -1;
    int numChildIds_ = 0;
};

inline bool operator==(const ID &a, const ID &b) {
    return wordOf(a.symbolPath_) == wordOf(b.symbolPath_) && a.postOrderId_ == b.postOrderId_;
}

struct IDHash {
    size_t operator()(const ID &id) const {
        uint64_t word = wordOf(id.symbolPath_);
        return word ^ (uint64_t(int64_t(id.postOrderId_)) + 0x9e3779b9 + (word << 6) + (word >> 2));
    }
};

struct Location {
    UniqueString path_;
    int firstLine_ = -1, firstColumn_ = -1, lastLine_ = -1, lastColumn_ = -1;
};

namespace uast {

namespace asttags {
enum AstTag {
    Block,
    Dot,
    FnCall,
    Function,
    Identifier,
    PrimCall,
    Return,
    Variable
};
} // namespace asttags

struct AstNode {
    virtual ~AstNode() = default;
    template <typename Visitor> void traverse(Visitor &visitor) const;

    asttags::AstTag tag_;
    int attributeGroupChildNum_ = -1;
    ID id_;
    std::vector<std::unique_ptr<AstNode>> children_;
};

struct Call : AstNode {};

struct Identifier : AstNode {
    UniqueString name_;
};

struct BuilderResult {
    UniqueString filePath_;
    llvm::DenseMap<ID, Location> idToLocation_;
};

enum struct Qualifier {
    UNKNOWN,
    VAR,
    CONST_VAR,
    CONST_REF,
    PARAM,
    TYPE
};

} // namespace uast

namespace types {

namespace typetags {
enum TypeTag {
    ArrayType,
    CPtrType,
    DomainType,
    IntType,
    RealType,
    RecordType,
    TupleType
};
} // namespace typetags

struct Type {
    virtual ~Type() = default;
    typetags::TypeTag tag_;
};

struct PrimitiveType : Type {
    int bitwidth_ = 64;
};

struct CPtrType : Type {
    const Type *eltType_;
    bool isConst_ = true;
};

struct Param {
    virtual ~Param() = default;
};

struct IntParam : Param {
    int64_t value_;
};

struct QualifiedType {
    uast::Qualifier kind_ = uast::Qualifier::UNKNOWN;
    const Type *type_ = nullptr;
    const Param *param_ = nullptr;
};

struct CompositeType : Type {
    UniqueString name_;
    std::unordered_map<ID, QualifiedType, IDHash> subs_;
};

} // namespace types

namespace querydetail {

struct QueryMapBase {
    virtual ~QueryMapBase() = default;
    const char *queryName;
};

struct QueryMapResultBase {
    virtual ~QueryMapResultBase() = default;
    int64_t lastChecked = -1;
#ifdef RECENT
    void *recursionErrors[5] = {};
#endif
};

template <typename Result, typename... Args> struct QueryMapResult final : QueryMapResultBase {
    std::tuple<Args...> tupleOfArgs;
    mutable Result result;
};

// Final functors take room in the set, which moves the head of its list.
struct SameHash final {
    template <typename T> size_t operator()(const T &) const {
        return 1;
    }
};
struct NeverEqual final {
    template <typename T> bool operator()(const T &, const T &) const {
        return false;
    }
};

template <typename Result, typename... Args> struct QueryMap final : QueryMapBase {
    std::unordered_set<QueryMapResult<Result, Args...>, SameHash, NeverEqual> map;
};

} // namespace querydetail

struct Context {
    llvm::DenseMap<const void *, std::unique_ptr<querydetail::QueryMapBase>> queryDB;
    int64_t currentRevisionNumber = 2;
};

namespace parsing {
struct FileContents {
    std::string text_;
};
} // namespace parsing

namespace resolution {

struct ResolutionContext {
    Context *context_;
#ifdef ACCESSORS
    __attribute__((used)) Context *context() const {
        return context_;
    }
#endif
};

struct CallInfoActual {
    types::QualifiedType type_;
    UniqueString byName_;
#ifdef RECENT
    bool expectSplitInit_ = false;
#endif
};

struct CallInfo {
    UniqueString name_;
    types::QualifiedType calledType_;
    bool isMethodCall_ = false;
#ifdef RECENT
    bool isImplicitMethodCall_ = false;
    int64_t padding_ = 0;
#endif
    std::vector<CallInfoActual> actuals_;
};

struct UntypedFnSignature {
    struct FormalDetail {
        UniqueString name;
    };
    ID id_;
    UniqueString name_;
    std::vector<FormalDetail> formals_;
};

struct TypedFnSignature {
    const UntypedFnSignature *untypedSignature_;
    std::vector<types::QualifiedType> formalTypes_;
    const TypedFnSignature *instantiatedFrom_ = nullptr;
};

struct IdAndFlags {
    ID id_;
};

struct CandidatesAndForwardingInfo {
    std::vector<const TypedFnSignature *> candidates;
};

struct MostSpecificCandidate {
    const TypedFnSignature *fn_ = nullptr;
};

struct MostSpecificCandidates {
    MostSpecificCandidate candidates[3];
    bool emptyDueToAmbiguity = false;
};

enum CandidateFailureReason {
    FAIL_CANNOT_PASS,
    FAIL_WHERE_CLAUSE,
    FAIL_CANDIDATE_OTHER
};

enum PassingFailureReason {
    FAIL_CANNOT_CONVERT,
    FAIL_FORMAL_OTHER
};

struct ApplicabilityResult {
#ifdef RECENT
    std::variant<ID, const UntypedFnSignature *, const TypedFnSignature *> rejected_;
#else
    ID idForErr_;
    const TypedFnSignature *initialForErr_ = nullptr;
#endif
    const TypedFnSignature *candidate_ = nullptr;
    CandidateFailureReason candidateReason_ = FAIL_CANDIDATE_OTHER;
    PassingFailureReason formalReason_ = FAIL_FORMAL_OTHER;
    int formalIdx_ = -1;
};

} // namespace resolution
} // namespace chpl
