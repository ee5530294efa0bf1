// Lists with a byte for each item (runtime/containers/packed_list.h). Their type set is kOtherObject until they are
// unpacked, which only a call or an append does.
#include "jit/build/builder.h"

namespace eml::jit {

bool Builder::expects_packed(TypeSet seen) const {
  return (seen & kOtherObject) != 0 && feedback().subject.only() == &rt::list_type;
}

Node* Builder::check_packed(Node* list) {
  Question is_packed = holds(tagged(check_types(list, kCounted)), kExactKind, nullptr, kListHeads);
  is_packed.immediate = static_cast<int64_t>(rt::Kind::PackedList);
  is_packed.width = Width::Byte;
  return check(is_packed);
}

Place Builder::packed_place(Node* list, Node* index) {
  list = check_packed(list);
  index = narrowed(index_into(index, length_of(list, kList)), kSmall);
  return {load_word(list, kListStorage, kListHeads), 0, kRawBytes, index, Width::Byte};
}

}  // namespace eml::jit
