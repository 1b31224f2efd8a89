//! Several tasks take turns in the same functions, so a step can stray into the wrong one.
use std::hint::black_box;
use std::time::Duration;
use tokio::time::{sleep, timeout};

async fn fetch(id: u64) -> u64 {
    sleep(Duration::from_millis(id)).await; // fetch waits
    black_box(id * 10) // fetch returns
}

async fn job(id: u64) {
    let mut sum = black_box(0);
    if id == 40 {
        crate::pause(); // the chosen job
    }
    sum += fetch(id).await; // first await
    black_box(&mut sum); // between
    sum += fetch(id).await; // second await
    black_box((id, sum)); // last
}

async fn doomed() {
    black_box(1);
    sleep(Duration::from_secs(black_box(3600))).await; // doomed waits
    black_box(2);
}

pub async fn run() {
    let chosen = tokio::spawn(job(40));
    while !chosen.is_finished() {
        tokio::spawn(job(1));
        sleep(Duration::from_millis(5)).await;
    }
    let _ = timeout(Duration::from_millis(50), doomed()).await;
    println!("all done"); // after the timeout
}
