/* A Solana program in an SBPF VM, debugged through the VM's own stub and without LLDB. */
#pragma once

#include "target/target.h"

Target *sbpf_target_new(const TargetSetup *setup);
