#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "runtime/core/ref.h"

namespace eml::vm {
struct Frame;
}

namespace eml::rt {
struct Dict;
}

namespace eml::trace {

// Each after a comma.
void append_numbers(std::string& out, std::initializer_list<int64_t> numbers);

// A copy of all that the variables reach, which writes how it changes in the form that recorder.h describes.
// It runs none of the program's code, and keeps nothing alive whose end the program could notice. So it knows an object
// only by its address, and compares all the contents at every step.
class HeapMirror {
 public:
  explicit HeapMirror(std::string& out) : out_(out) {}

  // `stack` is innermost first. Returns the JSON for `detail`, a value that belongs to the step, unless it is absent.
  std::string update(std::span<vm::Frame* const> stack, rt::Value detail);
  // Of a frame in the last update.
  int64_t number_of(const vm::Frame* frame) const { return frames_.at(frame).number; }
  // The frame's address is about to mean another call.
  void forget(const vm::Frame* frame) { frames_.erase(frame); }
  // An object that the last update did not reach gets a new number if it turns up again.
  void forget_unreached();
  void clear();

 private:
  // What a key or a value was. Two that are equal look the same on the page.
  struct Mark {
    enum class Form : uint8_t { Unset, Plain, LongText, Object, Unvisited };

    Form form = Form::Unset;
    uint64_t bits = 0;  // The value, a hash of the text, or the object's number.

    bool operator==(const Mark&) const = default;
  };
  struct Slot {
    Mark key;
    Mark value;
    const char* prefix = nullptr;
    // These keep the addresses of plain values from being used again.
    rt::Ref held_key;
    rt::Ref held_value;
  };
  struct Image {
    int64_t number = -1;
    int64_t visit = 0;
    std::string_view form;
    std::string name;
    int64_t size = 0;
    std::vector<Slot> slots;
  };

  Mark mark_of(rt::Value value);
  void write_value(std::string& out, Mark mark, rt::Value value);

  // To copy an object: open(), add its slots, and close().
  void open(Image& image);
  void add(const char* prefix, rt::Value key, rt::Value value);
  void add_item(rt::Value value) { add(nullptr, rt::Value::absent(), value); }
  void close(std::string_view form, std::string_view name, int64_t size);
  bool is_full() const;

  void add_names(const char* prefix, const rt::Dict* dict, bool hides_special);
  void add_attributes(rt::Value value);
  int64_t add_variables(vm::Frame* frame, const char* prefix);
  void copy_frame(vm::Frame* frame);
  void copy_object(rt::Value value);
  void copy_sequence(std::string_view form, rt::Value value, std::span<const rt::Value> items);
  void copy_native(rt::Value value);

  std::string& out_;
  Image globals_{.number = 0};
  std::unordered_map<const vm::Frame*, Image> frames_;
  std::unordered_map<const rt::Object*, Image> objects_;
  std::vector<std::pair<rt::Value, Image*>> reached_;  // In this update, in the order found.
  int64_t visit_ = 0;
  int64_t last_number_ = 0;
  Image* image_ = nullptr;  // The one that is open,
  size_t filled_ = 0;       // its slots so far,
  size_t had_ = 0;          // and how many it had before.
  std::string text_;
};

}  // namespace eml::trace
