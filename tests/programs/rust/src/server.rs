//! A server that hangs: its first client keeps a lock while it waits for a request.
use std::sync::Arc;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Mutex;

async fn read_request(peer: &TcpStream) -> usize {
    loop {
        peer.readable().await.unwrap(); // no request comes
        if let Ok(length) = peer.try_read(&mut [0; 64]) {
            return length;
        }
    }
}

async fn serve(peer: TcpStream, client: u32, total: Arc<Mutex<usize>>) {
    let mut bytes = total.lock().await; // the others queue here
    *bytes += read_request(&peer).await;
    println!("client {client} is served");
}

pub async fn listen() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    println!("listening on {}", listener.local_addr().unwrap());
    let total = Arc::new(Mutex::new(0));
    for client in 1.. {
        let (peer, _) = listener.accept().await.unwrap();
        tokio::spawn(serve(peer, client, total.clone()));
        println!("accepted {client}");
    }
}
