// The built-in exception classes.
#include <algorithm>
#include <cerrno>
#include <cstdio>

#include "runtime/core/prelude.h"
#include "runtime/object/exception_fields.h"
#include "runtime/object/exception_groups.h"
#include "runtime/object/object_model.h"
#include "runtime/strings/text.h"

namespace eml::rt {
namespace {

std::array<Ref, FullException::kFields>& fields_of(Value self) { return self.as<FullException>()->fields; }
std::span<const Value> arguments_of(Value self) { return self.as<Exception>()->arguments.as<Tuple>()->span(); }

template <size_t Field>
constexpr PropertyDef field(std::string_view name) {
  return {name, [](Value self) { return or_none(fields_of(self)[Field]); },
          [](Value self, Value value) -> Status {
            fields_of(self)[Field] = value;
            return Ok{};
          }};
}

template <class T>
Ref construct_as(Type* type, const Args& arguments) {
  Ref given = make_tuple({arguments.values, arguments.count});
  auto* exception = allocate<T>(*type);
  exception->arguments = std::move(given);
  return Ref::adopt(exception);
}

// Lets go of the parts in CPython's order, which finalizers show.
template <class T>
void dispose_exception(Object* object) {
  auto* exception = static_cast<T*>(object);
  for (Ref& field : exception->fields) field = Ref();
  for (Ref* part : {&exception->arguments, &exception->traceback, &exception->cause}) *part = Ref();
  exception->~T();
}

void store_arguments(Value self, const Args& arguments) {
  const std::span<const Value> given{arguments.values, arguments.count};
  const std::span<const Value> held = arguments_of(self);
  if (!std::equal(given.begin(), given.end(), held.begin(), held.end())) {
    self.as<Exception>()->arguments = make_tuple(given);
  }
}

Status initialize_exception(Value self, const Args& arguments) {
  EML_TRY(reject_keywords(arguments, type_name(self)));
  store_arguments(self, arguments);
  return Ok{};
}

Ref exception_str(Value self) {
  const Ref arguments = self.as<Exception>()->arguments;
  const auto* tuple = arguments.as<Tuple>();
  if (tuple->size == 0) return make_str("");
  return str_of(tuple->size == 1 ? tuple->items()[0] : arguments.get());
}

Ref exception_repr(Value self) {
  const Ref arguments = self.as<Exception>()->arguments;
  std::string text(short_type_name(type_of(self)));
  if (arguments.as<Tuple>()->size != 1) {
    EML_TRY(append_repr(text, arguments));
    return make_str(text);
  }
  text += '(';
  EML_TRY(append_repr(text, arguments.as<Tuple>()->items()[0]));
  return make_str(text + ")");
}

Status set_arguments(Value self, Value value) {
  if (value.is_absent()) return raise(type_error, {"args may not be deleted"});
  self.as<Exception>()->arguments = EML_TRY(tuple_from(value));
  return Ok{};
}

Status set_link(Ref& link, std::string_view name, Value value) {
  if (value.is_absent()) return raise(type_error, {"__", name, "__ may not be deleted"});
  if (!value.is_none() && !value.is<Exception>()) {
    return raise(type_error, {"exception ", name, " must be None or derive from BaseException"});
  }
  link = value.is_none() ? Value::absent() : value;
  return Ok{};
}

Status set_cause(Value self, Value value) {
  EML_TRY(set_link(self.as<Exception>()->cause, "cause", value));
  self.as<Exception>()->suppress_context = true;
  return Ok{};
}

Status set_traceback(Value self, Value value) {
  if (value.is_absent()) return raise(type_error, {"__traceback__ may not be deleted"});
  if (!value.is_none() && (type_of(value)->is_class || type_name(value) != "traceback")) {
    return raise(type_error, {"__traceback__ must be a traceback or None"});
  }
  self.as<Exception>()->traceback = value.is_none() ? Value::absent() : value;
  return Ok{};
}

Status set_suppress_context(Value self, Value value) {
  if (value.is_absent()) return raise(type_error, {"can't delete numeric/char attribute"});
  if (!value.is_bool()) return raise(type_error, {"attribute value type must be bool"});
  self.as<Exception>()->suppress_context = value.is_true();
  return Ok{};
}

constexpr PropertyDef kBaseProperties[] = {
    {"args", get_member_of<&Exception::arguments>, set_arguments},
    {"__cause__", get_member_of<&Exception::cause>, set_cause},
    {"__context__", get_member_of<&Exception::context>,
     [](Value self, Value value) { return set_link(self.as<Exception>()->context, "context", value); }},
    {"__traceback__", get_member_of<&Exception::traceback>, set_traceback},
    {"__suppress_context__", [](Value self) { return make_bool(self.as<Exception>()->suppress_context); },
     set_suppress_context},
};

// `extra` has the fields that `arguments` do not restore, or is empty.
Ref reduce_exception(Value self, Value arguments, std::initializer_list<std::pair<Str*, Value>> extra = {}) {
  const Ref saved = own_attributes(self);
  for (const auto& [name, value] : extra) {
    if (!value.is_absent()) dict_set_str(saved.as<Dict>(), name, value);
  }
  if (saved.as<Dict>()->size == 0) return make_tuple({type_of(self), arguments});
  return make_tuple({type_of(self), arguments, saved});
}

Ref restore_state(const Args& arguments) {
  if (arguments[1].is_none()) return none();
  if (!arguments[1].is<Dict>()) return raise(type_error, {"state is not a dictionary"});
  size_t position = 0;
  while (const DictEntry* entry = arguments[1].as<Dict>()->next_entry(position)) {
    const Ref name = entry->key;
    EML_TRY(set_attribute(arguments[0], EML_TRY(to_attribute_name(name)), Ref(entry->value)));
  }
  return none();
}

constexpr MethodDef kBaseMethods[] = {
    {"__reduce__",
     [](const Args& arguments) { return reduce_exception(arguments[0], arguments[0].as<Exception>()->arguments); },
     Convention::NoArguments},
    of_one("__setstate__", restore_state),
    {"add_note",
     [](const Args& arguments) -> Ref {
       if (!arguments[1].is<Str>()) return raise_bad_argument("add_note", "argument", "str", arguments[1]);
       EML_TRY(add_note(arguments[0], arguments[1]));
       return none();
     },
     Convention::OneArgument},
    {"with_traceback",
     [](const Args& arguments) -> Ref {
       EML_TRY(set_traceback(arguments[0], arguments[1]));
       return arguments[0];
     },
     Convention::OneArgument},
};

Ref key_error_str(Value self) {
  return arguments_of(self).size() == 1 ? repr_of(Ref(arguments_of(self)[0])) : exception_str(self);
}

Status initialize_stop_iteration(Value self, const Args& arguments) {
  fields_of(self)[kValueField] = arguments.optional(0);
  return initialize_exception(self, arguments);
}

Status initialize_system_exit(Value self, const Args& arguments) {
  EML_TRY(initialize_exception(self, arguments));
  if (arguments.count == 1) fields_of(self)[kValueField] = arguments[0];
  if (arguments.count > 1) fields_of(self)[kValueField] = self.as<Exception>()->arguments;
  return Ok{};
}

// For the classes whose first fields are given by keyword.
template <size_t N>
Status initialize_by_keywords(Value self, const Args& arguments, std::string_view name,
                              const std::string_view (&keywords)[N]) {
  store_arguments(self, arguments);
  const auto values = EML_TRY(parse_arguments(keywords_only(arguments), {name, 0, 0}, keywords));
  std::copy(values.begin(), values.end(), fields_of(self).begin());
  return Ok{};
}

Status initialize_name_error(Value self, const Args& arguments) {
  return initialize_by_keywords(self, arguments, "NameError", {"name"});
}
Status initialize_attribute_error(Value self, const Args& arguments) {
  return initialize_by_keywords(self, arguments, "AttributeError", {"name", "obj"});
}

// `obj` is left out, as it often cannot be pickled.
Ref reduce_attribute_error(const Args& arguments) {
  const Value given = arguments[0].as<Exception>()->arguments;
  return reduce_exception(arguments[0], given,
                          {{EML_NAME("name"), fields_of(arguments[0])[kNameField]}, {EML_NAME("args"), given}});
}

constexpr MethodDef kAttributeErrorMethods[] = {
    {"__reduce__", reduce_attribute_error, Convention::NoArguments},
    {"__getstate__",
     [](const Args& arguments) -> Ref { return EML_TRY(reduce_attribute_error(arguments)).as<Tuple>()->items()[2]; },
     Convention::NoArguments},
};

constexpr size_t kImportMessage = 3;
Status initialize_import_error(Value self, const Args& arguments) {
  fields_of(self)[kImportMessage] = arguments.count == 1 ? arguments[0] : Value::absent();
  return initialize_by_keywords(self, arguments, "ImportError", {"name", "path", "name_from"});
}
Ref import_error_str(Value self) {
  const Ref& message = fields_of(self)[kImportMessage];
  return message->is_exactly<Str>() ? message : exception_str(self);
}

Ref reduce_import_error(const Args& arguments) {
  const auto& fields = fields_of(arguments[0]);
  return reduce_exception(
      arguments[0], arguments[0].as<Exception>()->arguments,
      {{EML_NAME("name"), fields[kNameField]}, {EML_NAME("path"), fields[1]}, {EML_NAME("name_from"), fields[2]}});
}
constexpr MethodDef kImportErrorMethods[] = {{"__reduce__", reduce_import_error, Convention::NoArguments}};

enum OsField : uint8_t { ErrorNumber, Reason, Filename, SecondFilename, Written };
Type* os_error_class(int64_t error_number);

Status store_os_fields(Value self, const Args& arguments) {
  EML_TRY(reject_keywords(arguments, type_name(self)));
  Args kept = arguments;
  if (arguments.count >= 2 && arguments.count <= 5) {
    fields_of(self)[ErrorNumber] = arguments[0];
    fields_of(self)[Reason] = arguments[1];
    const Value third = arguments.optional(2);
    if (!is_absent_or_none(third) && type_of(self) == os_error_class(EAGAIN) && (has_index(third) || is_float(third))) {
      fields_of(self)[Written] = make_int(EML_TRY(to_offset(third, &value_error)));
    } else if (!is_absent_or_none(third)) {
      fields_of(self)[Filename] = third;
      if (!is_absent_or_none(arguments.optional(4))) fields_of(self)[SecondFilename] = arguments[4];
      kept.count = 2;
    }
  }
  store_arguments(self, kept);
  return Ok{};
}

Ref construct_os_error(Type* type, const Args& arguments);
Status initialize_os_error(Value self, const Args& arguments);

// A subclass with an `__init__` and no `__new__` may take other arguments, so its fields wait for `__init__`.
bool fills_fields_late(const Type* type) {
  return type->spec.initialize != initialize_os_error && type->spec.construct == construct_os_error;
}

Ref construct_os_error(Type* type, const Args& arguments) {
  if (fills_fields_late(type)) return construct_exception(type, {});
  if (type == &os_error && arguments.count >= 2 && arguments.count <= 5 && is_int(arguments[0])) {
    type = os_error_class(EML_TRY(to_offset(arguments[0], nullptr)));
  }
  Ref self = construct_exception(type, {});
  EML_TRY(store_os_fields(self, arguments));
  return self;
}

Status initialize_os_error(Value self, const Args& arguments) {
  return fills_fields_late(type_of(self)) ? store_os_fields(self, arguments) : Ok{};
}

Ref reduce_os_error(const Args& arguments) {
  const auto& fields = fields_of(arguments[0]);
  const std::span<const Value> given = arguments_of(arguments[0]);
  if (given.size() != 2 || !fields[Filename]) return reduce_exception(arguments[0], make_tuple(given));
  if (!fields[SecondFilename])
    return reduce_exception(arguments[0], make_tuple({given[0], given[1], fields[Filename]}));
  return reduce_exception(arguments[0],
                          make_tuple({given[0], given[1], fields[Filename], Value::none(), fields[SecondFilename]}));
}
constexpr MethodDef kOsErrorMethods[] = {{"__reduce__", reduce_os_error, Convention::NoArguments}};

Ref get_written(Value self) {
  return fields_of(self)[Written] ? fields_of(self)[Written] : raise(attribute_error, {"characters_written"});
}

Status set_written(Value self, Value value) {
  if (value.is_absent()) EML_TRY(get_written(self));
  fields_of(self)[Written] = value.is_absent() ? Ref() : make_int(EML_TRY(to_offset(value, &value_error)));
  return Ok{};
}

Ref os_error_str(Value self) {
  const auto fields = fields_of(self);
  if (!fields[Filename] && (!fields[ErrorNumber] || !fields[Reason])) return exception_str(self);
  const Ref number = EML_TRY(str_of(or_none(fields[ErrorNumber])));
  const Ref reason = EML_TRY(str_of(or_none(fields[Reason])));
  std::string text = join_pieces({"[Errno ", number.as<Str>(), "] ", reason.as<Str>()});
  if (fields[Filename]) EML_TRY(append_repr(text += ": ", fields[Filename]));
  if (fields[Filename] && fields[SecondFilename]) EML_TRY(append_repr(text += " -> ", fields[SecondFilename]));
  return make_str(text);
}

enum UnicodeField : uint8_t { Encoding, Subject, Start, End, Explanation };

Status initialize_unicode_error(Value self, const Args& arguments) {
  EML_TRY(initialize_exception(self, arguments));
  const bool decodes = is_instance(self, unicode_decode_error);
  const size_t first = decodes || is_instance(self, unicode_encode_error) ? Encoding : Subject;
  if (arguments.count != FullException::kFields - first) {
    return raise(type_error, {"function takes exactly ", FullException::kFields - first, " arguments (",
                              arguments.count, " given)"});
  }
  for (size_t i = 0; i < arguments.count; ++i) {
    const size_t position = first + i;
    Ref value = arguments[i];
    if (position == Start || position == End) {
      value = make_int(EML_TRY(to_int64(value)));
    } else if (!value->is<Str>() && !(decodes && position == Subject)) {
      return raise(type_error,
                   {"argument ", i + 1, " must be str, not ", value->is_none() ? "None" : type_name(value)});
    }
    fields_of(self)[position] = value;
  }
  if (decodes && !arguments[Subject].is<Bytes>()) {
    if (!is_bytearray(arguments[Subject])) {
      return raise(type_error, {"a bytes-like object is required, not '", type_name(arguments[Subject]), "'"});
    }
    fields_of(self)[Subject] = make_bytes(Text(arguments[Subject]).bytes());
  }
  return Ok{};
}

std::string describe_unit(Value subject, size_t position) {
  char text[32];
  if (subject.is<Bytes>()) {
    std::snprintf(text, sizeof text, "byte 0x%02x", subject.as<Bytes>()->data()[position]);
  } else {
    const unsigned code = subject.as<Str>()->at(position);
    std::snprintf(text, sizeof text,
                  code <= 0xFF     ? "character '\\x%02x'"
                  : code <= 0xFFFF ? "character '\\u%04x'"
                                   : "character '\\U%08x'",
                  code);
  }
  return text;
}

Ref unicode_error_str(Value self) {
  const auto fields = fields_of(self);
  const Value subject = fields[Subject];
  if (subject.is_absent()) return make_str("");
  if (const bool decodes = is_instance(self, unicode_decode_error);
      decodes ? !subject.is<Bytes>() : !subject.is<Str>()) {
    return raise(type_error, {"UnicodeError 'object' attribute must be a ", decodes ? "bytes" : "string"});
  }
  const int64_t start = fields[Start] ? EML_TRY(to_int64(fields[Start])) : 0;
  const int64_t end = fields[End] ? EML_TRY(to_int64(fields[End])) : 0;
  const Ref explanation = EML_TRY(str_of(or_none(fields[Explanation])));
  std::string action = "can't translate ";
  if (subject.is<Bytes>() || is_instance(self, unicode_encode_error)) {
    const Ref encoding = EML_TRY(str_of(or_none(fields[Encoding])));
    action = join_pieces({"'", encoding.as<Str>(), "' codec can't ", subject.is<Bytes>() ? "decode " : "encode "});
  }
  if (start >= 0 && start < EML_TRY(text_length(subject)) && end == start + 1) {
    return make_str(
        join_pieces({action, describe_unit(subject, start), " in position ", start, ": ", explanation.as<Str>()}));
  }
  return make_str(join_pieces({action, subject.is<Bytes>() ? "bytes" : "characters", " in position ", start, "-",
                               end - (end > INT64_MIN ? 1 : 0), ": ", explanation.as<Str>()}));
}

template <size_t Field>
constexpr PropertyDef position_field(std::string_view name) {
  return {name, [](Value self) { return fields_of(self)[Field] ? fields_of(self)[Field] : Ref(Value::small(0)); },
          [](Value self, Value value) -> Status {
            if (value.is_absent()) return raise(type_error, {"can't delete numeric/char attribute"});
            if (!is_int(value)) return raise(type_error, {"an integer is required"});
            fields_of(self)[Field] = make_int(EML_TRY(to_int64(value)));
            return Ok{};
          }};
}

enum SyntaxField : uint8_t { Message, SourceFile, Line, Offset, SourceText };

struct SyntaxException : FullException {
  Ref end_line;
  Ref end_offset;
  Ref metadata;
  Ref prints_location;

