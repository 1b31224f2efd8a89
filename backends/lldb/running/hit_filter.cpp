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
    sites_[pc] = hits;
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

Address HitFilter::judge(const StopReply &stop) {
    std::lock_guard lock(mutex_);
    if (!is_lent_ || sites_.empty()) {
        return 0;
    }
    stop_ = &stop;
    Address pc = 0;
    read_register(inferior_.program->architecture->pc, &pc, sizeof pc);
    auto site = sites_.find(pc);
    bool passes = site != sites_.end() && std::ranges::all_of(site->second, [&](Hit hit) {
                      hit.thread = stop.thread().thread;
                      return inferior_.setup.is_false(inferior_.setup.payload, &hit);
                  });
    program_forget_stacks(inferior_.program);
    stop_ = nullptr;
    return passes ? pc : 0;
}

} // namespace ltui
