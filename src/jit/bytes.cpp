// Indexing bytes and bytearrays.
#include "jit/translator.h"
#include "runtime/text.h"

namespace eml::jit {
namespace {

constexpr size_t kContentPointer = sizeof(rt::Object);
constexpr size_t kContentSize = kContentPointer + sizeof(char*);

// A bytearray holds a std::string, whose layout is its library's own affair.
bool strings_start_with_pointer_and_size() {
  const std::string sample = "abc";
  const auto* words = reinterpret_cast<const uintptr_t*>(&sample);
  return words[0] == reinterpret_cast<uintptr_t>(sample.data()) && words[1] == sample.size();
}

}  // namespace

void Translator::add_byte_case(Cases& cases) {
  const bool stores = instruction().opcode() == Opcode::SetItem;
  const auto container = [=, this] { return stores ? first() : second(); };
  const auto index = [=, this] { return stores ? second() : third(); };
  Type* type = expect_class(stores ? 0 : 1, container());
  const bool is_array = type == &rt::bytearray_type && strings_start_with_pointer_and_size();
  if ((!is_array && (stores || type != &rt::bytes_type)) || (cases.unhandled[stores ? 1 : 2] & kSmall) == 0) return;
  cases.add(stores ? std::array<TypeSet, 3>{kOtherObject, kSmall} : std::array<TypeSet, 3>{0, kOtherObject, kSmall},
            [=, this] {
              require_class(container(), type);
              require(index(), kSmall);
              if (stores) require(third(), kSmall);
              const Gp bytes = gp(container());
              const Gp value = stores ? gp(third()) : new_gp();
              index_into(is_array ? field(bytes, kContentSize, 4) : length_of(bytes), index());
              is_array ? a.mov(rcx, field(bytes, kContentPointer)) : a.lea(rcx, field(bytes, sizeof(rt::Bytes)));
              if (!stores) {
                a.movzx(value.r32(), x86::byte_ptr(rcx, rax));
                a.add(value, value);
                return finish(value, kSmall);
              }
              a.cmp(value, 2 * 255);
              a.ja(miss());
              a.mov(edx, value.r32());
              a.shr(edx, 1);
              a.mov(x86::byte_ptr(rcx, rax), dl);
              consume();
            });
}

}  // namespace eml::jit
