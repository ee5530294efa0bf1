// `marshal`. Data has CPython's format. A code object has a tag of ours, and only the build that wrote it reads it.
#include <algorithm>
#include <cstring>
#include <unordered_map>

#include "base/storage/content_hash.h"
#include "library/library.h"
#include "runtime/bytes/buffer.h"
#include "runtime/codecs/codecs.h"
#include "runtime/containers/containers.h"
#include "runtime/containers/set.h"
#include "runtime/core/prelude.h"
#include "runtime/numbers/nan.h"
#include "vm/execution.h"
#include "vm/import/module_code.h"

namespace eml::rt {
namespace {

constexpr int kVersion = 5;
constexpr int kDeepest = 2000;
constexpr uint8_t kIsReferred = 0x80;
constexpr int kDigitBits = 15;
constexpr char kOwnCode = 'e';

ContentHash check_of(std::string_view code) { return hash_content(code, hash_content(vm::compiler_id())); }

class Writer {
 public:
  Writer(int64_t version, bool allows_code) : version_(version), allows_code_(allows_code) {}

  Status write(Value value, int depth = 1) {
    if (depth > kDeepest) return raise(value_error, {"object too deeply nested to marshal"});
    if (const char tag = tag_of_singleton(value)) {
      out += tag;
      return Ok{};
    }
    flag_ = 0;
    if (version_ >= 3 && value.is_object() && value.object()->references > 1) {
      const auto [place, is_new] = numbers_.try_emplace(value.bits(), numbers_.size());
      if (!is_new) return begin('r', place->second);
      kept_.emplace_back(value);
      flag_ = kIsReferred;
    }
    return write_contents(value, depth + 1);
  }

  std::string out;

 private:
  static char tag_of_singleton(Value value) {
    if (value.is_bool()) return value.is_true() ? 'T' : 'F';
    return value.is_none() ? 'N' : value == Value::ellipsis() ? '.' : value == Value(&stop_iteration) ? 'S' : '\0';
  }

  template <class Number>
  void put(Number number) {
    out.append(reinterpret_cast<const char*>(&number), sizeof(number));
  }
  void begin(char tag) { out += static_cast<char>(tag | flag_); }
  Status begin(char tag, size_t number) {
    begin(tag);
    put(static_cast<uint32_t>(number));
    return Ok{};
  }
  Status write_bytes(char tag, std::string_view bytes) {
    EML_TRY(begin(tag, bytes.size()));
    out += bytes;
    return Ok{};
  }

  Status write_int(Value value) {
    if (value.is_small() && value.as_small() == static_cast<int32_t>(value.as_small()))
      return begin('i', value.as_small());
    const uint64_t alone = value.is_small() ? std::abs(value.as_small()) : 0;
    const int64_t size = value.is_small() ? (value.as_small() < 0 ? -1 : 1) : value.as<BigInt>()->signed_size;
    const std::span<const uint64_t> limbs(value.is_small() ? &alone : value.as<BigInt>()->limbs(), std::abs(size));
    const size_t digits = (64 * limbs.size() - std::countl_zero(limbs.back()) + kDigitBits - 1) / kDigitBits;
    EML_TRY(begin('l', size < 0 ? -digits : digits));
    for (size_t bit = 0; bit < digits * kDigitBits; bit += kDigitBits) {
      uint64_t digit = limbs[bit / 64] >> (bit % 64);
      if (bit % 64 != 0 && bit / 64 + 1 < limbs.size()) digit |= limbs[bit / 64 + 1] << (64 - bit % 64);
      put(static_cast<uint16_t>(digit & 0x7FFF));
    }
    return Ok{};
  }

  Status write_floats(char binary_tag, char text_tag, std::initializer_list<double> parts) {
    begin(version_ > 1 ? binary_tag : text_tag);
    for (const double part : parts) {
      if (version_ > 1) {
        put(as_stored(part));
        continue;
      }
      const std::string text = to_utf8(EML_TRY(repr_of(make_float(part))).as<Str>());
      out += static_cast<char>(text.size()) + text;
    }
    return Ok{};
  }

  Status write_str(const Str* text) {
    const bool is_interned = version_ >= 3 && (text->flags & Str::kInterned) != 0;
    if (version_ < 4 || !text->is_ascii()) return write_bytes(is_interned ? 't' : 'u', to_utf8(text));
    if (text->length > UINT8_MAX) return write_bytes(is_interned ? 'A' : 'a', text->bytes());
    begin(is_interned ? 'Z' : 'z');
    put(static_cast<uint8_t>(text->length));
    out += text->bytes();
    return Ok{};
  }

