// Raising and catching exceptions.
#include <cstring>

#include "runtime/core/prelude.h"
#include "runtime/object/exception_fields.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

bool is_exception_class(Value value) { return value.is<Type>() && is_subtype(value.as<Type>(), &base_exception); }

Failure raise_call(Type& type, std::initializer_list<Value> arguments) {
  // Not by call(), whose check of the depth would refuse the RecursionError too.
  return raise_instance(EML_TRY(type_type.spec.call(&type, Args{arguments.begin(), arguments.size()})));
}

Failure raise_named(Type& type, const std::string& message, Str* name, Value object) {
  const Ref text = make_str(message);
  Ref exception = construct_exception(&type, {std::array{text.get()}.data(), 1});
  exception.as<FullException>()->fields[kNameField] = name;
  exception.as<FullException>()->fields[kObjectField] = object;
  return raise_instance(std::move(exception));
}

}  // namespace

void set_context(Exception* exception, Value handled) {
  if (handled.is_absent() || handled == Value(exception)) return;
  auto* link = handled.as<Exception>();
  // A program can assign a loop of its own, which the slower walker detects.
  auto* slow = link;
  for (bool advance = false; link->context; advance = !advance) {
    if (link->context.as<Exception>() == exception) {
      link->context = Ref();
      break;
    }
    link = link->context.as<Exception>();
    if (link == slow) break;
    if (advance) slow = slow->context.as<Exception>();
  }
  exception->context = handled;
}

std::string join_pieces(std::initializer_list<Piece> pieces) {
  constexpr size_t kGuess = 20;
  size_t size = 0;
  for (const Piece& piece : pieces)
    size += piece.string != nullptr ? piece.string->length : piece.is_number ? kGuess : piece.text.size();
  std::string text;
  text.reserve(size);
  for (const Piece& piece : pieces) {
    if (piece.is_number) {
      text += std::to_string(piece.number);
    } else if (piece.string != nullptr) {
      append_utf8(text, piece.string);
    } else {
      text += piece.text;
    }
  }
  return text;
}

Failure raise(Type& type, std::initializer_list<Piece> message) {
  return raise_call(type, {make_str(join_pieces(message))});
}

Failure raise_with(Type& type, Value argument) {
  return argument.is_absent() ? raise_call(type, {}) : raise_call(type, {argument});
}

Failure raise_instance(Ref exception) {
  // A program can give csv.Error and its like a __new__ that returns anything.
  if (!exception->is<Exception>()) return raise(type_error, {"exceptions must derive from BaseException"});
  set_context(exception.as<Exception>(), handled_exception());
  return restore_exception(std::move(exception));
}

Failure raise_os_error(int error_number, Value filename) {
  const Ref reason = make_str(std::strerror(error_number));
  if (filename.is_absent()) return raise_call(os_error, {Value::small(error_number), reason});
  return raise_call(os_error, {Value::small(error_number), reason, filename});
}

Failure raise_gap(std::initializer_list<Piece> what) {
  return raise(native_gap, {join_pieces(what), " is not available natively"});
}

Failure raise_key_error(Value key) { return raise_with(key_error, key); }

Failure raise_name_error(Type& type, Str* name, std::initializer_list<Piece> message) {
  // A local variable that is unbound is not misspelt, so it gets no name for a suggestion.
  if (&type == &unbound_local_error) return raise(type, message);
  return raise_named(type, join_pieces(message), name, Value::absent());
}

Failure raise_attribute_error(Value object, Str* name, const std::string& message) {
  return raise_named(attribute_error, message, name, object);
}

void note_missing_attribute(Value object, Str* name) {
  if (!is_instance(state.exception, attribute_error)) return;
  auto& fields = state.exception.as<FullException>()->fields;
  if (fields[kNameField] || fields[kObjectField]) return;
  fields[kNameField] = name;
  fields[kObjectField] = object;
}

Failure raise_unicode_error(Type& type, std::string_view encoding, Value object, int64_t start, int64_t end,
                            std::string_view reason) {
  return raise_call(type, {make_str(encoding), object, make_int(start), make_int(end), make_str(reason)});
}

Failure add_note_to_pending(std::initializer_list<Piece> note) {
  if (is_fatal(state.exception)) return {};
  Ref exception = take_exception();
  EML_TRY(add_note(exception, make_str(join_pieces(note))));
  return restore_exception(std::move(exception));
}

Ref exception_from(Value value, std::string_view role) {
  if (value.is<Exception>()) return value;
  if (!is_exception_class(value)) return raise(type_error, {role, " must derive from BaseException"});
  Ref instance = EML_TRY(call(value, {}));
  if (instance->is<Exception>()) return instance;
  return raise(type_error, {"calling <class '", full_type_name(value.as<Type>()),
                            "'> should have returned an instance of BaseException, not <class '",
                            full_type_name(type_of(instance)), "'>"});
}

Result<bool> exception_matches(Value exception, Value pattern) {
  const std::span<const Value> classes = pattern.is<Tuple>() ? pattern.as<Tuple>()->span() : std::span(&pattern, 1);
  bool matches = false;
  for (const Value candidate : classes) {
    if (!is_exception_class(candidate)) {
      return raise(type_error, {"catching classes that do not inherit from BaseException is not allowed"});
    }
    matches = matches || is_instance(exception, *candidate.as<Type>());
  }
  return matches;
}

Value stop_iteration_value(Value exception) { return or_none(exception.as<FullException>()->fields[kValueField]); }

Value handled_exception() {
  for (const HandledException* link = state.handled; link != nullptr; link = link->outer) {
    if (!link->exception.is_absent()) return link->exception;
  }
  return Value::absent();
}

bool catch_exception(const Type& type) {
  if (state.exception.is_absent() || !is_instance(state.exception, type)) return false;
  take_exception();
  return true;
}

}  // namespace eml::rt
