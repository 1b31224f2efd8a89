//! The attribute makes a block of this function's body.
#[tokio::main(flavor = "current_thread")]
async fn main() {
    let turns = std::hint::black_box(1); // begins
    tokio::task::yield_now().await; // yields
    println!("{turns}"); // ends
}