  // A Tuple of the members in the order of their own bytes, so that equal sets are written alike in every run.
  Ref in_fixed_order(Value set, int depth) const {
    Ref members = EML_TRY(tuple_from(set));
    std::vector<std::pair<std::string, Value>> written;
    for (const Value member : members.as<Tuple>()->span()) {
      Writer writer(version_, allows_code_);
      EML_TRY(writer.write(member, depth));
      written.emplace_back(std::move(writer.out), member);
    }
    std::ranges::sort(written, {}, &std::pair<std::string, Value>::first);
    for (size_t i = 0; i < written.size(); ++i) members.as<Tuple>()->items()[i] = written[i].second;
    return members;
  }

  Status write_items(char tag, Value container, int depth) {
    const bool needs_order = (tag == '<' || tag == '>') && EML_TRY(length_of(container)) > 1;
    const Ref items = EML_TRY(needs_order ? in_fixed_order(container, depth) : tuple_from(container));
    const std::span<const Value> all = items.as<Tuple>()->span();
    if (tag == '(' && version_ >= 4 && all.size() <= UINT8_MAX) {
      begin(')');
      put(static_cast<uint8_t>(all.size()));
    } else {
      EML_TRY(begin(tag, all.size()));
    }
    for (const Value item : all) EML_TRY(write(item, depth));
    return Ok{};
  }

  Status write_dict(const Dict* dict, int depth) {
    begin('{');
    for (size_t position = 0; const DictEntry* entry = dict->next_entry(position);) {
      const Ref value = entry->value;
      EML_TRY(write(entry->key, depth));
      EML_TRY(write(value, depth));
    }
    out += '0';
    return Ok{};
  }

  Status write_contents(Value value, int depth) {
    const Type* type = type_of(value);
    if (type == &int_type) return write_int(value);
    if (type == &float_type) return write_floats('g', 'f', {float_value(value)});
    if (type == &complex_type)
      return write_floats('y', 'x', {value.as<Complex>()->real, value.as<Complex>()->imaginary});
    if (type == &str_type) return write_str(value.as<Str>());
    if (type == &tuple_type || type == &list_type) return write_items(type == &list_type ? '[' : '(', value, depth);
    if (type == &set_type || type == &frozenset_type) return write_items(type == &set_type ? '<' : '>', value, depth);
    if (type == &dict_type) return write_dict(value.as<Dict>(), depth);
    if (type == &slice_type && version_ >= 5) {
      begin(':');
      for (const Value part : {value.as<Slice>()->start, value.as<Slice>()->stop, value.as<Slice>()->step})
        EML_TRY(write(part, depth));
      return Ok{};
    }
    if (value.has_kind(Kind::Code)) {
      if (!allows_code_) return raise(value_error, {"marshalling code objects is disallowed"});
      const std::string code = vm::serialize_code(value);
      return write_bytes(kOwnCode, std::string(check_of(code).bytes()) + code);
    }
    if (!has_buffer(value)) return raise(value_error, {"unmarshallable object"});
    return write_bytes('s', EML_TRY(Buffer::read(value)).bytes());
  }

  int64_t version_;
  bool allows_code_;
  uint8_t flag_ = 0;  // for the tag of the value being written
  std::unordered_map<uint64_t, size_t> numbers_;
  std::vector<Ref> kept_;  // so that no address is used twice
};

Failure raise_bad_data(std::string_view what) { return raise(value_error, {"bad marshal data (", what, ")"}); }

class Reader {
 public:
  // It reads from `file`, and no further than it must, or else from `bytes`.
  Reader(std::string_view bytes, Value file, bool allows_code) : rest_(bytes), file_(file), allows_code_(allows_code) {}

  Ref read(std::string_view place = "object", int depth = 1) {
    Ref value = EML_TRY(read_or_end(depth));
    return value->is_exhausted() ? raise(type_error, {"NULL object in marshal data for ", place}) : std::move(value);
  }

