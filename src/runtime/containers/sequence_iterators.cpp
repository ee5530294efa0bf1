// Iterators that walk a sequence by index, forward or in reverse.
#include <algorithm>

#include "runtime/containers/iterators.h"
#include "runtime/containers/plain_order.h"
#include "runtime/containers/protocols.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"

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
  if (Step > 0) prefetch_ahead(items, static_cast<size_t>(iterator->index));
  return items[std::exchange(iterator->index, iterator->index + Step)];
}

template <int Step>
Ref next_by_subscript(Value self) {
  auto* iterator = self.as<SequenceIterator>();
  if (!iterator->sequence || iterator->index < 0) return finish(iterator);
  if (iterator->index == INT64_MAX) return raise(overflow_error, {"iter index too large"});
  Ref item = get_item(Ref(iterator->sequence), make_int(iterator->index));
  if (item) iterator->index += Step;
  if (item || !(catch_exception(index_error) || catch_exception(stop_iteration))) return item;
  return finish(iterator);
}

template <int Step>
Ref length_hint(const Args& arguments) {
  const auto* iterator = arguments[0].as<SequenceIterator>();
  if (!iterator->sequence || iterator->index < 0) return make_int(0);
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

template <int Step>
Ref reduce(const Args& arguments) {
  const auto* iterator = arguments[0].as<SequenceIterator>();
  const bool is_of_list = iterator->type == &list_iterator_type || iterator->type == &list_reverse_iterator_type;
  const Ref source = iterator->sequence ? iterator->sequence : is_of_list ? make_list() : make_tuple({});
  const Ref position = iterator->sequence ? make_int(iterator->index) : Ref();
  if (Step > 0 || is_of_list) return reduce_iterator(source, position, Step > 0 ? "iter" : "reversed");
  return position ? make_tuple({iterator->type, make_tuple({source}), position}) : reduce_to_call(iterator, {source});
}

template <int Step>
Ref set_position(const Args& arguments) {
  auto* iterator = arguments[0].as<SequenceIterator>();
  const int64_t position = EML_TRY(to_position(arguments[1]));
  if (!iterator->sequence) return none();
  const bool is_open_ended = iterator->type == &sequence_iterator_type;
  const int64_t length = is_open_ended ? INT64_MAX : EML_TRY(length_of(Ref(iterator->sequence)));
  const int64_t least = Step < 0 || iterator->type == &list_iterator_type ? -1 : 0;
  iterator->index = std::clamp(position, least, Step < 0 ? length - 1 : length);
  return none();
}

template <int Step>
constexpr MethodDef kMethods[] = {length_hint_method(length_hint<Step>), reduce_method(reduce<Step>),
                                  setstate_method(set_position<Step>)};

}  // namespace

Ref make_sequence_iterator(Type& type, Value sequence, int64_t index) {
  auto* iterator = allocate<SequenceIterator>(type);
  iterator->sequence = sequence;
  iterator->index = index;
  return Ref::adopt(iterator);
}

constinit Type list_iterator_type{
    iterator_spec<SequenceIterator>("list_iterator", next_stored<List, 1>, nullptr, table_of<kMethods<1>>)};
constinit Type list_reverse_iterator_type{
    iterator_spec<SequenceIterator>("list_reverseiterator", next_stored<List, -1>, nullptr, table_of<kMethods<-1>>)};
constinit Type tuple_iterator_type{
    iterator_spec<SequenceIterator>("tuple_iterator", next_stored<Tuple, 1>, nullptr, table_of<kMethods<1>>)};
constinit Type sequence_iterator_type{
    iterator_spec<SequenceIterator>("iterator", next_by_subscript<1>, nullptr, table_of<kMethods<1>>)};
constinit Type reversed_type{
    iterator_spec<SequenceIterator>("reversed", next_by_subscript<-1>, construct_reversed, table_of<kMethods<-1>>)};

}  // namespace eml::rt
