// Helpers for translated programs: errors, shared ownership and ints.
//
// Each piece starts with a line `// [names] <headers>`. It is copied into a program that needs all of those names,
// and then the names that it mentions are needed too. A piece may only use what comes before it, except through
// argument-dependent lookup. The files come in the order core, numbers, text, containers, formats.
#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <compare>
#include <concepts>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace py {

// [stop] <cstdio> <cstdlib>
// Ends the program where it could not go on as Python does. No handler sees this.
[[noreturn, gnu::cold]] inline void stop(const char* kind, const char* message) {
  std::fflush(stdout);
  std::fprintf(stderr, "%s%s%s\n", kind, *message ? ": " : "", message);
  std::exit(1);
}

// [Error] <string> <utility>
struct ErrorKind {
  const char* name;
  const ErrorKind* base;
};
struct Error {
  const ErrorKind* kind = nullptr;
  std::string message;

  Error() = default;
  Error(const ErrorKind& of, std::string text) : kind(&of), message(std::move(text)) {}
  bool is(const ErrorKind& other) const {
    const ErrorKind* at = kind;
    while (at && at != &other) at = at->base;
    return at != nullptr;
  }
};

// [Exception]
inline constexpr ErrorKind Exception{"Exception", nullptr};
// [ArithmeticError]
inline constexpr ErrorKind ArithmeticError{"ArithmeticError", &Exception};
// [ZeroDivisionError]
inline constexpr ErrorKind ZeroDivisionError{"ZeroDivisionError", &ArithmeticError};
// [OverflowError]
inline constexpr ErrorKind OverflowError{"OverflowError", &ArithmeticError};
// [LookupError]
inline constexpr ErrorKind LookupError{"LookupError", &Exception};
// [IndexError]
inline constexpr ErrorKind IndexError{"IndexError", &LookupError};
// [KeyError]
inline constexpr ErrorKind KeyError{"KeyError", &LookupError};
// [ValueError]
inline constexpr ErrorKind ValueError{"ValueError", &Exception};
// [TypeError]
inline constexpr ErrorKind TypeError{"TypeError", &Exception};
// [AssertionError]
inline constexpr ErrorKind AssertionError{"AssertionError", &Exception};
// [AttributeError]
inline constexpr ErrorKind AttributeError{"AttributeError", &Exception};
// [RuntimeError]
inline constexpr ErrorKind RuntimeError{"RuntimeError", &Exception};
// [NotImplementedError]
inline constexpr ErrorKind NotImplementedError{"NotImplementedError", &RuntimeError};
// [NameError]
inline constexpr ErrorKind NameError{"NameError", &Exception};
// [UnboundLocalError]
inline constexpr ErrorKind UnboundLocalError{"UnboundLocalError", &NameError};

// [fail]
[[noreturn, gnu::cold, gnu::noinline]] inline void fail(const ErrorKind& kind, const char* message) {
  throw Error(kind, message);
}

// [run_program] <cstdio> <new>
inline int run_program(void (*body)()) {
  try {
    body();
  } catch (const Error& error) {
    stop(error.kind->name, error.message.c_str());
  } catch (const std::bad_alloc&) {
    stop("MemoryError", "");
  }
  return std::fflush(stdout) == 0 && !std::ferror(stdout) ? 0 : 1;
}

// [unreachable] <cstdlib>
[[noreturn]] inline void unreachable() { std::abort(); }

// [Frame]
#if __GNUC__ >= 12 || defined(__clang__)
#pragma GCC diagnostic ignored "-Winfinite-recursion"  // A Frame ends it.
#endif
// Counts a call toward Python's limit on recursion.
struct Frame {
  static inline int depth = 1;
  Frame() {
    if (++depth > 1000) stop("RecursionError", "maximum recursion depth exceeded");
  }
  ~Frame() { --depth; }
};

// [NoneType]
struct NoneType {
  bool operator==(const NoneType&) const = default;
};
// [None]
inline constexpr NoneType None;

// [global_value] <optional>
template <class T>
T global_value(const std::optional<T>& variable, const char* name) {
  if (!variable) throw Error(NameError, "name '" + std::string(name) + "' is not defined");
  return *variable;
}

// [local_value] <optional>
template <class T>
T local_value(const std::optional<T>& variable, const char* name) {
  if (variable) return *variable;
  throw Error(UnboundLocalError,
              "cannot access local variable '" + std::string(name) + "' where it is not associated with a value");
}

// [field_value] <optional>
template <class T>
T field_value(const std::optional<T>& field, const char* owner, const char* name) {
  if (!field) throw Error(AttributeError, "'" + std::string(owner) + "' object has no attribute '" + name + "'");
  return *field;
}

