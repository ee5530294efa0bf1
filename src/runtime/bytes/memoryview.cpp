// memoryview: its life, attributes and casts. Its items are in memoryview_items.cpp.
#include "runtime/bytes/memoryview.h"

#include <algorithm>

#include "runtime/bytes/packed_numbers.h"
#include "runtime/containers/containers.h"
#include "runtime/containers/iterators.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

constexpr size_t kMostDimensions = 64;

constinit Type lease_type{{.name = "managedbuffer", .dispose = dispose_as<Lease>, .traverse = traverse_as<Lease>}};

Failure raise_buffer_error(std::string_view problem) { return raise(*find_exception_type("BufferError"), {problem}); }

void set_row_major_strides(MemoryView* self) {
  auto stride = static_cast<int64_t>(self->view.item_size);
  for (int axis = self->view.dimensions; axis-- > 0; stride *= self->shape()[axis]) self->strides()[axis] = stride;
}

Ref construct_memoryview(Type* /*type*/, const Args& arguments) {
  return make_memoryview(EML_TRY(parse_arguments(arguments, {"memoryview", 1}, {"object"}))[0]);
}

Status export_view(Value self, BufferView& view, int flags) {
  using namespace buffer_flags;
  MemoryView* source = EML_TRY(open_view(self));
  const auto wants = [flags](int flag) { return (flags & flag) == flag; };
  view = source->view;
  if (wants(kWritable) && view.is_read_only) return raise_buffer_error("memoryview: underlying buffer is not writable");
  if ((wants(kRowMajor) || !wants(kStrides)) && !view.is_contiguous('C'))
    return raise_buffer_error("memoryview: underlying buffer is not C-contiguous");
  if (wants(kColumnMajor) && !view.is_contiguous('F'))
    return raise_buffer_error("memoryview: underlying buffer is not Fortran contiguous");
  if (wants(kAnyContiguous) && !view.is_contiguous('A'))
    return raise_buffer_error("memoryview: underlying buffer is not contiguous");
  if (!wants(kShape)) {
    if (wants(kFormat))
      return raise_buffer_error("memoryview: cannot cast to unsigned bytes if the format flag is present");
    view = {.data = view.data, .length = view.length, .is_read_only = view.is_read_only};
  }
  ++source->exports;
  return Ok{};
}

bool is_byte_format(std::string_view format) {
  format = bare_format(format);
  return format == "B" || format == "b" || format == "c";
}

// The same text in storage that lasts, or empty if it is not one native format character.
std::string_view lasting_format(const Str* format) {
  constexpr std::string_view kFormats = "@b@B@h@H@i@I@l@L@q@Q@n@N@P@e@f@d@?@c";
  const std::string text = to_utf8(format);
  if (bare_format(text).size() != 1 || text.back() == '@') return {};
  const size_t position = kFormats.find(text);
  return position != std::string_view::npos ? kFormats.substr(position, text.size()) : std::string_view();
}

Status read_shape(MemoryView* result, std::span<const Value> shape) {
  auto bytes = static_cast<int64_t>(result->view.item_size);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (!is_int(shape[axis])) return raise(type_error, {"memoryview.cast(): elements of shape must be integers"});
    result->shape()[axis] = EML_TRY(to_int64(shape[axis]));
    if (result->shape()[axis] <= 0)
      return raise(value_error, {"memoryview.cast(): elements of shape must be integers > 0"});
    if (__builtin_mul_overflow(bytes, result->shape()[axis], &bytes))
      return raise(value_error, {"memoryview.cast(): product(shape) > SSIZE_MAX"});
  }
  if (static_cast<size_t>(bytes) == result->view.length) return Ok{};
  return raise(type_error, {"memoryview: product(shape) * itemsize != buffer size"});
}

