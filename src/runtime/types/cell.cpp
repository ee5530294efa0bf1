#include "runtime/object/cell.h"

#include "runtime/core/prelude.h"

namespace eml::rt {
namespace {

Ref construct_cell(Type* /*type*/, const Args& arguments) {
  EML_TRY(check_positional(arguments, "cell", 0, 1));
  return make_cell(arguments.optional(0));
}

Ref cell_repr(Value self) {
  const Value value = self.as<Cell>()->value;
  const std::string contents =
      value.is_absent() ? "empty" : join_pieces({type_name(value), " object at ", address_text(value)});
  return make_str(join_pieces({"<cell at ", address_text(self), ": ", contents, ">"}));
}

// An empty cell is less than any other.
Ref compare_cells(CompareOp op, Value self, Value other) {
  if (!other.is<Cell>()) return not_implemented();
  const Ref left = self.as<Cell>()->value;
  const Ref right = other.as<Cell>()->value;
  if (left && right) return compare(op, left, right);
  return make_bool(ordering_satisfies(op, (left ? 1 : 0) - (right ? 1 : 0)));
}

constexpr PropertyDef kProperties[] = {
    {"cell_contents",
     [](Value self) { return self.as<Cell>()->value ? self.as<Cell>()->value : raise(value_error, {"Cell is empty"}); },
     set_member_of<&Cell::value>},
};

}  // namespace

constinit Type cell_type{{
    .name = "cell",
    .kind = Kind::Cell,
    .properties = table_of<kProperties>,
    .dispose = dispose_as<Cell>,
    .traverse = traverse_as<Cell>,
    .construct = construct_cell,
    .repr = cell_repr,
    .hash = hash_unhashable,
    .compare = compare_cells,
}};

}  // namespace eml::rt
