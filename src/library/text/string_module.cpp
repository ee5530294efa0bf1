#include "library/library.h"
#include "runtime/core/prelude.h"
#include "runtime/formatting/format_fields.h"

namespace eml::rt {
namespace {

// gap(what) stops a run that needs what only Python has.
Ref gap(const Args& arguments) { return raise_gap({EML_TRY(str_of(arguments[0])).as<Str>()}); }

struct FormatIterator : Object {
  Ref format;
  FormatSpan rest;

  void traverse(Visitor visitor) { visitor(format); }
};

Ref next_piece(Value self) {
  auto* iterator = self.as<FormatIterator>();
  if (iterator->rest.empty()) return exhausted();
  const Text format(iterator->format.get());
  const FormatPiece piece = EML_TRY(take_format_piece(format, iterator->rest));
  const auto part = [&](FormatSpan span) { return piece.has_field ? format.slice(span.start, span.stop) : none(); };
  return make_tuple({format.slice(piece.literal.start, piece.literal.stop), part(piece.name), part(piece.spec),
                     piece.conversion != 0 ? make_character(piece.conversion) : none()});
}

Ref next_access(Value self) {
  auto* iterator = self.as<FormatIterator>();
  if (iterator->rest.empty()) return exhausted();
  const FieldAccess access = EML_TRY(take_field_access(Text(iterator->format.get()), iterator->rest));
  return make_tuple({Value::boolean(access.is_attribute), access.key});
}

constinit Type piece_iterator_type{iterator_spec<FormatIterator>("formatteriterator", next_piece)};
constinit Type access_iterator_type{iterator_spec<FormatIterator>("fieldnameiterator", next_access)};

Ref make_format_iterator(Type& type, Value format) {
  if (!format.is<Str>()) return raise(type_error, {"expected str, got ", type_name(format)});
  auto* iterator = allocate<FormatIterator>(type);
  iterator->format = format;
  iterator->rest = {0, format.as<Str>()->length};
  return Ref::adopt(iterator);
}

Ref split_field_name(const Args& arguments) {
  const Ref accesses = EML_TRY(make_format_iterator(access_iterator_type, arguments[0]));
  const Text name(arguments[0]);
  const FormatSpan head = take_field_head(name, accesses.as<FormatIterator>()->rest);
  const int64_t index = EML_TRY(field_number(name, head));
  return make_tuple({index >= 0 ? make_int(index) : name.slice(head.start, head.stop), accesses});
}

constexpr MethodDef kFunctions[] = {
    of_one("formatter_parser", [](const Args& a) { return make_format_iterator(piece_iterator_type, a[0]); }),
    of_one("formatter_field_name_split", split_field_name),
    of_one("gap", gap),
};

}  // namespace

extern constinit const ModuleDef string_module{"_string", kFunctions};

}  // namespace eml::rt
