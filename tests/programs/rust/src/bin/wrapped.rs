//! Functions whose bodies a macro moves or surrounds.
use async_trait::async_trait;

#[tracing::instrument]
async fn charge(cents: u32) -> u32 {
    let fee = cents / 10; // charge first
    tracing::info!(fee, "charging"); // charge logs
    tokio::task::yield_now().await; // charge waits
    cents + fee // charge last
}

#[tracing::instrument(ret)]
fn round(cents: u32) -> u32 {
    let tens = cents / 10; // round first
    tens * 10
}

#[async_trait]
trait Store {
    async fn load(&self, key: u32) -> u32;
}

struct Disk;

#[async_trait]
impl Store for Disk {
    async fn load(&self, key: u32) -> u32 {
        let block = key + 1; // load first
        tokio::task::yield_now().await;
        block
    }
}

fn split(text: &str) -> Option<(String, Vec<u8>)> {
    Some((text.to_string(), vec![1])) // split first
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let store: Box<dyn Store> = Box::new(Disk);
    let charged = charge(500).await; // calls charge
    let rounded = round(charged); // calls round
    let loaded = store.load(rounded).await; // calls load
    let name = loaded.to_string().clone(); // calls the library
    let parts = split(&name); // calls split
    let task = tokio::spawn(async {
        std::future::pending::<()>().await; // never resumes
        unreachable!()
    });
    tokio::task::yield_now().await;
    task.abort();
    tokio::task::yield_now().await;
    println!("{parts:?}"); // main last
}

#[tokio::test]
async fn charges_a_tenth() {
    let cents = 100; // test first
    assert_eq!(charge(cents).await, 110);
}