 private:
  // The view holds until the next call.
  Result<std::string_view> take(size_t count, const char* shortage = "marshal data too short") {
    if (!file_.is_absent()) {
      const Ref data = EML_TRY(call_method(file_, EML_NAME("read"), {make_int(static_cast<int64_t>(count))}));
      if (!data->is<Bytes>()) return raise(type_error, {"file.read() returned not bytes but ", type_name(data)});
      if (data.as<Bytes>()->length > count) return raise(value_error, {"read() returned too much data"});
      rest_ = chunk_ = data.as<Bytes>()->bytes();
    }
    if (rest_.size() < count) return raise(eof_error, {shortage});
    return std::exchange(rest_, rest_.substr(count)).substr(0, count);
  }
  template <class Number>
  Result<Number> take_number() {
    Number number;
    std::memcpy(&number, EML_TRY(take(sizeof(number))).data(), sizeof(number));
    return number;
  }
  Result<size_t> take_size(bool is_short, std::string_view what) {
    const int32_t size = is_short ? EML_TRY(take_number<uint8_t>()) : EML_TRY(take_number<int32_t>());
    if (size < 0) return raise_bad_data(std::string(what) + " size out of range");
    return static_cast<size_t>(size);
  }

  Ref read_big_int() {
    const int64_t size = EML_TRY(take_number<int32_t>());
    const std::string_view digits = EML_TRY(take(2 * std::abs(size)));
    // Five octal digits for each of marshal's.
    std::string octal = "0";
    for (size_t end = digits.size(); end != 0; end -= 2) {
      const unsigned digit = static_cast<uint8_t>(digits[end - 2]) | static_cast<uint8_t>(digits[end - 1]) << 8;
      if (digit >> kDigitBits != 0) return raise_bad_data("digit out of range in long");
      if (digit == 0 && end == digits.size()) return raise_bad_data("unnormalized long data");
      for (int shift = kDigitBits - 3; shift >= 0; shift -= 3) octal += static_cast<char>('0' + (digit >> shift & 7));
    }
    Ref magnitude = EML_TRY(int_from_digits(octal, 8));
    return size < 0 ? unary_op(UnaryOp::Negative, magnitude) : std::move(magnitude);
  }

  Result<double> read_float(bool is_text) {
    if (!is_text) return as_loaded(EML_TRY(take_number<double>()));
    const Ref text = make_bytes(EML_TRY(take(EML_TRY(take_size(true, "")))));
    return float_value(EML_TRY(call(&float_type, {text})));
  }

  Ref read_str(char tag) {
    const std::string_view bytes = EML_TRY(take(EML_TRY(take_size(tag == 'z' || tag == 'Z', "string"))));
    Ref text = EML_TRY(decode_bytes(bytes, tag == 'u' || tag == 't' ? EML_NAME("utf-8") : EML_NAME("latin-1"),
                                    EML_NAME("surrogatepass")));
    return tag == 't' || tag == 'A' || tag == 'Z' ? share_str(text.as<Str>()) : std::move(text);
  }

  Ref read_code() {
    if (!allows_code_) return raise(value_error, {"unmarshalling code objects is disallowed"});
    const std::string_view bytes = EML_TRY(take(EML_TRY(take_size(false, "code"))));
    const Ref code = make_bytes(bytes.substr(std::min(bytes.size(), sizeof(ContentHash))));
    if (!bytes.starts_with(check_of(code.as<Bytes>()->bytes()).bytes())) return raise_bad_data("code of another build");
    return vm::deserialize_code(code.as<Bytes>()->bytes(), code);
  }

  // `slot` is where references to it will look. One that can hold itself is put there before its items are read.
  Ref read_items(char tag, size_t slot, int depth) {
    const std::string_view kind = tag == '[' ? "list" : tag == '<' || tag == '>' ? "set" : "tuple";
    const size_t size = EML_TRY(take_size(tag == ')', kind));
    if (file_.is_absent() && size > rest_.size()) return raise(eof_error, {"EOF read where object expected"});
    Ref list = make_list();
    if (tag == '[') remember(slot, list);
    for (size_t i = 0; i < size; ++i) list_append(list.as<List>(), EML_TRY(read(kind, depth)));
    return tag == '[' ? list : call(kind == "tuple" ? &tuple_type : tag == '<' ? &set_type : &frozenset_type, {list});
  }

  Ref read_dict(size_t slot, int depth) {
    Ref dict = make_dict();
    remember(slot, dict);
    for (;;) {
      const Ref key = EML_TRY(read_or_end(depth));
      const Ref value = key->is_exhausted() ? key : EML_TRY(read_or_end(depth));
      if (value->is_exhausted()) return dict;
      EML_TRY(dict_set(dict.as<Dict>(), key, value));
    }
  }

