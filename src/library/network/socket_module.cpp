#include <arpa/inet.h>

#include <climits>

#include "library/network/socket.h"

namespace eml::rt {
namespace {

Ref make_pair_of_sockets(const Args& arguments) {
  const int family = EML_TRY(to_c<int>(arguments.optional(0), AF_UNIX));
  const int kind = EML_TRY(to_c<int>(arguments.optional(1), SOCK_STREAM));
  const int protocol = EML_TRY(to_c<int>(arguments.optional(2)));
  // Any other pair can also send to an address.
  const bool is_sealed = family == AF_UNIX && (kind & ~(SOCK_NONBLOCK | SOCK_CLOEXEC)) == SOCK_STREAM;
  if (!is_sealed) EML_TRY(admit(Reach::Looks));
  int ends[2];
  EML_TRY(system_call([&] { return socketpair(family, kind | SOCK_CLOEXEC, protocol, ends); }));
  for (const int end : ends) {
    if (is_sealed) mark_private(end);
  }
  const Ref first = EML_TRY(make_socket(ends[0], family, kind, protocol));
  return make_tuple({first, EML_TRY(make_socket(ends[1], family, kind, protocol))});
}

Ref close(const Args& arguments) { return none_after(check_result(try_close(EML_TRY(to_c<int>(arguments[0]))))); }

Ref duplicate(const Args& arguments) {
  return make_int(EML_TRY(duplicate_descriptor(EML_TRY(to_descriptor(arguments[0], Reach::Looks)))));
}

Ref swap_short(const Args& arguments) { return make_int(htons(EML_TRY(to_c<uint16_t>(arguments[0])))); }
Ref swap_long(const Args& arguments) { return make_int(htonl(EML_TRY(to_c<uint32_t>(arguments[0])))); }

Ref set_default_timeout(const Args& arguments) {
  default_socket_timeout = EML_TRY(to_socket_timeout(arguments[0]));
  return none();
}

template <bool IsPadded>
Ref control_size(const Args& arguments) {
  const int64_t size = EML_TRY(to_int64(arguments[0]));
  const size_t total = IsPadded ? CMSG_SPACE(static_cast<size_t>(size)) : CMSG_LEN(static_cast<size_t>(size));
  if (size < 0 || size > INT_MAX || total > INT_MAX)
    return raise(overflow_error, {IsPadded ? "CMSG_SPACE" : "CMSG_LEN", "() argument out of range"});
  return make_unsigned(total);
}

constexpr auto kInside = Reach::Inside;

constexpr SystemFunction kFunctions[] = {
    taking(0, 3, "socketpair", make_pair_of_sockets, kInside),
    taking(1, "close", close, kInside),
    taking(1, "dup", duplicate, kInside),
    taking(1, "htons", swap_short, kInside),
    taking(1, "ntohs", swap_short, kInside),
    taking(1, "htonl", swap_long, kInside),
    taking(1, "ntohl", swap_long, kInside),
    taking(
        0, "getdefaulttimeout", [](const Args&) { return make_socket_timeout(default_socket_timeout); }, kInside),
    taking(1, "setdefaulttimeout", set_default_timeout, kInside),
    taking(1, "CMSG_LEN", control_size<false>, kInside),
    taking(1, "CMSG_SPACE", control_size<true>, kInside),
};

Status populate(Module* module) {
  default_socket_timeout = kForever;
  add_name_functions(module);
  add_constants(module, socket_constants());
  add_type_to_module(module, socket_type);
  add_to_module(module, "SocketType", &socket_type);
  add_to_module(module, "error", &os_error);
  add_to_module(module, "timeout", find_exception_type("TimeoutError"));
  add_to_module(module, "has_ipv6", Value::boolean(true));
  return Ok{};
}

}  // namespace

extern constinit const ModuleDef socket_module{"_socket", kGuarded<kFunctions>, populate};

}  // namespace eml::rt
