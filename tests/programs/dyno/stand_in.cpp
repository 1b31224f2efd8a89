// A stand-in for Dyno, the Chapel compiler's frontend. It parses nothing: each scenario names the
// calls in a Chapel text by hand. Usage: stand_in SCENARIO [orders.chpl | COUNT] [COMMAND TO EXEC]
#include "../damage.h"
#include "resolver.h"

#include <algorithm>
#include <fstream>
#include <sstream>
#include <sys/resource.h>

using namespace chpl;
using namespace chpl::resolution;
using types::QualifiedType;
using uast::AstNode;
using uast::Qualifier;
namespace tags = uast::asttags;

long halts; // by the debugger, in the scenario "many"
int turn;   // in the scenario "moved"

namespace {

QualifiedType number(types::typetags::TypeTag tag, Qualifier kind = Qualifier::VAR) {
    auto *type = new types::PrimitiveType;
    type->tag_ = tag;
    return {kind, type};
}

QualifiedType integer(Qualifier kind = Qualifier::VAR) {
    return number(types::typetags::IntType, kind);
}

QualifiedType param(int64_t value) {
    auto *constant = new types::IntParam;
    constant->value_ = value;
    return {Qualifier::PARAM, integer().type_, constant};
}

QualifiedType composite(types::typetags::TypeTag tag, const char *name,
                        std::vector<QualifiedType> fields) {
    auto *type = new types::CompositeType;
    type->tag_ = tag;
    type->name_ = intern(name);
    for (int i = 0; i < int(fields.size()); i++) {
        type->subs_[{tag == types::typetags::RecordType ? type->name_ : UniqueString(), i}] =
            fields[i];
    }
    return {Qualifier::VAR, type};
}

// One Chapel file, whose nodes are found by their text.
struct File {
    Context *context;
    std::string path, module, text;
    parsing::Locations locations = {};

    ID place(const std::string &symbol, int postOrder, const std::string &piece) {
        size_t offset = text.find(piece);
        if (offset == std::string::npos) {
            exit(2);
        }
        int line = 1 + std::count(text.begin(), text.begin() + offset, '\n');
        int column = offset - text.rfind('\n', offset);
        ID id = {intern(symbol), postOrder};
        locations.push_back({id, {intern(path), line, column, line, column + int(piece.size())}});
        return id;
    }

    template <typename Node = AstNode>
    Node *node(tags::AstTag tag, const std::string &piece, std::vector<AstNode *> children = {}) {
        auto *made = new Node;
        made->tag_ = tag;
        made->id_ = place(module, locations.size(), piece);
        for (AstNode *child : children) {
            made->children_.emplace_back(child);
        }
        return made;
    }

    AstNode *identifier(const std::string &name) {
        auto *made = node<uast::Identifier>(tags::Identifier, name);
        made->name_ = intern(name);
        return made;
    }

    AstNode *primitive() {
        AstNode *made = node<uast::Call>(tags::PrimCall, "__primitive(\"+\", x, x)");
        script->plans[made].call.actuals_ = {{integer()}, {integer()}};
        return made;
    }

    // `returned` is what the callee's body returns, if it has one.
    AstNode *call(const std::string &name, const std::string &piece,
                  std::vector<CallInfoActual> actuals, AstNode *returned = nullptr) {
        AstNode *made = node<uast::Call>(tags::FnCall, piece, {identifier(name)});
        Plan &plan = script->plans[made];
        plan.call.name_ = intern(name);
        plan.call.actuals_ = actuals;
        if (returned) {
            auto *untyped =
                new UntypedFnSignature{place(module + "." + name, -1, name + "("), intern(name)};
            auto *signature = new TypedFnSignature{untyped};
            signature->instantiatedFrom_ = signature;
            for (const CallInfoActual &actual : actuals) {
                untyped->formals_.push_back(
                    {wordOf(actual.byName_) ? actual.byName_ : intern("x")});
                signature->formalTypes_.push_back(actual.type_);
            }
            plan.signature = signature;
            plan.body = node(tags::Block, "{", {node(tags::Return, "return", {returned})});
            script->plans[signature] = plan;
        }
        return made;
    }

    AstNode *statement(const std::string &piece, AstNode *value) {
        AstNode *made = node(tags::Variable, piece, {value});
        script->statements[made->id_] = script->statements[{intern(module)}] = made;
        return made;
    }

    // An earlier revision of the file lingers on both sides, with every line wrong.
    uast::BuilderResult &save(uint64_t hashChange = 0) {
        parsing::fileTextQuery(context, path).text_ = text;
        parsing::Locations stale = locations;
        for (auto &entry : stale) {
            entry.second.firstLine_ += 1000;
        }
        auto add = [&](int64_t revision, const parsing::Locations &entries) -> auto & {
            auto &result = parsing::parseFileToBuilderResultQuery(context, intern(path), revision);
            parsing::fillLocations(result.idToLocation_, entries, hashChange);
            return result;
        };
        add(1, stale);
        auto &current = add(context->currentRevisionNumber, locations);
        add(1, stale);
        return current;
    }