  void traverse(Visitor visitor) {
    FullException::traverse(visitor);
    for (Ref* part : {&end_line, &end_offset, &metadata, &prints_location}) visitor(*part);
  }
};

Status initialize_syntax_error(Value self, const Args& arguments) {
  EML_TRY(initialize_exception(self, arguments));
  if (arguments.count != 0) fields_of(self)[Message] = arguments[0];
  if (arguments.count != 2) return Ok{};
  const Ref details = EML_TRY(tuple_from(arguments[1]));
  const Args location{details.as<Tuple>()->items(), details.as<Tuple>()->size};
  if (location.count < 4 || location.count > 7) {
    return raise(type_error, {"function takes at ", location.count < 4 ? "least 4" : "most 7", " arguments (",
                              location.count, " given)"});
  }
  std::copy_n(location.values, 4, fields_of(self).begin() + SourceFile);
  auto* error = self.as<SyntaxException>();
  error->end_line = location.optional(4);
  error->end_offset = location.optional(5);
  error->metadata = location.optional(6);
  if (location.count == 5) return raise(type_error, {"end_offset must be provided when end_lineno is provided"});
  return Ok{};
}

Ref syntax_error_str(Value self) {
  const auto fields = fields_of(self);
  Ref message = EML_TRY(str_of(or_none(fields[Message])));
  std::string place = fields[SourceFile]->is<Str>() ? to_utf8(fields[SourceFile].as<Str>()) : "";
  place.erase(0, place.rfind('/') + 1);
  if (fields[Line]->is_small()) {
    place += join_pieces({fields[SourceFile]->is<Str>() ? ", " : "", "line ", fields[Line]->as_small()});
  } else if (!fields[SourceFile]->is<Str>()) {
    return message;
  }
  return make_str(join_pieces({message.as<Str>(), " (", place, ")"}));
}

template <auto Member>
constexpr PropertyDef member_field(std::string_view name) {
  return {name, get_member_of<Member>, set_member_of<Member>};
}

constexpr PropertyDef kStopIterationProperties[] = {field<kValueField>("value")};
constexpr PropertyDef kSystemExitProperties[] = {field<kValueField>("code")};
constexpr PropertyDef kNameErrorProperties[] = {field<kNameField>("name")};
constexpr PropertyDef kAttributeErrorProperties[] = {field<kNameField>("name"), field<kObjectField>("obj")};
constexpr PropertyDef kImportErrorProperties[] = {field<kNameField>("name"), field<1>("path"), field<2>("name_from"),
                                                  field<kImportMessage>("msg")};
constexpr PropertyDef kOsErrorProperties[] = {field<ErrorNumber>("errno"),
                                              field<Reason>("strerror"),
                                              field<Filename>("filename"),
                                              field<SecondFilename>("filename2"),
                                              {"characters_written", get_written, set_written}};
constexpr PropertyDef kUnicodeProperties[] = {field<Encoding>("encoding"), field<Subject>("object"),
                                              position_field<Start>("start"), position_field<End>("end"),
                                              field<Explanation>("reason")};
constexpr PropertyDef kSyntaxErrorProperties[] = {
    field<Message>("msg"),
    field<SourceFile>("filename"),
    field<Line>("lineno"),
    field<Offset>("offset"),
    field<SourceText>("text"),
    member_field<&SyntaxException::end_line>("end_lineno"),
    member_field<&SyntaxException::end_offset>("end_offset"),
    member_field<&SyntaxException::prints_location>("print_file_and_line"),
    member_field<&SyntaxException::metadata>("_metadata")};

// What a group of related classes does differently from BaseException.
struct Family {
  decltype(TypeSpec::properties) properties = table_of<kBaseProperties>;
  decltype(TypeSpec::initialize) initialize = initialize_exception;
  decltype(TypeSpec::str) str = exception_str;
  decltype(TypeSpec::methods) methods = table_of<kBaseMethods>;
  decltype(TypeSpec::construct) construct = construct_exception;
  decltype(TypeSpec::repr) repr = exception_repr;
  decltype(TypeSpec::dispose) dispose = dispose_exception<FullException>;
  decltype(TypeSpec::traverse) traverse = traverse_as<FullException>;
};

constexpr Family kOsFamily{table_of<kOsErrorProperties>, initialize_os_error, os_error_str, table_of<kOsErrorMethods>,
                           construct_os_error};
constexpr Family kNameFamily{table_of<kNameErrorProperties>, initialize_name_error};
constexpr Family kImportFamily{table_of<kImportErrorProperties>, initialize_import_error, import_error_str,
                               table_of<kImportErrorMethods>};
constexpr Family kUnicodeFamily{table_of<kUnicodeProperties>, initialize_unicode_error, unicode_error_str};
constexpr Family kSyntaxFamily{table_of<kSyntaxErrorProperties>,
                               initialize_syntax_error,
                               syntax_error_str,
                               table_of<kBaseMethods>,
                               construct_as<SyntaxException>,
                               exception_repr,
                               dispose_exception<SyntaxException>,
                               traverse_as<SyntaxException>};
constexpr Family kAttributeFamily{table_of<kAttributeErrorProperties>, initialize_attribute_error, exception_str,
                                  table_of<kAttributeErrorMethods>};
constexpr Family kGroupFamily{group_properties, initialize_exception, group_str,
                              group_methods,    construct_group,      group_repr};

constexpr TypeSpec error_spec(std::string_view name, Type* base, const Family& family = {}) {
  return {.name = name,
          .base = base,
          .kind = Kind::Exception,
          .subclassable = true,
          .methods = family.methods,
          .properties = family.properties,
          .dispose = family.dispose,
          .traverse = family.traverse,
          .construct = family.construct,
          .initialize = family.initialize,
          .repr = family.repr,
          .str = family.str,
          .has_dict = true};
}

}  // namespace

// Each row is a variable, the class's name, its base and its family.
#define EML_EXCEPTIONS(X)                                                                                              \
  X(base_exception, "BaseException", nullptr, {})                                                                      \
  X(exception_type, "Exception", &base_exception, {})                                                                  \
  X(arithmetic_error, "ArithmeticError", &exception_type, {})                                                          \
  X(floating_point_error, "FloatingPointError", &arithmetic_error, {})                                                 \
  X(overflow_error, "OverflowError", &arithmetic_error, {})                                                            \
  X(zero_division_error, "ZeroDivisionError", &arithmetic_error, {})                                                   \
  X(assertion_error, "AssertionError", &exception_type, {})                                                            \
  X(attribute_error, "AttributeError", &exception_type, kAttributeFamily)                                              \
  X(buffer_error, "BufferError", &exception_type, {})                                                                  \
  X(eof_error, "EOFError", &exception_type, {})                                                                        \
  X(import_error, "ImportError", &exception_type, kImportFamily)                                                       \
  X(module_not_found_error, "ModuleNotFoundError", &import_error, kImportFamily)                                       \
  X(lookup_error, "LookupError", &exception_type, {})                                                                  \
  X(index_error, "IndexError", &lookup_error, {})                                                                      \
  X(key_error, "KeyError", &lookup_error, {.str = key_error_str})                                                      \
  X(memory_error, "MemoryError", &exception_type, {})                                                                  \
  X(name_error, "NameError", &exception_type, kNameFamily)                                                             \
  X(unbound_local_error, "UnboundLocalError", &name_error, kNameFamily)                                                \
  X(os_error, "OSError", &exception_type, kOsFamily)                                                                   \
  X(blocking_io_error, "BlockingIOError", &os_error, kOsFamily)                                                        \
  X(child_process_error, "ChildProcessError", &os_error, kOsFamily)                                                    \
  X(connection_error, "ConnectionError", &os_error, kOsFamily)                                                         \
  X(broken_pipe_error, "BrokenPipeError", &connection_error, kOsFamily)                                                \
  X(connection_aborted_error, "ConnectionAbortedError", &connection_error, kOsFamily)                                  \
  X(connection_refused_error, "ConnectionRefusedError", &connection_error, kOsFamily)                                  \
  X(connection_reset_error, "ConnectionResetError", &connection_error, kOsFamily)                                      \
  X(file_exists_error, "FileExistsError", &os_error, kOsFamily)                                                        \
  X(file_not_found_error, "FileNotFoundError", &os_error, kOsFamily)                                                   \
  X(interrupted_error, "InterruptedError", &os_error, kOsFamily)                                                       \
  X(is_a_directory_error, "IsADirectoryError", &os_error, kOsFamily)                                                   \
  X(not_a_directory_error, "NotADirectoryError", &os_error, kOsFamily)                                                 \
  X(permission_error, "PermissionError", &os_error, kOsFamily)                                                         \
  X(process_lookup_error, "ProcessLookupError", &os_error, kOsFamily)                                                  \
  X(timeout_error, "TimeoutError", &os_error, kOsFamily)                                                               \
  X(reference_error, "ReferenceError", &exception_type, {})                                                            \
  X(runtime_error, "RuntimeError", &exception_type, {})                                                                \
  X(not_implemented_error, "NotImplementedError", &runtime_error, {})                                                  \
  X(python_finalization_error, "PythonFinalizationError", &runtime_error, {})                                          \
  X(recursion_error, "RecursionError", &runtime_error, {})                                                             \
  X(stop_async_iteration, "StopAsyncIteration", &exception_type, {})                                                   \
  X(stop_iteration, "StopIteration", &exception_type, {table_of<kStopIterationProperties>, initialize_stop_iteration}) \
  X(syntax_error, "SyntaxError", &exception_type, kSyntaxFamily)                                                       \
  X(indentation_error, "IndentationError", &syntax_error, kSyntaxFamily)                                               \
  X(tab_error, "TabError", &indentation_error, kSyntaxFamily)                                                          \
  X(incomplete_input_error, "_IncompleteInputError", &syntax_error, kSyntaxFamily)                                     \
  X(system_error, "SystemError", &exception_type, {})                                                                  \
  X(type_error, "TypeError", &exception_type, {})                                                                      \
  X(value_error, "ValueError", &exception_type, {})                                                                    \
  X(unicode_error, "UnicodeError", &value_error, {})                                                                   \
  X(unicode_decode_error, "UnicodeDecodeError", &unicode_error, kUnicodeFamily)                                        \
  X(unicode_encode_error, "UnicodeEncodeError", &unicode_error, kUnicodeFamily)                                        \
  X(unicode_translate_error, "UnicodeTranslateError", &unicode_error, kUnicodeFamily)                                  \
  X(warning_type, "Warning", &exception_type, {})                                                                      \
  X(bytes_warning, "BytesWarning", &warning_type, {})                                                                  \
  X(deprecation_warning, "DeprecationWarning", &warning_type, {})                                                      \
  X(encoding_warning, "EncodingWarning", &warning_type, {})                                                            \
  X(future_warning, "FutureWarning", &warning_type, {})                                                                \
  X(import_warning, "ImportWarning", &warning_type, {})                                                                \
  X(pending_deprecation_warning, "PendingDeprecationWarning", &warning_type, {})                                       \
  X(resource_warning, "ResourceWarning", &warning_type, {})                                                            \
  X(runtime_warning, "RuntimeWarning", &warning_type, {})                                                              \
  X(syntax_warning, "SyntaxWarning", &warning_type, {})                                                                \
  X(unicode_warning, "UnicodeWarning", &warning_type, {})                                                              \
  X(user_warning, "UserWarning", &warning_type, {})                                                                    \
  X(base_exception_group, "BaseExceptionGroup", &base_exception, kGroupFamily)                                         \
  X(generator_exit, "GeneratorExit", &base_exception, {})                                                              \
  X(keyboard_interrupt, "KeyboardInterrupt", &base_exception, {})                                                      \
  X(system_exit, "SystemExit", &base_exception, {table_of<kSystemExitProperties>, initialize_system_exit})

#define EML_DEFINE_EXCEPTION(variable, name, base, ...) constinit Type variable{error_spec(name, base, __VA_ARGS__)};
EML_EXCEPTIONS(EML_DEFINE_EXCEPTION)

constinit Type native_gap{error_spec("NativeGap", nullptr)};
constinit Type step_limit_exceeded{error_spec("StepLimitExceeded", nullptr)};

namespace {

#define EML_LIST_EXCEPTION(variable, ...) &variable,
constexpr Type* kExceptionTypes[] = {EML_EXCEPTIONS(EML_LIST_EXCEPTION)};

Type* os_error_class(int64_t error_number) {
  switch (error_number) {
    case EAGAIN:
    case EALREADY:
    case EINPROGRESS: return &blocking_io_error;
    case EPIPE:
    case ESHUTDOWN: return &broken_pipe_error;
    case ECHILD: return &child_process_error;
    case ECONNABORTED: return &connection_aborted_error;
    case ECONNREFUSED: return &connection_refused_error;
    case ECONNRESET: return &connection_reset_error;
    case EEXIST: return &file_exists_error;
    case ENOENT: return &file_not_found_error;
    case EISDIR: return &is_a_directory_error;
    case ENOTDIR: return &not_a_directory_error;
    case EINTR: return &interrupted_error;
    case EACCES:
    case EPERM: return &permission_error;
    case ESRCH: return &process_lookup_error;
    case ETIMEDOUT: return &timeout_error;
    default: return &os_error;
  }
}

}  // namespace

Ref construct_exception(Type* type, const Args& arguments) { return construct_as<FullException>(type, arguments); }

std::span<Type* const> builtin_exception_types() { return kExceptionTypes; }

Type* find_exception_type(std::string_view name) {
  if (name == "ExceptionGroup") return exception_group_type();
  if (name == "IOError" || name == "EnvironmentError") return &os_error;
  for (Type* type : kExceptionTypes) {
    if (type->spec.name == name) return type;
  }
  return nullptr;
}

Status add_note(Value exception, Value note) {
  Ref notes = EML_TRY(find_attribute(exception, EML_NAME("__notes__")));
  if (notes->is_exhausted()) {
    notes = make_list();
    EML_TRY(set_attribute(exception, EML_NAME("__notes__"), notes));
  }
  if (!notes->is<List>()) return raise(type_error, {"Cannot add note: __notes__ is not a list"});
  list_append(notes.as<List>(), note);
  return Ok{};
}

}  // namespace eml::rt
