//! Futures that no runtime knows: they lie in the variables of ordinary frames.
use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};
use std::future::{pending, Future};
use std::hint::black_box;
use std::pin::{pin, Pin};
use std::rc::Rc;
use std::task::{Context, Waker};

type Boxed = Pin<Box<dyn Future<Output = ()>>>;

macro_rules! waiters {
    ($($name:ident)*) => {$(
        async fn $name() {
            pending::<()>().await;
        }
    )*};
}
waiters!(on_stack in_vec in_deque in_map in_rc removed);

fn poll_once(future: Pin<&mut dyn Future<Output = ()>>) {
    let _ = future.poll(&mut Context::from_waker(Waker::noop()));
}

fn started(future: impl Future<Output = ()> + 'static) -> Boxed {
    let mut boxed: Boxed = Box::pin(future);
    poll_once(boxed.as_mut());
    boxed
}

#[derive(Default)]
struct Executor {
    list: Vec<Boxed>,
    queue: VecDeque<Boxed>,
    by_id: HashMap<u32, Boxed>,
}

#[inline(never)]
fn rest(executor: &mut Executor) {
    let shared = Rc::new(RefCell::new(Some(started(in_rc()))));
    let mut pinned = pin!(on_stack());
    poll_once(pinned.as_mut());
    black_box((&executor, &shared, &pinned));
    crate::pause();
    black_box((&executor, &shared, &pinned));
}

pub fn run() {
    let mut executor = Executor::default();
    for id in 0..3 {
        executor.list.push(started(in_vec()));
        executor.queue.push_back(started(removed()));
        executor.by_id.insert(id + 100, started(removed()));
    }
    for id in 0..3 {
        executor.queue.pop_front();
        executor.queue.push_back(started(in_deque()));
        executor.by_id.insert(id, started(in_map()));
        executor.by_id.remove(&(id + 100));
    }
    rest(&mut executor);
}
