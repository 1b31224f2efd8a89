module Orders {
  record Crate { type t; var item: t; }
  proc twice(x) {
    return __primitive("+", x, x);
  }
  proc scale(x, param factor) {
    return twice(x);
  }
  proc Crate.weigh() {
    return scale(item, factor=3);
  }
  proc pack(type t, x) {
    var crate = new Crate(t, x);
    return crate.weigh();
  }
  proc total(x) {
    return pack(x.type, x);
  }
  operator =(ref a: int, b: int) { __primitive("=", a, b); }
  var sum = total(42);
}
