#include "library/interpreter/sys_facts.h"

#include <cfloat>

#include "base/version.h"
#include "library/host.h"
#include "library/interpreter/settings.h"
#include "library/library.h"
#include "library/record_type.h"
#include "runtime/numbers/number_text.h"
#include "runtime/object/object_model.h"
#include "runtime/strings/unicode.h"
#include "vm/import/import_state.h"
#include "vm/import/specs.h"

namespace eml::rt {
namespace {

// The Python whose behaviour this runtime has: 3.14.0.
constexpr int64_t kHexVersion = 0x030E00F0;

constexpr std::string_view kVersionFields[] = {"major", "minor", "micro", "releaselevel", "serial"};
constexpr std::string_view kFloatFields[] = {"max", "max_exp",  "max_10_exp", "min",   "min_exp", "min_10_exp",
                                             "dig", "mant_dig", "epsilon",    "radix", "rounds"};
constexpr std::string_view kIntFields[] = {"bits_per_digit", "sizeof_digit", "default_max_str_digits",
                                           "str_digits_check_threshold"};
constexpr std::string_view kHashFields[] = {"width",     "modulus",   "inf",       "nan",   "imag",
                                            "algorithm", "hash_bits", "seed_bits", "cutoff"};
constexpr std::string_view kThreadFields[] = {"name", "lock", "version"};
constexpr std::string_view kFlagFields[] = {"debug",
                                            "inspect",
                                            "interactive",
                                            "optimize",
                                            "dont_write_bytecode",
                                            "no_user_site",
                                            "no_site",
                                            "ignore_environment",
                                            "verbose",
                                            "bytes_warning",
                                            "quiet",
                                            "hash_randomization",
                                            "isolated",
                                            "dev_mode",
                                            "utf8_mode",
                                            "warn_default_encoding",
                                            "safe_path",
                                            "int_max_str_digits",
                                            "gil",
                                            "thread_inherit_context",
                                            "context_aware_warnings"};

constinit RecordType version_record{{.name = "sys.version_info", .fields = kVersionFields, .is_constructible = false}};
constinit RecordType float_record{{.name = "sys.float_info", .fields = kFloatFields}};
constinit RecordType int_record{{.name = "sys.int_info", .fields = kIntFields}};
constinit RecordType hash_record{{.name = "sys.hash_info", .fields = kHashFields}};
constinit RecordType thread_record{{.name = "sys.thread_info", .fields = kThreadFields}};
constinit RecordType flags_record{{.name = "sys.flags", .fields = kFlagFields, .hidden = 3, .is_constructible = false}};

constexpr Value small(int64_t number) { return Value::small(number); }

Ref list_of_words(const std::vector<std::string>& words) {
  Ref list = make_list();
  for (const std::string& word : words) list_append(list.as<List>(), vm::path_to_str(word));
  return list;
}

Ref make_x_options() {
  Ref options = make_dict();
  for (const std::string_view option : interpreter_settings().x_options) {
    const size_t equals = option.find('=');
    dict_set_str(options.as<Dict>(), vm::path_to_str(option.substr(0, equals)).as<Str>(),
                 equals == std::string_view::npos ? make_bool(true) : vm::path_to_str(option.substr(equals + 1)));
  }
  return options;
}

void add_command_line(Module* sys) {
  const InterpreterSettings& set = interpreter_settings();
  add_to_module(sys, "argv", list_of_words(host().arguments));
  add_to_module(sys, "orig_argv", list_of_words(set.original_arguments));
  add_to_module(sys, "warnoptions", list_of_words(set.warning_options));
  add_to_module(sys, "_xoptions", make_x_options());
  add_to_module(sys, "dont_write_bytecode", Value::boolean(set.dont_write_bytecode));
  add_to_module(sys, "pycache_prefix", Value::none());
  add_to_module(sys, "flags", make_sys_flags(set));
}

Status add_versions(Module* sys) {
  const Ref python = version_record.make({small(3), small(14), small(0), EML_NAME("final"), small(0)});
  add_to_module(sys, "version_info", python);
  add_to_module(sys, "hexversion", small(kHexVersion));
  add_to_module(sys, "version", make_str(join_pieces({"3.14.0 (eml ", version(), ") [eml]"})));
  add_to_module(sys, "api_version", small(1013));
  add_to_module(sys, "_git", make_tuple({EML_NAME("eml"), EML_NAME(""), EML_NAME("")}));
  add_to_module(sys, "copyright", EML_NAME("Copyright (c) the eml authors, and the Python Software Foundation."));

  int64_t own[3] = {};
  size_t part = 0;
  for (const char digit : version()) {
    if (digit == '.') ++part;
    if (digit != '.' && part < std::size(own)) own[part] = own[part] * 10 + (digit - '0');
  }
  const Ref implementation = make_simple_namespace();
  EML_TRY(set_attribute(implementation, EML_NAME("name"), EML_NAME("eml")));
  EML_TRY(set_attribute(implementation, EML_NAME("cache_tag"), make_str(vm::cache_tag())));
  EML_TRY(
      set_attribute(implementation, EML_NAME("version"),
                    version_record.make({small(own[0]), small(own[1]), small(own[2]), EML_NAME("final"), small(0)})));
  EML_TRY(
      set_attribute(implementation, EML_NAME("hexversion"), small(own[0] << 24 | own[1] << 16 | own[2] << 8 | 0xF0)));
  EML_TRY(set_attribute(implementation, EML_NAME("supports_isolated_interpreters"), Value::boolean(false)));
  add_to_module(sys, "implementation", implementation);
  return Ok{};
}

void add_limits(Module* sys) {
  add_to_module(sys, "maxsize", make_int(INT64_MAX));
  add_to_module(sys, "maxunicode", small(unicode::kLastCodePoint));
  add_to_module(sys, "byteorder", EML_NAME("little"));
  add_to_module(sys, "float_repr_style", EML_NAME("short"));
  add_to_module(sys, "float_info",
                float_record.make({make_float(DBL_MAX), small(DBL_MAX_EXP), small(DBL_MAX_10_EXP), make_float(DBL_MIN),
                                   small(DBL_MIN_EXP), small(DBL_MIN_10_EXP), small(DBL_DIG), small(DBL_MANT_DIG),
                                   make_float(DBL_EPSILON), small(FLT_RADIX), small(1)}));
  // Programs take the digit for a constant of Python's, whatever our ints are made of.
  add_to_module(sys, "int_info", int_record.make({small(30), small(4), small(4300), small(640)}));
  add_to_module(sys, "hash_info",
                hash_record.make({small(64), small((int64_t{1} << 61) - 1), small(314159), small(0), small(1000003),
                                  EML_NAME("eml"), small(32), small(0), small(0)}));
  add_to_module(sys, "thread_info", thread_record.make({EML_NAME("pthread"), EML_NAME("mutex+cond"), Value::none()}));
}

void add_places(Module* sys) {
  const std::string& environment = vm::imports().options.context->search_path().environment;
  const Ref base = make_str(vm::kLibraryPrefix);
  const Ref prefix = environment.empty() ? base : vm::path_to_str(environment);
  for (const char* name : {"prefix", "exec_prefix"}) add_to_module(sys, name, prefix);
  for (const char* name : {"base_prefix", "base_exec_prefix"}) add_to_module(sys, name, base);
  add_to_module(sys, "_stdlib_dir", make_str(vm::kLibraryFolder));
  add_to_module(sys, "_home", Value::none());
  add_to_module(sys, "_framework", EML_NAME(""));
  add_to_module(sys, "abiflags", EML_NAME(""));
  add_to_module(sys, "platlibdir", EML_NAME("lib"));
  add_to_module(sys, "platform", EML_NAME("linux"));
}

}  // namespace

Ref make_sys_flags(const InterpreterSettings& set) {
  return flags_record.make({small(0),
                            small(set.inspect),
                            small(set.inspect),
                            small(set.optimize),
                            small(set.dont_write_bytecode),
                            small(set.no_user_site),
                            small(set.no_site),
                            small(set.ignore_environment),
                            small(set.verbose),
                            small(set.bytes_warning),
                            small(set.quiet),
                            small(1),
                            small(set.isolated),
                            Value::boolean(set.dev_mode),
                            small(set.utf8_mode),
                            small(set.warn_default_encoding),
                            Value::boolean(set.safe_path),
                            small(int_max_str_digits),
                            small(1),
                            small(0),
                            small(0)});
}

Status add_sys_facts(Module* sys) {
  add_command_line(sys);
  add_limits(sys);
  add_places(sys);
  const Ref names = make_list();
  for (const ModuleDef* module : native_modules()) list_append(names.as<List>(), intern(module->name));
  EML_TRY(call_method(names, EML_NAME("sort"), {}));
  add_to_module(sys, "builtin_module_names", make_tuple(names.as<List>()->span()));
  return add_versions(sys);
}

}  // namespace eml::rt
