#pragma once

#include <utility>

#include "runtime/core/value.h"

// Conventions of the runtime:
//  - A Value parameter is borrowed, and a Ref is owned.
//  - A function that can raise returns Ref, Result<T> or Status. On failure the exception is in `state`.
//  - Running out of memory throws std::bad_alloc, which the VM turns into MemoryError. Nothing else throws.
//  - Anything that can run the program's code (==, hash, repr, next, a call) can also change or free any
//    container: hold a Ref to an item across it, and read sizes again after it.
namespace eml::rt {

// What raise() returns. It converts to the failed form of every result type.
struct Failure {};

// One counted reference to a value. An empty Ref is absent or, as a result, a failure.
class Ref {
 public:
  constexpr Ref() = default;
  constexpr Ref(Failure /*unused*/) {}                   // NOLINT(*-explicit-*)
  Ref(Value borrowed) : value_(retain(borrowed)) {}      // NOLINT(*-explicit-*)
  Ref(const Object* borrowed) : Ref(Value(borrowed)) {}  // NOLINT(*-explicit-*)
  Ref(const Ref& other) : value_(retain(other.value_)) {}
  Ref(Ref&& other) noexcept : value_(other.take()) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(value_, other.value_);
    return *this;
  }
  ~Ref() { release(value_); }

  // Takes over a count that the caller holds.
  static Ref adopt(Value owned) {
    Ref result;
    result.value_ = owned;
    return result;
  }
  // Hands the count to the caller.
  [[nodiscard]] Value take() { return std::exchange(value_, Value::absent()); }

  explicit operator bool() const { return !value_.is_absent(); }
  operator Value() const { return value_; }  // NOLINT(*-explicit-*)
  Value get() const { return value_; }
  const Value* operator->() const { return &value_; }
  Value& slot() { return value_; }
  template <class T>
  T* as() const {
    return value_.as<T>();
  }

 private:
  Value value_;
};

template <class T>
class [[nodiscard]] Result {
 public:
  Result(T value) : value_(std::move(value)), ok_(true) {}  // NOLINT(*-explicit-*)
  Result(Failure /*unused*/) {}                             // NOLINT(*-explicit-*)

  bool ok() const { return ok_; }
  T& operator*() { return value_; }

 private:
  T value_{};
  bool ok_ = false;
};

struct Ok {};
using Status = Result<Ok>;

inline bool failed(const Ref& result) { return !result; }
template <class T>
bool failed(const Result<T>& result) {
  return !result.ok();
}
inline Ref unwrap(Ref& result) { return std::move(result); }
template <class T>
T unwrap(Result<T>& result) {
  return std::move(*result);
}

}  // namespace eml::rt

// The value of a call that may fail; on failure the enclosing function fails too.
#define EML_TRY(...)                               \
  __extension__({                                  \
    auto eml_tried = (__VA_ARGS__);                \
    if (::eml::rt::failed(eml_tried)) [[unlikely]] \
      return ::eml::rt::Failure{};                 \
    ::eml::rt::unwrap(eml_tried);                  \
  })
