//! Parks tasks of every shape, and then pauses inside a running one.
use std::future::{pending, Future};
use std::hint::black_box;
use std::pin::Pin;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;
use tokio::runtime::{Handle, RuntimeFlavor};
use tokio::task::{spawn_local, LocalSet};
use tokio::time::sleep;

static PARKED: AtomicUsize = AtomicUsize::new(0);

async fn leaf(id: usize) {
    PARKED.fetch_add(1, Ordering::SeqCst);
    pending::<()>().await; // leaf waits
    black_box(id);
}

async fn worker(id: usize) {
    let name = format!("worker {id}");
    leaf(id).await; // worker waits
    black_box(name);
}

fn erased(id: usize) -> Pin<Box<dyn Future<Output = ()> + Send>> {
    black_box(Box::pin(worker(id)))
}

async fn boxed() {
    erased(7).await; // boxed waits
}

async fn brief() {}

async fn joined() {
    tokio::join!(leaf(1), brief(), worker(2)); // joined waits
}

async fn selected() {
    let kept = worker(3);
    tokio::pin!(kept);
    tokio::select! { // selected waits
        _ = leaf(4) => {}
        _ = &mut kept => {}
        _ = sleep(Duration::from_secs(3600)) => {}
    }
}

struct Account<T> {
    balance: Option<T>,
}

impl<T> Account<T> {
    async fn audit(&self, limit: u32) {
        let both = (brief().await, leaf(5).await); // audit waits
        black_box((both, &self.balance, limit));
    }
}

async fn local() {
    leaf(6).await; // local waits
}

async fn never_polled() {
    black_box(0);
}

async fn inner(answer: u32) {
    tokio::task::yield_now().await; // inner has waited
    spawn_local(never_polled());
    if std::env::args().any(|word| word == "abort") {
        std::process::abort();
    }
    while std::env::args().any(|word| word == "hang") {
        println!("parked");
        std::thread::park();
    }
    crate::pause(); // inner runs
    black_box(answer);
}

async fn outer() {
    tokio::select! { // outer runs
        biased;
        _ = async { inner(42).await } => {}
        _ = pending::<()>() => {}
    }
}

fn other_threads_work() -> bool {
    let runtime = Handle::current();
    let metrics = runtime.metrics();
    let is_awake = |worker| metrics.worker_park_unpark_count(worker) % 2 == 0;
    runtime.runtime_flavor() == RuntimeFlavor::MultiThread
        && (0..metrics.num_workers()).any(is_awake)
}

pub async fn run(workers: usize) {
    for id in 0..workers {
        tokio::spawn(worker(id));
    }
    tokio::spawn(boxed());
    tokio::spawn(joined());
    tokio::spawn(selected());
    tokio::spawn(async {
        let account = Account { balance: Some(9) };
        account.audit(250).await; // block waits
    });
    let set = LocalSet::new();
    set.spawn_local(local());
    let last = set.spawn_local(async move {
        while PARKED.load(Ordering::SeqCst) < workers + 7 || other_threads_work() {
            sleep(Duration::from_millis(1)).await;
        }
        outer().await;
    });
    set.run_until(last).await.unwrap(); // run waits
}
