// The stand-in's resolver: Dyno's chain of functions and parameter names, driven by plans.
#pragma once

#include "tables.h"

__attribute__((noinline)) void debuggerBreakHere() {
    KEEP(0);
}

namespace chpl {

template <typename Visitor> void uast::AstNode::traverse(Visitor &visitor) const {
    for (const auto &child : children_) {
        child->traverse(visitor);
    }
    visitor.exit(this);
    KEEP(0);
}

namespace resolution {

// What resolving a node leads to.
struct Plan {
    CallInfo call;
    bool isImplicit = false;
    bool fails = false;
    bool isInMethod = false;
    bool isOverloadedByValue = false;
    const TypedFnSignature *signature = nullptr;
    const uast::AstNode *whereClause = nullptr;
    const uast::AstNode *body = nullptr;
    const uast::AstNode *usedStatement = nullptr; // of another module
    std::vector<ApplicabilityResult> rejected;
};

struct Script {
    std::map<const void *, Plan> plans; // by node, and by signature
    std::unordered_map<ID, const uast::AstNode *, IDHash> statements;
    void (*atPrimitive)() = [] {};
};

inline thread_local Script *script;

struct Resolver {
    ResolutionContext *rc;
    void exit(const uast::AstNode *node);
    void handleCallExpr(const uast::Call *call);
#ifdef RECENT
    struct CallResultWrapper {
        Resolver *parent;
        const uast::AstNode *astForContext;
        const CallInfo *ci;
        bool wasGeneratedCall = false;
        void issueBasicError();
        bool rerunCallAndPrintCandidates();
        void noteResultPrintCandidates();
    };
    CallResultWrapper resolveCallInMethod(const uast::Call *call, const CallInfo *ci);
#else
    void handleResolvedCallPrintCandidates(const uast::Call *call, const CallInfo &ci);
    void issueErrorForFailedCallResolution(const uast::AstNode *astForErr, const CallInfo &ci);
#endif
};

void resolveFunctionByInfoImpl(ResolutionContext *rc, const TypedFnSignature *sig) {
    Resolver visitor = {rc};
    script->plans[sig].body->traverse(visitor);
}

void resolveFunctionByInfoQuery(ResolutionContext *rc, const TypedFnSignature *sig) {
    auto rcquery__ = sig;
    resolveFunctionByInfoImpl(rc, sig);
    KEEP(rcquery__);
}

void helpResolveFunction(ResolutionContext *rc, const TypedFnSignature *sig) {
    resolveFunctionByInfoQuery(rc, sig);
}

void accumulatePoisUsedByResolvingBody(ResolutionContext *rc, const TypedFnSignature *signature) {
    helpResolveFunction(rc, signature);
}

void accumulatePoiInfoForMostSpecificCandidates(ResolutionContext *rc, const Plan &plan) {
    accumulatePoisUsedByResolvingBody(rc, plan.signature);
}

void instantiateSignature(ResolutionContext *rc, const TypedFnSignature *sig) {
    Resolver visitor = {rc};
    script->plans[sig].whereClause->traverse(visitor);
}

void doIsCandidateApplicableInitial(ResolutionContext *rc, const IdAndFlags &candidate) {
    KEEP(&candidate);
}

void findMostSpecificCandidates(ResolutionContext *rc, const CandidatesAndForwardingInfo &lst) {
    KEEP(&lst);
}

void filterCandidatesInstantiating(ResolutionContext *rc, const CandidatesAndForwardingInfo &lst) {
    instantiateSignature(rc, lst.candidates[0]);
}

#ifdef RECENT
#define LATER_PARAMETERS , bool skipForwarding = false
#else
#define LATER_PARAMETERS
#endif

__attribute__((noinline)) void resolveFnCall(ResolutionContext *rc, const uast::AstNode *astContext,
                                             const uast::Call *call,
                                             const CallInfo &ci LATER_PARAMETERS) {
    ResolutionContext *const used = rc; // as the real one, it begins by loading a register
    const Plan &plan = script->plans[astContext];
    MostSpecificCandidates mostSpecific;
    KEEP(used);
    KEEP(&mostSpecific);
    KEEP(call);
    KEEP(&ci);
    if (plan.signature) {
        doIsCandidateApplicableInitial(rc, {plan.signature->untypedSignature_->id_});
        findMostSpecificCandidates(rc, {{plan.signature}});
    }
    if (plan.whereClause) {
        filterCandidatesInstantiating(rc, {{plan.signature}});
    }
    mostSpecific.candidates[0].fn_ = plan.signature;
    mostSpecific.candidates[2].fn_ = plan.isOverloadedByValue ? plan.signature : nullptr;
    if (plan.body) {
        accumulatePoiInfoForMostSpecificCandidates(rc, plan);
    }
    KEEP(0);
}

__attribute__((noinline)) void resolvePrimCall(ResolutionContext *rc, const uast::Call *call,
                                               const CallInfo &ci) {
    KEEP(rc);
    KEEP(call);
    KEEP(&ci);
    script->atPrimitive();
    KEEP(0);
}

void resolveCall(ResolutionContext *rc, const uast::Call *call,
                 const CallInfo &ci LATER_PARAMETERS) {
    if (call->tag_ == uast::asttags::PrimCall) {
        resolvePrimCall(rc, call, ci);
    } else {
        resolveFnCall(rc, call, call, ci);
    }
    KEEP(0);
}

void resolveCallInMethod(ResolutionContext *rc, const uast::Call *call, const CallInfo &ci) {
    resolveCall(rc, call, ci);
    if (script->plans[call].isInMethod) {
        CallInfo methodCi = ci;
        methodCi.isMethodCall_ = true;
        resolveCall(rc, call, methodCi);
    }
}

void resolveGeneratedCall(Context *context, const uast::AstNode *astContext, const CallInfo &ci) {
    ResolutionContext rcval = {context};
    resolveFnCall(&rcval, astContext, nullptr, ci);
}

#ifdef RECENT
Resolver::CallResultWrapper Resolver::resolveCallInMethod(const uast::Call *call,
                                                          const CallInfo *ci) {
    resolution::resolveCallInMethod(rc, call, *ci);
    return {this, call, ci};
}

void Resolver::CallResultWrapper::issueBasicError() {
    debuggerBreakHere();
}

bool Resolver::CallResultWrapper::rerunCallAndPrintCandidates() {
    std::vector<ApplicabilityResult> rejected = script->plans[astForContext].rejected;
    resolution::resolveCallInMethod(parent->rc, static_cast<const uast::Call *>(astForContext),
                                    *ci);
    if (!rejected.empty()) {
        debuggerBreakHere();
    }
    return !rejected.empty();
}

void Resolver::CallResultWrapper::noteResultPrintCandidates() {
    if (!rerunCallAndPrintCandidates()) {
        issueBasicError();
    }
}
#else
void resolveCallInMethodReattemptIfNeeded(ResolutionContext *rc, const uast::Call *call,
                                          const CallInfo &ci) {
    resolveCallInMethod(rc, call, ci);
}

void Resolver::issueErrorForFailedCallResolution(const uast::AstNode *astForErr,
                                                 const CallInfo &ci) {
    debuggerBreakHere();
    KEEP(astForErr);
    KEEP(&ci);
}

void Resolver::handleResolvedCallPrintCandidates(const uast::Call *call, const CallInfo &ci) {
    std::vector<ApplicabilityResult> rejected = script->plans[call].rejected;
    resolveCallInMethod(rc, call, ci);
    if (rejected.empty()) {
        issueErrorForFailedCallResolution(call, ci);
    } else {
        debuggerBreakHere();
    }
}
#endif

void Resolver::handleCallExpr(const uast::Call *call) {
    const Plan &plan = script->plans[call];
    CallInfo ci = plan.call;
#ifdef RECENT
    CallResultWrapper result = resolveCallInMethod(call, &ci);
#else
    resolveCallInMethodReattemptIfNeeded(rc, call, ci);
#endif
    if (plan.fails) {
#ifdef RECENT
        result.noteResultPrintCandidates();
#else
        handleResolvedCallPrintCandidates(call, ci);
#endif
        debuggerBreakHere(); // a second error, with no CallInfo among the parameters
    }
}

__attribute__((noinline)) void resolveModuleStmt(Context *context, ID id) {
    const char *BEGIN_QUERY_FUNC_NAME = "resolveModuleStmt";
    auto BEGIN_QUERY_ARGS = std::make_tuple(id);
    KEEP(BEGIN_QUERY_FUNC_NAME);
    KEEP(&BEGIN_QUERY_ARGS);
    ResolutionContext rcval = {context};
    Resolver visitor = {&rcval};
    script->statements[id]->traverse(visitor);
    KEEP(context);
}

void typeForModuleLevelSymbol(Context *context, ID id, bool isCurrentModule) {
    const char *BEGIN_QUERY_FUNC_NAME = "typeForModuleLevelSymbol";
    resolveModuleStmt(context, id);
    KEEP(BEGIN_QUERY_FUNC_NAME);
}

void Resolver::exit(const uast::AstNode *node) {
    auto planned = script->plans.find(node);
    if (planned == script->plans.end()) {
        return;
    }
    const Plan &plan = planned->second;
    if (plan.usedStatement) {
        typeForModuleLevelSymbol(rc->context_, plan.usedStatement->id_, false);
    } else if (plan.isImplicit) {
        resolveGeneratedCall(rc->context_, node, plan.call);
    } else if (node->tag_ == uast::asttags::Identifier) {
        debuggerBreakHere(); // an unknown name
    } else {
        handleCallExpr(static_cast<const uast::Call *>(node));
    }
}

void resolveModule(Context *context, ID id) {
    resolveModuleStmt(context, script->statements[id]->id_);
    KEEP(0);
}

} // namespace resolution
} // namespace chpl
