//! The few system calls that the test programs make.

use crate::machine::{self, Context, Invocation};
use solana_sbpf::{
    declare_builtin_function, elf::ElfError, memory_region::AccessType, program::BuiltinProgram,
    vm::ContextObject,
};
use std::error::Error;

type Failure = Box<dyn Error>;

const PROGRAM_ID_SIZE: u64 = 32;
// Where the C SDK's SolInstruction keeps these.
const PROGRAM_ID_OFFSET: u64 = 0;
const DATA_OFFSET: u64 = 24;
const DATA_LENGTH_OFFSET: u64 = 32;

fn read_bytes(context: &Context, address: u64, length: u64) -> Result<Vec<u8>, Failure> {
    let buffer = Result::from(context.memory.map(AccessType::Load, address, length))?;
    // SAFETY: the mapping has just checked the range, and the VM stands still.
    Ok(unsafe { &*buffer.ptr() }.to_vec())
}

fn read_word(context: &mut Context, address: u64) -> Result<u64, Failure> {
    Ok(Result::from(context.memory.load::<u64>(address))?)
}

fn read_text(context: &Context, address: u64, length: u64) -> Result<String, Failure> {
    let bytes = read_bytes(context, address, length)?;
    Ok(String::from_utf8_lossy(&bytes)
        .trim_end_matches('\0')
        .into())
}

/// Runs the program whose id the instruction names, from the caller's folder, in a new VM.
fn invoke(context: &mut Context, instruction: u64) -> Result<u64, Failure> {
    let id_address = read_word(context, instruction + PROGRAM_ID_OFFSET)?;
    let data_address = read_word(context, instruction + DATA_OFFSET)?;
    let data_length = read_word(context, instruction + DATA_LENGTH_OFFSET)?;
    let id = read_text(context, id_address, PROGRAM_ID_SIZE)?;
    let data = read_bytes(context, data_address, data_length)?;

    let outer = &context.invocation;
    let inner = Invocation {
        program: outer.program.with_file_name(format!("{id}.so")),
        port: outer.port,
        level: outer.level + 1,
        caller: outer.program_id(),
    };
    let (consumed, result) = machine::run(&inner, data, context.get_remaining())?;
    context.consume(consumed);
    match Result::from(result)? {
        0 => Ok(0),
        code => Err(format!("{id} returned {code}").into()),
    }
}

declare_builtin_function!(
    Log,
    fn rust(
        context: &mut Context,
        text: u64,
        length: u64,
        _c: u64,
        _d: u64,
        _e: u64,
    ) -> Result<u64, Failure> {
        eprintln!("log: {}", read_text(context, text, length)?);
        Ok(0)
    }
);

declare_builtin_function!(
    Abort,
    fn rust(
        _context: &mut Context,
        _a: u64,
        _b: u64,
        _c: u64,
        _d: u64,
        _e: u64,
    ) -> Result<u64, Failure> {
        Err("abort".into())
    }
);

declare_builtin_function!(
    Panic,
    fn rust(
        context: &mut Context,
        file: u64,
        length: u64,
        line: u64,
        column: u64,
        _e: u64,
    ) -> Result<u64, Failure> {
        let file = read_text(context, file, length)?;
        Err(format!("panic at {file}:{line}:{column}").into())
    }
);

declare_builtin_function!(
    Invoke,
    fn rust(
        context: &mut Context,
        instruction: u64,
        _b: u64,
        _c: u64,
        _d: u64,
        _e: u64,
    ) -> Result<u64, Failure> {
        invoke(context, instruction)
    }
);

pub fn register(loader: &mut BuiltinProgram<Context>) -> Result<(), ElfError> {
    loader.register_definition::<Log>("sol_log_")?;
    loader.register_definition::<Abort>("abort")?;
    loader.register_definition::<Panic>("sol_panic_")?;
    loader.register_definition::<Invoke>("sol_invoke_signed_c")
}
