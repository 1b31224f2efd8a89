#include "lldb/running/hit_filter.h"

#include "lldb/engine/text.h"
#include "lldb/server/channel.h"

#include <lldb/API/SBValueList.h>

#include <algorithm>
#include <cstring>

namespace ltui {

void HitFilter::add_site(lldb::SBThread &thread, const std::vector<Hit> &hits) {
    Program *program = inferior_.program;
    lldb::SBFrame frame = thread.GetFrameAtIndex(0);
    Address pc = frame.GetPC();
    /* A system call may wait for another thread, and those stand still during the step. */
    std::string_view system_call = view(program->architecture->system_call);
    std::string code(system_call.size(), '\0');
    program_read(program, pc, code.data(), code.size());
    if (inferior_.local_pid == 0 || code == system_call) {
        return;
    }
    /* Later, the code could only be read with its breakpoints. */
    program_graph(program, pc);
    /* A watchpoint on reads would not see a load that is made by hand. */
    bool is_watched = inferior_.target.GetNumWatchpoints() > 0;
    sites_[pc] = {hits, is_watched ? std::nullopt : SimpleMove::at(program, pc)};
    lldb::SBValue general =
        register_numbers_.empty() ? frame.GetRegisters().GetValueAtIndex(0) : lldb::SBValue();
    for (uint32_t i = 0; i < general.GetNumChildren(); i++) {
        register_numbers_.emplace(view(general.GetChildAtIndex(i).GetName()), i);
    }
}

void HitFilter::lend(bool is_lent) {
    std::lock_guard lock(mutex_);
    is_lent_ = is_lent;
}

bool HitFilter::read_register(const char *name, void *buffer, size_t size) const {
    auto number = register_numbers_.find(name);
    std::string bytes = number == register_numbers_.end()
                            ? ""
                            : from_hex(stop_->field(formatted("%02x", number->second)));
    memcpy(buffer, bytes.data(), std::min(size, bytes.size()));
    return bytes.size() >= size;
}

std::vector<RegisterValue> HitFilter::effects_of(const SimpleMove &move) const {
    Program *program = inferior_.program;
    uint64_t base = 0;
    Address stack = 0;
    const Architecture *machine = program->architecture;
    bool is_known = (!move.base || read_register(move.base, &base, sizeof base)) &&
                    read_register(machine->registers[machine->stack_pointer], &stack, sizeof stack);
    std::optional<uint64_t> value = is_known ? move.result(program, base, stack) : std::nullopt;
    auto target = register_numbers_.find(move.target);
    if (!value || target == register_numbers_.end()) {
        return {};
    }
    return {{target->second, *value},
            {register_numbers_.at(machine->pc), move.address + move.code.size()}};
}

Passage HitFilter::judge(const StopReply &stop) {
    std::lock_guard lock(mutex_);
    if (!is_lent_ || sites_.empty()) {
        return {};
    }
    stop_ = &stop;
    memory_.refresh(int(stop.thread().thread));
    Address pc = 0;
    read_register(inferior_.program->architecture->pc, &pc, sizeof pc);
    auto site = sites_.find(pc);
    bool passes = site != sites_.end() && std::ranges::all_of(site->second.hits, [&](Hit hit) {
                      hit.thread = stop.thread().thread;
                      return inferior_.setup.is_false(inferior_.setup.payload, &hit);
                  });
    Passage passage = {passes ? pc : 0};
    if (const std::optional<SimpleMove> &move = passes ? site->second.move : std::nullopt) {
        passage.effects = effects_of(*move);
    }
    program_forget_stacks(inferior_.program);
    stop_ = nullptr;
    return passage;
}

} // namespace ltui
