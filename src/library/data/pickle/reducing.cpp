// Writing what has no opcode of its own: globals, and objects that say how to rebuild themselves.
#include "library/data/pickle/writer.h"
#include "runtime/bytes/bytearray.h"
#include "runtime/containers/containers.h"
#include "runtime/containers/set.h"
#include "runtime/numbers/big_int.h"
#include "runtime/object/object_model.h"
#include "runtime/strings/text.h"

namespace eml::rt::pickle {
namespace {

Result<std::string> shown(Value value) {
  std::string text;
  EML_TRY(append_repr(text, value));
  return text;
}

// Replaces the pending exception, which becomes the context.
Failure raise_instead(Ref cause, std::initializer_list<Piece> message) {
  raise_pickling(message);
  state.exception.as<Exception>()->context = std::move(cause);
  return {};
}

Ref search_modules(Value value, const List* path) {
  const Ref modules = EML_TRY(import_attribute("sys", "modules"));
  const Ref names = EML_TRY(list_from(modules));
  for (const Value name : names.as<List>()->span()) {
    if (name.is<Str>() && (name.as<Str>()->bytes() == "__main__" || name.as<Str>()->bytes() == "__mp_main__")) continue;
    const Ref module = EML_TRY(get_item(modules, name));
    if (module->is_none()) continue;
    const Ref found = follow_path(module, path);
    if (found.get() == value) return name;
    if (!found && !catch_exception(attribute_error)) return Failure{};
  }
  return EML_NAME("__main__");
}

// The name of the module in which the path leads to this very value.
Ref find_home(Value value, Str* name, const List* path) {
  for (const Value part : path->span()) {
    if (part.as<Str>()->bytes() == "<locals>")
      return raise_pickling({"Can't pickle local object ", EML_TRY(shown(value))});
  }
  Ref home = EML_TRY(find_attribute(value, EML_NAME("__module__")));
  if (home->is_exhausted() || home->is_none()) home = EML_TRY(search_modules(value, path));
  const Ref module = import_named(home);
  const Ref found = module ? follow_path(module, path) : Ref();
  if (found.get() == value) return home;
  if (found) {
    return raise_pickling(
        {"Can't pickle ", EML_TRY(shown(value)), ": it's not the same object as ", home.as<Str>(), ".", name});
  }
  const Value error = state.exception;
  if (module ? !is_instance(error, attribute_error)
             : !is_instance(error, import_error) && !is_instance(error, value_error)) {
    return Failure{};
  }
  const Ref cause = take_exception();
  const std::string reason = module ? join_pieces({"it's not found as ", home.as<Str>(), ".", name})
                                    : to_utf8(EML_TRY(str_of(cause)).as<Str>());
  return raise_instead(cause, {"Can't pickle ", EML_TRY(shown(value)), ": ", reason});
}

Result<std::string> encode_identifier(Value identifier, std::string_view role, int protocol) {
  if (!identifier.is<Str>()) return raise(type_error, {"bad argument type for built-in operation"});
  if (Ref encoded = call_method(&str_type, EML_NAME("encode"),
                                {identifier, protocol == 3 ? EML_NAME("utf-8") : EML_NAME("ascii")})) {
    return std::string(encoded.as<Bytes>()->bytes());
  }
  const Ref cause = take_exception();
  return raise_instead(
      cause, {"can't pickle ", role, " identifier ", EML_TRY(shown(identifier)), " using pickle protocol ", protocol});
}

// A function from the dispatch table, or Value::exhausted().
Ref find_reducer(Value table, Type* type) {
  if (table.is_exactly<Dict>()) {
    const DictEntry* entry = EML_TRY(dict_find(table.as<Dict>(), type));
    return entry != nullptr ? entry->value : Value::exhausted();
  }
  Ref reducer = get_item(table, type);
  return !reducer && catch_exception(key_error) ? exhausted() : reducer;
}

Ref reduce_by_method(Value value, int protocol) {
  const Ref extended = EML_TRY(find_attribute(value, EML_NAME("__reduce_ex__")));
  if (!extended->is_exhausted()) return call(extended, {Value::small(protocol)});
  const Ref plain = EML_TRY(find_attribute(value, EML_NAME("__reduce__")));
  if (!plain->is_exhausted()) return call(plain, {});
  return raise_pickling({"Can't pickle ", qualified_type_name(value), " object"});
}

Status require_part(bool holds, std::string_view ordinal, std::string_view expected, Value part) {
  if (holds) return Ok{};
  return raise_pickling(
      {ordinal, " item of the tuple returned by __reduce__ must be ", expected, ", not ", qualified_type_name(part)});
}

Status require_argument(bool holds, std::string_view ordinal, std::string_view function, std::string_view expected,
                        Value part) {
  if (holds) return Ok{};
  return raise_pickling(
      {ordinal, " argument to ", function, "() must be ", expected, ", not ", qualified_type_name(part)});
}

}  // namespace

Result<bool> Writer::save_persistently(Value value) {
  leave_plain_data();
  const Ref id = EML_TRY(call(persistent_id_, {value}));
  if (id->is_none()) return false;
  if (pickler_.is_binary) {
    EML_TRY(save_plainly(id, false));
    emit(Op::BinPersistentId);
    return true;
  }
  const Ref text = EML_TRY(str_of(id));
  if (!text.as<Str>()->is_ascii()) return raise_pickling({"persistent IDs in protocol 0 must be ASCII strings"});
  emit_line(Op::PersistentId, text.as<Str>()->bytes());
  return true;
}

Status Writer::save_other(Value value) {
  leave_plain_data();
  Type* type = type_of(value);
  if (type == &set_type || type == &frozenset_type) return save_set(value);
  if (type == &pickle_buffer_type) return save_pickle_buffer(value);
  if (type == &bytes_type || type == &bytearray_type) {
    const std::string_view bytes = Text(value).bytes();
    if (protocol_ >= (type == &bytes_type ? 3 : 5)) {
      EML_TRY(type == &bytes_type ? save_bytes(bytes, value) : emit_sized(Op::ByteArray8, 8, bytes, value));
      remember(value);
      return Ok{};
    }
    if (bytes.empty()) return save_call(type, make_tuple({}), value);
    if (type == &bytearray_type) return save_call(type, make_tuple({make_bytes(bytes)}), value);
    return save_call(EML_TRY(import_attribute("_codecs", "encode")), make_pair(make_latin1(bytes), EML_NAME("latin1")),
                     value);
  }

  Ref reduction = reducer_override_ ? EML_TRY(call(reducer_override_, {value})) : not_implemented();
  if (reduction->is_not_implemented()) {
    for (const Value only : {Value::none(), Value::ellipsis(), Value::not_implemented()}) {
      if (value == Value(type_of(only))) return save_call(&type_type, make_tuple({only}), value);
    }
    if (type == &type_type || value.has_kind(Kind::Function)) return save_global(value, Value::absent());
    const Ref table = pickler_.dispatch_table ? pickler_.dispatch_table : Ref(shared.dispatch_table);
    const Ref reducer = EML_TRY(find_reducer(table, type));
    if (reducer->is_exhausted() && value.is<Type>()) return save_global(value, Value::absent());
    reduction = EML_TRY(reducer->is_exhausted() ? reduce_by_method(value, protocol_) : call(reducer, {value}));
  }
  if (reduction->is<Str>()) return save_global(value, reduction);
  if (!save_reduction(reduction, value).ok()) return note_failure(value, "object");
  return Ok{};
}

Status Writer::save_pickle_buffer(Value value) {
  if (protocol_ < 5) return raise_pickling({"PickleBuffer can only be pickled with protocol >= 5"});
  // A view of our own, as the callback may release the program's.
  const Buffer buffer = EML_TRY(Buffer::acquire(value, buffer_flags::kAnything));
  if (!buffer.view().is_contiguous('A')) {
    return raise_pickling({"PickleBuffer can not be pickled when pointing to a non-contiguous buffer"});
  }
  if (pickler_.buffer_callback && !EML_TRY(is_truthy(EML_TRY(call(pickler_.buffer_callback, {value}))))) {
    emit(Op::NextBuffer);
    if (buffer.view().is_read_only) emit(Op::ReadOnlyBuffer);
    return Ok{};
  }
  EML_TRY(buffer.view().is_read_only ? save_bytes(buffer.bytes(), value)
                                     : emit_sized(Op::ByteArray8, 8, buffer.bytes(), value));
  remember(value);
  return Ok{};
}

Status Writer::save_global(Value value, Value given_name) {
  Ref name = given_name.is_absent() ? EML_TRY(find_attribute(value, EML_NAME("__qualname__"))) : Ref(given_name);
  if (name->is_exhausted()) name = EML_TRY(get_attribute(value, EML_NAME("__name__")));
  const Ref path = EML_TRY(split_at_dots(name));
  const GlobalName global{EML_TRY(find_home(value, name.as<Str>(), path.as<List>())), name};
  if (protocol_ >= 2 && EML_TRY(save_extension(global))) return Ok{};
  if (protocol_ >= 4) {
    EML_TRY(save(global.module));
    EML_TRY(save(global.name));
    emit(Op::StackGlobal);
  } else {
    EML_TRY(save_global_as_text(global, path.as<List>()));
  }
  remember(value);
  return Ok{};
}

Result<bool> Writer::save_extension(const GlobalName& global) {
  Dict* codes = shared.extension_codes.as<Dict>();
  const DictEntry* entry =
      codes->size != 0 ? EML_TRY(dict_find(codes, make_pair(global.module, global.name))) : nullptr;
  if (entry == nullptr) return false;
  const int64_t code = EML_TRY(to_c_long(Ref(entry->value)));
  if (code <= 0 || code > INT32_MAX) return raise(runtime_error, {"extension code ", code, " is out of range"});
  if (code > UINT16_MAX) {
    emit(Op::Extension4, static_cast<uint32_t>(code));
  } else if (code > UINT8_MAX) {
    emit(Op::Extension2, static_cast<uint16_t>(code));
  } else {
    emit(Op::Extension1, static_cast<uint8_t>(code));
  }
  return true;
}

// Before protocol 4 only a top-level name can be written, and `getattr` reaches the rest.
Status Writer::save_global_as_text(GlobalName global, const List* path) {
  const std::span<const Value> inner = path->span().subspan(1);
  for (size_t i = 0; i < inner.size(); ++i) {
    EML_TRY(save(EML_TRY(import_attribute("builtins", "getattr"))));
    if (protocol_ < 2) emit(Op::Mark);
  }
  global.name = path->items[0];
  if (pickler_.fixes_imports) EML_TRY(translate_name(global, true));
  const std::string module = EML_TRY(encode_identifier(global.module, "module", protocol_));
  emit_line(Op::Global, module + "\n" + EML_TRY(encode_identifier(global.name, "global", protocol_)));
  for (const Value name : inner) {
    EML_TRY(save(name));
    emit(protocol_ < 2 ? Op::Tuple : Op::Tuple2);
    emit(Op::Reduce);
  }
  return Ok{};
}

Status Writer::save_call(Value callable, Ref arguments, Value value) {
  return save_reduction(make_pair(callable, std::move(arguments)), value);
}

Status Writer::save_part(Value part, Value value, std::string_view role) {
  if (!save(part).ok()) return note_failure(value, role);
  // Releasing a part can run a finalizer.
  leave_plain_data();
  return Ok{};
}

Status Writer::save_reduction(Value reduction, Value value) {
  if (!reduction.is<Tuple>()) {
    return raise_pickling({"__reduce__ must return a string or tuple, not ", qualified_type_name(reduction)});
  }
  std::array<Value, 6> parts;
  parts.fill(Value::none());
  const std::span<const Value> given = reduction.as<Tuple>()->span();
  if (given.size() < 2 || given.size() > parts.size()) {
    return raise_pickling({"tuple returned by __reduce__ must contain 2 through 6 elements"});
  }
  std::copy(given.begin(), given.end(), parts.begin());
  const auto [callable, arguments, contents, items, members, setter] = parts;
  EML_TRY(require_part(type_of(callable)->spec.call != nullptr, "first", "callable", callable));
  EML_TRY(require_part(arguments.is<Tuple>(), "second", "a tuple", arguments));
  EML_TRY(require_part(items.is_none() || type_of(items)->spec.next != nullptr, "fourth", "an iterator", items));
  EML_TRY(require_part(members.is_none() || type_of(members)->spec.next != nullptr, "fifth", "an iterator", members));
  EML_TRY(require_part(setter.is_none() || type_of(setter)->spec.call != nullptr, "sixth", "callable", setter));

  EML_TRY(save_creation(callable, arguments.as<Tuple>(), value));
  // If its arguments led back to it, it has been made already.
  if (const int64_t number = memo_.find(value); number >= 0) {
    emit(Op::Pop);
    emit_get(number);
  } else {
    remember(value);
  }
  if (!items.is_none()) EML_TRY(save_stream(items, value, false));
  if (!members.is_none()) EML_TRY(save_stream(members, value, true));
  if (contents.is_none()) return Ok{};
  if (!setter.is_none()) {
    EML_TRY(save_part(setter, value, "state setter"));
    EML_TRY(save(value));
  }
  EML_TRY(save_part(contents, value, "state"));
  if (setter.is_none()) {
    emit(Op::Build);
  } else {
    for (const Op op : {Op::Tuple2, Op::Reduce, Op::Pop}) emit(op);
  }
  return Ok{};
}

Status Writer::save_creation(Value callable, Tuple* arguments, Value value) {
  const Ref name = protocol_ >= 2 ? EML_TRY(find_attribute(callable, EML_NAME("__name__"))) : none();
  const std::string_view function = name->is<Str>() ? name.as<Str>()->bytes() : "";
  if (function == "__newobj_ex__") return save_new_with_keywords(arguments, value);
  if (function != "__newobj__") {
    EML_TRY(save_part(callable, value, "reconstructor"));
    EML_TRY(save_part(arguments, value, "reconstructor arguments"));
    emit(Op::Reduce);
    return Ok{};
  }
  if (arguments->size == 0) return raise_pickling({"__newobj__ expected at least 1 argument, got 0"});
  const Value type = arguments->items()[0];
  EML_TRY(require_argument(type.is<Type>(), "first", function, "a class", type));
  Ref claimed = EML_TRY(find_attribute(value, EML_NAME("__class__")));
  if (claimed->is_exhausted()) claimed = type_of(value);
  if (claimed.get() != type) {
    return raise_pickling(
        {"first argument to __newobj__() must be ", EML_TRY(shown(claimed)), ", not ", EML_TRY(shown(type))});
  }
  EML_TRY(save_part(type, value, "class"));
  EML_TRY(save_part(make_tuple(arguments->span().subspan(1)), value, "__new__ arguments"));
  emit(Op::NewObject);
  return Ok{};
}

Status Writer::save_new_with_keywords(Tuple* arguments, Value value) {
  if (arguments->size != 3) return raise_pickling({"__newobj_ex__ expected 3 arguments, got ", arguments->size});
  const Value type = arguments->items()[0];
  const Value positional = arguments->items()[1];
  const Value keywords = arguments->items()[2];
  EML_TRY(require_argument(type.is<Type>(), "first", "__newobj_ex__", "a class", type));
  EML_TRY(require_argument(positional.is<Tuple>(), "second", "__newobj_ex__", "a tuple", positional));
  EML_TRY(require_argument(keywords.is<Dict>(), "third", "__newobj_ex__", "a dict", keywords));
  if (protocol_ >= 4) {
    EML_TRY(save_part(type, value, "class"));
    EML_TRY(save_part(positional, value, "__new__ arguments"));
    EML_TRY(save_part(keywords, value, "__new__ arguments"));
    emit(Op::NewObjectWithKeywords);
    return Ok{};
  }
  const Ref constructor = EML_TRY(get_attribute(type, EML_NAME("__new__")));
  std::vector<Value> bound{constructor, type};
  bound.insert(bound.end(), items_of(positional).begin(), items_of(positional).end());
  const Ref partial =
      EML_TRY(call_with_keywords(EML_TRY(import_attribute("functools", "partial")), bound, keywords.as<Dict>()));
  EML_TRY(save_part(partial, value, "reconstructor"));
  EML_TRY(save(make_tuple({})));
  emit(Op::Reduce);
  return Ok{};
}

Status Writer::save_stream(Value iterator, Value value, bool as_pairs) {
  size_t index = 0;
  const auto save_one = [&](Value item) -> Status {
    if (!as_pairs) {
      if (!save(item).ok()) return note_failure(value, join_pieces({"item ", index}));
    } else if (item.is<Tuple>() && item.as<Tuple>()->size == 2) {
      EML_TRY(save_member(value, item.as<Tuple>()->items()[0], item.as<Tuple>()->items()[1], false));
    } else {
      return raise(type_error, {"dict items iterator must return 2-tuples"});
    }
    ++index;
    leave_plain_data();
    return poll();
  };
  for (;;) {
    const Ref first = EML_TRY(next_item(iterator));
    if (first->is_exhausted()) return Ok{};
    Ref next = protocol_ == 0 ? exhausted() : EML_TRY(next_item(iterator));
    if (next->is_exhausted()) {
      EML_TRY(save_one(first));
      emit(as_pairs ? Op::SetItem : Op::Append);
      if (protocol_ == 0) continue;
      return Ok{};
    }
    emit(Op::Mark);
    EML_TRY(save_one(first));
    while (!next->is_exhausted()) {
      EML_TRY(save_one(next));
      if (index % kBatch == 0) break;
      next = EML_TRY(next_item(iterator));
    }
    emit(as_pairs ? Op::SetItems : Op::Appends);
    if (next->is_exhausted()) return Ok{};
  }
}

}  // namespace eml::rt::pickle
