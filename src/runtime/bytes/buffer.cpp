#include "runtime/bytes/buffer.h"

#include <algorithm>

#include "runtime/bytes/memoryview.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"
#include "runtime/strings/text.h"

namespace eml::rt {
namespace {

// A method that a class statement gave to the value's type, else absent.
Value own_method(Value value, Str* name) {
  const Value* method = type_of(value)->is_class ? find_in_type(type_of(value), name) : nullptr;
  return method != nullptr && !method->is<Builtin>() && !method->is_none() ? *method : Value::absent();
}

// Stands for an instance of a class with `__buffer__` or `__release_buffer__`, for one borrowing.
struct Lender : Object {
  Ref instance;
  Buffer lent;  // from the memoryview that `__buffer__` gave

  void traverse(Visitor visitor) {
    visitor(instance);
    lent.traverse(visitor);
  }
};

Status export_lent(Value self, BufferView& view, int /*flags*/) {
  // A program can reach this object, as a memoryview's `obj`, and borrow from it again.
  if (self.as<Lender>()->lent.owner().is_absent()) return raise(value_error, {"the buffer has been released"});
  view = self.as<Lender>()->lent.view();
  return Ok{};
}

Status return_lent(Value self) {
  auto* lender = self.as<Lender>();
  const Ref view = lender->lent.owner();
  lender->lent.release();
  if (!view || !is_memoryview(view)) return Ok{};
  const Value method = own_method(lender->instance, EML_NAME("__release_buffer__"));
  if (!method.is_absent()) EML_TRY(call_attribute(method, lender->instance, {view}));
  const bool is_own_memory = view.as<MemoryView>()->owner() == lender->instance.get();
  return is_own_memory ? release_view(view.as<MemoryView>()) : Ok{};
}

constinit Type lender_type{{
    .name = "_buffer_wrapper",
    .dispose = dispose_as<Lender>,
    .traverse = traverse_as<Lender>,
    .finalize = return_lent,
    .export_buffer = export_lent,
}};

Ref make_lender(Value instance, int flags) {
  const Ref view = EML_TRY(call(EML_TRY(find_special(instance, EML_NAME("__buffer__"))), {Value::small(flags)}));
  if (!is_memoryview(view)) return raise(type_error, {"__buffer__ returned non-memoryview object"});
  Buffer lent = EML_TRY(Buffer::acquire_natively(view, flags));
  auto* lender = allocate<Lender>(lender_type);
  lender->instance = instance;
  lender->lent = std::move(lent);
  return Ref::adopt(lender);
}

char* gather(char* out, const BufferView& view, const char* data, int depth, bool by_columns) {
  if (depth == view.dimensions) return std::copy_n(data, view.item_size, out);
  const int axis = by_columns ? view.dimensions - 1 - depth : depth;
  const int64_t count = view.shape[axis];
  const int64_t stride = view.strides[axis];
  if (depth + 1 == view.dimensions && view.item_size == 1) {
    for (int64_t i = 0; i < count; ++i) *out++ = data[i * stride];
    return out;
  }
  for (int64_t i = 0; i < count; ++i) out = gather(out, view, data + i * stride, depth + 1, by_columns);
  return out;
}

}  // namespace

Ref BufferView::to_bytes(char order) const {
  if (is_contiguous(order)) return make_bytes({data, length});
  Bytes* bytes = allocate_bytes(length);
  gather(reinterpret_cast<char*>(bytes->data()), *this, data, 0, order == 'F');
  return Ref::adopt(bytes);
}

bool BufferView::is_contiguous(char order) const {
  if (order == 'A') return is_contiguous('C') || is_contiguous('F');
  if (strides == nullptr || length == 0) return true;
  auto expected = static_cast<int64_t>(item_size);
  for (int i = 0; i < dimensions; ++i) {
    const int axis = order == 'C' ? dimensions - 1 - i : i;
    if (shape[axis] > 1 && strides[axis] != expected) return false;
    expected *= shape[axis];
  }
  return true;
}

Status export_bytes(BufferView& view, std::string_view bytes, bool is_read_only, int flags) {
  if (is_read_only && (flags & buffer_flags::kWritable) != 0) {
    return raise(*find_exception_type("BufferError"), {"Object is not writable."});
  }
  view = {.data = const_cast<char*>(bytes.data()), .length = bytes.size(), .is_read_only = is_read_only};
  return Ok{};
}

bool has_buffer(Value value) {
  return type_of(value)->spec.export_buffer != nullptr || !own_method(value, EML_NAME("__buffer__")).is_absent();
}

Buffer& Buffer::operator=(Buffer&& other) noexcept {
  release();
  view_ = other.view_;
  owner_ = std::move(other.owner_);
  return *this;
}

Result<Buffer> Buffer::acquire(Value value, int flags) {
  if (!has_buffer(value)) return raise(type_error, {"a bytes-like object is required, not '", type_name(value), "'"});
  if (own_method(value, EML_NAME("__buffer__")).is_absent() &&
      own_method(value, EML_NAME("__release_buffer__")).is_absent()) [[likely]] {
    return acquire_natively(value, flags);
  }
  return acquire_natively(EML_TRY(make_lender(value, flags)), flags);
}

Result<Buffer> Buffer::acquire_natively(Value value, int flags) {
  Buffer buffer;
  EML_TRY(type_of(value)->spec.export_buffer(value, buffer.view_, flags));
  if (!buffer.view_.stands_for.is_absent()) return acquire(Ref(buffer.view_.stands_for), flags);
  buffer.owner_ = value;
  return buffer;
}

Result<Buffer> Buffer::read_or_encode(Value value) {
  if (!value.is<Str>()) return read(value);
  return read(EML_TRY(call_method(value, EML_NAME("encode"), {})));
}

Result<Buffer> Buffer::write(Value value, std::string_view function, std::string_view argument) {
  Result<Buffer> buffer = acquire(value, buffer_flags::kWritable);
  if (buffer.ok()) return buffer;
  take_exception();
  return raise_bad_argument(function, argument, "read-write bytes-like object", value);
}

void Buffer::release() noexcept {
  const Ref owner = std::move(owner_);
  if (!owner) return;
  if (const auto give_back = type_of(owner)->spec.release_buffer) give_back(owner, view_);
}

void Buffer::traverse(Visitor visitor) {
  if (!owner_->is_object()) return;
  // When the collector takes the reference to break a cycle, an owner that lives on must get its memory back.
  const Value owner = owner_;
  const bool lives_on = owner.object()->references > 1;
  visitor(owner_);
  const auto give_back = lives_on && owner_.get() != owner ? type_of(owner)->spec.release_buffer : nullptr;
  if (give_back != nullptr) give_back(owner, view_);
}

Ref buffer_method(const Args& arguments) {
  const int64_t flags = EML_TRY(to_offset(arguments[1], &overflow_error));
  if (flags < INT32_MIN || flags > INT32_MAX) return raise(overflow_error, {"buffer flags out of range"});
  return make_memoryview(EML_TRY(Buffer::acquire_natively(arguments[0], static_cast<int>(flags))));
}

Ref release_buffer_method(const Args& arguments) {
  if (!is_memoryview(arguments[1])) return raise(type_error, {"expected a memoryview object"});
  auto* view = arguments[1].as<MemoryView>();
  if (!view->lease) return raise(value_error, {"memoryview's buffer has already been released"});
  if (view->owner() != arguments[0]) return raise(value_error, {"memoryview's buffer does not point to this object"});
  return none_after(release_view(view));
}

}  // namespace eml::rt
