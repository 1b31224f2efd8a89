module Ledger {
  proc check(amount: int) {
    if amount < 0 then halt("overdrawn");
  }
  proc +(a: int, b: bool) do check(a);
  proc main() {
    coforall account in 1..1 do
      on here do
        account + true;
  }
  check(1);
}
