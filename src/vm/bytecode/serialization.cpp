// Code as bytes. A Code is its header, then its body and its spans, each after its length so that it can be passed
// over until it is needed. Numbers are variable-length, and signed ones have the sign in their lowest bit.
#include <algorithm>
#include <bit>
#include <cstring>
#include <unordered_map>

#include "runtime/containers/set_algebra.h"
#include "runtime/core/operations.h"
#include "vm/bytecode/code.h"
#include "vm/execution.h"

namespace eml::vm {
namespace {

enum class Tag : uint8_t { Immediate, BigInt, Float, Complex, Name, Text, Bytes, Tuple, FrozenSet, Keys };

// The plain fields of each part, in one order for both directions.
template <class Stream, class Header>
void transfer_header(Stream& stream, Header& header) {
  stream.fields(header.frame_size, header.variable_count, header.positional_count, header.positional_only_count,
                header.keyword_only_count, header.cell_count, header.code_flags, header.first_line, header.is_hidden,
                header.is_fusible, header.is_observed, header.is_class_body);
}

template <class Stream, class Body>
void transfer_body(Stream& stream, Body& body) {
  stream.value(body.doc);  // first, for doc_of()
  stream.each(body.instructions, [&](auto& it) { stream.fields(it.code, it.flags, it.d, it.a, it.b, it.c); });
  stream.each(body.handlers, [&](auto& it) { stream.fields(it.target, it.exception_register, it.outer); });
  if (!body.handlers.empty()) stream.each(body.handler_of, [&](auto& it) { stream.fields(it); });
  stream.each(body.entries, [&](auto& it) { stream.fields(it.target, it.place, it.receiver, it.saved, it.end); });
  stream.each(body.paths,
              [&](auto& path) { stream.each(path, [&](auto& it) { stream.fields(it.action, it.number); }); });
  stream.each(body.globals, [&](auto& it) { stream.fields(it.name, it.tries_locals); });
  stream.each(body.attributes, [&](auto& it) { stream.fields(it.name); });
  stream.each(body.variables, [&](auto& it) { stream.fields(it.name, it.is_cell, it.is_of_comprehension); });
  stream.each(body.free_names, [&](auto& it) { stream.fields(it); });
  stream.each(body.constant_storage, [&](auto& it) { stream.value(it); });
  stream.each(body.children, [&](auto& it) { stream.code(it); });
}

class Writer {
 public:
  std::string bytes;

  template <class... Fields>
  void fields(const Fields&... all) {
    (field(all), ...);
  }
  template <class Items, class Each>
  void each(const Items& items, Each write) {
    number(items.size());
    for (const auto& item : items) write(item);
  }
  void value(Value constant);
  void code(Value object);

 private:
  void number(uint64_t rest) {
    for (; rest >= 0x80; rest >>= 7) bytes += static_cast<char>(rest | 0x80);
    bytes += static_cast<char>(rest);
  }
  template <class Number>
  void field(Number given) {
    const auto wide = static_cast<int64_t>(given);
    number(std::is_signed_v<Number> ? static_cast<uint64_t>(wide) << 1 ^ static_cast<uint64_t>(wide >> 63)
                                    : static_cast<uint64_t>(wide));
  }
  // 0 for none, 1 before a new name, and otherwise 2 more than the number of an earlier one.
  void field(Str* name) {
    if (name == nullptr) return number(0);
    const auto [known, is_new] = names_.emplace(name, names_.size() + 2);
    number(is_new ? 1 : known->second);
    if (is_new) text(rt::to_utf8(name));
  }
  void text(std::string_view content) {
    number(content.size());
    bytes += content;
  }
  void real(double given) { number(std::bit_cast<uint64_t>(given)); }
  void items(Tag tag, Value iterable) {
    field(tag);
    each(rt::tuple_from(iterable).as<Tuple>()->span(), [&](Value item) { value(item); });
  }
  // Programs see a set's order, and adding its items in that order need not give it again.
  void places(const rt::Set* set) {
    for (size_t next = 0; rt::next_set_entry(set, next) != nullptr;) number(next - 1);
  }

