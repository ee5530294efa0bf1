#pragma once

#include <vector>

#include "library/data/pickle/pickle.h"

namespace eml::rt::pickle {

// The bytes of pickles, from memory or from a file, of which it takes no more than is used.
class Input {
 public:
  void use_bytes(std::string_view bytes) { window_ = bytes; }
  Status use_file(Value file);
  bool has_file() const { return static_cast<bool>(read_); }

  // What these give lasts until the next call.
  Result<std::string_view> take(size_t count) {
    EML_TRY(ensure(count));
    const std::string_view bytes(window_.data(), count);
    window_.remove_prefix(count);
    return bytes;
  }
  Result<std::string_view> take_line();  // without its end
  Status ensure(size_t count) { return count <= window_.size() ? Ok{} : refill(count); }
  // Moves the file past what has been taken from a look ahead.
  Status catch_up();

  void traverse(Visitor visitor) {
    for (Ref* method : {&read_, &read_line_, &peek_}) visitor(*method);
  }

 private:
  Status refill(size_t count);
  void show(Ref bytes);

  std::string_view window_;
  Ref chunk_;  // the bytes object that a file's window lies in
  bool is_peeked_ = false;
  Ref read_;
  Ref read_line_;
  Ref peek_;
};

// The objects that a pickle has numbered. A number far beyond the others costs no more memory than a near one.
class ReaderMemo {
 public:
  size_t count() const { return count_; }
  Value find(int64_t number) const;  // absent if there is none
  void put(int64_t number, Value object) {
    if (static_cast<size_t>(number) != near_.size() || far_) return put_anywhere(number, object);
    near_.emplace_back(object);
    ++count_;
  }
  void clear();
  Ref copy() const;
  void traverse(Visitor visitor) {
    for (Ref& object : near_) visitor(object);
    visitor(far_);
  }

 private:
  void put_anywhere(int64_t number, Value object);

  std::vector<Ref> near_;
  Ref far_;  // a Dict, or empty
  size_t count_ = 0;
};

// What lasts from one `load` to the next.
struct Unpickler : Object {
  int protocol = 0;
  bool fixes_imports = true;
  bool is_running = false;
  Ref encoding;  // of Python 2's str
  Ref errors;
  Ref buffers;  // an iterator, or empty
  Ref own_persistent_load;
  Input input;
  ReaderMemo memo;

  void traverse(Visitor visitor) {
    visitor(buffers);
    visitor(own_persistent_load);
    input.traverse(visitor);
    memo.traverse(visitor);
  }
};

// Reads one pickle. Nothing in it is trusted, beyond that it may name any global and call it.
Ref read_pickle(Unpickler* unpickler);
// What Unpickler.find_class does.
Ref find_global(const Unpickler* unpickler, GlobalName global);

}  // namespace eml::rt::pickle
