module Market {
  record Item { var name: string; var price: real; }
  class Stall { var owner: string; }
  class Cart: Stall { var wheels: int; }
  enum Colour { red, green };
  config const mode = "look";
  var Stock: [1..3] int;
  var left$, right$: sync int = 7;
  var flag: atomic bool;

  iter evens(n: int) {
    for i in 1..n do
      yield 2 * i; // yields
  }
  proc twice(x) {
    return x + x; // doubles
  }
  proc look(title: string, ref A: [] int, D: domain(2), r: range(stridable=true)) {
    var pair = (3, 4.5); // pairs
    var colour = Colour.green;
    var item = new Item("tea", 2.0);
    var stall: owned Stall = new Cart("Ada", 4);
    var total = 0, spare = 1;
    for i in evens(2) do // loops
      total += twice(i); // adds
    writeln(title, A[1]); // writes
  }
  proc take(id: int) {
    left$.readFE(); // takes
  }
  proc hang() {
    sync {
      begin take(0); // begins
      coforall id in 1..3 do // forks
        take(id); // is forked
    }
  }
  proc store(i: int) {
    Stock[i] = i; // stores
  }
  proc fill(last: int) {
    forall i in 1..last do // spreads
      store(i); // is spread
    writeln(Stock); // has filled
  }
  proc parse() throws {
    throw new Error("bad"); // throws
  }
  proc main() throws {
    if mode == "look" then look("stock ", Stock, {1..2, 0..3}, 5..9 by 2); // starts
    else if mode == "hang" then hang();
    else if mode == "throw" then parse();
    else fill(mode: int);
  }
  const odds = .. by 2 align 3;
  var open$: single bool = true;
  writeln("open"); // opens
  proc count() {
    for i in 2..Stock[1] do
      writeln(i); // counts
  }
  count();
  var Grid: [1..2, 0..3] int;
  record Till { var open$: bool; }
  var till: Till;
  proc check() {
    if till.open$ then
      writeln("open"); // never runs
  }
  check();
}
