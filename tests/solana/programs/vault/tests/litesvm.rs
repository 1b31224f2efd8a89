mod common;

use common::*;
use litesvm::LiteSVM;
use solana_address::Address;
use solana_instruction::{AccountMeta, Instruction};
use solana_keypair::Keypair;
use solana_signer::Signer;
use solana_transaction::Transaction;

struct Chain {
    svm: LiteSVM,
    payer: Keypair,
}

impl Chain {
    fn new() -> Self {
        let mut svm = LiteSVM::new();
        let folder = concat!(env!("CARGO_TARGET_TMPDIR"), "/../deploy/debug");
        for (id, name) in [(VAULT, "vault"), (AUDIT, "audit")] {
            svm.add_program_from_file(id, format!("{folder}/{name}.so"))
                .unwrap();
        }
        svm.set_account(SAFE, account(VAULT)).unwrap();
        svm.set_account(FOREIGN, account(AUDIT)).unwrap();
        let payer = Keypair::new_from_array([5; 32]);
        svm.airdrop(&payer.pubkey(), 1_000_000_000).unwrap();
        Self { svm, payer }
    }

    fn send(&mut self, instruction: Instruction) -> bool {
        let transaction = Transaction::new_signed_with_payer(
            &[instruction],
            Some(&self.payer.pubkey()),
            &[&self.payer],
            self.svm.latest_blockhash(),
        );
        let (error, meta) = match self.svm.send_transaction(transaction) {
            Ok(meta) => (None, meta),
            Err(failure) => (Some(failure.err), failure.meta),
        };
        println!(
            "outcome: {error:?} in {} units",
            meta.compute_units_consumed
        );
        for line in meta.logs {
            println!("outcome: {line}");
        }
        error.is_none()
    }

    fn run(&mut self, kind: u8, amount: u8) -> bool {
        self.send(instruction(self.payer.pubkey(), kind, amount))
    }
}

#[test]
fn deposits() {
    let mut chain = Chain::new();
    assert!(chain.run(OPEN, 0) && chain.run(DEPOSIT, 7) && chain.run(DEPOSIT, 35));
    assert_eq!(chain.svm.get_account(&SAFE).unwrap().data[0], 42);
}

#[test]
fn overdraws() {
    assert!(!Chain::new().run(WITHDRAW, 1));
}

#[test]
fn is_refused() {
    assert!(!Chain::new().run(DEPOSIT, 200));
}

#[test]
fn trespasses() {
    assert!(!Chain::new().run(TRESPASS, 0));
}

#[test]
fn spins() {
    assert!(!Chain::new().run(SPIN, 0));
}

/// The programs that LiteSVM brings along were built by Anza's compiler.
#[test]
fn makes_a_token_account() {
    let token = Address::from_str_const("TokenzQdBNbLqP5VEhdkAS6EPFLC1PHnBqCXEpPxuEb");
    let associated = Address::from_str_const("ATokenGPvbdGVxr1b2hvZbsiqW5xWH25efTNsLJA8knL");
    let mut chain = Chain::new();
    let (payer, mint) = (chain.payer.pubkey(), Address::new_from_array([6; 32]));
    let mut empty = account(token);
    empty.data = vec![0; 82];
    chain.svm.set_account(mint, empty).unwrap();
    let initialise = [&[20, 2], payer.as_ref(), &[0]].concat();
    let on_mint = vec![AccountMeta::new(mint, false)];
    assert!(chain.send(Instruction::new_with_bytes(token, &initialise, on_mint)));

    let seeds = [payer.as_ref(), token.as_ref(), mint.as_ref()];
    let wallet = Address::find_program_address(&seeds, &associated).0;
    let mut accounts = vec![
        AccountMeta::new(payer, true),
        AccountMeta::new(wallet, false),
    ];
    let others = [payer, mint, Address::default(), token];
    accounts.extend(others.map(|key| AccountMeta::new_readonly(key, false)));
    assert!(chain.send(Instruction::new_with_bytes(associated, &[0], accounts)));

    let transfer = [&[3][..], &9u64.to_le_bytes()].concat();
    let accounts = vec![
        AccountMeta::new(wallet, false),
        AccountMeta::new(wallet, false),
        AccountMeta::new(payer, true),
    ];
    assert!(!chain.send(Instruction::new_with_bytes(token, &transfer, accounts)));
}
