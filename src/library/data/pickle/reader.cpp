// The stack machine that runs a pickle.
#include "library/data/pickle/reader.h"

#include <cmath>

#include "runtime/codecs/codecs.h"
#include "runtime/codecs/coders.h"
#include "runtime/containers/containers.h"
#include "runtime/containers/set.h"
#include "runtime/numbers/big_int.h"
#include "runtime/numbers/nan.h"
#include "runtime/numbers/number_text.h"
#include "runtime/object/object_model.h"
#include "runtime/strings/text.h"

namespace eml::rt::pickle {
namespace {

Ref decode_utf8(std::string_view bytes, Value errors = Value::absent()) {
  return is_all_ascii(bytes) ? make_ascii(bytes) : decode_bytes(bytes, Value::absent(), errors);
}

Ref int_from_line(std::string_view line) { return parse_int(make_latin1(line), 10); }

Ref float_from_line(std::string_view line) {
  std::string_view rest = line;
  const std::optional<double> number = take_float(rest);
  if (!number || !rest.empty())
    return raise(value_error, {"could not convert string to float: '", make_latin1(line).as<Str>(), "\n'"});
  if (std::isinf(*number) && line.find_first_of("iI") == kNotFound) {
    return raise(overflow_error, {"value too large to convert to float: '", line, "\n'"});
  }
  return make_float(*number);
}

Ref create(Value type, std::span<const Value> positional, const Dict* keywords) {
  if (positional.empty() && keywords == nullptr && type.as<Type>()->spec.construct == construct_object) {
    return construct_object(type.as<Type>(), {});
  }
  std::vector<Value> arguments{type};
  arguments.insert(arguments.end(), positional.begin(), positional.end());
  return call_with_keywords(EML_TRY(get_attribute(type, EML_NAME("__new__"))), arguments, keywords);
}

// How Python 2 made instances of its old classes.
Ref instantiate(Value type, std::span<const Value> arguments) {
  if (arguments.empty() && type.is<Type>() &&
      EML_TRY(find_attribute(type, EML_NAME("__getinitargs__")))->is_exhausted()) {
    return create(type, {}, nullptr);
  }
  return call(type, Args{arguments.data(), arguments.size()});
}

// Whether storing its attributes is the same as filling its `__dict__`, which then need not be made.
bool has_ordinary_dict(Value object) {
  Type* type = type_of(object);
  if (!object.is<Instance>() || type->spec.get_attribute != nullptr || details_of(type).declared_slots != 0)
    return false;
  const Value* descriptor = find_in_type(type, EML_NAME("__dict__"));
  return type->spec.has_dict && descriptor != nullptr && type_of(*descriptor) == &getset_descriptor_type;
}

Status restore_state(Value object, Value contents) {
  const Ref restore = EML_TRY(find_attribute(object, EML_NAME("__setstate__")));
  if (!restore->is_exhausted()) {
    EML_TRY(call(restore, {contents}));
    return Ok{};
  }
  const bool has_slots = contents.is<Tuple>() && contents.as<Tuple>()->size == 2;
  const Value attributes = has_slots ? items_of(contents)[0] : contents;
  if (!attributes.is_none()) {
    if (!attributes.is<Dict>()) return raise_unpickling({"state is not a dictionary"});
    Ref dict = has_ordinary_dict(object) ? Ref() : EML_TRY(get_attribute(object, EML_NAME("__dict__")));
    size_t position = 0;
    while (const DictEntry* entry = attributes.as<Dict>()->next_entry(position)) {
      const Ref value = entry->value;
      const Ref name = entry->key.is_exactly<Str>() ? share_str(entry->key.as<Str>()) : Ref(entry->key);
      if (!dict && name->is_exactly<Str>() && type_of(object)->spec.has_dict) {
        store_own_attribute(object, name.as<Str>(), value);
        continue;
      }
      if (!dict) dict = EML_TRY(get_attribute(object, EML_NAME("__dict__")));
      EML_TRY(set_item(dict, name, value));
    }
  }
  if (!has_slots) return Ok{};
  const Value slots = items_of(contents)[1];
  if (!slots.is<Dict>()) return raise_unpickling({"slot state is not a dictionary"});
  size_t position = 0;
  while (const DictEntry* entry = slots.as<Dict>()->next_entry(position)) {
    const Ref name = entry->key;
    const Ref value = entry->value;
    EML_TRY(set_attribute(object, EML_TRY(to_attribute_name(name)), value));
  }
  return Ok{};
}

Status call_for_each(Value target, Str* name, std::span<const Value> items) {
  const Ref method = EML_TRY(get_attribute(target, name));
  for (const Value item : items) EML_TRY(call(method, {item}));
  return Ok{};
}

Status append_all(Value target, std::span<const Value> items) {
  if (target.is_exactly<List>()) {
    List* list = target.as<List>();
    list->size == 0 ? list_reserve(list, items.size()) : list_grow(list, list->size + items.size());
    for (const Value item : items) list_append(list, item);
    return Ok{};
  }
  const Ref extend = EML_TRY(find_attribute(target, EML_NAME("extend")));
  if (extend->is_exhausted()) return call_for_each(target, EML_NAME("append"), items);
  EML_TRY(call(extend, {make_list(items)}));
  return Ok{};
}

Status add_all(Value target, std::span<const Value> items) {
  if (!target.is<Set>()) return call_for_each(target, EML_NAME("add"), items);
  for (const Value item : items) EML_TRY(set_add(target.as<Set>(), item));
  return Ok{};
}

Status set_all(Value target, std::span<const Value> items) {
  if (items.size() % 2 != 0) return raise_unpickling({"odd number of items for SETITEMS"});
  for (size_t i = 0; i < items.size(); i += 2) {
    EML_TRY(target.is_exactly<Dict>() ? dict_set(target.as<Dict>(), items[i], items[i + 1])
                                      : set_item(target, items[i], items[i + 1]));
  }
  return Ok{};
}

class Reader {
 public:
  explicit Reader(Unpickler* unpickler) : unpickler_(unpickler), input_(unpickler->input), memo_(unpickler->memo) {
    stack_.reserve(32);
  }

