// Each holder keeps another thread waiting for 200 ms, while a third is idle on a condition.
use std::hint::black_box;
use std::sync::{Condvar, Mutex, RwLock};
use std::thread::{scope, sleep};
use std::time::Duration;

static LEDGER: Mutex<()> = Mutex::new(());
static CATALOGUE: RwLock<()> = RwLock::new(());
const HOLD: Duration = Duration::from_millis(200);

#[inline(never)]
fn holds_mutex() {
    scope(|threads| {
        let _held = LEDGER.lock();
        threads.spawn(|| drop(LEDGER.lock()));
        sleep(HOLD);
    });
    black_box(());
}

#[inline(never)]
fn holds_for_reading() {
    scope(|threads| {
        let _held = CATALOGUE.read();
        threads.spawn(|| drop(CATALOGUE.write()));
        sleep(HOLD);
    });
    black_box(());
}

#[inline(never)]
fn idles() {
    let (mutex, work) = (Mutex::new(()), Condvar::new());
    drop(work.wait_timeout(mutex.lock().unwrap(), 2 * HOLD));
}

fn main() {
    scope(|threads| {
        threads.spawn(idles);
        holds_mutex();
        holds_for_reading();
    });
}
