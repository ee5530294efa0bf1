#include "jit/ir/node.h"

namespace eml::jit {

bool Node::is_pure() const {
  if (op == Op::Load) return !has(kOwned) && region != kVolatile;
  if (op == Op::Call) return routine->manner == Routine::Manner::Pure;
  if (op == Op::Guard) return region != kVolatile;
  return op <= Op::Unbox || op == Op::Find;
}

Regions Node::reads() const {
  if (op == Op::Call) return routine->reads;
  if (op == Op::Find) return kTables;
  return op == Op::Load || has_test() ? region : 0;
}

Regions Node::writes() const {
  if (runs_code()) return kAllRegions;
  if (op == Op::Call) return routine->writes;
  if (op == Op::Append || op == Op::AddItem) return kListHeads;
  return op == Op::Store || op == Op::Exchange ? region : 0;
}

bool Node::may_change(const Node* reader) const {
  if ((writes() & reader->reads()) == 0) return false;
  const bool has_fixed_offset = (op == Op::Store || op == Op::Exchange) && inputs.size() == 2;
  if (!has_fixed_offset || reader->region == 0 || reader->inputs.size() != 1) return true;
  const bool are_apart = inputs[0]->is_constant() && reader->inputs[0]->is_constant() && inputs[0] != reader->inputs[0];
  return offset == reader->offset && !are_apart;
}

bool Node::repeats(const Node* other) const {
  const bool is_same_operation = has_test() ? other->has_test() && test == other->test
                                            : op == other->op && form == other->form &&
                                                  (op != Op::Call || routine->address == other->routine->address);
  if (!is_same_operation || immediate != other->immediate || offset != other->offset || width != other->width ||
      region != other->region || inputs.size() != other->inputs.size())
    return false;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (root_of(inputs[i]) != root_of(other->inputs[i])) return false;
  }
  return true;
}

bool Node::consumes(size_t input) const {
  switch (op) {
    case Op::Store:
    case Op::Exchange: return input + 1 == inputs.size() && width == Width::Value && !has(kLent);
    case Op::Append: return input == 1;
    case Op::AddItem: return true;
    case Op::New: return input < static_cast<size_t>(immediate);  // any others only have to stay alive
    case Op::CallFunction: return input != 0;
    case Op::Call: return input < 32 && (consumed >> input & 1) != 0;
    case Op::Return: return input == 0;
    default: return false;
  }
}

bool Node::gives_count() const {
  switch (op) {
    case Op::Load: return has(kOwned);
    case Op::Call: return !has(kStable);
    case Op::Calculate:
    case Op::FromWord:
    case Op::Box:
    case Op::Exchange:
    case Op::AddItem:
    case Op::New:
    case Op::CallFunction: return true;
    default: return false;
  }
}

}  // namespace eml::jit
