#include "jit/feedback/effects.h"

namespace eml::jit {

const std::array<Role, 3>& roles_of(Opcode opcode) {
  // NOLINTBEGIN(readability-identifier-naming)
  constexpr Role _ = Role::None, R = Role::Read, W = Role::Write, U = Role::Update, J = Role::Jump;
  // NOLINTEND(readability-identifier-naming)
#define EML_ROLES(name, a, b, c) {a, b, c},
  static constexpr std::array<Role, 3> kRoles[] = {EML_OPCODES(EML_ROLES)};
#undef EML_ROLES
  return kRoles[static_cast<size_t>(opcode)];
}

void for_each_access(const Code& code, const Instruction& instruction, FunctionRef<void(int32_t, Access)> visit) {
  using enum Access;
  const auto [a, b, c] = std::array{instruction.a, instruction.b, instruction.c};
  const auto visit_run = [&](int32_t first, int32_t count, Access access) {
    for (int32_t i = first + count; i-- > first;) visit(i, access);
  };
  const auto visit_path = [&] {
    if (instruction.d == 0) return;
    for (const vm::PathStep& step : code.paths[instruction.d - 1]) {
      if (step.action == vm::PathStep::Action::Register) visit(step.number, Changes);
      if (step.action == vm::PathStep::Action::Cell) visit(step.number, Reads);
    }
  };
  switch (instruction.opcode()) {
    using enum Opcode;
    case Clear: visit_run(a, c, Consumes); break;
    case Add:
    case AddItem: visit_path(); break;
    case AddFirst:
    case AddNext:
    case LoadMethod:
    case LoadSuper: visit_run(a, 2, Changes); break;
    case AddLast:
      visit_run(b, 2, Consumes);
      visit_path();
      break;
    case RangeStart:
    case IterStart:
    case SumAdd: visit_run(a, 3, Changes); break;
    case ForPair: visit_run(c, 2, Changes); [[fallthrough]];
    case ForNext:
      visit_run(b, 2, Changes);
      visit(b + 2, Reads);
      break;
    case SumEnd: visit_run(b, 3, Consumes); break;
    case GetSlice: visit_run(c, 2, Consumes); break;
    case MakeList:
    case MakeTuple:
    case Join:
    case Helper: visit_run(b, c, Consumes); break;
    case MakeFunction:
      visit_run(b, std::popcount(instruction.d) + code.children[static_cast<size_t>(c)].as<Code>()->cell_count,
                Consumes);
      break;
    case Unpack: visit_run(a, c, Changes); break;
    case Call: visit_run(b, instruction.d + 2, Consumes); break;
    case MakeGenerator: visit_run(0, code.variable_count, Consumes); break;
    default: break;
  }
  for (size_t i = 3; i-- > 0;) {
    const int32_t operand = std::array{a, b, c}[i];
    const Role role = roles_of(instruction.opcode())[i];
    if (role == Role::Write || role == Role::Update) visit(operand, Changes);
    if (role == Role::Read && operand >= 0)
      visit(operand, instruction.has(static_cast<uint8_t>(Instruction::kConsumeA << i)) ? Consumes : Reads);
  }
}

bool falls_through(const Instruction& instruction) {
  switch (instruction.opcode()) {
    using enum Opcode;
    case Jump:
    case Loop:
    case Return:
    case Raise:
    case Yield:
    case Delegate: return false;
    default: return true;
  }
}

std::vector<bool> reachable_from(const Code& code, uint32_t position,
                                 bool (*is_chosen)(const Code& code, const vm::Handler& handler)) {
  std::vector<bool> reached(code.instructions.size());
  for (std::vector<uint32_t> work = {position}; !work.empty();) {
    position = work.back();
    work.pop_back();
    if (reached[position]) continue;
    reached[position] = true;
    const Instruction& instruction = code.instructions[position];
    if (can_jump(instruction)) work.push_back(position + static_cast<uint32_t>(instruction.a));
    if (falls_through(instruction) && position + 1 < reached.size()) work.push_back(position + 1);
    if (is_chosen == nullptr || code.handler_of[position] == vm::kNoHandler) continue;
    const vm::Handler& handler = code.handlers[static_cast<size_t>(code.handler_of[position])];
    if (is_chosen(code, handler)) work.push_back(handler.target);
  }
  return reached;
}

}  // namespace eml::jit
