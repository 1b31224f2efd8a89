//! Variables that are moved or dropped, and some that only seem to be. `reads:` gives the text of
//! each at the await that follows, or at `pause`.
#![allow(warnings)]
use std::future::{pending, Future};
use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Waker};

fn consume<T>(_: T) {}
fn look<T>(_: &T) {}

#[inline(never)]
fn pause() {}

struct Name(std::path::Path);

impl Name {
    fn new(text: &str) -> &Name {
        unsafe { &*(std::path::Path::new(text) as *const _ as *const Name) }
    }
}

fn halt() {
    if let Some(early) = Some(pause()).map(|_| 5) {
        look(&early);
    }
}

async fn surely(given: String) {
    let dropped = String::from("a"); // reads: <dropped>
    let passed = vec![1, 2]; // reads: <moved>
    let captured = Arc::new(3); // reads: <moved>
    let printed = String::from("kept"); // reads: "kept"
    let mut renewed = String::from("old"); // reads: "new"
    let copied = (1, 2); // reads: (1, 2)
    let guarded = String::from("safe"); // reads: "safe"
    look(&(&dropped, &passed, &captured, &copied, &given));
    drop(dropped);
    consume(passed);
    consume(move || look(&captured));
    assert_eq!(printed, printed, "{}", printed);
    consume(renewed);
    renewed = String::from("new");
    consume(copied);
    if guarded.is_empty() {
        consume(guarded);
        return;
    }
    pending::<()>().await;
}

async fn maybe(gives: bool) {
    let token = String::from("mine");
    look(&token);
    if gives {
        consume(token);
    }
    pending::<()>().await;
}

fn lookup(key: &str, owner: String, limit: Option<u32>) -> usize {
    let length = key.len() + owner.len(); // looks up
    length + limit.unwrap_or(0) as usize
}

fn main() {
    for round in 0..20 {
        lookup(
            &format!("user:{round}"),
            round.to_string(),
            (round > 9).then_some(round),
        );
    }
    let mut context = Context::from_waker(Waker::noop());
    let mut first = pin!(surely(String::from("given")));
    let mut second = pin!(maybe(true));
    let mut third = pin!(maybe(false));
    first.as_mut().poll(&mut context);
    second.as_mut().poll(&mut context);
    third.as_mut().poll(&mut context);
    let bytes = b"PING\r\n".to_vec(); // reads: b"PING\r\n"
    let gone = String::from("gone"); // reads: <moved>
    let other = String::from("other"); // reads: "other"
    let shadow = String::from("outer"); // reads: "outer"
    consume(gone);
    {
        let shadow = String::new();
        consume(shadow);
    }
    let name = Name::new("wrapped"); // reads: "wrapped"
    match bytes.len() {
        0 => consume(other),
        _ => halt(),
    }
}