    void resolve() {
        resolveModule(context, {intern(module)});
    }
};

std::string contentsOf(const std::string &path) {
    std::ostringstream text;
    text << std::ifstream(path).rdbuf();
    return text.str();
}

void orders(Context *context, const std::string &scenario, const std::string &path,
            const std::string &text) {
    File file = {context, scenario == "memory" ? "input.chpl" : path, "Orders", text};
    QualifiedType crate =
        composite(types::typetags::RecordType, "Crate", {integer(Qualifier::TYPE)});
    AstNode *twice = file.call("twice", "twice(x);", {{integer()}}, file.primitive());
    AstNode *scale = file.call("scale", "scale(item, factor=3)",
                               {{integer()}, {param(3), intern("factor")}}, twice);
    AstNode *weigh = file.call("weigh", "crate.weigh()", {{crate, intern("this")}}, scale);
    weigh->children_[0].reset(file.node(tags::Dot, "crate.weigh"));
    script->plans[weigh->children_[0].get()] = {script->plans[weigh].call,
                                                true}; // tried as a field
    script->plans[weigh].isOverloadedByValue = true;
    AstNode *pack =
        file.call("pack", "pack(x.type, x)", {{integer(Qualifier::TYPE)}, {integer()}}, weigh);
    file.statement("sum = total(42)", file.call("total", "total(42)", {{param(42)}}, pack));
    file.text += scenario == "edited" ? "// since deleted\n" : "";
    uast::BuilderResult &result = file.save(scenario == "rehashed" ? 5 : 0);
    if (scenario == "wild") {
        script->plans[scale].call.actuals_[0].type_.type_ = reinterpret_cast<types::Type *>(0xbad0);
        script->plans[pack].call.name_.s.i.v = reinterpret_cast<const char *>(0xbad0);
        static_cast<uast::Identifier &>(*pack->children_[0]).name_ = script->plans[pack].call.name_;
        twice->id_.postOrderId_ = -10;
    } else if (scenario == "huge") {
        result.idToLocation_.NumBuckets = 0xfffffff0;
    } else if (scenario == "abort") {
        script->atPrimitive = abort;
    } else if (scenario == "damage") {
        script->atPrimitive = damage::corruptAndPark;
    }
    file.resolve();
}

void deep(Context *context, int depth) {
    File file = {context, "input.chpl", "Deep",
                 "module Deep {\n  proc f0(x) { return __primitive(\"+\", x, x); }\n"};
    auto name = [](int level) { return "f" + std::to_string(level); };
    for (int level = 1; level < depth; level++) {
        file.text += "  proc " + name(level) + "(x) { return " + name(level - 1) + "(x); }\n";
    }
    file.text += "  var r = " + name(depth - 1) + "(x);\n}\n";
    AstNode *inner = file.primitive();
    for (int level = 0; level < depth; level++) {
        inner = file.call(name(level), name(level) + "(x);", {{integer()}}, inner);
    }
    file.statement("var r", inner);
    file.save();
    for (int round = 0; round < 1000; round++) { // for the benchmark's later stops
        file.resolve();
    }
}

// Stops four times: in a where clause, twice at an unresolved call, and at an unknown name.
void errors(Context *context) {
    File library = {context, "library.chpl", "Library",
                    "module Library {\n"
                    "  var base = nowhere;\n"
                    "}\n"};
    AstNode *unknown = library.identifier("nowhere");
    script->plans[unknown] = {};
    AstNode *base = library.statement("var base", unknown);
    library.save();

    File file = {context, "input.chpl", "Errors",
                 "module Errors {\n"
                 "  proc R.deinit() { return pick(pair); }\n"
                 "  proc pick(x) where __primitive(\"+\", x, x) { return missing(1.5); }\n"
                 "  var r = (new R(), base);\n"
                 "}\n"};
    QualifiedType real = number(types::typetags::RealType);
    AstNode *missing = file.call("missing", "missing(1.5)", {{real}});
    script->plans[missing].fails = script->plans[missing].isInMethod = true;
    QualifiedType pair = composite(types::typetags::TupleType, "_tuple", {integer(), real});
    AstNode *pick = file.call("pick", "pick(pair)", {{pair}}, missing);
    script->plans[pick].whereClause = script->plans[script->plans[pick].signature].whereClause =
        file.primitive();
    QualifiedType record = composite(types::typetags::RecordType, "R", {});
    AstNode *deinit = file.call("deinit", "new R()", {{record, intern("this")}}, pick);
    script->plans[deinit].isImplicit = true;
    AstNode *use = file.identifier("base");
    script->plans[use].usedStatement = base;
    file.statement("var r", file.node(tags::Block, "(new", {deinit, use}));
    file.save();
    file.resolve();
}

QualifiedType arrayOfReals() {
    QualifiedType domain =
        composite(types::typetags::DomainType, "_domain", {param(1), integer(Qualifier::TYPE)});
    QualifiedType array = composite(types::typetags::ArrayType, "_array",
                                    {domain, number(types::typetags::RealType)});
    for (const types::Type *type : {domain.type_, array.type_}) {
        auto *whole = static_cast<types::CompositeType *>(const_cast<types::Type *>(type));
        whole->subs_[{whole->name_, 1}] = composite(types::typetags::RecordType, "Instance", {});
    }
    return {Qualifier::CONST_REF, array.type_};
}

void rejects(Context *context) {
    File file = {context, "input.chpl", "Rejects",
                 "module Rejects {\n"
                 "  proc fill(x: int, y) { return 1; }\n"
                 "  proc fill(x, y) where false {}\n"
                 "  var r = fill(a, p);\n"
                 "}\n"};
    auto *pointer = new types::CPtrType;
    pointer->tag_ = types::typetags::CPtrType;
    pointer->eltType_ = integer().type_;
    AstNode *fill =
        file.call("fill", "fill(a, p)", {{arrayOfReals()}, {{Qualifier::CONST_VAR, pointer}}});
    ID first = file.place("Rejects.fill", -1, "fill(x: int");
    ID second = file.place("Rejects.fill#1", -1, "fill(x, y)");
    auto *signature = new TypedFnSignature{
        new UntypedFnSignature{first, intern("fill"), {{intern("x")}}}, {integer()}};
    Plan &plan = script->plans[fill];
    plan.fails = true;
#ifdef RECENT
    plan.rejected = {{signature}, {}, {second}};
#else
    plan.rejected = {{first, signature}, {}, {second}};
#endif
    plan.rejected[0].candidateReason_ = FAIL_CANNOT_PASS;
    plan.rejected[0].formalReason_ = FAIL_CANNOT_CONVERT;
    plan.rejected[0].formalIdx_ = 0;
    plan.rejected[1].candidate_ = signature;
    plan.rejected[2].candidateReason_ = FAIL_WHERE_CLAUSE;
    file.statement("var r", fill);
    file.save();
    file.resolve();
}

File withOneCall(Context *context, const std::string &path, const std::string &module,
                 const std::string &callee, int line) {
    File file = {context, path, module, std::string(line - 1, '\n') + "var r = " + callee + "(1);"};
    file.statement("var r", file.call(callee, callee + "(1)", {{param(1)}}));
    file.save();
    return file;
}

// With their earlier revisions, these are about as many parse results as the standard modules make.
// Half have their call on the line of the last.
void many(Context *context, int calls) {
    std::vector<File> files;
    for (int i = 0; i < 32; i++) {
        std::string module = "Library" + std::to_string(i);
        files.push_back(withOneCall(context, module + ".chpl", module, "early", 2 + i % 2));
    }
    File last = withOneCall(context, "input.chpl", "Many", "last", 2);
    rusage before, after;
    getrusage(RUSAGE_SELF, &before);
    for (int i = 0; i < calls; i++) {
        files[i * files.size() / calls].resolve();
    }
    getrusage(RUSAGE_SELF, &after);
    halts = after.ru_nvcsw - before.ru_nvcsw;
    last.resolve();
}

// One ID is on line 2, then on line 3 in a new Context at the same address, and then on line 4 in a
// new revision. The earlier results stay in memory, whole.
void moved(Context *context) {
    for (int line = 2; line <= 4; line++) {
        if (line == 3) {
            new (context) Context;
        }
        context->currentRevisionNumber += line == 4;
        File file = withOneCall(context, "input.chpl", "Moved", "wander", line);
        for (turn = 0; turn < 3; turn++) {
            file.resolve();
        }
    }
}

Context *newContext() {
    script = new Script;
    auto *context = new Context;
    queryMap<querydetail::QueryMap<int, ID>>(context, "resolveModule");
    queryMap<querydetail::QueryMap<bool, int>>(context, "fileText");
    return context;
}

} // namespace

int standInMain(int argc, char **argv) {
    std::string scenario = argv[1], argument = argc > 2 ? argv[2] : "";
    if (scenario == "deep") {
        deep(newContext(), std::stoi(argument));
    } else if (scenario == "errors") {
        errors(newContext());
    } else if (scenario == "rejects") {
        rejects(newContext());
    } else if (scenario == "many") {
        many(newContext(), std::stoi(argument));
    } else if (scenario == "moved") {
        moved(newContext());
    } else if (scenario == "damage") {
        std::string text = contentsOf(argument);
        damage::onThreads(60, [&] { orders(newContext(), scenario, argument, text); });
    } else {
        orders(newContext(), scenario, argument, contentsOf(argument));
    }
    return argc > 3 ? execv(argv[3], argv + 3) : 0;
}

#ifndef LIBRARY
int main(int argc, char **argv) {
    return standInMain(argc, argv);
}
#endif
