// Unpickler, load and loads, with the input and the memo that they keep.
#include "library/data/pickle/reader.h"
#include "runtime/object/object_model.h"
#include "runtime/strings/text.h"

namespace eml::rt::pickle {
namespace {

Failure raise_truncated() { return raise_unpickling({"pickle data was truncated"}); }

Ref read_bytes(Value method, std::initializer_list<Value> arguments) {
  const Ref result = EML_TRY(call(method, arguments));
  return result->is<Bytes>() ? result : make_bytes(EML_TRY(Buffer::read(result)).bytes());
}

constexpr std::string_view kFileParameters[] = {"file", "fix_imports", "encoding", "errors", "buffers"};

// From the four options that follow the first parameter.
Status set_options(Unpickler* unpickler, std::string_view function, const std::array<Value, 5>& given) {
  const auto [source, fix_imports, encoding, errors, buffers] = given;
  unpickler->fixes_imports = EML_TRY(optional_flag(fix_imports, true));
  if (!encoding.is_absent() && !encoding.is<Str>())
    return raise_bad_argument(function, "argument 'encoding'", "str", encoding);
  if (!errors.is_absent() && !errors.is<Str>()) return raise_bad_argument(function, "argument 'errors'", "str", errors);
  unpickler->encoding = encoding.is_absent() ? EML_NAME("ASCII") : encoding;
  unpickler->errors = errors;
  unpickler->buffers = is_absent_or_none(buffers) ? Ref() : EML_TRY(iterate(buffers));
  return Ok{};
}

Status require_idle(const Unpickler* unpickler) {
  if (unpickler->is_running) return raise(runtime_error, {"Unpickler object is already used"});
  return Ok{};
}

Status open_file(Unpickler* unpickler, std::string_view function, const Args& arguments) {
  const auto given = EML_TRY(parse_arguments(arguments, {function, 1, 1}, kFileParameters));
  EML_TRY(require_idle(unpickler));
  const Running running(unpickler->is_running);
  unpickler->memo.clear();
  EML_TRY(set_options(unpickler, function, given));
  return unpickler->input.use_file(given[0]);
}

Ref load_method(const Args& arguments) {
  auto* unpickler = arguments[0].as<Unpickler>();
  if (!unpickler->input.has_file()) {
    return raise_unpickling({"Unpickler.__init__() was not called by ", type_name(arguments[0]), ".__init__()"});
  }
  EML_TRY(require_idle(unpickler));
  const Running running(unpickler->is_running);
  return read_pickle(unpickler);
}

Ref refuse_persistent_id(const Args& /*arguments*/) {
  return raise_unpickling(
      {"A load persistent id instruction was encountered, but no persistent_load function was specified."});
}

constinit Type memo_type{memo_proxy_spec<Unpickler>("_pickle.UnpicklerMemoProxy")};

Status set_memo(Value self, Value given) {
  if (given.is_absent()) return raise(type_error, {"attribute deletion is not supported"});
  if (type_of(given) != &memo_type && !given.is<Dict>()) {
    return raise(type_error, {"'memo' attribute must be an UnpicklerMemoProxy object or dict, not ", type_name(given)});
  }
  const Ref entries = given.is<Dict>() ? dict_copy(given.as<Dict>()) : memo_of<Unpickler>(given).copy();
  ReaderMemo memo;
  size_t position = 0;
  while (const DictEntry* entry = entries.as<Dict>()->next_entry(position)) {
    if (!is_int(entry->key)) return raise(type_error, {"memo key must be integers"});
    const int64_t number = EML_TRY(to_int64(entry->key));
    if (number < 0) return raise(value_error, {"memo key must be positive integers."});
    memo.put(number, entry->value);
  }
  std::swap(memo, self.as<Unpickler>()->memo);
  return Ok{};
}

constexpr PropertyDef kProperties[] = {{"memo", [](Value self) { return make_memo_proxy(memo_type, self); }, set_memo}};

constexpr MethodDef kMethods[] = {
    of_one("persistent_load", refuse_persistent_id),
    {"load", load_method, Convention::NoArguments},
    of_two("find_class", [](const Args& a) { return find_global(a[0].as<Unpickler>(), {a[1], a[2]}); }),
};

}  // namespace

Status Input::use_file(Value file) {
  const Ref peek = EML_TRY(find_attribute(file, EML_NAME("peek")));
  const Ref read = EML_TRY(find_attribute(file, EML_NAME("read")));
  const Ref read_line = EML_TRY(find_attribute(file, EML_NAME("readline")));
  if (read->is_exhausted() || read_line->is_exhausted()) {
    return raise(type_error, {"file must have 'read' and 'readline' attributes"});
  }
  window_ = {};
  is_peeked_ = false;
  read_ = read;
  read_line_ = read_line;
  peek_ = peek->is_exhausted() ? Ref() : peek;
  return Ok{};
}

void Input::show(Ref bytes) {
  // What is left of a frame comes first.
  chunk_ = window_.empty() ? std::move(bytes) : make_bytes(std::string(window_).append(bytes.as<Bytes>()->bytes()));
  window_ = chunk_.as<Bytes>()->bytes();
}

Status Input::catch_up() {
  if (!std::exchange(is_peeked_, false)) return Ok{};
  const auto used = static_cast<int64_t>(chunk_.as<Bytes>()->length - std::exchange(window_, {}).size());
  if (used != 0) EML_TRY(call(read_, {Value::small(used)}));
  return Ok{};
}

Status Input::refill(size_t count) {
  constexpr size_t kLookAhead = size_t{128} * 1024;
  if (!read_) return raise_truncated();
  EML_TRY(catch_up());
  if (peek_ && window_.empty() && count < kLookAhead) {
    Ref ahead = read_bytes(peek_, {Value::small(kLookAhead)});
    if (!ahead && !catch_exception(not_implemented_error)) return Failure{};
    if (!ahead) peek_ = Ref();
    if (ahead && ahead.as<Bytes>()->length >= count) {
      show(std::move(ahead));
      is_peeked_ = true;
      return Ok{};
    }
  }
  while (window_.size() < count) {
    // A length is only a claim, so memory is asked for in step with what the file delivers.
    const size_t wanted = std::min(count - window_.size(), std::max(window_.size() * 4, 8 * kLookAhead));
    Ref bytes = EML_TRY(read_bytes(read_, {make_int(static_cast<int64_t>(wanted))}));
    if (bytes.as<Bytes>()->length < wanted) return raise_truncated();
    show(std::move(bytes));
  }
  return Ok{};
}

Result<std::string_view> Input::take_line() {
  size_t end = window_.find('\n');
  if (end == kNotFound && read_) {
    EML_TRY(catch_up());
    show(EML_TRY(read_bytes(read_line_, {})));
    end = window_.find('\n');
  }
  if (end == kNotFound) return raise_truncated();
  return EML_TRY(take(end + 1)).substr(0, end);
}

Value ReaderMemo::find(int64_t number) const {
  if (static_cast<size_t>(number) < near_.size() && near_[number]) return near_[number];
  const DictEntry* entry = far_->is<Dict>() ? *dict_find(far_.as<Dict>(), make_int(number)) : nullptr;
  return entry != nullptr ? entry->value : Value::absent();
}

void ReaderMemo::put_anywhere(int64_t number, Value object) {
  const Ref old = find(number);
  if (!old) ++count_;
  const auto place = static_cast<size_t>(number);
  if (place < 2 * count_ + 1024 || place < near_.size()) {
    if (place >= near_.size()) near_.resize(place + 1);
    near_[place] = object;
    return;
  }
  if (!far_) far_ = make_dict();
  [[maybe_unused]] const Status stored = dict_set(far_.as<Dict>(), make_int(number), object);
  EML_ASSERT(stored.ok());
}

void ReaderMemo::clear() {
  ReaderMemo old;
  std::swap(old, *this);
}

Ref ReaderMemo::copy() const {
  Ref entries = far_ ? dict_copy(far_.as<Dict>()) : make_dict();
  for (size_t i = 0; i < near_.size(); ++i) {
    if (near_[i]) EML_TRY(dict_set(entries.as<Dict>(), make_int(static_cast<int64_t>(i)), near_[i]));
  }
  return entries;
}

constinit Type unpickler_type{{
    .name = "_pickle.Unpickler",
    .subclassable = true,
    .methods = table_of<kMethods>,
    .properties = table_of<kProperties>,
    .dispose = dispose_as<Unpickler>,
    .traverse = traverse_as<Unpickler>,
    .construct = construct_empty<Unpickler, &unpickler_type>,
    .initialize = [](Value self,
                     const Args& arguments) { return open_file(self.as<Unpickler>(), "Unpickler", arguments); },
    .get_attribute =
        [](Value self, Str* name) {
          const Ref& own = self.as<Unpickler>()->own_persistent_load;
          return own && name->bytes() == "persistent_load" ? own : default_get_attribute(self, name);
        },
    .set_attribute =
        [](Value self, Str* name, Value value) {
          return name->bytes() == "persistent_load" ? set_member_of<&Unpickler::own_persistent_load>(self, value)
                                                    : default_set_attribute(self, name, value);
        },
}};

Ref find_global(const Unpickler* unpickler, GlobalName global) {
  if (unpickler->protocol < 3 && unpickler->fixes_imports) EML_TRY(translate_name(global, false));
  const Ref module = EML_TRY(import_named(global.module));
  if (unpickler->protocol < 4 || (global.name->is<Str>() && !Text(global.name.as<Str>()).has('.'))) {
    return get_attribute(module, EML_TRY(to_attribute_name(global.name)));
  }
  Ref found = follow_path(module, EML_TRY(split_at_dots(global.name)).as<List>());
  if (found || !is_instance(state.exception, attribute_error)) return found;
  Ref cause = take_exception();
  raise(attribute_error, {"Can't resolve path ", EML_TRY(repr_of(global.name)).as<Str>(), " on module ",
                          EML_TRY(repr_of(global.module)).as<Str>()});
  state.exception.as<Exception>()->context = std::move(cause);
  return Failure{};
}

Ref load(const Args& arguments) {
  const Ref unpickler = Ref::adopt(allocate<Unpickler>(unpickler_type));
  EML_TRY(open_file(unpickler.as<Unpickler>(), "load", arguments));
  return read_pickle(unpickler.as<Unpickler>());
}

Ref loads(const Args& arguments) {
  const auto given =
      EML_TRY(parse_arguments(arguments, {"loads", 1, 1}, {"", "fix_imports", "encoding", "errors", "buffers"}));
  const Ref unpickler = Ref::adopt(allocate<Unpickler>(unpickler_type));
  EML_TRY(set_options(unpickler.as<Unpickler>(), "loads", given));
  const Buffer data = EML_TRY(Buffer::read(given[0]));
  unpickler.as<Unpickler>()->input.use_bytes(data.bytes());
  Ref result = read_pickle(unpickler.as<Unpickler>());
  unpickler.as<Unpickler>()->input.use_bytes({});
  return result;
}

}  // namespace eml::rt::pickle