  Ref run() {
    unpickler_->protocol = 0;
    for (;;) {
      Result<std::string_view> code = input_.take(1);
      if (!code.ok()) [[unlikely]]
        return catch_exception(*shared.unpickling_error) ? raise(eof_error, {"Ran out of input"}) : Failure{};
      const auto op = static_cast<Op>((*code)[0]);
      if (op == Op::Stop) break;
      EML_TRY(step(op));
    }
    EML_TRY(input_.catch_up());
    return pop();
  }

 private:
  using Fill = Status (*)(Value target, std::span<const Value> items);

  // The stack.

  Status push(Ref value) {
    if (!value) return Failure{};
    stack_.push_back(std::move(value));
    return Ok{};
  }
  Status require(size_t count) const {
    if (stack_.size() - floor_ >= count) [[likely]]
      return Ok{};
    return raise_unpickling({marks_.empty() ? "unpickling stack underflow" : "unexpected MARK found"});
  }
  Ref pop() {
    EML_TRY(require(1));
    Ref top = std::move(stack_.back());
    stack_.pop_back();
    return top;
  }
  std::span<const Value> top(size_t count) const {
    static_assert(sizeof(Ref) == sizeof(Value));
    return {reinterpret_cast<const Value*>(stack_.data() + stack_.size() - count), count};
  }
  // Removes the latest mark, and gives how many items are above it.
  Result<size_t> unmark() {
    if (marks_.empty()) return raise_unpickling({"could not find MARK"});
    const size_t count = stack_.size() - floor_;
    floor_ = marks_.back();
    marks_.pop_back();
    return count;
  }
  Status replace_top(size_t count, Ref value) {
    if (!value) return Failure{};
    stack_.resize(stack_.size() - count);
    return push(std::move(value));
  }
  Status collect_tuple(size_t count) {
    EML_TRY(require(count));
    return replace_top(count, make_tuple(top(count)));
  }
  // Moves the top items into the container that is under them.
  Status fill(size_t count, Fill store) {
    EML_TRY(require(count + 1));
    if (count != 0) EML_TRY(store(top(count + 1)[0], top(count)));
    stack_.resize(stack_.size() - count);
    return Ok{};
  }

  // Operands.

  template <class T>
  Result<T> take_number() {
    T number = 0;
    std::memcpy(&number, EML_TRY(input_.take(sizeof(T))).data(), sizeof(T));
    return number;
  }
  // Bytes that follow their count. `name` is the opcode's, for a count that cannot be right.
  template <class T>
  Result<std::string_view> take_counted(std::string_view name = {}) {
    const T count = EML_TRY(take_number<T>());
    if (static_cast<int64_t>(count) >= 0) [[likely]]
      return input_.take(count);
    if (std::is_signed_v<T>) return raise_unpickling({name, " pickle has negative byte count"});
    return raise(overflow_error, {name, " exceeds system's maximum size of ", INT64_MAX, " bytes"});
  }
  Result<std::string_view> take_word() {
    const std::string_view line = EML_TRY(input_.take_line());
    if (line.empty()) return raise_unpickling({"pickle data was truncated"});
    return line;
  }
  Result<int64_t> take_index() { return to_int64(EML_TRY(int_from_line(EML_TRY(take_word())))); }

