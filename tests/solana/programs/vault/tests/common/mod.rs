use solana_account::Account;
use solana_address::Address;
use solana_instruction::{AccountMeta, Instruction};

pub const VAULT: Address = Address::new_from_array([1; 32]);
pub const AUDIT: Address = Address::new_from_array([2; 32]);
pub const SAFE: Address = Address::new_from_array([3; 32]);
pub const FOREIGN: Address = Address::new_from_array([4; 32]);

/// The first byte of an instruction's data, as in vault.c.
pub const OPEN: u8 = 0;
pub const DEPOSIT: u8 = 1;
pub const WITHDRAW: u8 = 2;
pub const TRESPASS: u8 = 3;
pub const SPIN: u8 = 4;

pub fn account(owner: Address) -> Account {
    Account {
        lamports: 5_000_000,
        data: vec![0; 13],
        owner,
        ..Account::default()
    }
}

pub fn instruction(payer: Address, kind: u8, amount: u8) -> Instruction {
    let accounts = vec![
        AccountMeta::new(payer, true),
        AccountMeta::new(SAFE, false),
        AccountMeta::new_readonly(FOREIGN, false),
        AccountMeta::new(SAFE, false),
        AccountMeta::new_readonly(AUDIT, false),
    ];
    Instruction::new_with_bytes(VAULT, &[kind, amount], accounts)
}
