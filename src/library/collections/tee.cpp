// itertools.tee. The copies share a chain of blocks, each of which lives while some copy has yet to pass it.
#include "library/builtins/builtins.h"
#include "library/collections/collections.h"
#include "runtime/containers/containers.h"
#include "runtime/core/prelude.h"

namespace eml::rt {
namespace {

struct Block : Object {
  static constexpr size_t kItems = 57;

  Ref source;
  Ref next;
  size_t size = 0;
  bool is_reading = false;
  Ref items[kItems];

  void traverse(Visitor visitor) {
    visitor(source);
    visitor(next);
    for (size_t i = 0; i < size; ++i) visitor(items[i]);
  }
};

struct Tee : Object {
  Ref block;
  size_t position = 0;

  void traverse(Visitor visitor) { visitor(block); }
};

Ref make_block(Value source) {
  auto* block = allocate<Block>(tee_block_type);
  block->source = source;
  return Ref::adopt(block);
}

Ref make_tee(Value block, size_t position) {
  auto* tee = allocate<Tee>(tee_type);
  tee->block = block;
  tee->position = position;
  return Ref::adopt(tee);
}

Ref copy_tee(Value self) { return make_tee(self.as<Tee>()->block, self.as<Tee>()->position); }

Ref tee_from(Value iterable) {
  const Ref source = EML_TRY(iterate(iterable));
  return type_of(source) == &tee_type ? copy_tee(source) : make_tee(make_block(source), 0);
}

Ref next_in_tee(Value self) {
  auto* tee = self.as<Tee>();
  if (tee->position == Block::kItems) {
    auto* full = tee->block.as<Block>();
    if (!full->next) full->next = make_block(full->source);
    tee->position = 0;
    tee->block = full->next;
  }
  const Ref held = tee->block;
  auto* block = held.as<Block>();
  if (tee->position == block->size) {
    if (block->is_reading) return raise(runtime_error, {"cannot re-enter the tee iterator"});
    block->is_reading = true;
    Ref item = next_nested(block->source);
    block->is_reading = false;
    if (!item || item->is_exhausted()) return item;
    block->items[block->size++] = std::move(item);
  }
  return block->items[tee->position++];
}

Ref construct_tee(Type* /*type*/, const Args& arguments) {
  EML_TRY(check_positional(arguments, "_tee", 1, 1));
  return tee_from(arguments[0]);
}

constexpr MethodDef kTeeMethods[] = {
    {"__copy__", [](const Args& arguments) { return copy_tee(arguments[0]); }, Convention::NoArguments}};

}  // namespace

Ref make_tees(const Args& arguments) {
  const int64_t count = arguments.count == 1 ? 2 : EML_TRY(to_int64(arguments[1]));
  if (count < 0) return raise(value_error, {"n must be >= 0"});
  if (count == 0) return make_tuple({});
  Ref copies = make_blank_tuple(count);
  Value* items = copies.as<Tuple>()->items();
  items[0] = EML_TRY(tee_from(arguments[0])).take();
  for (int64_t i = 1; i < count; ++i) items[i] = copy_tee(items[0]).take();
  return copies;
}

constinit Type tee_block_type{{
    .name = "itertools._tee_dataobject",
    .dispose = dispose_as<Block>,
    .traverse = traverse_as<Block>,
}};

constinit Type tee_type{[] {
  TypeSpec spec = iterator_spec<Tee>("itertools._tee", next_in_tee, construct_tee, table_of<kTeeMethods>);
  spec.subclassable = false;
  spec.has_weak_references = true;
  return spec;
}()};

}  // namespace eml::rt
