#include "trace/value_text.h"

#include <algorithm>
#include <charconv>
#include <vector>

#include "base/text.h"
#include "runtime/containers/dict.h"
#include "runtime/containers/sequences.h"
#include "runtime/containers/set.h"
#include "runtime/core/errors.h"
#include "runtime/core/native.h"
#include "runtime/core/operations.h"
#include "runtime/numbers/numbers.h"
#include "runtime/object/object_model.h"
#include "runtime/strings/str.h"
#include "vm/machine.h"

namespace eml::trace {
namespace {

using namespace rt;

constexpr size_t kMaxDepth = 1000;
constexpr uint64_t kMaxBytesPerCharacter = 4;

bool class_module_is(Type* type, std::string_view module) {
  const Value* name = type->is_class ? find_in_type(type, EML_NAME("__module__")) : nullptr;
  return name && name->is<Str>() && name->as<Str>()->bytes() == module;
}

class Printer {
 public:
  Printer(std::string& out, uint64_t max_characters)
      : out_(out), max_characters_(std::min<uint64_t>(max_characters, Str::kMaxLength)) {}

  void print(Value value) {
    if (value.is_small()) {
      char digits[24];
      out_.append(digits, std::to_chars(digits, digits + sizeof digits, value.as_small()).ptr);
    } else if (!value.is_object()) {
      print_natively(value);
    } else {
      print_object(value);
    }
  }

 private:
  bool is_full() const { return out_.size() > max_characters_ * kMaxBytesPerCharacter; }

  void print_object(Value value) {
    const std::string_view name = type_name(value);
    switch (value.object()->kind) {
      case rt::Kind::Str: print_string(value.as<Str>()); break;
      case rt::Kind::BigInt:
      case rt::Kind::Float:
      case rt::Kind::Complex:
      case rt::Kind::Bytes:
      case rt::Kind::Range: print_natively(value); break;
      case rt::Kind::List: print_items(value, "[", value.as<List>()->span(), "]"); break;
      case rt::Kind::Tuple: print_tuple(value); break;
      case rt::Kind::Dict: print_dict(value); break;
      case rt::Kind::Set:
      case rt::Kind::FrozenSet: print_set(value); break;
      case rt::Kind::Slice: {
        const Slice* slice = value.as<Slice>();
        const Value parts[] = {slice->start, slice->stop, slice->step};
        print_items(value, "slice(", parts, ")");
        break;
      }
      case rt::Kind::Exception:
        out_ += short_type_name(type_of(value));
        print_items(value, "(", value.as<Exception>()->arguments.as<Tuple>()->span(), ")");
        break;
      case rt::Kind::Type: out_.append("<class '").append(value.as<Type>()->spec.name).append("'>"); break;
      case rt::Kind::Module: out_.append("<module '").append(module_name_text(value.as<Module>())).append("'>"); break;
      case rt::Kind::Builtin: print_builtin(value); break;
      case rt::Kind::BoundMethod:
        out_ += "<bound method ";
        print_method_name(value.as<BoundMethod>()->function);
        out_ += " of ";
        print_part(value, value.as<BoundMethod>()->receiver);
        out_ += '>';
        break;
      default: print_other(value, name);
    }
  }

  void print_other(Value value, std::string_view name) {
    Type* native = builtin_base_of(type_of(value));
    const std::string_view native_name = native->spec.name;
    if (vm::is_traceback(value)) {
      out_ += "None";
    } else if (const auto description = vm::describe_without_address(value)) {
      out_ += *description;
    } else if (native_name == "collections.deque" || native_name == "dict_keys" || native_name == "dict_values" ||
               native_name == "dict_items") {
      print_iterable(value, native);
    } else if (const Ref wrapped =
                   name == "functools._lru_cache_wrapper" ? native_attribute(value, "__wrapped__") : Ref()) {
      print_part(value, wrapped);
    } else {
      out_.append("<").append(name).append(" object>");
    }
  }

  // For a value that holds no others. Only an int past the limit on digits fails.
  void print_natively(Value value) {
    Type* native = builtin_base_of(type_of(value));
    if (const Ref text = native->spec.repr(value)) {
      append_utf8(out_, text.as<Str>());
    } else {
      take_exception();
      out_.append("<").append(native->spec.name).append(" too large to show>");
    }
  }

  void print_string(Str* string) {
    print_natively(string->length > max_characters_ ? str_substring(string, 0, max_characters_) : Ref(string));
  }

  void print_builtin(Value value) {
    const Builtin* builtin = value.as<Builtin>();
    if (!builtin->receiver) {
      print_natively(value);
      return;
    }
    out_.append("<built-in method ").append(builtin->definition->name).append(" of ");
    out_.append(type_name(builtin->receiver)).append(" object>");
  }

  void print_method_name(Value function) {
    const Ref name = function.has_kind(rt::Kind::Function) ? native_attribute(function, "__qualname__") : Ref();
    out_ += name && name->is<Str>() ? to_utf8(name.as<Str>()) : "?";
  }

  // Empty unless the value's type is a built-in one, and has it.
  static Ref native_attribute(Value value, std::string_view name) {
    if (type_of(value)->is_class) return {};
    Ref attribute = get_attribute(value, intern(name));
    if (!attribute) take_exception();
    return attribute;
  }

