#pragma once

#include <optional>
#include <string>

#include "runtime/core/prelude.h"

struct XML_ParserStruct;

// What the parsers of `pyexpat` and `_elementtree` share.
namespace eml::rt::xml {

// An object that owns one of libexpat's parsers, and is the data of its callbacks.
struct Session : Object {
  XML_ParserStruct* expat = nullptr;
  Ref parent;  // which must outlive the parser of an external entity
  bool is_parsing = false;
  bool has_failed = false;  // a callback has raised, and its exception is pending

  Session() = default;
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  // Takes over `created`, which is null if memory ran out.
  void adopt(XML_ParserStruct* created);
  // False if the document is malformed.
  Result<bool> feed(std::string_view bytes, bool is_final);
  // A str is read as it is, whatever encoding it declares.
  Result<bool> feed(Value data, bool is_final);
  // False if this libexpat never defers.
  bool set_reparse_deferral(bool is_enabled) const;
  // An instance of `error_class` with the reason and the current place as its message, and with `code` set.
  Ref make_error(Value error_class, int code, std::string_view reason = {}) const;
  Ref line() const;
  Ref column() const;

  // For callbacks: runs `Status work()` unless one has failed, and stops the parser if this does.
  template <class Work>
  void guard(Work work) {
    if (has_failed) return;
    try {
      if (work().ok() && poll().ok()) return;
    } catch (const std::bad_alloc&) {  // it must not unwind through libexpat
      raise_with(memory_error, Value::absent());
    }
    stop();
  }

 private:
  void stop();
};

// UTF-8 for libexpat, or empty for None.
Result<std::optional<std::string>> optional_string(std::string_view function, std::string_view argument, Value value);
inline const char* text_or_null(const std::optional<std::string>& text) { return text ? text->c_str() : nullptr; }

}  // namespace eml::rt::xml
