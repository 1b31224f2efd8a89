//! Rust's ways of laying out a value, and a closure that is called through `core`.
#![no_std]
#![allow(unused)]

extern crate alloc;
use alloc::{rc::Rc, string::String, vec::Vec};
use core::{cell::RefCell, mem::transmute};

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

pub struct Pubkey([u8; 32]);

const TOKEN_PROGRAM: Pubkey = Pubkey([
    6, 221, 246, 225, 215, 101, 161, 147, 217, 203, 225, 70, 206, 235, 121, 172, 28, 180, 133, 237,
    95, 91, 55, 145, 58, 140, 245, 133, 126, 255, 0, 169,
]);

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

impl Area for Option<&Meters> {
    fn area(&self) -> u64 {
        match self {
            Some(meters) => meters.area(),
            None => 0,
        }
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
    // There is no allocator to link, so these borrow their bytes. The order is capacity, pointer, length.
    let vector_parts = [2, &raw const array as usize, 2];
    let vector: &Vec<u16> = unsafe { transmute(&vector_parts) };
    let string_parts = [4, text as *const str as *const u8 as usize, 4];
    let string: &String = unsafe { transmute(&string_parts) };
    // As an account holds its lamports: two counts, the borrows, and a reference.
    let block_parts = [1, 1, 0, &raw const number as usize];
    let counted_parts = [&raw const block_parts as usize];
    let lamports: &Rc<RefCell<&u64>> = unsafe { transmute(&counted_parts) };
    let key = TOKEN_PROGRAM;
    let system = Pubkey([0; 32]);
    let length = Some(6u32);
    length.map_or(0, |side| measure(&Some(&Meters(side)))) // maps
}
