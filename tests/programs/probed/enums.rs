// Passes enums of each representation to a function and back, and prints them as Rust sees them.
#![allow(dead_code)]
use std::hint::black_box;

#[derive(Debug, Clone, Copy)]
enum Shape {
    Dot,
    Line(i32, i32),
    Move { across: u8, down: i64 },
    Label(&'static str),
}

#[derive(Debug, Clone, Copy)]
enum Side {
    Buy,
    Sell,
}

macro_rules! cases {
    ($($name:ident: $kind:ty = [$($value:expr),*];)*) => {
        $(
            #[inline(never)]
            #[no_mangle]
            pub fn $name(value: $kind, after: u16) -> $kind {
                black_box((after, stringify!($name))); // Keeps the functions from being merged.
                black_box(value)
            }
        )*
        fn main() {
            $($(println!("{} {:?}", stringify!($name), $name(black_box($value), black_box(77)));)*)*
        }
    };
}

cases! {
    case_int: Option<u32> = [Some(5), None];
    case_long: Option<i64> = [Some(-5), None];
    case_flag: Option<bool> = [Some(false), Some(true), None];
    case_nested: Option<Option<Side>> = [Some(Some(Side::Sell)), Some(None), None];
    case_text: Option<&'static str> = [Some("north"), None];
    case_owned: Option<String> = [Some("south".to_string()), None];
    case_alike: Result<u32, i32> = [Ok(1), Err(-1)];
    case_unlike: Result<u32, u8> = [Ok(70000), Err(3)];
    case_wide: Result<u64, u32> = [Ok(1 << 40), Err(3)];
    case_unit: Result<(), Side> = [Ok(()), Err(Side::Buy)];
    case_sure: Result<u32, std::convert::Infallible> = [Ok(4)];
    case_message: Result<i64, String> = [Ok(9), Err("no stock".to_string())];
    case_shape: Shape = [Shape::Dot, Shape::Line(1, -2), Shape::Move { across: 3, down: -4 }, Shape::Label("a")];
}