  std::unordered_map<const Str*, size_t> names_;
};

void Writer::value(Value constant) {
  if (!constant.is_object()) {
    fields(Tag::Immediate, constant.bits());
  } else if (constant.is<Str>()) {
    field((constant.object()->flags & Str::kInterned) != 0 ? Tag::Name : Tag::Text);
    text(rt::to_utf8(constant.as<Str>()));
  } else if (constant.is<rt::BigInt>()) {
    const auto* integer = constant.as<rt::BigInt>();
    fields(Tag::BigInt, integer->signed_size);
    for (int64_t i = 0; i < std::abs(integer->signed_size); ++i) number(integer->limbs()[i]);
  } else if (constant.is<rt::Float>()) {
    field(Tag::Float);
    real(rt::float_value(constant));
  } else if (constant.is<rt::Complex>()) {
    field(Tag::Complex);
    real(constant.as<rt::Complex>()->real);
    real(constant.as<rt::Complex>()->imaginary);
  } else if (constant.is<rt::Bytes>()) {
    field(Tag::Bytes);
    text(constant.as<rt::Bytes>()->bytes());
  } else if (rt::is_any_set(constant)) {
    items(Tag::FrozenSet, constant);
    places(constant.as<rt::Set>());
  } else {
    items(constant.is<Tuple>() ? Tag::Tuple : Tag::Keys, constant);
  }
}

void Writer::code(Value object) {
  Code* written = visible_code(object.as<Code>());
  need_body(written);
  transfer_header(*this, *written);
  value(written->name);
  value(written->qualified_name);
  Writer body;
  transfer_body(body, *written);
  text(body.bytes);
  Writer spans;
  int64_t line = written->first_line;
  spans.each(spans_of(written), [&](const SourceSpan& span) {
    spans.fields(span.line - std::exchange(line, span.line), span.end_line - span.line, span.column, span.end_column);
  });
  text(spans.bytes);
}

class Reader {
 public:
  Reader(std::string_view bytes, Value owner, Value filename)
      : next_(bytes.data()), owner_(owner), filename_(filename) {}

  template <class... Fields>
  void fields(Fields&... all) {
    (field(all), ...);
  }
  template <class Items, class Each>
  void each(Items& items, Each read) {
    items.resize(number());
    for (auto& item : items) read(item);
  }
  void value(Ref& constant) { constant = read_value(); }
  void code(Ref& object);
  void filename() {
    stored_filename_ = read_value();
    if (filename_.is_absent()) filename_ = stored_filename_;
  }

 private:
  uint64_t number() {
    uint64_t result = static_cast<uint8_t>(*next_++);
    if (result < 0x80) [[likely]]
      return result;
    result &= 0x7F;
    for (int shift = 7;; shift += 7) {
      const auto byte = static_cast<uint8_t>(*next_++);
      result |= uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return result;
    }
  }
  template <class Number>
  void field(Number& out) {
    const uint64_t raw = number();
    out = static_cast<Number>(std::is_signed_v<Number> ? raw >> 1 ^ -(raw & 1) : raw);
  }
  void field(Str*& name) {
    const uint64_t known = number();
    if (known == 1) names_.push_back(rt::intern(text()));
    name = known == 0 ? nullptr : known == 1 ? names_.back() : names_[known - 2];
  }
  std::string_view text() {
    const size_t size = number();
    return {std::exchange(next_, next_ + size), size};
  }
  double real() { return std::bit_cast<double>(number()); }
  Ref read_integer();
  Ref read_items(Tag tag);
  Ref read_places(Value items);
  Ref read_value();

