// Threads, channels, files and caught panics in Rust, with a known number of calls.
use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc;
use std::{fs, panic, thread};

static RELEASED: AtomicU64 = AtomicU64::new(0);

struct Guard;

impl Drop for Guard {
    fn drop(&mut self) {
        release();
    }
}

fn release() {
    RELEASED.fetch_add(1, Ordering::Relaxed);
}

fn square(n: u64) -> u64 {
    n * n
}

fn worker(results: mpsc::Sender<(u64, u64)>) {
    for n in 0..100 {
        results.send((n, square(n))).unwrap();
    }
}

fn fail() {
    let _guard = Guard;
    panic!("on purpose");
}

fn recovered() -> u32 {
    1
}

fn main() {
    let (sender, receiver) = mpsc::channel();
    for _ in 0..3 {
        let results = sender.clone();
        thread::spawn(move || worker(results));
    }
    drop(sender);
    let mut sums = HashMap::new();
    for (n, value) in receiver {
        *sums.entry(n).or_insert(0) += value;
    }

    let mut caught = 0;
    for _ in 0..7 {
        if panic::catch_unwind(fail).is_err() {
            caught += recovered();
        }
    }
    assert!(thread::spawn(fail).join().is_err());

    fs::write("sum.txt", sums.values().sum::<u64>().to_string()).unwrap();
    println!("{} {} {:?}", fs::read_to_string("sum.txt").unwrap(), caught, RELEASED);
}
