//! Panics in the way that its argument names.
fn fail(way: &str, items: &[u32]) -> u32 {
    match way {
        "literal" => panic!("asked to"),                      // literal
        "formatted" => panic!("{} items\nleft", items.len()), // formatted
        "index" => items[items.len() + 6],                    // index
        "unwrap" => way.parse().unwrap(),                     // unwrap
        "any" => std::panic::panic_any(7),                    // any
        _ => 0,
    }
}

fn main() {
    let way = std::env::args().nth(1).unwrap();
    let outcome = std::panic::catch_unwind(|| fail(&way, &[1])); // catches
    if let Err(payload) = outcome {
        std::panic::resume_unwind(payload);
    }
}
