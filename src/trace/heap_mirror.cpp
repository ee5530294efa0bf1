#include "trace/heap_mirror.h"

#include <algorithm>
#include <charconv>

#include "base/json.h"
#include "runtime/containers/set.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"
#include "runtime/object/own_attributes.h"
#include "runtime/object/type_details.h"
#include "trace/value_text.h"
#include "vm/objects/generator.h"

namespace eml::trace {
namespace {

using rt::Dict;
using rt::DictEntry;
using rt::Ref;
using rt::Str;
using rt::Tuple;
using rt::Type;
using rt::Value;

constexpr size_t kMaxSlots = 1000;
constexpr size_t kMaxObjects = 5000;
constexpr size_t kMaxCharacters = 300;
constexpr size_t kMaxBytesPerCharacter = 4;

constexpr const char* kVariable = "";
constexpr const char* kAttribute = ".";
constexpr const char* kNonlocal = "nonlocal ";
constexpr const char* kComprehension = "comprehension ";

// Built-in types that are shown by their items, and those whose repr runs no other code.
constexpr std::string_view kIterated[] = {"collections.deque", "bytearray", "array.array"};
constexpr std::string_view kSelfDescribing[] = {"decimal.Decimal",   "datetime.date", "datetime.timedelta",
                                                "datetime.timezone", "datetime.time", "datetime.datetime",
                                                "re.Pattern",        "re.Match"};

// It cannot change, and holds nothing that can.
bool is_plain(Value value) {
  using enum rt::Kind;
  if (!value.is_object()) return true;
  const rt::Kind kind = value.object()->exact;
  return kind == Str || kind == BigInt || kind == Float || kind == Complex || kind == Bytes || kind == Range;
}

bool is_special(const Str* name) { return name->bytes().starts_with("__") && name->bytes().ends_with("__"); }

bool is_own_class(Type* type) {
  const Value* module = type->is_class ? rt::find_in_type(type, EML_NAME("__module__")) : nullptr;
  return module != nullptr && module->is<Str>() && module->as<Str>()->bytes() == "__main__";
}

bool describes_itself(Value value) {
  const Type* type = rt::type_of(value);
  if (type->is_class || std::ranges::count(kSelfDescribing, type->spec.name) == 0) return false;
  if (!type->spec.name.ends_with("time")) return true;
  const Ref zone = rt::get_attribute(value, EML_NAME("tzinfo"));
  return zone && !rt::type_of(zone)->is_class;
}

}  // namespace

void append_numbers(std::string& out, std::initializer_list<int64_t> numbers) {
  for (const int64_t number : numbers) {
    char digits[24] = {','};
    out.append(digits, std::to_chars(digits + 1, std::end(digits), number).ptr);
  }
}

std::string HeapMirror::update(std::span<vm::Frame* const> stack, Value detail) {
  ++visit_;
  reached_.clear();
  std::string json;
  if (!detail.is_absent()) write_value(json, mark_of(detail), detail);
  open(globals_);
  add_names(kVariable, stack.back()->function->globals.as<Dict>(), true);
  close("globals", "", 0);
  for (vm::Frame* frame : stack) copy_frame(frame);
  // Breadth first, so that what is left out is what is furthest from any name. The list grows meanwhile.
  size_t next = 0;
  while (next < reached_.size()) {
    const auto [value, image] = reached_[next++];
    open(*image);
    copy_object(value);
  }
  return json;
}

void HeapMirror::forget_unreached() {
  if (objects_.size() > reached_.size())
    std::erase_if(objects_, [&](const auto& entry) { return entry.second.visit != visit_; });
}

void HeapMirror::clear() {
  globals_.slots.clear();
  frames_.clear();
  objects_.clear();
}

HeapMirror::Mark HeapMirror::mark_of(Value value) {
  // Holding a long string would make each `+=` copy it.
  if (value.is_exactly<Str>() && value.as<Str>()->length > kMaxCharacters) {
    const std::string_view start = value.as<Str>()->bytes().substr(0, kMaxCharacters * kMaxBytesPerCharacter);
    return {Mark::Form::LongText, std::hash<std::string_view>()(start) + value.as<Str>()->length};
  }
  if (is_plain(value)) return {Mark::Form::Plain, value.bits()};
  if (reached_.size() == kMaxObjects) {
    const auto found = objects_.find(value.object());
    if (found == objects_.end() || found->second.visit != visit_) return {Mark::Form::Unvisited};
  }
  Image& image = objects_[value.object()];
  if (image.number < 0) image.number = ++last_number_;
  if (std::exchange(image.visit, visit_) != visit_) reached_.emplace_back(value, &image);
  return {Mark::Form::Object, static_cast<uint64_t>(image.number)};
}

void HeapMirror::write_value(std::string& out, Mark mark, Value value) {
  if (mark.form == Mark::Form::Object) {
    out += std::to_string(mark.bits);
  } else if (mark.form == Mark::Form::Unvisited || value.is_absent()) {
    out += "null";
  } else {
    write_value_text(text_, value, kMaxCharacters + 2);
    if (mark.form == Mark::Form::LongText) text_ += rt::join_pieces({" (", value.as<Str>()->length, " characters)"});
    append_json_string(out, text_);
  }
}

void HeapMirror::open(Image& image) {
  image_ = &image;
  filled_ = 0;
  had_ = image.slots.size();
}

bool HeapMirror::is_full() const { return filled_ >= kMaxSlots; }

// With a prefix, the key is a name.
void HeapMirror::add(const char* prefix, Value key, Value value) {
  const Mark key_mark = prefix != nullptr || !key.is_object() ? Mark{Mark::Form::Plain, key.bits()} : mark_of(key);
  const Mark value_mark = value.is_object() ? mark_of(value) : Mark{Mark::Form::Plain, value.bits()};
  if (filled_ == image_->slots.size()) image_->slots.emplace_back();
  Slot& slot = image_->slots[filled_++];
  if (slot.value == value_mark && slot.key == key_mark && slot.prefix == prefix) return;
  const auto held = [](Mark mark, Value plain) {
    return mark.form == Mark::Form::Plain && is_plain(plain) ? Ref(plain) : Ref();
  };
  slot = {key_mark, value_mark, prefix, held(key_mark, key), held(value_mark, value)};
  out_ += R"(["v")";
  append_numbers(out_, {image_->number, static_cast<int64_t>(filled_) - 1});
  out_ += ',';
  if (prefix != nullptr) {
    append_json_string(out_, prefix + rt::to_utf8(key.as<Str>()));
  } else {
    write_value(out_, key_mark, key);
  }
  out_ += ',';
  write_value(out_, value_mark, value);
  out_ += "]\n";
}

void HeapMirror::close(std::string_view form, std::string_view name, int64_t size) {
  Image& image = *image_;
  if (filled_ == had_ && size == image.size && form == image.form && name == image.name) return;
  image.slots.resize(filled_);
  image.form = form;
  image.name = name;
  image.size = size;
  out_ += R"(["o")";
  append_numbers(out_, {image.number});
  out_.append(",\"").append(form).append("\",");
  append_json_string(out_, name);
  append_numbers(out_, {size, static_cast<int64_t>(filled_)});
  out_ += "]\n";
}

void HeapMirror::add_names(const char* prefix, const Dict* dict, bool hides_special) {
  size_t position = 0;
  while (const DictEntry* entry = dict->next_entry(position)) {
    if (entry->key.is<Str>() && !(hides_special && is_special(entry->key.as<Str>())))
      add(prefix, entry->key, entry->value);
  }
}

void HeapMirror::add_attributes(Value value) {
  rt::Attributes* attributes = rt::attributes_held_by(value.object());
  if (attributes == nullptr) return;
  const rt::Shape* shape = attributes->shape;
  if (shape->declared > 0) {
    for (Type* type : rt::details_of(shape->type).mro) {
      const rt::TypeDetails& details = rt::details_of(type);
      if (!details.slot_names) continue;
      const std::span<const Value> names = details.slot_names.as<Tuple>()->span();
      const Value* slot = attributes->slots() + details.declared_slots - names.size();
      for (size_t i = 0; i < names.size(); ++i) {
        if (!slot[i].is_absent()) add(kAttribute, names[i], slot[i]);
      }
    }
  }
  if (shape->is_dictionary) return add_names(kAttribute, rt::dictionary_of(*attributes), false);
  for (uint32_t i = 0; i < shape->count; ++i)
    add(kAttribute, shape->name_at(i), rt::place_at(*attributes, shape->declared + i));
}

// Returns how many of them are parameters.
int64_t HeapMirror::add_variables(vm::Frame* frame, const char* prefix) {
  const vm::Code* code = frame->code;
  const bool is_function = code->has(vm::kOptimized);
  int64_t parameters = 0;
  for (int32_t i = 0; i < code->variable_count; ++i) {
    const vm::VariableInfo& info = code->variables[i];
    if (info.name == nullptr || info.name->bytes().starts_with('.') || !(is_function || info.is_of_comprehension))
      continue;
    Value value = frame->registers()[i];
    if (info.is_cell && value.is<rt::Cell>()) value = value.as<rt::Cell>()->value;
    if (value.is_absent()) continue;
    add(info.is_of_comprehension ? kComprehension : prefix, info.name, value);
    if (i < code->parameter_count()) ++parameters;
  }
  for (int32_t i = 0; is_function && i < code->cell_count; ++i) {
    const Value value = frame->function->cell_value(i);
    if (!value.is_absent() && !is_special(code->free_names[i])) add(kNonlocal, code->free_names[i], value);
  }
  // What has no name just now, such as a loop's generator, must keep its number until it has one again.
  for (const Value* each = frame->registers() + code->variable_count; each < frame->end(); ++each) {
    if (each->is<vm::Generator>() || each->is<rt::Exception>()) mark_of(*each);
  }
  return parameters;
}

void HeapMirror::copy_frame(vm::Frame* frame) {
  Image& image = frames_[frame];
  if (image.number < 0) image.number = ++last_number_;
  open(image);
  const vm::Code* code = frame->code;
  if (code->is_class_body && frame->registers()[0].is<Dict>())
    add_names(kVariable, frame->registers()[0].as<Dict>(), true);
  const int64_t parameters = add_variables(frame, kVariable);
  if (image.form.empty())
    return close(code->has(vm::kOptimized) ? "call" : "body", rt::to_utf8(code->name.as<Str>()), parameters);
  close(image.form, image.name, image.size);
}

void HeapMirror::copy_sequence(std::string_view form, Value value, std::span<const Value> items) {
  const Value* fields =
      rt::type_of(value)->is_class ? rt::find_in_type(rt::type_of(value), EML_NAME("_fields")) : nullptr;
  if (form == "tuple" && fields != nullptr && fields->is<Tuple>() && fields->as<Tuple>()->size == items.size() &&
      std::ranges::all_of(fields->as<Tuple>()->span(), &Value::is<Str>)) {
    for (size_t i = 0; i < items.size(); ++i) add(kAttribute, fields->as<Tuple>()->items()[i], items[i]);
    return close("instance", rt::type_name(value), 0);
  }
  for (const Value item : items.first(std::min(items.size(), kMaxSlots))) add_item(item);
  add_attributes(value);
  close(form, rt::type_name(value), static_cast<int64_t>(items.size()));
}

void HeapMirror::copy_object(Value value) {
  switch (value.object()->kind) {
    case rt::Kind::List: return copy_sequence("list", value, value.as<rt::List>()->span());
    case rt::Kind::Tuple: return copy_sequence("tuple", value, value.as<Tuple>()->span());
    case rt::Kind::Exception:
      return copy_sequence("error", value, value.as<rt::Exception>()->arguments.as<Tuple>()->span());
    case rt::Kind::Dict: {
      size_t position = 0;
      for (const DictEntry* entry = nullptr; !is_full() && (entry = value.as<Dict>()->next_entry(position)) != nullptr;)
        add(nullptr, entry->key, entry->value);
      add_attributes(value);
      return close("dict", rt::short_type_name(rt::type_of(value)), value.as<Dict>()->size);
    }
    case rt::Kind::Set:
    case rt::Kind::FrozenSet: {
      const auto* set = value.as<rt::Set>();
      for (const rt::SetEntry* entry = set->table; filled_ < set->size && !is_full(); ++entry) {
        if (!entry->key.is_absent() && !entry->key.is_exhausted()) add_item(entry->key);
      }
      add_attributes(value);
      return close("set", rt::type_name(value), set->size);
    }
    case rt::Kind::Instance: add_attributes(value); return close("instance", rt::type_name(value), 0);
    case rt::Kind::Type:
      if (is_own_class(value.as<Type>()))
        add_names(kAttribute, rt::details_of(value.as<Type>()).attributes.as<Dict>(), true);
      return close("class", value.as<Type>()->spec.name, 0);
    case rt::Kind::Function: {
      auto* function = value.as<vm::Function>();
      const vm::Code* code = function->code;
      for (int32_t i = 0; code->is_observed && i < code->cell_count; ++i) {
        if (function->cell_value(i) && !is_special(code->free_names[i]))
          add(kNonlocal, code->free_names[i], function->cell_value(i));
      }
      if (code->is_observed) add_attributes(value);
      return close("function", rt::to_utf8(code->name.as<Str>()), 0);
    }
    case rt::Kind::Generator: {
      auto* generator = value.as<vm::Generator>();
      if (!generator->is_finished() && generator->frame.code->is_observed) add_variables(&generator->frame, kVariable);
      break;
    }
    default: return copy_native(value);
  }
  write_value_text(text_, value, kMaxCharacters);
  close("other", text_, 0);
}

void HeapMirror::copy_native(Value value) {
  const Type* native = rt::builtin_base_of(rt::type_of(value));
  Ref pending = rt::take_exception();
  if (std::ranges::count(kIterated, native->spec.name) != 0) {
    const int64_t size = *native->spec.length(value);
    const Ref iterator = native->spec.iterate(value);
    // An item is either plain, or still held by the container.
    while (iterator && static_cast<int64_t>(filled_) < size && !is_full()) add_item(rt::next_item(iterator));
    add_attributes(value);
    close("list", rt::short_type_name(rt::type_of(value)), size);
  } else {
    if (rt::type_of(value)->is_class && !value.is<rt::Module>()) add_attributes(value);
    if (const Ref text = describes_itself(value) ? native->spec.repr(value) : Ref()) {
      text_ = rt::to_utf8(
          rt::str_substring(text.as<Str>(), 0, std::min<size_t>(text.as<Str>()->length, kMaxCharacters)).as<Str>());
    } else {
      write_value_text(text_, value, kMaxCharacters);
    }
    close("other", text_, 0);
  }
  rt::take_exception();
  rt::restore_exception(std::move(pending));
}

}  // namespace eml::trace
