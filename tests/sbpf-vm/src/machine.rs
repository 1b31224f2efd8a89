//! One run of one program, with memory laid out as a validator lays it out.

use crate::syscalls;
use solana_sbpf::{
    ebpf,
    elf::Executable,
    error::ProgramResult,
    memory_region::{MemoryMapping, MemoryRegion},
    program::BuiltinProgram,
    verifier::RequisiteVerifier,
    vm::{CallFrame, Config, ContextObject, EbpfVm, ExecutionMode},
};
use std::{error::Error, fs, path::PathBuf, ptr::NonNull, sync::Arc};

const HEAP_SIZE: usize = 32 * 1024;

#[derive(Clone)]
pub struct Invocation {
    pub program: PathBuf,
    pub port: Option<u16>,
    pub level: u32,
    pub caller: String,
}

impl Invocation {
    /// A program's id here is the name of its file, without `.so`.
    pub fn program_id(&self) -> String {
        let stem = self.program.file_stem().unwrap_or_default();
        stem.to_string_lossy().into()
    }

    fn metadata(&self) -> String {
        let id = self.program_id();
        format!(
            "program_id={id};cpi_level={};caller={}",
            self.level, self.caller
        )
    }
}

pub struct Context {
    pub invocation: Invocation,
    pub memory: MemoryMapping,
    units: u64,
}

impl ContextObject for Context {
    fn consume(&mut self, amount: u64) {
        self.units = self.units.saturating_sub(amount);
    }

    fn get_remaining(&self) -> u64 {
        self.units
    }

    fn active_mapping_ptr(&mut self) -> NonNull<MemoryMapping> {
        NonNull::from(&mut self.memory)
    }
}

/// The units consumed, and the result.
pub fn run(
    invocation: &Invocation,
    mut input: Vec<u8>,
    units: u64,
) -> Result<(u64, ProgramResult), Box<dyn Error>> {
    let config = Config::default();
    let mut loader = BuiltinProgram::new_loader(config.clone());
    syscalls::register(&mut loader)?;
    let loader = Arc::new(loader);
    let executable = Executable::from_elf(&fs::read(&invocation.program)?, loader.clone())?;
    executable.verify::<RequisiteVerifier>()?;
    let version = executable.get_sbpf_version();

    let mut stack = vec![0u8; config.stack_size()];
    let mut heap = vec![0u8; HEAP_SIZE];
    let gap = if version.stack_frame_gaps() {
        config.stack_frame_size as u64
    } else {
        0
    };
    let regions = vec![
        executable.get_ro_region(),
        MemoryRegion::new_gapped(&raw mut stack[..], ebpf::MM_STACK_START, gap),
        MemoryRegion::new(&raw mut heap[..], ebpf::MM_HEAP_START),
        MemoryRegion::new(&raw mut input[..], ebpf::MM_INPUT_START),
    ];
    let mut context = Context {
        invocation: invocation.clone(),
        // SAFETY: the buffers outlive the context, and only the VM touches them meanwhile.
        memory: unsafe { MemoryMapping::new(regions, &config, version) }?,
        units,
    };

    let mut vm = EbpfVm::new(loader, version, &mut context, config.stack_size());
    vm.registers[1] = ebpf::MM_INPUT_START;
    vm.debug_port = invocation.port;
    vm.debug_metadata = Some(invocation.metadata());
    let mut frames = vec![CallFrame::default(); config.max_call_depth];
    Ok(vm.execute_program(&executable, &mut ExecutionMode::Interpreted, &mut frames))
}
