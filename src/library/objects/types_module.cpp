// `_types`: the built-in types that have no name in `builtins`.
#include "library/library.h"
#include "runtime/core/prelude.h"
#include "runtime/object/cell.h"
#include "runtime/object/descriptors.h"
#include "runtime/object/module.h"
#include "runtime/object/object_model.h"
#include "vm/objects/function.h"
#include "vm/objects/generator.h"
#include "vm/objects/traceback.h"

namespace eml::rt {
namespace {

// Only compiled extensions make capsules, so this type has no instances.
constinit Type capsule_type{{.name = "PyCapsule"}};

constexpr std::pair<std::string_view, Type*> kTypes[] = {
    {"AsyncGeneratorType", &vm::async_generator_type},
    {"BuiltinFunctionType", &builtin_function_type},
    {"BuiltinMethodType", &builtin_function_type},
    {"CapsuleType", &capsule_type},
    {"CellType", &cell_type},
    {"ClassMethodDescriptorType", &classmethod_descriptor_type},
    {"CodeType", &vm::code_type},
    {"CoroutineType", &vm::coroutine_type},
    {"EllipsisType", &ellipsis_type},
    {"FrameType", &vm::frame_type},
    {"FunctionType", &vm::function_type},
    {"GeneratorType", &vm::generator_type},
    {"GenericAlias", &generic_alias_type},
    {"GetSetDescriptorType", &getset_descriptor_type},
    {"LambdaType", &vm::function_type},
    {"MappingProxyType", &mapping_proxy_type},
    {"MemberDescriptorType", &member_descriptor_type},
    {"MethodDescriptorType", &method_descriptor_type},
    {"MethodType", &bound_method_type},
    {"MethodWrapperType", &method_wrapper_type},
    {"ModuleType", &module_type},
    {"NoneType", &none_type},
    {"NotImplementedType", &not_implemented_type},
    {"SimpleNamespace", &simple_namespace_type},
    {"TracebackType", &vm::traceback_type},
    {"UnionType", &union_type},
    {"WrapperDescriptorType", &slot_wrapper_type},
};

Status populate(Module* module) {
  for (const auto& [name, type] : kTypes) add_to_module(module, name, type);
  return Ok{};
}

}  // namespace

extern constinit const ModuleDef types_module{"_types", {}, populate};

}  // namespace eml::rt
