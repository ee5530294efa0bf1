// _opcode: the facts about CPython 3.14's instructions that `opcode` reads when it is imported. We run none of them.
#include "library/library.h"
#include "runtime/core/prelude.h"

namespace eml::rt {
namespace {

struct Run {
  int first;
  int last = first;
};

constexpr Run kValid[] = {{0, 120}, {128, 211}, {234, 266}};
constexpr Run kWithArgument[] = {{44, 120}, {128},      {143, 153}, {155, 195}, {197}, {200},      {209, 211}, {237},
                                 {239},     {241, 245}, {247, 251}, {253},      {255}, {257, 261}, {263, 266}};
constexpr Run kWithConstant[] = {{82}, {190, 191}};
constexpr Run kWithName[] = {{61},       {64, 65}, {72, 73}, {80},       {91, 93}, {96}, {110},
                             {115, 116}, {179},    {189},    {194, 195}, {200},    {249}};
constexpr Run kWithJump[] = {{68}, {70}, {75, 77}, {100, 103}, {106}, {172, 176}, {237}, {248}, {257, 260}};
constexpr Run kWithFree[] = {{62}, {90}, {97}, {111}};
constexpr Run kWithLocal[] = {{3}, {63}, {83, 89}, {112, 114}, {261}, {266}};
constexpr Run kWithHandler[] = {{263, 265}};

Ref is_among(const Args& arguments, std::string_view function, std::span<const Run> runs) {
  const auto [opcode] = EML_TRY(parse_arguments(arguments, {function, 1}, {"opcode"}));
  const int64_t number = EML_TRY(to_int64(opcode));
  for (const Run run : runs) {
    if (run.first <= number && number <= run.last) return make_bool(true);
  }
  return make_bool(false);
}

Ref list_of(std::string_view prefix, std::initializer_list<std::string_view> names) {
  Ref list = make_list();
  for (const std::string_view name : names) list_append(list.as<List>(), make_str(join_pieces({prefix, name})));
  return list;
}

Ref unary_intrinsics(const Args& /*arguments*/) {
  return list_of("INTRINSIC_",
                 {"1_INVALID", "PRINT", "IMPORT_STAR", "STOPITERATION_ERROR", "ASYNC_GEN_WRAP", "UNARY_POSITIVE",
                  "LIST_TO_TUPLE", "TYPEVAR", "PARAMSPEC", "TYPEVARTUPLE", "SUBSCRIPT_GENERIC", "TYPEALIAS"});
}

Ref binary_intrinsics(const Args& /*arguments*/) {
  return list_of("INTRINSIC_", {"2_INVALID", "PREP_RERAISE_STAR", "TYPEVAR_WITH_BOUND", "TYPEVAR_WITH_CONSTRAINTS",
                                "SET_FUNCTION_TYPE_PARAMS", "SET_TYPEPARAM_DEFAULT"});
}

Ref special_method_names(const Args& /*arguments*/) {
  return list_of("", {"__enter__", "__exit__", "__aenter__", "__aexit__"});
}

Ref binary_operators(const Args& /*arguments*/) {
  constexpr std::pair<std::string_view, std::string_view> kOperators[] = {{"ADD", "+"},
                                                                          {"AND", "&"},
                                                                          {"FLOOR_DIVIDE", "//"},
                                                                          {"LSHIFT", "<<"},
                                                                          {"MATRIX_MULTIPLY", "@"},
                                                                          {"MULTIPLY", "*"},
                                                                          {"REMAINDER", "%"},
                                                                          {"OR", "|"},
                                                                          {"POWER", "**"},
                                                                          {"RSHIFT", ">>"},
                                                                          {"SUBTRACT", "-"},
                                                                          {"TRUE_DIVIDE", "/"},
                                                                          {"XOR", "^"}};
  Ref list = make_list();
  const auto add = [&](std::initializer_list<Piece> name, std::initializer_list<Piece> sign) {
    list_append(list.as<List>(), make_tuple({make_str(join_pieces(name)), make_str(join_pieces(sign))}));
  };
  for (const auto& [name, sign] : kOperators) add({"NB_", name}, {sign});
  for (const auto& [name, sign] : kOperators) add({"NB_INPLACE_", name}, {sign, "="});
  add({"NB_SUBSCR"}, {"[]"});
  return list;
}

Ref refuse_bytecode(const Args& /*arguments*/) { return raise_gap({"CPython's bytecode"}); }

Status populate(Module* module) {
  add_to_module(module, "ENABLE_SPECIALIZATION", Value::small(0));
  add_to_module(module, "ENABLE_SPECIALIZATION_FT", Value::small(0));
  return Ok{};
}

constexpr MethodDef kFunctions[] = {
    {"is_valid", [](const Args& arguments) { return is_among(arguments, "is_valid", kValid); }},
    {"has_arg", [](const Args& arguments) { return is_among(arguments, "has_arg", kWithArgument); }},
    {"has_const", [](const Args& arguments) { return is_among(arguments, "has_const", kWithConstant); }},
    {"has_name", [](const Args& arguments) { return is_among(arguments, "has_name", kWithName); }},
    {"has_jump", [](const Args& arguments) { return is_among(arguments, "has_jump", kWithJump); }},
    {"has_free", [](const Args& arguments) { return is_among(arguments, "has_free", kWithFree); }},
    {"has_local", [](const Args& arguments) { return is_among(arguments, "has_local", kWithLocal); }},
    {"has_exc", [](const Args& arguments) { return is_among(arguments, "has_exc", kWithHandler); }},
    {"get_intrinsic1_descs", unary_intrinsics, Convention::NoArguments},
    {"get_intrinsic2_descs", binary_intrinsics, Convention::NoArguments},
    {"get_special_method_names", special_method_names, Convention::NoArguments},
    {"get_nb_ops", binary_operators, Convention::NoArguments},
    {"get_specialization_stats", [](const Args& /*arguments*/) { return none(); }, Convention::NoArguments},
    {"get_executor", refuse_bytecode},
    {"stack_effect", refuse_bytecode},
};

}  // namespace

extern constinit const ModuleDef opcode_module{"_opcode", kFunctions, populate};

}  // namespace eml::rt