// [Ref] <utility>
// Shares one value among all who hold it, as Python's names do. Null stands for None.
template <class T>
class Ref {
 public:
  Ref() = default;
  explicit Ref(NoneType) {}
  Ref(const Ref& other) : box_(other.box_) {
    if (box_) ++box_->holders;
  }
  Ref(Ref&& other) noexcept : box_(std::exchange(other.box_, nullptr)) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(box_, other.box_);
    return *this;
  }
  ~Ref() {
    if (box_ && --box_->holders == 0) release(box_);
  }
  static Ref make(T value = T()) {
    Ref made;
    made.box_ = new Box{1, nullptr, std::move(value)};
    return made;
  }
  T& operator*() const { return box_->value; }
  T* operator->() const { return &box_->value; }
  explicit operator bool() const { return box_ != nullptr; }
  bool operator==(const Ref&) const = default;
  bool is_unique() const { return box_->holders == 1; }

 private:
  struct Box {
    long holders;
    Box* waiting;
    T value;
  };
  // Frees in a loop, since a long chain would overflow the stack.
  [[gnu::noinline]] static void release(Box* box) {
    static Box* queue = nullptr;
    static bool is_busy = false;
    box->waiting = std::exchange(queue, box);
    if (std::exchange(is_busy, true)) return;
    while (queue) delete std::exchange(queue, queue->waiting);
    is_busy = false;
  }
  Box* box_ = nullptr;
};

// [present]
template <class T>
Ref<T> present(Ref<T> object, const char* name, const char* remark = "") {
  if (!object) throw Error(AttributeError, "'NoneType' object has no attribute '" + std::string(name) + "'" + remark);
  return object;
}

// [overflow]
[[noreturn, gnu::cold]] inline void overflow() { stop("OverflowError", "int does not fit in 64 bits"); }

// [Int] <compare> <concepts> <cstdint>
// Python's int, as far as 64 bits go.
struct Int {
  std::int64_t value = 0;

  Int() = default;
  template <std::integral T>
  constexpr Int(T from) : value(static_cast<std::int64_t>(from)) {}
  explicit operator double() const { return static_cast<double>(value); }
  friend auto operator<=>(Int, Int) = default;
  friend Int operator+(Int a, Int b) {
    if (__builtin_add_overflow(a.value, b.value, &a.value)) overflow();
    return a;
  }
  friend Int operator-(Int a, Int b) {
    if (__builtin_sub_overflow(a.value, b.value, &a.value)) overflow();
    return a;
  }
  friend Int operator*(Int a, Int b) {
    if (__builtin_mul_overflow(a.value, b.value, &a.value)) overflow();
    return a;
  }
  friend Int operator&(Int a, Int b) { return a.value & b.value; }
  friend Int operator|(Int a, Int b) { return a.value | b.value; }
  friend Int operator^(Int a, Int b) { return a.value ^ b.value; }
  Int operator-() const { return 0 - *this; }
  Int operator~() const { return ~value; }
};

// [Stream] <optional> <utility>
// Items made one at a time, for a `for` loop. `next(item)` says whether there was another.
template <class T, class Next>
struct Stream {
  using Item = T;
  struct Cursor {
    Next& next;
    T item;
    bool operator!=(std::nullptr_t) { return next(item); }
    void operator++() {}
    T operator*() { return std::move(item); }
  };
  Next next;
  Cursor begin() { return {next, T()}; }
  std::nullptr_t end() { return nullptr; }
};
// [stream]
template <class T, class Next>
Stream<T, Next> stream(Next next) {
  return {std::move(next)};
}

// [range]
inline auto range(Int from, Int to) {
  return stream<Int>([at = from.value, to](Int& item) mutable {
    if (at >= to.value) return false;
    item = at++;
    return true;
  });
}
inline auto range(Int to) { return range(0, to); }

// [range_by]
inline auto range_by(Int from, Int to, Int step) {
  if (step == 0) fail(ValueError, "range() arg 3 must not be zero");
  return stream<Int>([at = from, to, step](Int& item) mutable {
    if (step > 0 ? at >= to : at <= to) return false;
    item = at;
    if (__builtin_add_overflow(at.value, step.value, &at.value)) at = to;
    return true;
  });
}

// [in_range]
inline bool in_range(Int item, Int from, Int to) { return from <= item && item < to; }

// [same]
// Equality as containers see it, where an object equals itself.
template <class T>
bool same(const T& a, const T& b) {
  if constexpr (requires { static_cast<double>(a); }) {
    if (!(a == a) && !(b == b)) stop("NotImplementedError", "Python would ask whether two NaNs are one object");
  }
  return a == b;
}

// [unlike]
// Values of these two types are never equal.
template <class A, class B>
bool unlike(const A&, const B&) {
  return true;
}

}  // namespace py
