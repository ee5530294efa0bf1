// Frames, the memo, and the built-in types that have opcodes of their own.
#include "library/data/pickle/writer.h"

#include "runtime/containers/containers.h"
#include "runtime/containers/set.h"
#include "runtime/numbers/big_int.h"
#include "runtime/numbers/nan.h"
#include "runtime/numbers/number_text.h"
#include "runtime/strings/text.h"

namespace eml::rt::pickle {
namespace {

[[gnu::cold]] Failure note_failed_item(Value container, size_t index) {
  return note_failure(container, join_pieces({"item ", index}));
}

[[gnu::cold]] Failure note_failed_member(Value container, Value key) {
  Ref exception = take_exception();
  const Ref shown = EML_TRY(repr_of(key));
  restore_exception(std::move(exception));
  return note_failure(container, join_pieces({"item ", shown.as<Str>()}));
}

// Protocol 0 keeps a str on one line.
[[gnu::noinline]] std::string escaped_line(const Str* text) {
  std::string line;
  for (size_t i = 0; i < text->length; ++i) {
    const char32_t code = text->at(i);
    if (code < 256 && code != '\\' && code != 0 && code != '\n' && code != '\r' && code != 0x1A) {
      line += static_cast<char>(code);
      continue;
    }
    line += code >= 0x10000 ? "\\U" : "\\u";
    for (int shift = code >= 0x10000 ? 28 : 12; shift >= 0; shift -= 4) line += "0123456789abcdef"[code >> shift & 15];
  }
  return line;
}

}  // namespace

Failure note_failure(Value value, std::string_view role) {
  return add_note_to_pending({"when serializing ", qualified_type_name(value), " ", role});
}

void WriterMemo::store(Value object, int64_t number) {
  if (listed_ * 2 >= table_.size()) {
    const std::vector<Entry> old = std::exchange(table_, std::vector<Entry>(std::max<size_t>(table_.size() * 4, 32)));
    shift_ = std::countl_zero(table_.size()) + 1;
    for (const Entry& entry : old) {
      if (entry.number != 0) table_[place_of(entry.object)] = entry;
    }
  }
  Entry& entry = table_[place_of(object)];
  if (entry.number == 0) {
    entry.object = retain(object);
    ++listed_;
  }
  entry.number = number + 1;
}

void WriterMemo::clear() {
  unlisted_.clear();
  listed_ = 0;
  count_ = 0;
  for (const Entry& entry : std::exchange(table_, {})) release(entry.object);
}

Ref WriterMemo::copy() const {
  Ref entries = make_dict();
  for (const Entry& entry : table_) {
    if (entry.number == 0) continue;
    const uint64_t id =
        entry.object.is_object() ? reinterpret_cast<uint64_t>(entry.object.object()) : entry.object.bits();
    EML_TRY(
        dict_set(entries.as<Dict>(), int_from_pair(id, false), make_pair(make_int(entry.number - 1), entry.object)));
  }
  return entries;
}

Writer::Writer(Pickler& pickler, Value persistent_id, Value reducer_override)
    : pickler_(pickler),
      memo_(pickler.memo),
      protocol_(pickler.protocol),
      is_fast_(pickler.is_fast),
      persistent_id_(persistent_id),
      reducer_override_(reducer_override) {}

Writer::~Writer() {
  memo_.drop_unsettled();
  if (data_ != nullptr) free_buffer(data_, capacity_);
}

Ref Writer::dump(Value value) {
  if (protocol_ >= 2) emit(Op::Protocol, static_cast<uint8_t>(protocol_));
  open_frame();
  EML_TRY(save(value));
  emit(Op::Stop);
  close_frame();
  return pickler_.write ? none_after(flush()) : make_bytes({data_, size_});
}

void Writer::grow(size_t count) {
  const size_t capacity = std::max({size_ + count, capacity_ * 2, kLargestCell});
  data_ = static_cast<char*>(resize_buffer(data_, capacity_, capacity));
  capacity_ = capacity;
}

void Writer::emit_line(Op op, std::string_view text) {
  emit(op);
  emit(text);
  *extend(1) = '\n';
}

Status Writer::emit_sized(Op op, size_t width, std::string_view bytes, Value owner) {
  const bool is_long = bytes.size() >= kFrameTarget;
  if (is_long) close_frame();
  emit(op, uint64_t{bytes.size()});
  size_ -= sizeof(uint64_t) - width;
  if (is_long && pickler_.write) {
    const Ref payload = owner.is_absent() ? make_bytes(bytes) : Ref(owner);
    EML_TRY(flush());
    EML_TRY(call(pickler_.write, {payload}));
  } else {
    emit(bytes);
  }
  if (is_long) open_frame();
  return Ok{};
}

void Writer::open_frame() {
  if (protocol_ < 4) return;
  emit(Op::Frame, uint64_t{0});
  frame_limit_ = size_ + kFrameTarget;
}

void Writer::close_frame() {
  if (protocol_ < 4) return;
  const size_t start = frame_limit_ - kFrameTarget;
  const uint64_t length = size_ - start;
  if (length >= 4) {
    std::memcpy(data_ + start - sizeof(length), &length, sizeof(length));
  } else {
    std::memmove(data_ + start - kFrameHeader, data_ + start, length);
    size_ -= kFrameHeader;
  }
}

Status Writer::flush() {
  leave_plain_data();
  EML_TRY(call(pickler_.write, {make_bytes({data_, std::exchange(size_, 0)})}));
  return Ok{};
}

void Writer::remember(Value value, bool is_private) {
  if (is_fast_) return;
  const int64_t number = memo_.count();
  if (is_private) {
    memo_.add_lazily(value);
  } else {
    memo_.add(value, number);
  }
  if (protocol_ >= 4) return emit(Op::Memoize);
  if (!pickler_.is_binary) return emit_line(Op::Put, std::to_string(number));
  return number < 256 ? emit(Op::BinPut, static_cast<uint8_t>(number))
                      : emit(Op::LongBinPut, static_cast<uint32_t>(number));
}

void Writer::emit_get(int64_t number) {
  if (!pickler_.is_binary) return emit_line(Op::Get, std::to_string(number));
  return number < 256 ? emit(Op::BinGet, static_cast<uint8_t>(number))
                      : emit(Op::LongBinGet, static_cast<uint32_t>(number));
}

Status Writer::save(Value value, bool is_private) {
  if (size_ >= frame_limit_) [[unlikely]] {
    close_frame();
    if (pickler_.write) {
      EML_TRY(flush());
      is_private = false;
    }
    open_frame();
  }
  if (!persistent_id_) [[likely]]
    return save_plainly(value, is_private);
  return EML_TRY(save_persistently(value)) ? Ok{} : save_plainly(value, false);
}

Status Writer::save_plainly(Value value, bool is_private) {
  if (is_exact_int(value)) return save_int(value);
  if (is_exact_float(value)) {
    save_float(float_value(value));
  } else if (value.is_none()) {
    emit(Op::None);
  } else if (value.is_bool() && protocol_ >= 2) {
    emit(value.is_true() ? Op::True : Op::False);
  } else if (value.is_bool()) {
    emit_line(Op::Int, value.is_true() ? "01" : "00");
  } else if (const int64_t number = is_private ? -1 : memo_.find(value); number >= 0) {
    emit_get(number);
  } else if (value.is_exactly<Str>()) {
    EML_TRY(save_str(value.as<Str>()));
    remember(value, is_private && value.as<Str>()->length < kFrameTarget / 4);
  } else {
    return save_container(value, is_private);
  }
  return Ok{};
}

Status Writer::save_container(Value value, bool is_private) {
  EML_TRY(check_native_depth(" while pickling an object"));
  if (value.is_exactly<Tuple>()) return save_tuple(value, is_private);
  if (!value.is_exactly<List>() && type_of(value) != &dict_type) return save_other(value);
  if (is_fast_) EML_TRY(check_cycle(value));
  EML_TRY(value.is<List>() ? save_list(value, is_private) : save_dict(value, is_private));
  if (is_fast_) open_.pop_back();
  return Ok{};
}

Status Writer::check_cycle(Value container) {
  // Without a memo a cycle would never end. It is looked for only once the nesting is suspicious.
  constexpr size_t kInnocentDepth = 50;
  if (open_.size() > kInnocentDepth &&
      std::find(open_.begin() + kInnocentDepth, open_.end(), container) != open_.end()) {
    return raise(value_error, {"fast mode: can't pickle cyclic objects including object type ", type_name(container),
                               " at ", address_text(container)});
  }
  open_.push_back(container);
  return Ok{};
}

Status Writer::save_int(Value value) {
  if (const int64_t number = value.as_small(); value.is_small() && number == static_cast<int32_t>(number)) {
    if (!pickler_.is_binary) {
      emit_line(Op::Int, std::to_string(number));
    } else if (number < 0 || number > UINT16_MAX) {
      emit(Op::BinInt, static_cast<int32_t>(number));
    } else if (number > UINT8_MAX) {
      emit(Op::BinInt2, static_cast<uint16_t>(number));
    } else {
      emit(Op::BinInt1, static_cast<uint8_t>(number));
    }
  } else if (protocol_ < 2) {
    emit_line(Op::Long, to_utf8(EML_TRY(int_to_str(value, 10)).as<Str>()) + "L");
  } else {
    const size_t length = bits_without_sign(value) / 8 + 1;
    length < 256 ? emit(Op::Long1, static_cast<uint8_t>(length)) : emit(Op::Long4, static_cast<uint32_t>(length));
    write_int_bytes(value, {extend(length), length}, true);
  }
  return Ok{};
}

void Writer::save_float(double number) {
  if (pickler_.is_binary) return emit(Op::BinFloat, __builtin_bswap64(std::bit_cast<uint64_t>(as_stored(number))));
  emit_line(Op::Float, repr_of(make_float(number)).as<Str>()->bytes());
}

Status Writer::save_str(Str* text) {
  if (protocol_ >= 4 && text->is_ascii() && text->length < 256) [[likely]] {
    emit(Op::ShortBinUnicode, static_cast<uint8_t>(text->length));
    copy_bytes(extend(text->length), text->narrow(), text->length);
    return Ok{};
  }
  if (!pickler_.is_binary) {
    emit_line(Op::Unicode, escaped_line(text));
    return Ok{};
  }
  const std::string encoded = text->is_ascii() ? std::string() : to_utf8(text);
  const std::string_view bytes = text->is_ascii() ? text->bytes() : encoded;
  if (protocol_ >= 4 && bytes.size() < 256) return emit_sized(Op::ShortBinUnicode, 1, bytes, Value::absent());
  if (bytes.size() <= UINT32_MAX) return emit_sized(Op::BinUnicode, 4, bytes, Value::absent());
  if (protocol_ >= 4) return emit_sized(Op::BinUnicode8, 8, bytes, Value::absent());
  return raise(overflow_error, {"serializing a string larger than 4 GiB requires pickle protocol 4 or higher"});
}

Status Writer::save_bytes(std::string_view bytes, Value owner) {
  if (bytes.size() < 256) return emit_sized(Op::ShortBinBytes, 1, bytes, owner);
  return bytes.size() <= UINT32_MAX ? emit_sized(Op::BinBytes, 4, bytes, owner)
                                    : emit_sized(Op::BinBytes8, 8, bytes, owner);
}

Status Writer::save_tuple(Value tuple, bool is_private) {
  const std::span<const Value> items = tuple.as<Tuple>()->span();
  if (items.empty()) {
    if (protocol_ == 0) emit(Op::Mark);
    emit(protocol_ == 0 ? Op::Tuple : Op::EmptyTuple);
    return Ok{};
  }
  const bool is_marked = items.size() > 3 || protocol_ < 2;
  if (is_marked) emit(Op::Mark);
  const uint64_t excursions = excursions_;
  for (size_t i = 0; i < items.size(); ++i) {
    if (!save_item(items[i], is_private && excursions == excursions_).ok()) return note_failed_item(tuple, i);
  }
  is_private = is_private && excursions == excursions_;
  // A tuple is made after its items, so one that holds itself has been written among them.
  if (const int64_t number = is_private ? -1 : memo_.find(tuple); number >= 0) {
    const bool pops_at_once = is_marked && pickler_.is_binary;
    for (size_t i = pops_at_once ? 1 : items.size() + (is_marked ? 1 : 0); i != 0; --i)
      emit(pops_at_once ? Op::PopMark : Op::Pop);
    emit_get(number);
    return Ok{};
  }
  emit(is_marked ? Op::Tuple : static_cast<Op>(static_cast<size_t>(Op::Tuple1) + items.size() - 1));
  remember(tuple, is_private);
  return Ok{};
}

Status Writer::save_list(Value list, bool is_private) {
  if (!pickler_.is_binary) emit(Op::Mark);
  emit(pickler_.is_binary ? Op::EmptyList : Op::List);
  remember(list, is_private);
  const List* items = list.as<List>();
  const bool is_batched = protocol_ != 0 && items->size != 1;
  for (size_t done = 0; done < items->size;) {
    if (is_batched) emit(Op::Mark);
    for (const size_t stop = done + (is_batched ? kBatch : 1); done < stop && done < items->size; ++done) {
      if (!save_item(items->items[done]).ok()) return note_failed_item(list, done);
    }
    emit(is_batched ? Op::Appends : Op::Append);
  }
  return Ok{};
}

Status Writer::save_member(Value dict, Value key, Value value, bool dict_is_walked_once) {
  const bool key_is_private = dict_is_walked_once && key.is_object() && key.object()->references == 1;
  const Ref held_key = key;
  const Ref held_value = value;
  const uint64_t excursions = excursions_;
  EML_TRY(save(key, key_is_private));
  const bool is_private =
      dict_is_walked_once && excursions == excursions_ && value.is_object() && value.object()->references == 2;
  if (!save(value, is_private).ok()) return note_failed_member(dict, key);
  return Ok{};
}

Status Writer::save_dict(Value dict, bool is_private) {
  if (!pickler_.is_binary) emit(Op::Mark);
  emit(pickler_.is_binary ? Op::EmptyDict : Op::Dict);
  remember(dict, is_private);
  const Dict* table = dict.as<Dict>();
  const size_t size = table->size;
  const bool is_batched = protocol_ != 0 && size != 1;
  size_t position = 0;
  // As in CPython, a last batch that is full is followed by an empty one.
  for (size_t done = 0; size != 0 && done < size + (is_batched ? 1 : 0); done += is_batched ? kBatch : 1) {
    if (is_batched) emit(Op::Mark);
    for (size_t left = is_batched ? kBatch : 1; left != 0; --left) {
      const DictEntry* entry = table->next_entry(position);
      if (entry == nullptr) break;
      EML_TRY(save_member(dict, entry->key, entry->value, true));
    }
    emit(is_batched ? Op::SetItems : Op::SetItem);
    if (table->size != size) return raise(runtime_error, {"dictionary changed size during iteration"});
  }
  return Ok{};
}

Status Writer::save_set(Value set) {
  const bool is_frozen = type_of(set) == &frozenset_type;
  const Ref members = EML_TRY(list_from(set));
  if (protocol_ < 4) return save_call(type_of(set), make_tuple({members}), set);
  if (!is_frozen) {
    emit(Op::EmptySet);
    remember(set);
  }
  const std::span<const Value> items = members.as<List>()->span();
  const size_t batch = is_frozen ? items.size() + 1 : kBatch;
  for (size_t done = 0; (is_frozen || !items.empty()) && done <= items.size(); done += batch) {
    emit(Op::Mark);
    for (const Value item : items.subspan(done, std::min(batch, items.size() - done))) {
      if (!save(item).ok()) return note_failure(set, "element");
    }
    if (!is_frozen) emit(Op::AddItems);
    if (set.as<Set>()->size != items.size()) return raise(runtime_error, {"set changed size during iteration"});
  }
  if (!is_frozen) return Ok{};
  const int64_t number = memo_.find(set);
  emit(number >= 0 ? Op::PopMark : Op::FrozenSet);
  number >= 0 ? emit_get(number) : remember(set);
  return Ok{};
}

}  // namespace eml::rt::pickle
