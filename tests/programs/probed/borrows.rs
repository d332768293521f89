// References and string slices, for tracing.
use std::hint::black_box;

pub struct Order {
    id: u32,
    price: i64,
}

#[inline(never)]
fn submit(order: &Order, venue: &str, count: i32) -> i64 {
    black_box(order).price * i64::from(count) + black_box(venue).len() as i64 + i64::from(order.id)
}

fn main() {
    let order = Order { id: 7, price: -3 };
    let venue = String::from("north");
    black_box(submit(black_box(&order), black_box(&venue), black_box(10)));
}