  Ref read_contents(char tag, size_t slot, int depth) {
    switch (tag) {
      case '0': return exhausted();
      case 'N': return none();
      case 'T':
      case 'F': return make_bool(tag == 'T');
      case '.': return Value::ellipsis();
      case 'S': return &stop_iteration;
      case 'i': return make_int(EML_TRY(take_number<int32_t>()));
      case 'I': return make_int(EML_TRY(take_number<int64_t>()));
      case 'l': return read_big_int();
      case 'f':
      case 'g': return make_float(EML_TRY(read_float(tag == 'f')));
      case 'x':
      case 'y': {
        const double real = EML_TRY(read_float(tag == 'x'));
        return make_complex(real, EML_TRY(read_float(tag == 'x')));
      }
      case 's': return make_bytes(EML_TRY(take(EML_TRY(take_size(false, "bytes object")))));
      case 'u':
      case 't':
      case 'a':
      case 'A':
      case 'z':
      case 'Z': return read_str(tag);
      case '(':
      case ')':
      case '[':
      case '<':
      case '>': return read_items(tag, slot, depth);
      case '{': return read_dict(slot, depth);
      case ':': {
        const Ref start = EML_TRY(read("slice", depth));
        const Ref stop = EML_TRY(read("slice", depth));
        return make_slice(start, stop, EML_TRY(read("slice", depth)));
      }
      case 'r': {
        const uint32_t index = EML_TRY(take_number<uint32_t>());
        return index < referred_.size() && referred_[index] ? referred_[index] : raise_bad_data("invalid reference");
      }
      case kOwnCode: return read_code();
      case 'c': return raise_bad_data("CPython's bytecode");
      default: return raise_bad_data("unknown type code");
    }
  }

  void remember(size_t slot, Value value) {
    if (slot < referred_.size()) referred_[slot] = value;
  }

  // Value::exhausted() for the mark that ends a dict.
  Ref read_or_end(int depth) {
    const uint8_t byte = EML_TRY(take(1, "EOF read where object expected")).front();
    if (depth > kDeepest) return raise(value_error, {"recursion limit exceeded"});
    const size_t slot = (byte & kIsReferred) != 0 ? referred_.size() : SIZE_MAX;
    if (slot != SIZE_MAX) referred_.emplace_back();
    Ref value = EML_TRY(read_contents(static_cast<char>(byte & ~kIsReferred), slot, depth + 1));
    if (!value->is_exhausted()) remember(slot, value);
    return value;
  }

  std::string_view rest_;
  Value file_;
  bool allows_code_;
  std::string chunk_;
  std::vector<Ref> referred_;
};

Ref marshal(Value value, Value version, Value allow_code) {
  Writer writer(version.is_absent() ? kVersion : EML_TRY(to_int64(version)), EML_TRY(optional_flag(allow_code, true)));
  EML_TRY(writer.write(value));
  return make_bytes(writer.out);
}

Ref dumps(const Args& arguments) {
  const auto [value, version, allow_code] =
      EML_TRY(parse_arguments(arguments, {"dumps", 1, 2}, {"", "", "allow_code"}));
  return marshal(value, version, allow_code);
}

Ref dump(const Args& arguments) {
  const auto [value, file, version, allow_code] =
      EML_TRY(parse_arguments(arguments, {"dump", 2, 3}, {"", "", "", "allow_code"}));
  return call_method(file, EML_NAME("write"), {EML_TRY(marshal(value, version, allow_code))});
}

Ref loads(const Args& arguments) {
  const auto [bytes, allow_code] = EML_TRY(parse_arguments(arguments, {"loads", 1, 1}, {"", "allow_code"}));
  const Buffer buffer = EML_TRY(Buffer::read(bytes));
  return Reader(buffer.bytes(), Value::absent(), EML_TRY(optional_flag(allow_code, true))).read();
}

Ref load(const Args& arguments) {
  const auto [file, allow_code] = EML_TRY(parse_arguments(arguments, {"load", 1, 1}, {"", "allow_code"}));
  return Reader({}, file, EML_TRY(optional_flag(allow_code, true))).read();
}

constexpr MethodDef kFunctions[] = {{"dump", dump}, {"dumps", dumps}, {"load", load}, {"loads", loads}};

Status populate(Module* module) {
  add_to_module(module, "version", Value::small(kVersion));
  return Ok{};
}

}  // namespace

extern constinit const ModuleDef marshal_module{"marshal", kFunctions, populate};

}  // namespace eml::rt
