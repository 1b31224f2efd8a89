//! Futures of many shapes. The first argument chooses a scene; the second, Tokio's scheduler.
mod by_hand;
mod parked;
mod server;
mod steps;

use std::os::unix::process::CommandExt;
use std::process::Command;
use tokio::runtime::Builder;

/// Tests stop here.
#[inline(never)]
pub fn pause() {
    std::hint::black_box(());
}

fn main() {
    let words: Vec<String> = std::env::args().collect();
    let word = |index: usize| words.get(index).map_or("", String::as_str);
    let mut builder = match word(2) {
        "current" => Builder::new_current_thread(),
        _ => Builder::new_multi_thread(),
    };
    let runtime = builder.worker_threads(2).enable_all().build().unwrap();
    match word(1) {
        "exec" => panic!("{}", Command::new(word(2)).args(&words[3..]).exec()),
        "by-hand" => by_hand::run(),
        "parked" => runtime.block_on(parked::run(word(3).parse().unwrap_or(100))),
        "steps" => runtime.block_on(steps::run()),
        _ => runtime.block_on(server::listen()),
    }
}