Ref cast(const Args& arguments) {
  const auto [format, shape] = EML_TRY(parse_arguments(arguments.after_first(), {"cast", 1}, {"format", "shape"}));
  if (!format.is<Str>()) return raise_bad_argument("cast", "argument 'format'", "str", format);
  MemoryView* self = EML_TRY(open_view(arguments[0]));
  BufferView view = self->view;
  if (!view.is_contiguous()) return raise(type_error, {"memoryview: casts are restricted to C-contiguous views"});
  if ((!shape.is_absent() || view.dimensions != 1) && view.length == 0)
    return raise(type_error, {"memoryview: cannot cast view with zeros in shape or strides"});
  if (!shape.is_absent() && !shape.is<List>() && !shape.is<Tuple>())
    return raise(type_error, {"shape must be a list or a tuple"});
  const size_t dimensions = shape.is_absent() ? 1 : items_of(shape).size();
  if (dimensions > kMostDimensions) return raise(value_error, {"memoryview: number of dimensions must not exceed 64"});
  if (view.dimensions != 1 && dimensions != 1)
    return raise(type_error, {"memoryview: cast must be 1D -> ND or ND -> 1D"});
  view.format = lasting_format(format.as<Str>());
  if (view.format.empty()) {
    return raise(value_error, {"memoryview: destination format must be a native single character format prefixed "
                               "with an optional '@'"});
  }
  if (!is_byte_format(view.format) && !is_byte_format(self->view.format))
    return raise(type_error, {"memoryview: cannot cast between two non-byte formats"});
  view.item_size = native_packed_type(view.format.back()).value_or(PackedType{}).size;
  if (view.length % view.item_size != 0) return raise(type_error, {"memoryview: length is not a multiple of itemsize"});
  view.shape = view.strides = nullptr;
  Ref result = derive_view(self->lease, view, static_cast<int>(dimensions));
  if (!shape.is_absent()) EML_TRY(read_shape(result.as<MemoryView>(), items_of(shape)));
  set_row_major_strides(result.as<MemoryView>());
  return result;
}

Ref to_bytes(const Args& arguments) {
  const auto [order] = EML_TRY(parse_arguments(arguments.after_first(), {"tobytes"}, {"order"}));
  const bool has_order = !is_absent_or_none(order);
  if (has_order && !order.is<Str>()) return raise_bad_argument("tobytes", "argument 'order'", "str or None", order);
  const BufferView& view = EML_TRY(open_view(arguments[0]))->view;
  const std::string name = has_order ? to_utf8(order.as<Str>()) : "C";
  if (name != "C" && name != "F" && name != "A") return raise(value_error, {"order must be 'C', 'F' or 'A'"});
  return view.to_bytes(name[0]);
}

Ref hex(const Args& arguments) {
  const Ref bytes = EML_TRY(open_view(arguments[0]))->view.to_bytes();
  return call(EML_TRY(get_attribute(bytes, EML_NAME("hex"))), arguments.after_first());
}

Ref to_read_only(const Args& arguments) {
  Ref result = EML_TRY(make_memoryview(arguments[0]));
  result.as<MemoryView>()->view.is_read_only = true;
  return result;
}

Result<int64_t> view_length(Value self) {
  const BufferView& view = EML_TRY(open_view(self))->view;
  if (view.dimensions == 0) return raise(type_error, {"0-dim memory has no length"});
  return view.shape[0];
}

Result<int64_t> hash_view(Value self) {
  if (self.as<MemoryView>()->hash != -1) return self.as<MemoryView>()->hash;
  MemoryView* view = EML_TRY(open_view(self));
  if (!view->view.is_read_only) return raise(value_error, {"cannot hash writable memoryview object"});
  if (!is_byte_format(view->view.format))
    return raise(value_error, {"memoryview: hashing is restricted to formats 'B', 'b' or 'c'"});
  const Buffer held = EML_TRY(Buffer::acquire(self, buffer_flags::kAnything));
  EML_TRY(hash_of(view->owner()));
  return view->hash = EML_TRY(hash_of(view->view.to_bytes()));
}

