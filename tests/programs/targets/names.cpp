// Functions whose names a breakpoint must tell apart. Each runs once, and says so.
#include <cstdio>
#include <vector>

#define RAN(what) std::puts(what)
#define APART __attribute__((noinline))

APART int area(int side) {
    RAN("area(int)");
    return side * side;
}

APART double area(double radius) {
    RAN("area(double)");
    return radius * radius * 3;
}

namespace {
APART void hidden() {
    RAN("hidden");
}
} // namespace

__attribute__((always_inline)) inline void tiny() {
    RAN("tiny");
}

template <class T> APART T twice(T value) {
    RAN("twice");
    return value + value;
}

template <class T> struct Box {
    T item;
    APART T get() const {
        RAN("Box::get");
        return item;
    }
};

namespace shapes {

struct Named {
    virtual ~Named() = default;
};

struct Polygon {
    virtual int sides() const = 0;
};

struct Square : Named, Polygon {
    int side;
    APART explicit Square(int length) : side(length) {
        RAN("Square");
    }
    APART int sides() const override {
        RAN("sides");
        return 4;
    }
    APART int area() const {
        RAN("Square::area");
        return side * side;
    }
    APART int operator()(int scale) const {
        RAN("operator()");
        return side * scale;
    }
    APART bool operator<(int limit) const {
        RAN("operator<");
        return side < limit;
    }
    APART int operator<<(int shift) const {
        RAN("operator<<");
        return side << shift;
    }
    APART explicit operator bool() const {
        RAN("operator bool");
        return side > 0;
    }
};

} // namespace shapes

int main(int count, char **) {
    std::vector<double> results;
    results.push_back(area(count));
    results.push_back(area(count * 1.5));
    hidden();
    tiny(); // only an inlined call
    tiny();
    results.push_back(twice(count) + twice(count * 1.5));
    results.push_back(Box<int>{count}.get() + Box<long>{count}.get());
    shapes::Square square(count);
    shapes::Polygon *volatile polygon = &square;
    results.push_back(polygon->sides() + square.area() + square(count));
    results.push_back((square < count) + (square << count) + bool(square));
    return results.empty();
}
