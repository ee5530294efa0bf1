#pragma once

#include <fcntl.h>
#include <sched.h>
#include <sys/resource.h>

#include "library/system/descriptors.h"
#include "library/system/system_call.h"

// What the parts of the module `posix` share.
namespace eml::rt {

// The user of a program that has no files. It has no account, which the library allows for when it looks for a home.
inline constexpr uint32_t kConfinedUser = 65534;

// An argument that names a file.
struct Path {
  // What else it may be, as bits.
  static constexpr int kOrDescriptor = 1;
  static constexpr int kOrNone = 2;  // which means the working directory

  std::string bytes;
  Ref name;  // for errors
  int descriptor = -1;
  bool is_descriptor = false;
  int directory = AT_FDCWD;

  // `directory` is a `dir_fd` argument.
  static Result<Path> from(std::string_view function, std::string_view argument, Value value, int options = 0,
                           Value directory = Value::absent());

  const char* text() const { return bytes.c_str(); }
  // A name that the system gave, as str or bytes, whichever this was.
  Ref alike(std::string_view other) const { return name->is<Bytes>() ? make_bytes(other) : decode_system_text(other); }
  // AT_SYMLINK_NOFOLLOW or 0, for a `follow_symlinks` argument.
  Result<int> link_flags(std::string_view function, Value follows) const;
};

// Texts for a function that takes a null-terminated array of them.
class TextArray {
 public:
  Status add(Value path_like);
  void add_text(std::string text) { texts_.push_back(std::move(text)); }
  static Result<TextArray> from(Value iterable);

  const std::vector<std::string>& texts() const { return texts_; }
  // It holds until the next change.
  char** pointers();

 private:
  std::vector<std::string> texts_;
  std::vector<char*> pointers_;
};

// fork(), with all that the interpreter and the program need around it. `fork_process` returns as fork() does.
Result<int> fork_interpreter(FunctionRef<int()> fork_process);

Result<sched_param> to_scheduling(Value value);
Result<std::vector<gid_t>> to_groups(Value iterable);
// For a call whose every result may be a valid one, so that only errno shows a failure.
Ref make_int_unless_errno(FunctionRef<int64_t()> call);

Ref make_resource_usage(const rusage& usage);

// The entry of a system function whose arguments and result are all integers.
enum class Gives : uint8_t { None, Number };

template <class Returned, class... Parameters>
Result<int64_t> call_with_numbers(Returned (*function)(Parameters...), const Args& arguments) {
  int64_t numbers[sizeof...(Parameters) + 1] = {};
  size_t index = 0;
  // The only unsigned ones are user and group numbers.
  for (const bool is_owner : std::initializer_list<bool>{std::is_unsigned_v<Parameters>...}) {
    numbers[index] =
        is_owner ? int64_t{EML_TRY(to_owner(arguments[index], "id"))} : EML_TRY(to_c<int>(arguments[index]));
    ++index;
  }
  return system_call([&] {
    return [&]<size_t... Index>(std::index_sequence<Index...>) {
      return static_cast<int64_t>(function(static_cast<Parameters>(numbers[Index])...));
    }(std::index_sequence_for<Parameters...>());
  });
}

template <class Returned, class... Parameters>
constexpr uint8_t count_parameters(Returned (* /*function*/)(Parameters...)) {
  return sizeof...(Parameters);
}

template <auto Function, Gives Outcome = Gives::None>
constexpr SystemFunction numeric(std::string_view name, Reach reach = Reach::Changes) {
  const auto function = [](const Args& arguments) {
    const Result<int64_t> result = call_with_numbers(Function, arguments);
    return Outcome == Gives::Number ? int_after(result) : none_after(result);
  };
  return taking(count_parameters(Function), name, function, reach);
}

// Each adds its functions and types.
void add_path_functions(Module* module);
void add_status_functions(Module* module);
void add_descriptor_functions(Module* module);
void add_process_functions(Module* module);
void add_identity_functions(Module* module);

std::span<const Constant> posix_constants();
std::span<const Constant> system_setting_names();
std::span<const Constant> path_setting_names();
std::span<const Constant> text_setting_names();

}  // namespace eml::rt
