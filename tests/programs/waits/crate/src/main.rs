//! Each scene prints a line once it is set up, and then hangs.
mod executors;
mod tokio_waits;

fn main() {
    match std::env::args().nth(1).as_deref() {
        Some("tokio") => tokio_waits::run(),
        Some("smol") => executors::on_smol(),
        Some("async-std") => executors::on_async_std(),
        Some("static") => executors::in_a_static(),
        _ => std::process::exit(2),
    }
}
