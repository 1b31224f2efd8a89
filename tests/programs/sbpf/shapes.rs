//! Rust's ways of laying out a value, and a closure that is called through `core`.
#![no_std]
#![allow(unused)]

#[derive(Clone, Copy)]
pub enum Side {
    Bid,
    Ask,
}

pub enum Nested {
    Empty,
    Inner(Option<Side>),
    Pair(i8, i16),
}

pub struct Meters(u32);

pub trait Area {
    fn area(&self) -> u64;
}

impl Area for Meters {
    fn area(&self) -> u64 {
        let side = self.0 as u64;
        side * side // in area
    }
}

fn measure<T: Area>(shape: &T) -> u64 {
    shape.area() // in measure
}

#[no_mangle]
pub extern "C" fn entrypoint(_input: *const u8) -> u64 {
    let number = 41u64;
    let some_reference = Some(&number);
    let no_reference: Option<&u64> = None;
    let failure: Result<u8, i32> = Err(-4);
    let side = Side::Ask;
    let nested = Nested::Inner(Some(side));
    let empty = Nested::Empty;
    let pair = (1u8, -2i64);
    let array = [3u16, 4, 5];
    let slice: &[u16] = &array;
    let text = "größe";
    let letter = 'é';
    let wide = 1u128 << 100;
    let shadowed = 1u8;
    let shadowed = 2u32;
    let length = Some(6u32);
    length.map_or(0, |side| measure(&Meters(side))) // maps
}
