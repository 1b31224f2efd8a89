mod common;

use common::*;
use mollusk_svm::{program, result::InstructionResult, Mollusk};
use solana_account::Account;
use solana_address::Address;

fn run(steps: &[(u8, u8)]) -> InstructionResult {
    let mut mollusk = Mollusk::new(&VAULT, "vault");
    mollusk.add_program(&AUDIT, "audit");
    mollusk.compute_budget.compute_unit_limit = 200_000;
    let payer = Address::new_from_array([5; 32]);
    let accounts = [
        (payer, Account::new(1_000_000_000, 0, &Address::default())),
        (SAFE, account(VAULT)),
        (FOREIGN, account(AUDIT)),
        (AUDIT, program::create_program_account_loader_v3(&AUDIT)),
    ];
    let instructions: Vec<_> = steps
        .iter()
        .map(|&(kind, amount)| instruction(payer, kind, amount))
        .collect();
    let result = mollusk.process_instruction_chain(&instructions, &accounts);
    let units = result.compute_units_consumed;
    println!("outcome: {:?} in {units} units", result.raw_result);
    result
}

#[test]
fn deposits() {
    let result = run(&[(OPEN, 0), (DEPOSIT, 7), (DEPOSIT, 35)]);
    assert_eq!(result.get_account(&SAFE).unwrap().data[0], 42);
}

#[test]
fn overdraws() {
    assert!(run(&[(WITHDRAW, 1)]).raw_result.is_err());
}

#[test]
fn is_refused() {
    assert!(run(&[(DEPOSIT, 200)]).raw_result.is_err());
}

#[test]
fn trespasses() {
    assert!(run(&[(TRESPASS, 0)]).raw_result.is_err());
}

#[test]
fn spins() {
    assert!(run(&[(SPIN, 0)]).raw_result.is_err());
}
