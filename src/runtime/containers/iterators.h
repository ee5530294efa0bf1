#pragma once

#include "runtime/containers/dict.h"

// The iterators and views of the built-in containers, whose layouts the VM may step through inline.
namespace eml::rt {

// For a list, a tuple, text or an object with `__getitem__`. A reversed one counts down.
struct SequenceIterator : Object {
  Ref sequence;  // empty once exhausted
  int64_t index = 0;

  void traverse(Visitor visitor) { visitor(sequence); }
};

// For a range whose items are all small ints.
struct RangeIterator : Object {
  int64_t next = 0;
  int64_t step = 0;
  int64_t left = 0;
};

enum class DictPart : uint8_t { Keys, Values, Items };

struct DictView : Object {
  Ref dict;
  DictPart part = DictPart::Keys;

  void traverse(Visitor visitor) { visitor(dict); }
};

struct DictIterator : Object {
  Ref dict;  // empty once exhausted
  size_t position = 0;
  uint32_t expected_size = 0;
  uint32_t left = 0;

  void traverse(Visitor visitor) { visitor(dict); }
};

struct Enumerate : Object {
  Ref iterator;
  Ref index;

  void traverse(Visitor visitor) { visitor(iterator); }
};

// A zip, which has no function, or a map.
struct Parallel : Object {
  Ref function;
  Ref iterators;  // a Tuple
  bool strict = false;

  void traverse(Visitor visitor) {
    visitor(function);
    visitor(iterators);
  }
};

extern constinit Type str_ascii_iterator_type, bytes_iterator_type, list_iterator_type, list_reverse_iterator_type,
    tuple_iterator_type, sequence_iterator_type, range_iterator_type, reversed_type, dict_keys_type, dict_values_type,
    dict_items_type, dict_key_iterator_type, dict_value_iterator_type, dict_item_iterator_type;

Ref make_sequence_iterator(Type& type, Value sequence, int64_t index = 0);
Ref make_dict_view(Type& type, Value dict, DictPart part);
Ref iterate_dict(Value dict, DictPart part, bool reverse);

}  // namespace eml::rt