  Status push_str(std::string_view bytes) { return push(decode_utf8(bytes, EML_NAME("surrogatepass"))); }
  Status push_old_str(std::string_view bytes) {
    const Ref& encoding = unpickler_->encoding;
    return push(encoding.as<Str>()->bytes() == "bytes" ? make_bytes(bytes)
                                                       : decode_bytes(bytes, encoding, unpickler_->errors));
  }
  Status get(int64_t number) {
    const Value value = memo_.find(number);
    if (value.is_absent()) return raise_unpickling({"Memo value not found at index ", number});
    return push(value);
  }
  Status put(int64_t number) {
    EML_TRY(require(1));
    if (number < 0) return raise(value_error, {"negative PUT argument"});
    memo_.put(number, stack_.back());
    return Ok{};
  }

  [[gnu::always_inline]] Status step(Op op) {
    switch (op) {
      case Op::None: return push(none());
      case Op::True: return push(make_bool(true));
      case Op::False: return push(make_bool(false));
      case Op::BinInt1: return push(Value::small(EML_TRY(take_number<uint8_t>())));
      case Op::BinInt2: return push(Value::small(EML_TRY(take_number<uint16_t>())));
      case Op::BinInt: return push(Value::small(EML_TRY(take_number<int32_t>())));
      case Op::BinFloat:
        return push(make_float(as_loaded(std::bit_cast<double>(__builtin_bswap64(EML_TRY(take_number<uint64_t>()))))));
      case Op::ShortBinUnicode: return push_str(EML_TRY(take_counted<uint8_t>()));
      case Op::EmptyList: return push(make_list());
      case Op::EmptyDict: return push(make_dict());
      case Op::EmptyTuple: return collect_tuple(0);
      case Op::Tuple1: return collect_tuple(1);
      case Op::Tuple2: return collect_tuple(2);
      case Op::Tuple3: return collect_tuple(3);
      case Op::Tuple: return collect_tuple(EML_TRY(unmark()));
      case Op::Append: return fill(1, append_all);
      case Op::Appends: return fill(EML_TRY(unmark()), append_all);
      case Op::SetItem: return fill(2, set_all);
      case Op::SetItems: return fill(EML_TRY(unmark()), set_all);
      case Op::Mark: marks_.push_back(std::exchange(floor_, stack_.size())); return Ok{};
      case Op::Memoize: return put(static_cast<int64_t>(memo_.count()));
      case Op::BinGet: return get(EML_TRY(take_number<uint8_t>()));
      case Op::LongBinGet: return get(EML_TRY(take_number<uint32_t>()));
      default: return rarer_step(op);
    }
  }