  const char* next_;
  Value owner_;
  Value filename_;
  Ref stored_filename_;
  std::vector<Str*> names_;
};

Ref Reader::read_integer() {
  int64_t signed_size = 0;
  field(signed_size);
  const auto limbs = static_cast<size_t>(std::abs(signed_size));
  auto* integer = rt::allocate<rt::BigInt>(rt::int_type, limbs * sizeof(uint64_t));
  integer->signed_size = signed_size;
  for (size_t i = 0; i < limbs; ++i) integer->limbs()[i] = number();
  return Ref::adopt(integer);
}

Ref Reader::read_items(Tag tag) {
  std::vector<Ref> items;
  each(items, [&](Ref& item) { value(item); });
  Ref tuple = rt::make_tuple({reinterpret_cast<const Value*>(items.data()), items.size()});
  if (tag != Tag::Keys) return tag == Tag::Tuple ? tuple : read_places(tuple);
  Ref keys = rt::make_dict();
  for (const Ref& key : items) rt::dict_set_str(keys.as<Dict>(), key.as<Str>(), Value::none());
  return keys;
}

// The frozenset of a tuple's items, each in the place that it had when it was written.
Ref Reader::read_places(Value items) {
  Ref result = rt::frozenset_from(items);
  auto* set = result.as<rt::Set>();
  EML_ASSERT(set->size == items.as<Tuple>()->size);
  if (set->size == 0) return result;
  std::vector<rt::SetEntry> table(size_t{set->mask} + 1);
  for (const Value item : items.as<Tuple>()->span()) table[number()] = {item, *rt::hash_of(item)};
  std::copy(table.begin(), table.end(), set->table);
  // A NaN can hash by its address, and so no longer belong where it was.
  return *rt::is_subset(set, set) ? result : rt::frozenset_from(items);
}

Ref Reader::read_value() {
  switch (const auto tag = static_cast<Tag>(number())) {
    case Tag::Immediate: return Value::from_bits(number());
    case Tag::BigInt: return read_integer();
    case Tag::Float: return rt::make_float(real());
    case Tag::Complex: {
      const double real_part = real();
      return rt::make_complex(real_part, real());
    }
    case Tag::Name: return rt::intern(text());
    case Tag::Text: return rt::share_str(rt::make_str(text()).as<Str>());
    case Tag::Bytes: return rt::make_bytes(text());
    default: return read_items(tag);
  }
}

void Reader::code(Ref& object) {
  object = make_code();
  auto* made = object.as<Code>();
  transfer_header(*this, *made);
  value(made->name);
  value(made->qualified_name);
  made->filename = filename_;
  made->encoded_body = text();
  made->encoded_spans = text();
  made->encoded_owner = owner_;
}

}  // namespace

std::string serialize_code(Value code) {
  Writer writer;
  writer.value(code.as<Code>()->filename);
  writer.code(code);
  return std::move(writer.bytes);
}

Ref deserialize_code(std::string_view bytes, Value owner, Value filename) {
  Reader reader(bytes, owner, filename);
  reader.filename();
  Ref code;
  reader.code(code);
  return code;
}

void decode_body(Code* code) {
  Reader reader(code->encoded_body, code->encoded_owner, code->filename);
  transfer_body(reader, *code);
  for (Instruction& instruction : code->instructions) instruction.code &= ~Instruction::kWatched;
  code->handler_of.resize(code->instructions.size(), kNoHandler);
  code->encoded_body = {};
  finish_code(code);
}

Ref doc_of(const Code* code) {
  Ref doc = code->doc;
  if (!code->encoded_body.empty()) Reader(code->encoded_body, {}, {}).value(doc);
  return doc;
}

const std::vector<SourceSpan>& spans_of(Code* code) {
  if (code->encoded_spans.empty()) return code->spans;
  Reader reader(code->encoded_spans, {}, {});
  int64_t line = code->first_line;
  reader.each(code->spans, [&](SourceSpan& span) {
    int64_t step = 0;
    reader.fields(step, span.end_line, span.column, span.end_column);
    span.line = static_cast<uint32_t>(line += step);
    span.end_line += span.line;
  });
  code->encoded_spans = {};
  return code->spans;
}

}  // namespace eml::vm
