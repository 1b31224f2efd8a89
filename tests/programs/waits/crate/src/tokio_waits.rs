use std::sync::Arc;
use std::time::Duration;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{mpsc, oneshot, watch, Mutex, Notify, RwLock, Semaphore};
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};

const LONG: Duration = Duration::from_secs(5000);

#[derive(Default)]
struct Shop {
    till: Mutex<u8>,
    prices: RwLock<u8>,
    bell: Notify,
    locks: [Mutex<u8>; 4],
    book: RwLock<u8>,
    ledger: std::sync::Mutex<u8>,
}

struct Ends {
    _orders: mpsc::Sender<u8>,
    _replies: mpsc::Receiver<u8>,
    _answer: oneshot::Sender<u8>,
    _news: watch::Sender<u8>,
}

/// Until somebody else has the lock.
async fn until_taken(lock: &Mutex<u8>) {
    while lock.try_lock().is_ok() {
        sleep(Duration::from_millis(1)).await;
    }
}

async fn hoard(shop: Arc<Shop>, seats: Arc<Semaphore>, _ends: Ends) {
    let _prices = shop.prices.write().await;
    let _seat = seats.acquire().await;
    let _till = shop.till.lock().await;
    sleep(LONG).await;
}

async fn on_mutex(shop: Arc<Shop>) {
    *shop.till.lock().await += 1;
}

async fn on_rwlock(shop: Arc<Shop>) {
    let _price = shop.prices.read().await;
}

async fn on_semaphore(seats: Arc<Semaphore>) {
    let _seat = seats.acquire().await;
}

async fn on_notify(shop: Arc<Shop>) {
    shop.bell.notified().await;
}

async fn on_recv(mut orders: mpsc::Receiver<u8>) {
    orders.recv().await;
}

async fn on_send(replies: mpsc::Sender<u8>) {
    while replies.send(1).await.is_ok() {}
}

async fn on_oneshot(answer: oneshot::Receiver<u8>) {
    let _ = answer.await;
}

async fn on_watch(mut news: watch::Receiver<u8>) {
    let _ = news.changed().await;
}

async fn on_join(task: JoinHandle<()>) {
    let _ = task.await;
}

async fn on_read(stream: TcpStream) {
    let mut reader = BufReader::new(stream);
    let _ = reader.read_line(&mut String::new()).await;
}

async fn on_accept(listener: TcpListener) {
    let _ = listener.accept().await;
}

async fn take_both(near: &Mutex<u8>, far: &Mutex<u8>) {
    let mut first = near.lock().await;
    until_taken(far).await;
    *first += *far.lock().await;
}

// These two would be a deadlock, but for the timeout far above the lock.
async fn patient(shop: Arc<Shop>) {
    take_both(&shop.locks[0], &shop.locks[1]).await;
}

async fn impatient(shop: Arc<Shop>) {
    let _ = timeout(LONG, take_both(&shop.locks[1], &shop.locks[0])).await;
}

// Each waits for the other's message.
async fn ping(mut from: mpsc::Receiver<u8>, _to: mpsc::Sender<u8>) {
    from.recv().await;
}

async fn pong(mut from: mpsc::Receiver<u8>, _to: mpsc::Sender<u8>) {
    from.recv().await;
}

// The lock goes to a future that is no longer polled.
async fn neglect(shop: Arc<Shop>) {
    let lock = &shop.locks[2];
    let held = lock.lock().await;
    let mut first = std::pin::pin!(lock.lock());
    tokio::select! {
        biased;
        _ = &mut first => {}
        () = tokio::task::yield_now() => {}
    }
    drop(held);
    let _second = lock.lock().await;
}

// A writer has come between its two reads.
async fn read_twice(shop: Arc<Shop>) {
    let _first = shop.book.read().await;
    tokio::spawn(write_between(shop.clone()));
    while shop.book.try_read().is_ok() {
        sleep(Duration::from_millis(1)).await;
    }
    let _second = shop.book.read().await;
}

async fn write_between(shop: Arc<Shop>) {
    *shop.book.write().await += 1;
}

// A task blocks its worker on the lock of a thread, which waits for the task's.
async fn block_worker(shop: Arc<Shop>) {
    let mut held = shop.locks[3].lock().await;
    while shop.ledger.try_lock().is_ok() {
        std::thread::yield_now();
    }
    *held += *shop.ledger.lock().unwrap();
}

fn block_thread(shop: &Shop) {
    let mut entry = shop.ledger.lock().unwrap();
    while shop.locks[3].try_lock().is_ok() {
        std::thread::yield_now();
    }
    *entry += *shop.locks[3].blocking_lock();
}

async fn start(shop: Arc<Shop>) {
    let seats = Arc::new(Semaphore::new(1));
    let (orders, replies) = (mpsc::channel(1), mpsc::channel(1));
    let (answer, news) = (oneshot::channel(), watch::channel(0));
    let ends = Ends {
        _orders: orders.0,
        _replies: replies.1,
        _answer: answer.0,
        _news: news.0,
    };
    let hoarder = tokio::spawn(hoard(shop.clone(), seats.clone(), ends));
    until_taken(&shop.till).await;
    tokio::spawn(on_mutex(shop.clone()));
    tokio::spawn(on_rwlock(shop.clone()));
    tokio::spawn(on_semaphore(seats));
    tokio::spawn(on_notify(shop.clone()));
    tokio::spawn(on_recv(orders.1));
    tokio::spawn(on_send(replies.0));
    tokio::spawn(on_oneshot(answer.1));
    tokio::spawn(on_watch(news.1));
    tokio::spawn(on_join(hoarder));
    tokio::spawn(patient(shop.clone()));
    tokio::spawn(impatient(shop.clone()));
    let (there, back) = (mpsc::channel(1), mpsc::channel(1));
    tokio::spawn(ping(back.1, there.0));
    tokio::spawn(pong(there.1, back.0));
    tokio::spawn(neglect(shop.clone()));
    tokio::spawn(read_twice(shop.clone()));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(on_read(TcpStream::connect(address).await.unwrap()));
    let _peer = listener.accept().await;
    tokio::spawn(on_accept(listener));
    println!("{} {:p}", address.port(), &shop.till);
    std::future::pending().await
}

fn runtime() -> tokio::runtime::Runtime {
    let mut builder = tokio::runtime::Builder::new_multi_thread();
    builder.worker_threads(1).enable_all().build().unwrap()
}

pub fn run() {
    let shop = Arc::new(Shop::default());
    let (blocked, shared) = (runtime(), shop.clone());
    blocked.spawn(block_worker(shop.clone()));
    std::thread::spawn(move || block_thread(&shared));
    runtime().block_on(start(shop));
}
