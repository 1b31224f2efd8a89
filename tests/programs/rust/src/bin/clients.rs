//! Parks as many clients as its argument says in a `select!`, one branch of which polls streams.
use std::future::pending;
use std::hint::black_box;
use std::pin::Pin;
use std::time::Duration;
use tokio::task::yield_now;
use tokio_stream::{Stream, StreamExt, StreamMap};

struct Client {
    peer: String,
}

struct Reader {
    bytes: usize,
}

impl Reader {
    async fn read(&self) {
        pending::<()>().await;
        black_box(self.bytes);
    }
}

async fn shutdown() {
    pending::<()>().await;
}

fn messages(topic: usize) -> Pin<Box<dyn Stream<Item = usize> + Send>> {
    Box::pin(async_stream::stream! {
        pending::<()>().await; // stream waits
        yield topic;
    })
}

impl Client {
    async fn serve(&self, id: usize) {
        let reader = Reader { bytes: 10 * id };
        let mut topics = StreamMap::new();
        for topic in 0..if id == 1 { 2 } else { 1 } {
            topics.insert(topic, messages(100 * id + topic));
        }
        tokio::select! { // serve waits
            _ = topics.next() => {}
            _ = reader.read() => {}
            _ = shutdown() => {}
            _ = tokio::time::sleep(Duration::from_secs(3600)) => {}
        }
        black_box(&self.peer);
    }
}

async fn session(id: usize) {
    let peer = format!("peer-{id}");
    Client { peer }.serve(id).await;
    black_box(id);
}

#[inline(never)]
fn pause() {
    black_box(());
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let count: usize = std::env::args().nth(1).unwrap().parse().unwrap();
    for id in 0..count {
        tokio::spawn(session(id));
    }
    // This one has its turn after all of those.
    tokio::spawn(yield_now()).await.unwrap();
    pause();
    black_box(count);
}
