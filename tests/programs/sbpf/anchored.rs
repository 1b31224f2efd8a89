//! A stand-in for an Anchor program: the names of its generated functions, and its log of an error.
#![no_std]

extern "C" {
    fn sol_log_(text: *const u8, length: u64);
}

const COMPLAINT: &[u8; 88] =
    b"AnchorError occurred. Error Code: TooPoor. Error Number: 6001. Error Message: too poor..";

#[no_mangle]
pub extern "C" fn entrypoint(_input: *mut u8) -> u64 {
    entry(5)
}

fn entry(amount: u64) -> u64 {
    try_entry(amount)
}

fn try_entry(amount: u64) -> u64 {
    dispatch(amount)
}

fn dispatch(amount: u64) -> u64 {
    __private::__global::withdraw(amount)
}

mod __private {
    pub mod __global {
        pub fn withdraw(amount: u64) -> u64 {
            crate::handlers::withdraw(amount)
        }
    }
}

mod handlers {
    pub fn withdraw(amount: u64) -> u64 {
        let wanted = amount; // handles
        dispatch(wanted)
    }

    fn dispatch(_wanted: u64) -> u64 {
        // SAFETY: the length is the text's.
        unsafe { crate::sol_log_(crate::COMPLAINT as *const u8, 88) }; // complains
        6001
    }
}