Ref next_in_view(Value self) {
  auto* iterator = self.as<SequenceIterator>();
  if (!iterator->sequence) return exhausted();
  if (iterator->index < iterator->sequence.as<MemoryView>()->shape()[0])
    return view_get_item(iterator->sequence, Value::small(iterator->index++));
  iterator->sequence = Ref();
  return exhausted();
}

constinit Type view_iterator_type{iterator_spec<SequenceIterator>("memory_iterator", next_in_view)};

Ref iterate_view(Value self) {
  if (EML_TRY(open_view(self))->view.dimensions == 0) return raise(type_error, {"invalid indexing of 0-dim memory"});
  return make_sequence_iterator(view_iterator_type, self);
}

Ref count(const Args& arguments) {
  int64_t total = 0;
  EML_TRY(for_each(arguments[0], [&](const Ref& item) -> Status {
    total += EML_TRY(items_equal(item, arguments[1])) ? 1 : 0;
    return Ok{};
  }));
  return make_int(total);
}

Ref index(const Args& arguments) {
  const int64_t start = EML_TRY(search_bound(arguments.optional(2), 0));
  const int64_t stop = EML_TRY(search_bound(arguments.optional(3), INT64_MAX));
  const size_t length = EML_TRY(view_length(arguments[0]));
  for (size_t i = clamp_search_bound(start, length); i < std::min(length, clamp_search_bound(stop, length)); ++i) {
    const Value position = Value::small(static_cast<int64_t>(i));
    if (EML_TRY(items_equal(EML_TRY(view_get_item(arguments[0], position)), arguments[1]))) return position;
  }
  return raise(value_error, {"memoryview.index(x): x not found"});
}

Ref release_method(const Args& arguments) { return none_after(release_view(arguments[0].as<MemoryView>())); }

Ref from_flags(const Args& arguments) {
  const auto [object, flags] =
      EML_TRY(parse_arguments(arguments.after_first(), {"_from_flags", 2}, {"object", "flags"}));
  return make_memoryview(EML_TRY(Buffer::acquire(object, static_cast<int>(EML_TRY(to_int64(flags))))));
}

Ref refuse_pickling(const Args& /*arguments*/) { return raise(type_error, {"cannot pickle memoryview objects"}); }

constexpr MethodDef kMethods[] = {
    {"cast", cast},
    of_one("count", count),
    {"hex", hex},
    {"index", index, Convention::Positional, 1, 3},
    {"release", release_method, Convention::NoArguments},
    {"tobytes", to_bytes},
    {"tolist", view_to_list, Convention::NoArguments},
    {"toreadonly", to_read_only, Convention::NoArguments},
    {"_from_flags", from_flags, Convention::Unchecked, 0, 0, Binding::Class},
    {"__enter__", [](const Args& a) -> Ref { return EML_TRY(open_view(a[0])); }, Convention::NoArguments},
    {"__exit__", release_method, Convention::Positional, 0, kAnyNumber},
    {"__reduce__", refuse_pickling, Convention::NoArguments},
    kBufferMethod,
    kReleaseBufferMethod,
    kClassGetItem,
};

template <auto Read>
Ref read_open(Value self) {
  return Read(*EML_TRY(open_view(self)));
}

template <const int64_t* BufferView::* Numbers>
Ref tuple_of(const MemoryView& self) {
  Ref numbers = make_list();
  for (int axis = 0; axis < self.view.dimensions; ++axis)
    list_append(numbers.as<List>(), make_int((self.view.*Numbers)[axis]));
  return tuple_from(numbers);
}

template <char Order>
Ref is_contiguous(const MemoryView& self) {
  return make_bool(self.view.is_contiguous(Order));
}

Ref format_of(const MemoryView& self) { return make_str(self.view.format); }
Ref item_size_of(const MemoryView& self) { return make_int(static_cast<int64_t>(self.view.item_size)); }
Ref byte_count_of(const MemoryView& self) { return make_int(static_cast<int64_t>(self.view.length)); }
Ref dimensions_of(const MemoryView& self) { return make_int(self.view.dimensions); }
Ref owner_of(const MemoryView& self) { return or_none(self.owner()); }
Ref is_read_only(const MemoryView& self) { return make_bool(self.view.is_read_only); }
Ref suboffsets_of(const MemoryView& /*self*/) { return make_tuple({}); }

