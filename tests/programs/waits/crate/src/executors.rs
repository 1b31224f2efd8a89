use smol::io::AsyncReadExt;
use smol::lock::Mutex;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

async fn dine(near: Arc<Mutex<u8>>, far: Arc<Mutex<u8>>, table: Arc<smol::lock::Barrier>) {
    let mut first = near.lock().await;
    table.wait().await;
    *first += *far.lock().await;
}

async fn doze() {
    smol::Timer::after(Duration::from_secs(5000)).await;
}

async fn read(mut stream: smol::net::TcpStream) {
    let _ = stream.read(&mut [0; 8]).await;
}

async fn join(task: smol::Task<()>) {
    task.await;
}

pub fn on_smol() {
    let forks: [Arc<Mutex<u8>>; 2] = Default::default();
    let table = Arc::new(smol::lock::Barrier::new(2));
    smol::spawn(dine(forks[0].clone(), forks[1].clone(), table.clone())).detach();
    smol::spawn(dine(forks[1].clone(), forks[0].clone(), table)).detach();
    smol::spawn(join(smol::spawn(doze()))).detach();
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    smol::spawn(read(
        smol::block_on(smol::net::TcpStream::connect(address)).unwrap(),
    ))
    .detach();
    println!("{}", address.port());
    std::thread::park();
}

async fn nap() {
    async_std::task::sleep(Duration::from_secs(5000)).await;
}

async fn accept(listener: async_std::net::TcpListener) {
    let _ = listener.accept().await;
}

pub fn on_async_std() {
    for _ in 0..3 {
        async_std::task::spawn(nap());
    }
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    async_std::task::spawn(accept(listener.into()));
    println!("{port}");
    std::thread::park();
}

static RUNTIME: OnceLock<tokio::runtime::Runtime> = OnceLock::new();

async fn forgotten() {
    std::future::pending::<()>().await;
}

#[inline(never)]
fn start_runtime() {
    let runtime = RUNTIME.get_or_init(|| {
        tokio::runtime::Builder::new_current_thread()
            .build()
            .unwrap()
    });
    runtime.spawn(forgotten());
    runtime.spawn(forgotten());
    runtime.block_on(tokio::task::yield_now());
}

pub fn in_a_static() {
    start_runtime();
    println!("0");
    std::thread::park();
}
