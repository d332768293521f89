// Allocates only through the standard library.
use std::collections::HashMap;
use std::hint::black_box;

#[inline(never)]
fn fill_list() {
    let mut list = Vec::new();
    for number in 0..1_000_000u64 {
        list.push(number);
    }
    black_box(list);
}

#[inline(never)]
fn fill_map() {
    let mut map = HashMap::new();
    for number in 0..20_000u64 {
        map.insert(number, number.to_string());
    }
    black_box(map);
}

fn main() {
    fill_list();
    fill_map();
}
