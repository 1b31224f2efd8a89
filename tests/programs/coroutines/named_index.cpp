// A stand-in for a compiler whose suspension index is an enum that names each position. That was
// proposed for clang and never merged, so the frames and functions are written out here.
#include <coroutine>

struct Promise {
    std::coroutine_handle<> continuation;
};

enum Point : unsigned char {
    line_23_column_36,
    initial_suspend,
    line_24_column_5,
    final_suspend
};

struct Frame {
    void (*__resume_fn)(Frame *);
    void (*__destroy_fn)(Frame *);
    Promise __promise;
    Point __suspension_point;
};

[[gnu::noinline]] void checkpoint() {}

void resume(Frame *) asm("_Z5servev.resume");
void destroy(Frame *) asm("_Z5servev.destroy");

void resume(Frame *__coro_frame) {
    checkpoint();
    __coro_frame->__resume_fn = nullptr;
}

void destroy(Frame *) {}

static Frame *make(Point point, Frame *awaiter) {
    return new Frame{point == final_suspend ? nullptr : resume,
                     destroy,
                     {std::coroutine_handle<>::from_address(awaiter)},
                     point};
}

int main() {
    Frame *chain = make(line_23_column_36, make(line_24_column_5, make(initial_suspend, nullptr)));
    resume(make(line_23_column_36, chain));
}
