// Suspension points in every shape that might mislead a debugger.
#include "oracle.h"

#include <stdexcept>

// clang-format off
Lazy straight(int n) {
    int a = co_await park(n);
    int b = co_await park(a); int c = co_await park(b);
    int d = co_await park(1) + co_await park(2);
    co_await park<Transferring>();
    co_await park<Opaque>(); co_await park<Opaque>();
    co_await park<Doubtful>();
    co_await bare();
    co_await std::suspend_never{};
    co_await bare(); co_await bare();
    co_yield a;
    co_yield b; co_yield c;
    co_return co_await park(a + b + c + d);
}

Lazy nested(int n) {
    int a = co_await park(co_await park(n));
    a += co_await park(1 + co_await park<Opaque>(co_await park<Doubtful>(a)));
    a += co_await co_await park<Twice>(a);
    int b = work(co_await park(a));
    co_return a + b;
}

Lazy children(int n) {
    Park named = ahead(park(n));
    co_await named;
    int a = co_await child(n);
    named = ahead(park(a));
    co_await named;
    co_await child(); co_await child();
    for (int i = 0; i < n; i++)
        a += co_await child(work(i));
    co_return a + co_await child(a);
}

Lazy merged(int n) {
    announce();
    co_await Silent{};
    co_await child(n);
    announce();
    co_await Silent{};
    announce();
    co_await Silent{};
    co_return n;
}

Lazy loops(int n) {
    int total = 0;
    for (int i = 0; i < n; i++)
        total += co_await park(i);
    for (int i = 0; i < 2; i++) {
        co_await bare();
        total += co_await park<Opaque>(i);
    }
    for (int i = 0; i < n; i += 1 + co_await park(0))
        total += co_await park<Doubtful>(i);
    int left = n;
    while (co_await park(left--))
        co_yield left;
    do {
        total += co_await park(1);
    } while (work(0));
    co_return total;
}

Lazy branches(int n) {
    int total = 0;
    for (int i = 0; i < n + 4; i++) {
        switch (work(i)) {
        case 0: co_await park(); break;
        case 1: co_await park(); break;
        case 2: co_await bare(); break;
        case 3: total += co_await park<Opaque>(); break;
        case 4: co_yield total; break;
        default: co_await park<Transferring>(); break;
        }
    }
    for (int i = 0; i < n; i++) {
        if (work(i)) total += co_await park(1);
        else         total += co_await park(1);
    }
    co_return total;
}

Lazy spanning(int n) {
    int a = co_await
        park(n);
    a += co_await pass(
        park(a),
        work(a)
    );
    a += work(
        co_await park<Opaque>(
            a));
    co_await /* a comment with co_await in it */ pass(
        park<Doubtful>(), // and co_yield
        3);
    co_return a + sizeof "co_await";
}

Lazy macros(int n) {
    int a = WAIT(n);
    a += co_await park(a);
    WAIT(a); co_await park(a);
    CHECK(co_await park<Opaque>(a));
#if 0
    co_await park(0);
#endif
    co_await park<Doubtful>(a);
    co_return WAIT(a);
}

Lazy exceptions(int n) {
    Scoped outer;
    try {
        Scoped inner;
        co_await park(n);
        if (work(n)) throw std::runtime_error("expected");
        co_await park(n);
    } catch (const std::exception &) {
        n = work(n);
    }
    co_await park(n);
    try {
        throw n;
    } catch (int) {
    }
    co_await park<Opaque>(n);
    co_return n;
}

template <class T, bool Extra> Lazy generic(T value) {
    co_await park(value);
    if constexpr (Extra) co_await park(1);
    co_await park<Opaque>(value); co_await park<Doubtful>(value);
    co_await pass(
        park(2));
    co_yield value;
    co_return value;
}

Eager eager(int n) {
    int a = co_await park(n);
    for (int i = 0; i < n; i++) a += co_await park<Opaque>(i);
    co_await bare();
    co_return a;
}

static Eager eager_loop(int n) {
    while (n-- > 0) {
        co_await park(n);
    }
    co_return n;
}

static Eager eager_once() {
    co_await park();
    co_return 0;
}

static Lazy lazy_once() { co_await park(); co_return 0; }

static Lazy never() {
    co_return work(0);
}

namespace shop {
struct Basket {
    int items = 2;

    Lazy total(int tax) const {
        auto unused = []() -> Lazy { co_return co_await park(); };
        (void)unused;
        int sum = co_await park(items);
        co_return sum + co_await park(tax);
    }
};
}

int main(int count, char **) {
    int n = count + 1;
    survey([=] { return straight(n); });
    survey([=] { return nested(n); });
    survey([=] { return children(n); });
    survey([=] { return merged(n); });
    survey([=] { return loops(n); });
    survey([=] { return branches(n); });
    survey([=] { return spanning(n); });
    survey([=] { return macros(n); });
    survey([=] { return exceptions(n); });
    survey([=] { return generic<int, true>(n); });
    survey([=] { return generic<short, false>(3); });
    survey([=] { return eager(n); });
    survey([=] { return eager_loop(n); });
    survey([=] { return eager_once(); });
    survey([=] { return lazy_once(); });
    survey([=] { return never(); });
    static const shop::Basket basket;
    survey([=] { return basket.total(n); });
    static auto lambda = [n](int extra) -> Lazy {
        co_await park(n); co_await park(extra);
        co_yield n;
        co_return n;
    };
    survey([=] { return lambda(1); });
    survey([]() -> Lazy { co_await park(); co_await bare(); co_return 0; });
    static auto any = [](auto value) -> Eager {
        co_await park<Opaque>(value);
        co_return co_await park(value);
    };
    survey([=] { return any(n); });
    show_chain(innermost().handle);
}
