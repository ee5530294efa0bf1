#pragma once

#include <cstring>
#include <vector>

#include "library/data/pickle/pickle.h"

namespace eml::rt::pickle {

// The number of each object that has been written, by its identity. It keeps the objects alive.
class WriterMemo {
 public:
  struct Entry {
    Value object;
    int64_t number = 0;
  };

  WriterMemo() = default;
  WriterMemo(const WriterMemo&) = delete;
  WriterMemo& operator=(const WriterMemo&) = delete;
  ~WriterMemo() { clear(); }

  int64_t count() const { return count_; }
  // Negative if it has none.
  int64_t find(Value object) const { return table_.empty() ? -1 : table_[place_of(object)].number - 1; }
  void add(Value object, int64_t number) {
    store(object, number);
    ++count_;
  }
  // For an object that cannot be met again unless the program's code runs. Call settle() before any does.
  void add_lazily(Value object) { unlisted_.push_back({object, count_++}); }
  void settle() {
    for (const Entry& entry : unlisted_) store(entry.object, entry.number);
    unlisted_.clear();
  }
  void drop_unsettled() { unlisted_.clear(); }
  void clear();
  // A dict from each id() to the object's number and the object.
  Ref copy() const;
  void traverse(Visitor visitor) {
    for (Entry& entry : table_) visitor(entry.object);
  }

 private:
  size_t place_of(Value object) const {
    size_t place = object.bits() * 0x9E3779B97F4A7C15 >> shift_;
    while (table_[place].number != 0 && table_[place].object != object) place = (place + 1) & (table_.size() - 1);
    return place;
  }
  void store(Value object, int64_t number);

  std::vector<Entry> table_;     // numbers here are one higher, and zero in an empty place
  std::vector<Entry> unlisted_;  // borrowed
  size_t listed_ = 0;
  int64_t count_ = 0;
  int shift_ = 0;
};

// What lasts from one `dump` to the next.
struct Pickler : Object {
  int protocol = 0;
  bool is_binary = false;
  bool fixes_imports = false;
  bool is_fast = false;  // nothing is memoized
  bool is_running = false;
  Ref write;  // empty for `dumps`
  Ref buffer_callback;
  Ref dispatch_table;
  Ref own_persistent_id;  // set on the instance
  WriterMemo memo;

  void traverse(Visitor visitor) {
    for (Ref* part : {&write, &buffer_callback, &dispatch_table, &own_persistent_id}) visitor(*part);
    memo.traverse(visitor);
  }
};

// Writes one pickle, byte for byte as CPython does.
class Writer {
 public:
  // The two hooks may be absent.
  Writer(Pickler& pickler, Value persistent_id, Value reducer_override);
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  ~Writer();

  // The bytes, or None if they went to the pickler's file.
  Ref dump(Value value);

 private:
  static constexpr size_t kFrameHeader = 9;
  static constexpr size_t kFrameTarget = size_t{64} * 1024;
  static constexpr size_t kBatch = 1000;

  // writer.cpp

  char* extend(size_t count) {
    if (count > capacity_ - size_) [[unlikely]]
      grow(count);
    return data_ + std::exchange(size_, size_ + count);
  }
  void grow(size_t count);
  void emit(Op op) { *extend(1) = static_cast<char>(op); }
  void emit(std::string_view bytes) {
    if (!bytes.empty()) std::memcpy(extend(bytes.size()), bytes.data(), bytes.size());
  }
  // With a little-endian operand.
  template <class T>
  void emit(Op op, T operand) {
    char* place = extend(1 + sizeof(T));
    *place = static_cast<char>(op);
    std::memcpy(place + 1, &operand, sizeof(T));
  }
  void emit_line(Op op, std::string_view text);
  // `owner`, if not absent, is an object that a file can take in place of long bytes.
  Status emit_sized(Op op, size_t width, std::string_view bytes, Value owner);
  void open_frame();
  void close_frame();
  Status flush();

  // Precedes anything that can run the program's code, after which no item is known to be private.
  void leave_plain_data() {
    memo_.settle();
    ++excursions_;
  }
  void remember(Value value, bool is_private = false);
  void emit_get(int64_t number);

  // An item is private if nothing else refers to it, and its container will not be walked again.
  Status save(Value value, bool is_private = false);
  Status save_item(Value item, bool container_is_walked_once = true) {
    if (!item.is_object()) return save(item);
    const bool is_private = container_is_walked_once && item.object()->references == 1;
    return save(Ref(item), is_private);
  }
  Status save_plainly(Value value, bool is_private);
  Status save_container(Value value, bool is_private);
  Status save_int(Value value);
  void save_float(double number);
  Status save_str(Str* text);
  Status save_bytes(std::string_view bytes, Value owner);
  Status save_tuple(Value tuple, bool is_private);
  Status save_list(Value list, bool is_private);
  Status save_dict(Value dict, bool is_private);
  Status save_member(Value dict, Value key, Value value, bool dict_is_walked_once);
  Status save_set(Value set);
  Status check_cycle(Value container);

  // reducing.cpp: all that may run the program's code.

  Result<bool> save_persistently(Value value);
  Status save_other(Value value);
  Status save_pickle_buffer(Value value);
  Status save_global(Value value, Value given_name);
  Result<bool> save_extension(const GlobalName& global);
  Status save_global_as_text(GlobalName global, const List* path);
  Status save_call(Value callable, Ref arguments, Value value);
  Status save_reduction(Value reduction, Value value);
  Status save_creation(Value callable, Tuple* arguments, Value value);
  Status save_new_with_keywords(Tuple* arguments, Value value);
  Status save_part(Value part, Value value, std::string_view role);
  Status save_stream(Value iterator, Value value, bool as_pairs);

  Pickler& pickler_;
  WriterMemo& memo_;
  const int protocol_;
  const bool is_fast_;
  const Ref persistent_id_;
  const Ref reducer_override_;
  char* data_ = nullptr;
  size_t size_ = 0;
  size_t capacity_ = 0;
  size_t frame_limit_ = SIZE_MAX;  // the size at which the open frame is full
  uint64_t excursions_ = 0;
  std::vector<Value> open_;  // the containers being written, in fast mode
};

// Adds "when serializing <type> <role>" to the pending exception.
[[gnu::cold]] Failure note_failure(Value value, std::string_view role);

}  // namespace eml::rt::pickle
