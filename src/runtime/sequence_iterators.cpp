// Iterators that walk a sequence by index, forward or in reverse.
#include <algorithm>

#include "runtime/iterators.h"
#include "runtime/object_model.h"
#include "runtime/prelude.h"

namespace eml::rt {
namespace {

Ref finish(SequenceIterator* iterator) {
  iterator->sequence = Ref();
  return exhausted();
}

template <class Sequence, int Step>
Ref next_stored(Value self) {
  auto* iterator = self.as<SequenceIterator>();
  if (!iterator->sequence->is_object()) return exhausted();
  const std::span<const Value> items = iterator->sequence.as<Sequence>()->span();
  if (static_cast<size_t>(iterator->index) >= items.size()) return finish(iterator);
  return items[std::exchange(iterator->index, iterator->index + Step)];
}

template <int Step>
Ref next_by_subscript(Value self) {
  auto* iterator = self.as<SequenceIterator>();
  if (!iterator->sequence || iterator->index < 0) return finish(iterator);
  Ref item = get_item(Ref(iterator->sequence), Value::small(iterator->index));
  if (item) iterator->index += Step;
  if (item || !(catch_exception(index_error) || catch_exception(stop_iteration))) return item;
  return finish(iterator);
}

template <int Step>
Ref length_hint(const Args& arguments) {
  const auto* iterator = arguments[0].as<SequenceIterator>();
  if (!iterator->sequence) return make_int(0);
  if (type_of(iterator->sequence)->spec.length == nullptr) return not_implemented();
  const int64_t length = EML_TRY(length_of(Ref(iterator->sequence)));
  if (Step < 0) return make_int(iterator->index < length ? iterator->index + 1 : 0);
  return make_int(std::max<int64_t>(0, length - iterator->index));
}

Ref construct_reversed(Type* type, const Args& arguments) {
  if (type->spec.initialize == nullptr) EML_TRY(reject_keywords(arguments, "reversed"));
  EML_TRY(check_count(arguments, "reversed", 1, 1));
  const Value sequence = arguments[0];
  const Value* method = find_in_type(type_of(sequence), EML_NAME("__reversed__"));
  if (method != nullptr && !method->is_none()) return call_attribute(*method, sequence, {});
  if (method != nullptr || type_of(sequence)->spec.get_item == nullptr) {
    return raise(type_error, {"'", type_name(sequence), "' object is not reversible"});
  }
  Ref iterator = make_sequence_iterator(reversed_type, sequence, EML_TRY(length_of(sequence)) - 1);
  become_subclass(iterator->object(), type);
  return iterator;
}

constexpr MethodDef kForwardMethods[] = {{"__length_hint__", length_hint<1>, Convention::NoArguments}};
constexpr MethodDef kReverseMethods[] = {{"__length_hint__", length_hint<-1>, Convention::NoArguments}};

}  // namespace

Ref make_sequence_iterator(Type& type, Value sequence, int64_t index) {
  auto* iterator = allocate<SequenceIterator>(type);
  iterator->sequence = sequence;
  iterator->index = index;
  return Ref::adopt(iterator);
}

constinit Type list_iterator_type{
    iterator_spec<SequenceIterator>("list_iterator", next_stored<List, 1>, nullptr, table_of<kForwardMethods>)};
constinit Type list_reverse_iterator_type{
    iterator_spec<SequenceIterator>("list_reverseiterator", next_stored<List, -1>, nullptr, table_of<kReverseMethods>)};
constinit Type tuple_iterator_type{
    iterator_spec<SequenceIterator>("tuple_iterator", next_stored<Tuple, 1>, nullptr, table_of<kForwardMethods>)};
constinit Type sequence_iterator_type{
    iterator_spec<SequenceIterator>("iterator", next_by_subscript<1>, nullptr, table_of<kForwardMethods>)};
constinit Type reversed_type{
    iterator_spec<SequenceIterator>("reversed", next_by_subscript<-1>, construct_reversed, table_of<kReverseMethods>)};

}  // namespace eml::rt