constexpr PropertyDef kProperties[] = {
    {"c_contiguous", read_open<is_contiguous<'C'>>},
    {"contiguous", read_open<is_contiguous<'A'>>},
    {"f_contiguous", read_open<is_contiguous<'F'>>},
    {"format", read_open<format_of>},
    {"itemsize", read_open<item_size_of>},
    {"nbytes", read_open<byte_count_of>},
    {"ndim", read_open<dimensions_of>},
    {"obj", read_open<owner_of>},
    {"readonly", read_open<is_read_only>},
    {"shape", read_open<tuple_of<&BufferView::shape>>},
    {"strides", read_open<tuple_of<&BufferView::strides>>},
    {"suboffsets", read_open<suboffsets_of>},
};

Ref view_repr(Value self) {
  return make_str(
      join_pieces({self.as<MemoryView>()->lease ? "<" : "<released ", "memory at ", address_text(self), ">"}));
}

}  // namespace

Result<MemoryView*> open_view(Value self) {
  if (self.as<MemoryView>()->lease->is_object()) [[likely]]
    return self.as<MemoryView>();
  return raise(value_error, {"operation forbidden on released memoryview object"});
}

Ref derive_view(Value lease, const BufferView& view, int dimensions) {
  auto* result = allocate<MemoryView>(memoryview_type, 2 * sizeof(int64_t) * dimensions);
  result->lease = lease;
  result->view = view;
  result->view.dimensions = dimensions;
  result->view.shape = result->shape();
  result->view.strides = result->strides();
  if (view.shape != nullptr) {
    EML_ASSERT(view.dimensions == dimensions && view.strides != nullptr);
    std::copy_n(view.shape, dimensions, result->shape());
    std::copy_n(view.strides, dimensions, result->strides());
  } else if (dimensions == 1) {
    result->shape()[0] = static_cast<int64_t>(view.length / view.item_size);
    result->strides()[0] = static_cast<int64_t>(view.item_size);
  }
  return Ref::adopt(result);
}

Ref make_memoryview(Buffer buffer) {
  const Ref lease = Ref::adopt(allocate<Lease>(lease_type));
  const BufferView& view = (lease.as<Lease>()->buffer = std::move(buffer)).view();
  return derive_view(lease, view, view.dimensions);
}

Ref make_memoryview(Value value) {
  if (is_memoryview(value)) {
    const MemoryView* source = EML_TRY(open_view(value));
    return derive_view(source->lease, source->view, source->view.dimensions);
  }
  if (!has_buffer(value))
    return raise(type_error, {"memoryview: a bytes-like object is required, not '", type_name(value), "'"});
  return make_memoryview(EML_TRY(Buffer::acquire(value, buffer_flags::kAnything)));
}

Status release_view(MemoryView* self) {
  if (self->exports != 0) {
    return raise_buffer_error(
        join_pieces({"memoryview has ", self->exports, " exported buffer", self->exports == 1 ? "" : "s"}));
  }
  self->lease = Ref();
  return Ok{};
}

constinit Type memoryview_type{{
    .name = "memoryview",
    .methods = table_of<kMethods>,
    .properties = table_of<kProperties>,
    .dispose = dispose_as<MemoryView>,
    .traverse = traverse_as<MemoryView>,
    .construct = construct_memoryview,
    .repr = view_repr,
    .hash = hash_view,
    .compare = compare_views,
    .length = view_length,
    .get_item = view_get_item,
    .set_item = view_set_item,
    .iterate = iterate_view,
    .export_buffer = export_view,
    .release_buffer = [](Value self, BufferView& /*view*/) { --self.as<MemoryView>()->exports; },
    .has_weak_references = true,
    .collection = Collection::Sequence,
}};

}  // namespace eml::rt
