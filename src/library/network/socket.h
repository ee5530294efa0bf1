#pragma once

#include <sys/socket.h>

#include "library/system/descriptors.h"
#include "library/system/system_call.h"

// What the parts of the module `_socket` share.
namespace eml::rt {

struct Socket : Object {
  int descriptor = -1;
  int family = 0;
  int style = 0;  // SOCK_STREAM or the like
  int protocol = 0;
  Nanoseconds timeout = kForever;  // with any other, the descriptor does not block

  void traverse(Visitor /*visitor*/) const {}  // a subclass's attributes can form a cycle

  // Its descriptor, if the host admits this use of it.
  Result<int> admitted(Reach reach = Reach::Changes) const;
  // Makes a call that needs the socket to be ready for `events`, waiting for that until the deadline.
  Result<int64_t> call_when_ready(int events, const Deadline& deadline,
                                  FunctionRef<int64_t(int descriptor)> call) const;
  Result<int64_t> call_when_ready(int events, FunctionRef<int64_t(int descriptor)> call) const {
    return call_when_ready(events, Deadline(timeout), call);
  }
};

extern constinit Type socket_type;
extern constinit Nanoseconds default_socket_timeout;

Ref make_socket(int descriptor, int family, int kind, int protocol);
// None, or seconds that are not negative.
Result<Nanoseconds> to_socket_timeout(Value value);
Ref make_socket_timeout(Nanoseconds timeout);

struct Address {
  sockaddr_storage storage{};
  socklen_t size = sizeof(storage);

  // As the methods of a socket of this family take it. A host name is looked up.
  static Result<Address> from(std::string_view function, int family, Value value);
  // Of a host, with the port 0. `family` may be AF_UNSPEC.
  static Result<Address> of_host(const std::string& host, int family);

  sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }
  template <class T>
  T& as() {
    return *reinterpret_cast<T*>(&storage);
  }
  Ref describe();
  Ref describe_host();  // in numbers
};

// A str, which is encoded as IDNA if need be, or bytes.
Result<std::string> to_host_name(Value value);
Type& lookup_failure();  // gaierror
// For what getaddrinfo() or getnameinfo() returned.
Status check_lookup(int result);

// The methods that send and receive.
namespace socket_method {

Ref receive(const Args& arguments);
Ref receive_into(const Args& arguments);
Ref receive_from(const Args& arguments);
Ref receive_from_into(const Args& arguments);
Ref receive_message(const Args& arguments);
Ref receive_message_into(const Args& arguments);
Ref send(const Args& arguments);
Ref send_all(const Args& arguments);
Ref send_to(const Args& arguments);
Ref send_message(const Args& arguments);

}  // namespace socket_method

void add_name_functions(Module* module);
std::span<const Constant> socket_constants();

}  // namespace eml::rt
