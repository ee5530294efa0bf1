#pragma once

#include "runtime/strings/text_methods.h"

// What bytes and bytearray share beyond text_methods.h.
namespace eml::rt {

// "<noun> must be in range(0, 256)" for an int that is too large.
Result<char> to_byte(Value value, std::string_view noun = "byte");
// The bytes that the items of an iterable stand for.
Result<std::string> bytes_from_items(Value iterable, std::string_view noun);
// What bytes(...) or bytearray(...) would hold.
Ref read_bytes_arguments(const Args& arguments, Flavor flavor);

Ref compare_bytes(CompareOp op, Value self, Value other);
Ref modulo_bytes(BinaryOp op, Value left, Value right);
Ref concatenate_bytes(Value self, Value other);
Result<bool> contains_bytes(Value self, Value item);

namespace bytes_method {

Ref decode(const Args& arguments);
Ref hex(const Args& arguments);
Ref fromhex(const Args& arguments);
Ref maketrans(const Args& arguments);
Ref translate(const Args& arguments);
Ref replace(const Args& arguments);

inline constexpr MethodDef kShared[] = {
    {"decode", decode},
    {"hex", hex},
    {"fromhex", fromhex, Convention::OneArgument, 0, 0, Binding::Class},
    {"maketrans", maketrans, Convention::Positional, 2, 2, Binding::Static},
    {"translate", translate},
    {"replace", replace, Convention::Positional, 2, 3},
};

}  // namespace bytes_method
}  // namespace eml::rt