  [[gnu::noinline]] Status rarer_step(Op op) {
    switch (op) {
      case Op::Protocol: return set_protocol(EML_TRY(take_number<uint8_t>()));
      case Op::Frame: return load_frame(EML_TRY(take_number<int64_t>()));
      case Op::Int: return load_short_int(EML_TRY(take_word()));
      case Op::Long: return load_long(EML_TRY(take_word()));
      case Op::Long1: return push(int_from_bytes(EML_TRY(take_counted<uint8_t>()), true, true));
      case Op::Long4: return push(int_from_bytes(EML_TRY(take_counted<int32_t>("LONG")), true, true));
      case Op::Float: return push(float_from_line(EML_TRY(take_word())));
      case Op::ShortBinBytes: return push(make_bytes(EML_TRY(take_counted<uint8_t>())));
      case Op::BinBytes: return push(make_bytes(EML_TRY(take_counted<uint32_t>())));
      case Op::BinBytes8: return push(make_bytes(EML_TRY(take_counted<uint64_t>("BINBYTES"))));
      case Op::ByteArray8: return push(make_bytearray(EML_TRY(take_counted<uint64_t>("BYTEARRAY8"))));
      case Op::BinUnicode: return push_str(EML_TRY(take_counted<uint32_t>()));
      case Op::BinUnicode8: return push_str(EML_TRY(take_counted<uint64_t>("BINUNICODE")));
      case Op::Unicode: return load_escaped_str(EML_TRY(input_.take_line()));
      case Op::ShortBinString: return push_old_str(EML_TRY(take_counted<uint8_t>()));
      case Op::BinString: return push_old_str(EML_TRY(take_counted<int32_t>("BINSTRING")));
      case Op::String: return load_quoted_string(EML_TRY(input_.take_line()));
      case Op::NextBuffer: return load_next_buffer();
      case Op::ReadOnlyBuffer: return make_read_only(EML_TRY(pop()));
      case Op::EmptySet: return push(make_set());
      case Op::AddItems: return fill(EML_TRY(unmark()), add_all);
      case Op::List:
      case Op::Dict:
      case Op::FrozenSet:
      case Op::Object:
      case Op::Instance: {
        const size_t count = EML_TRY(unmark());
        return replace_top(count, gather(op, top(count)));
      }
      case Op::Get: return get(EML_TRY(take_index()));
      case Op::Put: return put(EML_TRY(take_index()));
      case Op::BinPut: return put(EML_TRY(take_number<uint8_t>()));
      case Op::LongBinPut: return put(EML_TRY(take_number<uint32_t>()));
      case Op::Pop:
        if (marks_.empty() || stack_.size() != floor_) return pop() ? Status(Ok{}) : Failure{};
        [[fallthrough]];
      case Op::PopMark: {
        const size_t count = EML_TRY(unmark());
        stack_.resize(stack_.size() - count);
        return Ok{};
      }
      case Op::Dup: EML_TRY(require(1)); return push(stack_.back());
      case Op::Global: return push(take_global());
      case Op::StackGlobal:
        EML_TRY(require(2));
        if (!top(2)[0].is_exactly<Str>() || !top(2)[1].is_exactly<Str>())
          return raise_unpickling({"STACK_GLOBAL requires str"});
        return replace_top(2, find_class(top(2)[0], top(2)[1]));
      case Op::Extension1: return load_extension(EML_TRY(take_number<uint8_t>()));
      case Op::Extension2: return load_extension(EML_TRY(take_number<uint16_t>()));
      case Op::Extension4: return load_extension(EML_TRY(take_number<int32_t>()));
      case Op::PersistentId: {
        const std::string_view id = EML_TRY(input_.take_line());
        if (!is_all_ascii(id)) return raise_unpickling({"persistent IDs in protocol 0 must be ASCII strings"});
        return load_persistent(make_ascii(id));
      }
      case Op::BinPersistentId: return load_persistent(EML_TRY(pop()));
      case Op::Reduce:
        EML_TRY(require(2));
        if (!top(1)[0].is<Tuple>()) return raise(type_error, {"argument list must be a tuple"});
        return replace_top(2, call_with_keywords(top(2)[0], items_of(top(1)[0]), nullptr));
      case Op::NewObject: return load_new_object("NEWOBJ", 2);
      case Op::NewObjectWithKeywords: return load_new_object("NEWOBJ_EX", 3);
      case Op::Build:
        return fill(1, [](Value object, std::span<const Value> items) { return restore_state(object, items[0]); });
      default: return raise_invalid_key(static_cast<uint8_t>(op));
    }
  }

  static Failure raise_invalid_key(uint8_t code) {
    StrBuilder shown;
    code >= ' ' && code <= '~' && code != '\'' && code != '\\' ? shown.append_character(code)
                                                               : append_escape(shown, code);
    return raise_unpickling({"invalid load key, '", shown.finish().as<Str>(), "'."});
  }

  Status set_protocol(int protocol) {
    if (protocol > kHighestProtocol) return raise(value_error, {"unsupported pickle protocol: ", protocol});
    unpickler_->protocol = protocol;
    return Ok{};
  }

  Status load_frame(int64_t length) {
    if (length < 0) return raise(overflow_error, {"FRAME length exceeds system's maximum of ", INT64_MAX, " bytes"});
    return input_.ensure(length);
  }

  Status load_short_int(std::string_view line) {
    Ref number = int_from_line(line);
    if (!number)
      return catch_exception(value_error) ? raise(value_error, {"could not convert string to int"}) : Failure{};
    // "00" and "01" were how bools were first written.
    const bool is_bool = line.size() == 2 && (number.get() == Value::small(0) || number.get() == Value::small(1));
    return push(is_bool ? make_bool(number->as_small() != 0) : std::move(number));
  }

  Status load_long(std::string_view line) {
    return push(int_from_line(line.substr(0, line.size() - (line.ends_with('L') ? 1 : 0))));
  }

  Status load_escaped_str(std::string_view line) {
    Decoding run(line, Value::absent(), true);
    return push(line.find('\\') == kNotFound ? make_latin1(line) : decode_raw_unicode_escape(run));
  }

