//! Runs a program in Solana's own VM, unmodified, and prints its result, such as `Ok(102)`.
//!
//!     sbpf-vm PROGRAM PORT [INPUT_HEX...]
//!
//! The VM waits for a debugger on PORT, unless that is 0. Each input is one run, as each
//! instruction of a test is. `SBPF_VM_UNITS` sets the compute budget of a run.

mod machine;
mod syscalls;

use machine::Invocation;
use std::{env, error::Error, path::PathBuf, process::ExitCode};

const USAGE: &str = "usage: sbpf-vm PROGRAM PORT [INPUT_HEX...]";
const DEFAULT_UNITS: u64 = 1_400_000;
const DEFAULT_INPUT: [u8; 16] = [0; 16];

fn parse_hex(text: &str) -> Result<Vec<u8>, Box<dyn Error>> {
    (0..text.len())
        .step_by(2)
        .map(|at| Ok(u8::from_str_radix(text.get(at..at + 2).ok_or(USAGE)?, 16)?))
        .collect()
}

fn run_all() -> Result<(), Box<dyn Error>> {
    let mut arguments = env::args().skip(1);
    let program = PathBuf::from(arguments.next().ok_or(USAGE)?);
    let port: u16 = arguments.next().ok_or(USAGE)?.parse()?;
    let mut inputs = arguments
        .map(|text| parse_hex(&text))
        .collect::<Result<Vec<_>, _>>()?;
    if inputs.is_empty() {
        inputs.push(DEFAULT_INPUT.to_vec());
    }
    let units = env::var("SBPF_VM_UNITS").map_or(Ok(DEFAULT_UNITS), |text| text.parse())?;

    let invocation = Invocation {
        program,
        port: (port != 0).then_some(port),
        level: 0,
        caller: "none".into(),
    };
    for input in inputs {
        let (consumed, result) = machine::run(&invocation, input, units)?;
        eprintln!("consumed {consumed} units");
        println!("{result:?}");
    }
    Ok(())
}

fn main() -> ExitCode {
    match run_all() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("sbpf-vm: {error}");
            ExitCode::FAILURE
        }
    }
}
