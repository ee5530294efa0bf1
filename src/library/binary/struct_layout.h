#pragma once

#include <vector>

#include "runtime/bytes/packed_numbers.h"

// A format of the struct module, compiled.
namespace eml::rt {

struct StructField {
  char code;
  bool is_native;
  PackedType type;
  size_t offset;
  size_t count;  // of values, or of bytes for the one value of 's' and 'p'
};

// It never changes, so whoever holds one may run the program's code while using it.
struct StructLayout : Object {
  Ref format;  // a Str
  std::vector<StructField> fields;
  size_t size = 0;
  size_t value_count = 0;

  // `values` has value_count items, and `data` has room for `size` bytes.
  Status pack(char* data, const Value* values) const;
  Ref unpack(const char* data) const;
};

// From a str or bytes.
Ref compile_struct(Value format);
Type& struct_error();

}  // namespace eml::rt
