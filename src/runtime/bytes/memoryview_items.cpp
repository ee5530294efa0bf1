// Reading, writing and comparing the items of a memoryview. Converting an index or a value may release the view, so
// each function makes sure that it is still open before it touches the memory.
#include <algorithm>

#include "runtime/bytes/memoryview.h"
#include "runtime/bytes/packed_numbers.h"
#include "runtime/containers/containers.h"
#include "runtime/core/prelude.h"

namespace eml::rt {
namespace {

std::optional<PackedType> item_type_of(const BufferView& view) {
  const std::string_view format = bare_format(view.format);
  return format.size() == 1 ? native_packed_type(format[0]) : std::nullopt;
}

Result<PackedType> require_item_type(const BufferView& view) {
  if (const std::optional<PackedType> type = item_type_of(view)) return *type;
  return raise(not_implemented_error, {"memoryview: format ", view.format, " not supported"});
}

Result<int64_t> offset_along(const BufferView& view, int axis, Value key) {
  int64_t index = key.is_small() ? key.as_small() : EML_TRY(to_offset(key, &index_error));
  if (index < 0) index += view.shape[axis];
  if (index < 0 || index >= view.shape[axis])
    return raise(index_error, {"index out of bounds on dimension ", axis + 1});
  return index * view.strides[axis];
}

Failure raise_sub_view() { return raise(not_implemented_error, {"sub-views are not implemented"}); }

// The offset of the one item that an index, or a tuple of them, names.
Result<int64_t> locate(const BufferView& view, Value key, bool is_write) {
  if (view.dimensions == 0) {
    if (key == Value::ellipsis() || (key.is<Tuple>() && items_of(key).empty())) return 0;
    return raise(type_error, {"invalid indexing of 0-dim memory"});
  }
  if (key.is_small() || has_index(key)) {
    if (view.dimensions == 1) return offset_along(view, 0, key);
    return is_write ? raise_sub_view()
                    : raise(not_implemented_error, {"multi-dimensional sub-views are not implemented"});
  }
  const std::span<const Value> keys = key.is<Tuple>() ? items_of(key) : std::span<const Value>(&key, 1);
  if (std::all_of(keys.begin(), keys.end(), has_index)) {
    if (std::ssize(keys) < view.dimensions) return raise_sub_view();
    if (std::ssize(keys) > view.dimensions)
      return raise(type_error,
                   {"cannot index ", view.dimensions, "-dimension view with ", keys.size(), "-element tuple"});
    int64_t offset = 0;
    for (int axis = 0; axis < view.dimensions; ++axis) offset += EML_TRY(offset_along(view, axis, keys[axis]));
    return offset;
  }
  if (!std::all_of(keys.begin(), keys.end(), [](Value part) { return part.is<Slice>(); }))
    return raise(type_error, {"memoryview: invalid slice key"});
  return raise(not_implemented_error, {is_write ? "memoryview slice assignments are currently restricted to ndim = 1"
                                                : "multi-dimensional slicing is not implemented"});
}

Ref slice_of(MemoryView* self, const Slice* slice) {
  Ref result = derive_view(self->lease, self->view, self->view.dimensions);
  auto* part = result.as<MemoryView>();
  SliceBounds bounds = EML_TRY(unpack_slice(slice));
  const int64_t rows = part->shape()[0];
  clamp_slice(bounds, rows);
  if (bounds.count != 0) part->view.data += bounds.start * part->strides()[0];
  part->view.length = rows == 0 ? 0 : part->view.length / rows * bounds.count;
  part->shape()[0] = bounds.count;
  // It can overflow only where there is no second row.
  __builtin_mul_overflow(part->strides()[0], bounds.step, part->strides());
  return result;
}

Status assign_slice(MemoryView* self, const Slice* slice, Value value) {
  const Buffer buffer = EML_TRY(Buffer::acquire(value, buffer_flags::kAnything));
  const Ref part = EML_TRY(slice_of(EML_TRY(open_view(self)), slice));
  EML_TRY(open_view(self));
  const BufferView& target = part.as<MemoryView>()->view;
  const BufferView& source = buffer.view();
  if (bare_format(source.format) != bare_format(target.format) || source.item_size != target.item_size ||
      source.dimensions != 1 || source.length != target.length) {
    return raise(value_error, {"memoryview assignment: lvalue and rvalue have different structures"});
  }
  if (target.is_contiguous() && source.is_contiguous()) {
    if (target.length != 0) std::memmove(target.data, source.data, target.length);
    return Ok{};
  }
  const Ref copy = source.to_bytes();
  for (int64_t i = 0; i < target.shape[0]; ++i) {
    std::memcpy(target.data + i * target.strides[0], copy.as<Bytes>()->data() + i * target.item_size, target.item_size);
  }
  return Ok{};
}

// False if the value is out of range.
Result<bool> pack_item(char* item, Value value, PackedType type) {
  if (type.is_int()) return pack_int(item, EML_TRY(to_index(value)), type) == Fit::Fits;
  if (type.kind == PackedKind::Bool) {
    *item = EML_TRY(is_truthy(value)) ? 1 : 0;
    return true;
  }
  if (type.kind == PackedKind::Float) {
    const double number = EML_TRY(to_double(value));
    if (type.size == 2) return pack_float(item, number, type);
    cast_float(item, number, type);
    return true;
  }
  if (!value.is<Bytes>()) return raise(type_error, {});
  value.as<Bytes>()->bytes().copy(item, 1);
  return value.as<Bytes>()->length == 1;
}

Ref list_of(const BufferView& view, PackedType type, const char* data, int axis) {
  if (axis == view.dimensions) return unpack_number(data, type);
  Ref list = make_list();
  list_reserve(list.as<List>(), view.shape[axis]);
  for (int64_t i = 0; i < view.shape[axis]; ++i)
    list_append(list.as<List>(), list_of(view, type, data + i * view.strides[axis], axis + 1));
  return list;
}

Result<bool> have_equal_items(const BufferView& left, const BufferView& right) {
  if (left.dimensions != right.dimensions) return false;
  for (int axis = 0; axis < left.dimensions; ++axis) {
    if (left.shape[axis] != right.shape[axis]) return false;
  }
  const std::optional<PackedType> ours = item_type_of(left);
  const std::optional<PackedType> theirs = item_type_of(right);
  if (!ours || !theirs) return false;
  const Ref copies[] = {left.is_contiguous() ? Ref() : left.to_bytes(),
                        right.is_contiguous() ? Ref() : right.to_bytes()};
  const char* first = copies[0] ? copies[0].as<Bytes>()->bytes().data() : left.data;
  const char* second = copies[1] ? copies[1].as<Bytes>()->bytes().data() : right.data;
  if (*ours == *theirs && ours->is_int()) return std::equal(first, first + left.length, second);
  for (size_t i = 0; i < left.length / left.item_size; ++i) {
    if (!EML_TRY(compare_truth(CompareOp::Equal, unpack_number(first + i * left.item_size, *ours),
                               unpack_number(second + i * right.item_size, *theirs)))) {
      return false;
    }
  }
  return true;
}

}  // namespace

Ref view_get_item(Value self, Value key) {
  MemoryView* source = EML_TRY(open_view(self));
  const BufferView& view = source->view;
  if (view.dimensions == 0 && key == Value::ellipsis()) return self;
  if (view.dimensions != 0 && key.is<Slice>()) return slice_of(source, key.as<Slice>());
  const int64_t offset = EML_TRY(locate(view, key, false));
  EML_TRY(open_view(self));
  return unpack_number(view.data + offset, EML_TRY(require_item_type(view)));
}

Status view_set_item(Value self, Value key, Value value) {
  MemoryView* target = EML_TRY(open_view(self));
  const BufferView& view = target->view;
  const PackedType type = EML_TRY(require_item_type(view));
  if (view.is_read_only) return raise(type_error, {"cannot modify read-only memory"});
  if (value.is_absent()) return raise(type_error, {"cannot delete memory"});
  if (view.dimensions == 1 && key.is<Slice>()) return assign_slice(target, key.as<Slice>(), value);
  const int64_t offset = EML_TRY(locate(view, key, true));
  char item[sizeof(int64_t)];
  Result<bool> fits = pack_item(item, value, type);
  if (!fits.ok() && type.kind == PackedKind::Bool) return Failure{};
  if (!fits.ok() && catch_exception(type_error))
    return raise(type_error, {"memoryview: invalid type for format '", bare_format(view.format), "'"});
  if (!fits.ok() && !catch_exception(overflow_error) && !catch_exception(value_error)) return Failure{};
  if (!*fits) return raise(value_error, {"memoryview: invalid value for format '", bare_format(view.format), "'"});
  EML_TRY(open_view(self));
  std::memcpy(view.data + offset, item, type.size);
  return Ok{};
}

Ref view_to_list(const Args& arguments) {
  const BufferView& view = EML_TRY(open_view(arguments[0]))->view;
  return list_of(view, EML_TRY(require_item_type(view)), view.data, 0);
}

Ref compare_views(CompareOp op, Value self, Value other) {
  if (!is_equality(op)) return not_implemented();
  const auto is_released = [](Value value) { return is_memoryview(value) && !value.as<MemoryView>()->lease; };
  if (is_released(self) || is_released(other)) return make_bool((self == other) == (op == CompareOp::Equal));
  if (!has_buffer(other)) return not_implemented();
  const Ref ours = EML_TRY(make_memoryview(self));
  const Ref theirs = make_memoryview(other);
  if (!theirs) return catch_exception(exception_type) ? not_implemented() : Ref();
  const bool is_equal = EML_TRY(have_equal_items(ours.as<MemoryView>()->view, theirs.as<MemoryView>()->view));
  return make_bool(is_equal == (op == CompareOp::Equal));
}

}  // namespace eml::rt