  // Calls print_item(i) for each item, or writes "..." for a container that is inside itself.
  template <class PrintItem>
  void print_each(Value container, std::string_view open, size_t count, std::string_view close,
                  const PrintItem& print_item) {
    out_ += open;
    if (open_.size() >= kMaxDepth || std::find(open_.begin(), open_.end(), container) != open_.end()) {
      out_.append("...").append(close.ends_with(",)") ? ")" : close);
      return;
    }
    open_.push_back(container);
    for (size_t i = 0; i < count && !is_full(); ++i) {
      if (i > 0) out_ += ", ";
      print_item(i);
    }
    open_.pop_back();
    out_ += close;
  }

  void print_part(Value whole, Value part) { print_items(whole, "", {&part, 1}, ""); }

  void print_items(Value container, std::string_view open, std::span<const Value> items, std::string_view close) {
    print_each(container, open, items.size(), close, [&](size_t i) { print(items[i]); });
  }

  void print_tuple(Value value) {
    const std::span<const Value> items = value.as<Tuple>()->span();
    const Value* fields = value.is_exactly<Tuple>() ? nullptr : find_in_type(type_of(value), EML_NAME("_fields"));
    if (!fields || !fields->is<Tuple>() || fields->as<Tuple>()->size != items.size()) {
      print_items(value, "(", items, items.size() == 1 ? ",)" : ")");
      return;
    }
    out_ += type_name(value);
    print_each(value, "(", items.size(), ")", [&](size_t i) {
      if (const Value field = fields->as<Tuple>()->items()[i]; field.is<Str>()) append_utf8(out_, field.as<Str>());
      out_ += '=';
      print(items[i]);
    });
  }

  void print_dict(Value value) {
    const Dict* dict = value.as<Dict>();
    Type* type = type_of(value);
    const bool is_named = type->spec.repr != dict_type.spec.repr;
    if (is_named) out_.append(short_type_name(type)).append("(");
    const Ref factory = short_type_name(type) == "defaultdict" ? native_attribute(value, "default_factory") : Ref();
    if (factory) {
      print_part(value, factory);
      out_ += ", ";
    }
    const bool is_counter =
        short_type_name(type) == "Counter" && (!type->is_class || class_module_is(type, "collections"));
    const std::vector<const DictEntry*> by_count =
        is_counter ? most_common_first(dict) : std::vector<const DictEntry*>();
    size_t position = 0;
    if (!is_named || factory || dict->size > 0) {
      print_each(value, "{", dict->size, "}", [&](size_t i) {
        const DictEntry* entry = is_counter ? by_count[i] : dict->next_entry(position);
        print(entry->key);
        out_ += ": ";
        print(entry->value);
      });
    }
    if (is_named) out_ += ')';
  }

  static std::vector<const DictEntry*> most_common_first(const Dict* dict) {
    std::vector<const DictEntry*> entries;
    size_t position = 0;
    while (const DictEntry* entry = dict->next_entry(position)) entries.push_back(entry);
    if (std::all_of(entries.begin(), entries.end(), [](const DictEntry* entry) { return entry->value.is_small(); })) {
      std::sort(entries.begin(), entries.end(), [](const DictEntry* a, const DictEntry* b) {
        // Equal counts stay in insertion order, which is that of their addresses.
        return a->value != b->value ? a->value.as_small() > b->value.as_small() : a < b;
      });
    }
    return entries;
  }

  void print_set(Value value) {
    const Set* set = value.as<Set>();
    const bool is_named = !value.is_exactly<Set>() || set->size == 0;
    if (is_named) out_.append(type_name(value)).append("(");
    const SetEntry* entry = set->table;
    if (set->size > 0) {
      print_each(value, "{", set->size, "}", [&](size_t /*index*/) {
        while (entry->key.is_absent() || entry->key.is_exhausted()) ++entry;
        print((entry++)->key);
      });
    }
    if (is_named) out_ += ')';
  }

  void print_iterable(Value value, Type* native) {
    const Ref iterator = native->spec.iterate(value);
    out_ += short_type_name(type_of(value));
    print_each(value, "([", *native->spec.length(value), "]", [&](size_t /*index*/) { print(next_item(iterator)); });
    const Ref bound = native->spec.name == "collections.deque" ? native_attribute(value, "maxlen") : Ref();
    if (bound && bound->is_small()) out_.append(", maxlen=").append(std::to_string(bound->as_small()));
    out_ += ')';
  }

  std::string& out_;
  uint64_t max_characters_;
  std::vector<Value> open_;  // The containers being printed, outermost first.
};

void cut(std::string& text, uint64_t max_characters) {
  if (text.size() <= max_characters) return;
  uint64_t count = 0;
  size_t last_start = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (continues_character(text[i])) continue;
    if (count++ == max_characters) {
      text.resize(last_start);
      if (max_characters > 0) text += "…";
      return;
    }
    last_start = i;
  }
}

}  // namespace

void write_value_text(std::string& out, rt::Value value, uint64_t max_characters) {
  out.clear();
  Ref pending = take_exception();
  Printer(out, max_characters).print(value);
  restore_exception(std::move(pending));
  cut(out, max_characters);
}

}  // namespace eml::trace
