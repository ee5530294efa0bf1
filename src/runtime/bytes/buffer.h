#pragma once

#include <string_view>

#include "runtime/object/type.h"

// The buffer protocol: how one object lends its memory to another. While a view is out, its owner may not move or
// free the memory, so a view holds across calls of the program's code and while other threads run.
namespace eml::rt {

// What a consumer can cope with. The values are those of inspect.BufferFlags.
namespace buffer_flags {
inline constexpr int kSimple = 0;
inline constexpr int kWritable = 0x1;
inline constexpr int kFormat = 0x4;
inline constexpr int kShape = 0x8;
inline constexpr int kStrides = 0x10 | kShape;
inline constexpr int kRowMajor = 0x20 | kStrides;
inline constexpr int kColumnMajor = 0x40 | kStrides;
inline constexpr int kAnyContiguous = 0x80 | kStrides;
inline constexpr int kIndirect = 0x100 | kStrides;
inline constexpr int kAnything = kIndirect | kFormat;
}  // namespace buffer_flags

// What TypeSpec::export_buffer fills in. The pointers lead into the owner, never into the view, which may be moved.
struct BufferView {
  char* data = nullptr;
  size_t length = 0;  // in bytes
  size_t item_size = 1;
  std::string_view format = "B";
  bool is_read_only = true;
  int dimensions = 1;
  const int64_t* shape = nullptr;      // null for one dimension of adjacent items
  const int64_t* strides = nullptr;    // likewise
  Value stands_for = Value::absent();  // all that an exporter sets if another object is to lend in its place

  bool is_contiguous(char order = 'C') const;  // 'C' by rows, 'F' by columns, 'A' either
  // A Bytes of the items, gathered in that order.
  Ref to_bytes(char order = 'C') const;
};

// The body of TypeSpec::export_buffer for a plain run of bytes.
Status export_bytes(BufferView& view, std::string_view bytes, bool is_read_only, int flags);

// A view that is given back when it goes out of scope. For example:
//   const Buffer data = EML_TRY(Buffer::read(arguments[0]));
//   use(data.bytes());
class Buffer {
 public:
  Buffer() = default;
  Buffer(Buffer&& other) noexcept = default;
  Buffer& operator=(Buffer&& other) noexcept;
  ~Buffer() {
    if (owner_) release();
  }

  // Adjacent bytes, or TypeError: "a bytes-like object is required, not 'str'".
  static Result<Buffer> read(Value value) { return acquire(value, buffer_flags::kSimple); }
  // The same, or the UTF-8 of a str.
  static Result<Buffer> read_or_encode(Value value);
  // Or TypeError: "<function>() <argument> must be read-write bytes-like object, not bytes".
  static Result<Buffer> write(Value value, std::string_view function, std::string_view argument = "argument");
  static Result<Buffer> acquire(Value value, int flags);
  // Through TypeSpec::export_buffer, past any `__buffer__` of a subclass.
  static Result<Buffer> acquire_natively(Value value, int flags);

  std::string_view bytes() const { return {view_.data, view_.length}; }
  char* data() const { return view_.data; }
  size_t size() const { return view_.length; }
  const BufferView& view() const { return view_; }
  Value owner() const { return owner_; }  // absent once released

  void release() noexcept;
  void traverse(Visitor visitor);

 private:
  BufferView view_;
  Ref owner_;
};

// Whether its type offers a buffer at all.
bool has_buffer(Value value);

// A type that sets TypeSpec::export_buffer lists the first among its methods, and the second if it sets release_buffer.
Ref buffer_method(const Args& arguments);
Ref release_buffer_method(const Args& arguments);
inline constexpr MethodDef kBufferMethod{"__buffer__", buffer_method, Convention::OneArgument};
inline constexpr MethodDef kReleaseBufferMethod{"__release_buffer__", release_buffer_method, Convention::OneArgument};

extern constinit Type memoryview_type;
// memoryview(value)
Ref make_memoryview(Value value);

}  // namespace eml::rt
