// Calls of native functions and methods that are simple enough to do in line.
#include <algorithm>
#include <cmath>

#include "jit/translator.h"

namespace eml::jit {

bool Translator::call_intrinsic(const rt::Builtin& builtin) {
  const Instruction& current = instruction();
  const std::string_view name = builtin.definition->name;
  const int32_t self = current.b + 1;
  if (current.c != 0) return false;
  if (builtin.module == "math" && current.d == 1) return call_math(name);
  const TypeSet argument = current.d != 0 ? expected_types(1, use_of(slot(self + 1))) : 0;
  const bool is_method =
      builtin.type == &rt::method_descriptor_type && (types_of(use_of(slot(current.b))) & kObjects) != 0;
  const TypeSet receiver = is_method ? types_of(use_of(slot(self))) : 0;
  if (receiver == kList && builtin.owner == &rt::list_type && name == "append" && current.d == 1) {
    append(use_of(slot(self)), operand(self + 1, true));
    finish({.constant = Value::none()});
  } else if (receiver == kList && builtin.owner == &rt::list_type && name == "pop" && current.d == 0) {
    const Gp list = gp(use_of(slot(self)));
    const Gp item = new_gp();
    a.mov(eax, length_of(list));
    a.sub(eax, 1);
    a.jb(miss());
    a.mov(length_of(list), eax);
    a.mov(item, field(list, kListItems));
    a.mov(item, x86::qword_ptr(item, rax, 3));
    finish(item, kAnyValue, true);
  } else if (receiver == kDict && builtin.owner == &rt::dict_type && name == "get" && argument != 0 &&
             is_within(argument, kSmall | kStr | kTuple)) {
    get_from_dict(argument);
  } else if (builtin.owner == nullptr && name == "divmod") {
    return current.d == 2 && divide_unpacked();
  } else if (builtin.owner == nullptr && name == "round" && current.d == 1 && argument == kFloat) {
    require(use_of(slot(self + 1)), kFloat);
    const Xmm number = xmm(use_of(slot(self + 1)));
    const Gp nearest = new_gp();
    a.cvtsd2si(nearest, number);  // ties go to even, as in Python
    a.add(nearest, nearest);
    a.jo(miss());
    finish(nearest, kSmall);
  } else if (builtin.owner == nullptr && name == "chr" && argument == kSmall) {
    require(use_of(slot(self + 1)), kSmall);
    const Gp code_point = gp(use_of(slot(self + 1)));
    const Gp text = new_gp();
    a.cmp(code_point, 2 * 255);
    a.ja(miss());
    a.imul(rax, code_point, sizeof(rt::CharacterStr) / 2);
    take_character(text);
    finish();
  } else {
    return false;
  }
  return true;
}

void Translator::get_from_dict(TypeSet key_type) {
  const int32_t dict = slot(instruction().b + 1);
  const Use fallback = instruction().d == 2 ? use_of(dict + 2) : Use{.constant = Value::none()};
  // The default may be a float that has only now been boxed, so the result is counted before that is released.
  if (!fallback.is_constant()) box(fallback.slot);
  const Gp found = new_gp();
  find_in_dict(use_of(dict), use_of(dict + 1), key_type);
  const Label missing = a.newLabel();
  load(found, fallback);
  a.test(rax, rax);
  a.jz(missing);
  a.mov(found, x86::qword_ptr(rax, kEntryValue));
  a.bind(missing);
  take_loaded(found, false);
  if (!fallback.is_constant()) own(scratch());
  finish();
}

// A result that is not finite may be an error, which the runtime then words.
bool Translator::call_math(std::string_view name) {
  using Function = double (*)(double);
  static constexpr std::array<std::pair<std::string_view, Function>, 10> kFunctions = {{{"sin", std::sin},
                                                                                        {"cos", std::cos},
                                                                                        {"tan", std::tan},
                                                                                        {"exp", std::exp},
                                                                                        {"log", std::log},
                                                                                        {"log2", std::log2},
                                                                                        {"log10", std::log10},
                                                                                        {"atan", std::atan},
                                                                                        {"tanh", std::tanh},
                                                                                        {"fabs", std::fabs}}};
  const auto* const function =
      std::find_if(kFunctions.begin(), kFunctions.end(), [&](const auto& entry) { return entry.first == name; });
  const Use argument = use_of(slot(instruction().b + 2));
  const TypeSet type = expected_types(1, argument);
  if ((type != kSmall && type != kFloat) ||
      (function == kFunctions.end() && name != "sqrt" && (name != "floor" || type != kFloat)))
    return false;
  require(argument, type);
  const Xmm x = xmm(real(argument, type, 1));
  if (name == "floor") {
    const Gp whole = new_gp();
    a.cvttsd2si(rax, x);
    a.xorps(xmm0, xmm0);
    a.cvtsi2sd(xmm0, rax);
    a.imul(whole, rax, 4);
    a.jo(miss());
    a.ucomisd(x, xmm0);
    a.sbb(rax, 0);
    a.lea(whole, x86::ptr(rax, rax));
    finish(whole, kSmall);
    return true;
  }
  const Xmm result = new_xmm();
  a.movaps(xmm0, x);
  name == "sqrt" ? static_cast<void>(a.sqrtsd(xmm0, xmm0)) : call_leaf(function->second);
  require_finite(xmm0);
  a.movaps(result, xmm0);
  finish(result, kFloat);
  return true;
}

}  // namespace eml::jit