  Status load_quoted_string(std::string_view line) {
    if (line.size() < 2 || line.front() != line.back() || (line.front() != '\'' && line.front() != '"')) {
      return raise_unpickling({"the STRING opcode argument must be quoted"});
    }
    const Ref escaped = make_bytes(line.substr(1, line.size() - 2));
    const Ref decoded = EML_TRY(call(EML_TRY(import_attribute("_codecs", "escape_decode")), {escaped}));
    return push_old_str(EML_TRY(Buffer::read(EML_TRY(get_item(decoded, Value::small(0))))).bytes());
  }

  Status load_next_buffer() {
    if (!unpickler_->buffers) {
      return raise_unpickling({"pickle stream refers to out-of-band data but no *buffers* argument was given"});
    }
    Ref buffer = EML_TRY(next_item(unpickler_->buffers));
    return buffer->is_exhausted() ? raise_unpickling({"not enough out-of-band buffers"}) : push(std::move(buffer));
  }

  Status make_read_only(const Ref& buffer) {
    const Ref view = EML_TRY(make_memoryview(buffer));
    const bool is_already = EML_TRY(get_attribute(view, EML_NAME("readonly")))->is_true();
    return push(is_already ? buffer : call_method(view, EML_NAME("toreadonly"), {}));
  }

  // What an opcode makes of the items above a mark.
  Ref gather(Op op, std::span<const Value> items) {
    if (op == Op::List) return make_list(items);
    if (op == Op::FrozenSet) return frozenset_from(make_tuple(items));
    if (op == Op::Instance) return instantiate(EML_TRY(take_global()), items);
    if (op == Op::Object)
      return items.empty() ? raise_unpickling({"unpickling stack underflow"}) : instantiate(items[0], items.subspan(1));
    if (items.size() % 2 != 0) return raise_unpickling({"odd number of items for DICT"});
    Ref dict = make_dict();
    EML_TRY(set_all(dict, items));
    return dict;
  }

  Ref find_class(Value module, Value name) const {
    if (unpickler_->type == &unpickler_type) return find_global(unpickler_, {module, name});
    return call_method(unpickler_, EML_NAME("find_class"), {module, name});
  }

  Ref take_global() {
    const Ref module = EML_TRY(decode_utf8(EML_TRY(take_word())));
    return find_class(module, EML_TRY(decode_utf8(EML_TRY(take_word()))));
  }

  Status load_extension(int64_t code) {
    if (code <= 0) return raise_unpickling({"EXT specifies code <= 0"});
    const Value key = Value::small(code);
    if (const DictEntry* known = EML_TRY(dict_find(shared.extension_cache.as<Dict>(), key))) return push(known->value);
    const DictEntry* entry = EML_TRY(dict_find(shared.extension_names.as<Dict>(), key));
    if (entry == nullptr) return raise(value_error, {"unregistered extension code ", code});
    const Ref names = entry->value;
    if (!names->is<Tuple>() || items_of(names).size() != 2 || !items_of(names)[0].is<Str>() ||
        !items_of(names)[1].is<Str>()) {
      return raise(value_error, {"_inverted_registry[", code, "] isn't a 2-tuple of strings"});
    }
    EML_TRY(push(find_class(items_of(names)[0], items_of(names)[1])));
    return dict_set(shared.extension_cache.as<Dict>(), key, stack_.back());
  }

  Status load_persistent(const Ref& id) {
    return push(call(EML_TRY(get_attribute(unpickler_, EML_NAME("persistent_load"))), {id}));
  }

  Status load_new_object(std::string_view name, size_t count) {
    EML_TRY(require(count));
    const std::span<const Value> parts = top(count);
    if (!parts[0].is<Type>())
      return raise_unpickling({name, " class argument must be a type, not ", type_name(parts[0])});
    if (!parts[1].is<Tuple>())
      return raise_unpickling({name, " args argument must be a tuple, not ", type_name(parts[1])});
    if (count == 3 && !parts[2].is<Dict>()) {
      return raise_unpickling({name, " kwargs argument must be a dict, not ", type_name(parts[2])});
    }
    return replace_top(count, create(parts[0], items_of(parts[1]), count == 3 ? parts[2].as<Dict>() : nullptr));
  }

  Unpickler* unpickler_;
  Input& input_;
  ReaderMemo& memo_;
  std::vector<Ref> stack_;
  size_t floor_ = 0;           // where the latest mark is; nothing under it can be reached
  std::vector<size_t> marks_;  // for each mark, the floor before it
};

}  // namespace

Ref read_pickle(Unpickler* unpickler) { return Reader(unpickler).run(); }

}  // namespace eml::rt::pickle
