// _tokenize: the iterator under the `tokenize` module.
#include <memory>

#include "base/text.h"
#include "library/library.h"
#include "runtime/core/prelude.h"
#include "syntax/python/scanner.h"

namespace eml::rt {
namespace {

struct TokenIterator : Object {
  Ref read_line;
  Ref encoding;  // empty if the lines are str
  std::unique_ptr<PythonScanner> scanner;
  bool has_extra_tokens = false;
  bool is_running = false;
  bool is_done = false;
  // The tokens of a line share its text, and each one's column is counted from the one before.
  Ref lines;
  eml::Range lines_range;
  uint32_t counted_to = 0;
  int64_t counted = 0;

  void traverse(Visitor visitor) { visitor(read_line); }
};

Ref construct_iterator(Type* type, const Args& arguments) {
  const auto [read_line, extra_tokens, encoding] =
      EML_TRY(parse_arguments(arguments, {"tokenizeriter", 2, 1}, {"", "extra_tokens", "encoding"}));
  if (!encoding.is_absent() && !encoding.is<Str>()) {
    return raise_bad_argument("tokenizeriter", "argument 'encoding'", "str", encoding);
  }
  Ref result = Ref::adopt(allocate<TokenIterator>(*type));
  auto* iterator = result.as<TokenIterator>();
  iterator->read_line = read_line;
  iterator->encoding = encoding;
  iterator->has_extra_tokens = EML_TRY(is_truthy(extra_tokens));
  iterator->scanner = std::make_unique<PythonScanner>(iterator->has_extra_tokens);
  return result;
}

// Appends nothing at the end.
Status append_line(const TokenIterator* iterator, std::string& out) {
  Ref line = call(iterator->read_line, {});
  if (!line) return catch_exception(stop_iteration) ? Status(Ok{}) : Failure{};
  if (iterator->encoding) {
    if (!line->is<Bytes>()) return raise(type_error, {"readline() returned a non-bytes object"});
    line = EML_TRY(call(&str_type, {line, iterator->encoding, EML_NAME("replace")}));
  }
  if (!line->is<Str>()) return raise(type_error, {"readline() returned a non-string object"});
  append_utf8(out, line.as<Str>());
  return Ok{};
}

int64_t column_of(TokenIterator* iterator, uint32_t line, uint32_t offset) {
  const uint32_t start = iterator->scanner->rest_from(line).begin;
  if (iterator->counted_to <= start || iterator->counted_to > offset) {
    iterator->counted_to = start;
    iterator->counted = 0;
  }
  iterator->counted += count_characters(iterator->scanner->text({iterator->counted_to, offset}));
  iterator->counted_to = offset;
  return iterator->counted;
}

Failure raise_scan_fault(const PythonScanner& scanner) {
  const ScanFault& fault = scanner.fault();
  const uint32_t line = scanner.line_of(fault.fault.range.begin);
  const eml::Range rest = scanner.rest_from(line);
  const auto offset_of = [&](uint32_t place) {
    return Value::small(count_characters(scanner.text({rest.begin, place})) + 1);
  };
  const std::string_view text = scanner.text(rest);
  const bool is_token = fault.cause == ScanFault::Cause::Token;
  const bool is_before_line = (fault.cause == ScanFault::Cause::EndOfText && scanner.open_bracket()) ||
                              text.find('\0') != std::string_view::npos;
  const Value start = is_before_line ? Value::small(0)
                      : is_token     ? offset_of(fault.fault.range.begin)
                                     : offset_of(rest.end - (text.ends_with('\n') ? 1 : 0));
  const Ref place = make_tuple(
      {EML_NAME("<string>"), Value::small(line), start, make_str(text.substr(0, text.find('\n'))),
       is_token ? Value::small(line) : Value::none(), is_token ? offset_of(fault.fault.range.end) : Value::none()});
  Ref error = call(find_exception_type(fault.fault.class_name()), {make_str(fault.fault.message), place});
  return error ? raise_instance(std::move(error)) : Failure{};
}

Ref make_token(ScannedType type, Value text, int64_t line, int64_t column, int64_t end_line, int64_t end_column,
               Value lines) {
  return make_tuple({Value::small(static_cast<int>(type)), text, make_tuple({Value::small(line), Value::small(column)}),
                     make_tuple({Value::small(end_line), Value::small(end_column)}), lines});
}

Ref describe(TokenIterator* iterator, Scanned token) {
  const PythonScanner& scanner = *iterator->scanner;
  const Value empty = EML_NAME("");
  const uint32_t last_line = scanner.line_count();
  if (scanner.is_at_end() && (token.type == ScannedType::End || token.type == ScannedType::Dedent)) {
    if (!iterator->has_extra_tokens) return make_token(token.type, empty, last_line, -1, last_line, -1, empty);
    return make_token(token.type, empty, last_line + 1, 0, last_line + 1, 0, empty);
  }
  const uint32_t line = scanner.line_of(token.range.begin);
  if (!iterator->lines || iterator->lines_range != scanner.rest_from(line)) {
    iterator->lines_range = scanner.rest_from(line);
    iterator->lines = make_str(scanner.text(iterator->lines_range));
  }
  bool has_text = true;
  if (iterator->has_extra_tokens) {
    if (token.type > ScannedType::Dedent && token.type < ScannedType::Operator) token.type = ScannedType::Operator;
    const bool ends_line = token.type == ScannedType::Newline || token.type == ScannedType::BlankLine;
    has_text = !ends_line || !scanner.has_added_line_break();
  } else if (token.type == ScannedType::Indent || token.type == ScannedType::Dedent) {
    return make_token(token.type, empty, line, -1, line, -1, iterator->lines);
  } else if (token.type == ScannedType::Newline) {
    --token.range.end;
  }
  const int64_t column = column_of(iterator, line, token.range.begin);
  const int64_t end_column = column_of(iterator, last_line, token.range.end);
  return make_token(token.type, has_text ? make_str(scanner.text(token.range)) : Ref(empty), line, column, last_line,
                    end_column, iterator->lines);
}

Ref next_token(Value self) {
  auto* iterator = self.as<TokenIterator>();
  if (iterator->is_running) return raise(runtime_error, {"the tokenizer is already reading a line"});
  if (iterator->is_done) return exhausted();
  bool has_failed = false;
  iterator->is_running = true;
  const std::optional<Scanned> token = iterator->scanner->next([&](std::string& out) {
    has_failed = !append_line(iterator, out).ok();
    return !has_failed;
  });
  iterator->is_running = false;
  iterator->is_done = has_failed || !token || token->type == ScannedType::End;
  if (has_failed) return Failure{};
  return token ? describe(iterator, *token) : raise_scan_fault(*iterator->scanner);
}

constinit Type token_iterator_type{[] {
  TypeSpec spec = iterator_spec<TokenIterator>("_tokenize.TokenizerIter", next_token, construct_iterator);
  spec.subclassable = false;
  return spec;
}()};

Status populate(Module* module) {
  add_type_to_module(module, token_iterator_type);
  return Ok{};
}

}  // namespace

extern constinit const ModuleDef tokenize_module{"_tokenize", {}, populate};

}  // namespace eml::rt
