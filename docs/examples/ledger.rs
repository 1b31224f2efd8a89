//! A Solana program in miniature: it settles three operations on an account, the last one first.
#![no_std]

pub enum Operation {
    Deposit(u64),
    Scale { by: u32 },
    Freeze,
}

pub struct Account {
    pub owner: &'static str,
    pub lamports: u64,
    pub limit: Option<u64>,
    pub frozen: bool,
}

impl Account {
    fn apply(&mut self, operation: &Operation) -> u64 {
        let before = self.lamports;
        match operation {
            Operation::Deposit(amount) => self.lamports = before.wrapping_add(*amount),
            Operation::Scale { by } => self.lamports = before.wrapping_mul(*by as u64),
            Operation::Freeze => self.frozen = true,
        }
        self.lamports
    }
}

fn settle(account: &mut Account, pending: u64) -> u64 {
    let operation = match pending {
        0 => Operation::Deposit(29),
        1 => Operation::Scale { by: 3 },
        _ => Operation::Freeze,
    };
    if pending > 0 {
        settle(account, pending - 1);
    }
    account.apply(&operation)
}

#[no_mangle]
pub extern "C" fn entrypoint(_input: *const u8) -> u64 {
    let mut account = Account {
        owner: "treasury",
        lamports: 5,
        limit: Some(900),
        frozen: false,
    };
    settle(&mut account, 2)
}
