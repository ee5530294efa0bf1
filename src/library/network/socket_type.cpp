#include <poll.h>

#include <climits>

#include "library/network/socket.h"
#include "runtime/bytes/buffer.h"
#include "runtime/object/object_model.h"
#include "runtime/strings/text.h"

namespace eml::rt {
namespace {

constexpr int kTypeFlags = SOCK_NONBLOCK | SOCK_CLOEXEC;
constexpr int kUsualBacklog = 128;
constexpr int kLargestOption = 1024;

Failure raise_timed_out() { return raise(*find_exception_type("TimeoutError"), {"timed out"}); }

Socket* socket_of(const Args& arguments) { return arguments[0].as<Socket>(); }

int let_go(Socket* socket) {
  if (socket->descriptor >= 0) count_scarce_resource(-1);
  return std::exchange(socket->descriptor, -1);
}

Status take_descriptor(Socket* socket, int descriptor, int family, int kind, int protocol) {
  let_go(socket);
  count_scarce_resource(1);
  socket->descriptor = descriptor;
  socket->family = family;
  socket->style = kind & ~kTypeFlags;
  socket->protocol = protocol;
  socket->timeout = (kind & SOCK_NONBLOCK) != 0 ? 0 : default_socket_timeout;
  return socket->timeout < 0 ? Ok{} : set_blocking(descriptor, false);
}

Result<int> read_option(int descriptor, int level, int name) {
  int value = 0;
  socklen_t size = sizeof(value);
  EML_TRY(check_errno(getsockopt(descriptor, level, name, &value, &size)));
  return value;
}

Status initialize_socket(Value self, const Args& arguments) {
  const auto given = EML_TRY(parse_arguments(arguments, {"socket"}, {"family", "type", "proto", "fileno"}));
  constexpr int kOptions[] = {SO_DOMAIN, SO_TYPE, SO_PROTOCOL};
  constexpr int kUsual[] = {AF_INET, SOCK_STREAM, 0};
  const bool is_new = is_absent_or_none(given[3]);
  int descriptor = is_new ? -1 : EML_TRY(to_c<int>(given[3]));
  if (!is_new && descriptor < 0) return raise(value_error, {"negative file descriptor"});
  EML_TRY(admit_descriptor(descriptor, Reach::Looks));
  int settings[3];
  for (size_t i = 0; i < std::size(settings); ++i) {
    const int actual = is_new ? kUsual[i] : EML_TRY(read_option(descriptor, SOL_SOCKET, kOptions[i]));
    settings[i] = EML_TRY(to_c<int>(given[i], -1));
    if (settings[i] == -1) settings[i] = actual;
  }
  if (is_new)
    descriptor = static_cast<int>(
        EML_TRY(system_call([&] { return socket(settings[0], settings[1] | SOCK_CLOEXEC, settings[2]); })));
  return take_descriptor(self.as<Socket>(), descriptor, settings[0], settings[1], settings[2]);
}

Ref close(const Args& arguments) {
  const int descriptor = let_go(socket_of(arguments));
  const int64_t result = descriptor < 0 ? 0 : EML_TRY(try_close(descriptor));
  return result == -ECONNRESET ? none() : none_after(check_result(result));
}

Status finalize_socket(Value self) {
  if (self.as<Socket>()->descriptor < 0) return Ok{};
  // The warning describes it, so it is closed afterwards.
  const Ref text = repr_of(self);
  Ref error = text && warn("ResourceWarning", {"unclosed ", text.as<Str>()}).ok() ? Ref() : take_exception();
  if (!close({&self, 1})) take_exception();
  if (error) return restore_exception(std::move(error));
  return Ok{};
}

Ref accept(const Args& arguments) {
  Address peer;
  const int64_t descriptor = EML_TRY(socket_of(arguments)->call_when_ready(
      POLLIN, [&](int listener) { return accept4(listener, peer.get(), &peer.size, SOCK_CLOEXEC); }));
  return make_tuple({make_int(descriptor), EML_TRY(peer.describe())});
}

Ref bind(const Args& arguments) {
  Address address = EML_TRY(Address::from("bind", socket_of(arguments)->family, arguments[1]));
  return none_after(check_errno(::bind(socket_of(arguments)->descriptor, address.get(), address.size)));
}

Ref listen(const Args& arguments) {
  const int backlog = std::max(EML_TRY(to_c<int>(arguments.optional(1), kUsualBacklog)), 0);
  return none_after(check_errno(::listen(socket_of(arguments)->descriptor, backlog)));
}

// Returns 0 or an error number, which is EWOULDBLOCK if the time runs out.
Result<int> try_connecting(std::string_view function, const Args& arguments, bool& has_timed_out) {
  const Socket* socket = socket_of(arguments);
  Address address = EML_TRY(Address::from(function, socket->family, arguments[1]));
  const int descriptor = socket->descriptor;
  // After a signal it goes on by itself, and must not be started again.
  const auto error = static_cast<int>(
      EML_TRY(try_waiting_call([&] { return ::connect(descriptor, address.get(), address.size) == 0 ? 0 : errno; })));
  if (error == EINTR) EML_TRY(poll());
  if (error == EINTR ? socket->timeout == 0 : error != EINPROGRESS || socket->timeout <= 0) return error;
  const Deadline deadline(socket->timeout);
  has_timed_out = EML_TRY(waiting_call([&] { return wait_for_descriptor(descriptor, POLLOUT, deadline); })) == 0;
  return has_timed_out ? EWOULDBLOCK : read_option(descriptor, SOL_SOCKET, SO_ERROR);
}

Ref connect(const Args& arguments) {
  bool has_timed_out = false;
  const int error = EML_TRY(try_connecting("connect", arguments, has_timed_out));
  if (has_timed_out) return raise_timed_out();
  return error == 0 ? none() : raise_os_error(error);
}

Ref connect_quietly(const Args& arguments) {
  bool has_timed_out = false;
  return make_int(EML_TRY(try_connecting("connect_ex", arguments, has_timed_out)));
}

template <int (*Get)(int, sockaddr*, socklen_t*)>
Ref address_of(const Args& arguments) {
  Address address;
  EML_TRY(check_errno(Get(EML_TRY(socket_of(arguments)->admitted(Reach::Looks)), address.get(), &address.size)));
  return address.describe();
}

Ref get_option(const Args& arguments) {
  const int level = EML_TRY(to_c<int>(arguments[1]));
  const int name = EML_TRY(to_c<int>(arguments[2]));
  auto size = static_cast<socklen_t>(EML_TRY(to_c<int>(arguments.optional(3))));
  const int descriptor = EML_TRY(socket_of(arguments)->admitted(Reach::Looks));
  if (size == 0) return make_int(EML_TRY(read_option(descriptor, level, name)));
  if (size > kLargestOption) return raise(os_error, {"getsockopt buflen out of range"});
  char value[kLargestOption];
  EML_TRY(check_errno(getsockopt(descriptor, level, name, value, &size)));
  return make_bytes({value, size});
}

Ref set_option(const Args& arguments) {
  const int level = EML_TRY(to_c<int>(arguments[1]));
  const int name = EML_TRY(to_c<int>(arguments[2]));
  const auto set = [&](const void* value, size_t size) -> Ref {
    return none_after(check_errno(setsockopt(EML_TRY(socket_of(arguments)->admitted()), level, name, value, size)));
  };
  if (arguments.count == 5) {
    if (!arguments[3].is_none()) return raise(type_error, {"setsockopt() takes exactly 3 arguments (4 given)"});
    return set(nullptr, EML_TRY(to_c<uint32_t>(arguments[4])));
  }
  if (has_index(arguments[3])) {
    const int number = EML_TRY(to_c<int>(arguments[3]));
    return set(&number, sizeof(number));
  }
  const Buffer value = EML_TRY(Buffer::read(arguments[3]));
  return set(value.data(), value.size());
}

Ref shut_down(const Args& arguments) {
  const int how = EML_TRY(to_c<int>(arguments[1]));
  return none_after(check_errno(shutdown(EML_TRY(socket_of(arguments)->admitted()), how)));
}

Ref change_timeout(Socket* socket, Nanoseconds timeout) {
  socket->timeout = timeout;
  return none_after(set_blocking(EML_TRY(socket->admitted(Reach::Looks)), timeout < 0));
}

Ref set_timeout(const Args& arguments) {
  return change_timeout(socket_of(arguments), EML_TRY(to_socket_timeout(arguments[1])));
}
Ref change_blocking(const Args& arguments) {
  return change_timeout(socket_of(arguments), EML_TRY(is_truthy(arguments[1])) ? kForever : 0);
}
Ref get_timeout(Value self) { return make_socket_timeout(self.as<Socket>()->timeout); }

Ref socket_repr(Value self) {
  const auto* socket = self.as<Socket>();
  return make_str(join_pieces({"<socket object, fd=", socket->descriptor, ", family=", socket->family,
                               ", type=", socket->style, ", proto=", socket->protocol, ">"}));
}

constexpr auto kInside = Reach::Inside;

constexpr SystemFunction kMethods[] = {
    taking(0, "_accept", accept),
    taking(1, "bind", bind),
    taking(0, 1, "listen", listen),
    taking(1, "connect", connect),
    taking(1, "connect_ex", connect_quietly),
    taking(0, "close", close, kInside),
    taking(
        0, "detach", [](const Args& arguments) { return make_int(let_go(socket_of(arguments))); }, kInside),
    taking(
        0, "fileno", [](const Args& arguments) { return make_int(socket_of(arguments)->descriptor); }, kInside),
    taking(0, "getsockname", address_of<getsockname>, kInside),
    taking(0, "getpeername", address_of<getpeername>, kInside),
    taking(2, 3, "getsockopt", get_option, kInside),
    taking(3, 4, "setsockopt", set_option, kInside),
    taking(1, "shutdown", shut_down, kInside),
    taking(1, "settimeout", set_timeout, kInside),
    taking(1, "setblocking", change_blocking, kInside),
    taking(
        0, "gettimeout", [](const Args& arguments) { return get_timeout(arguments[0]); }, kInside),
    taking(
        0, "getblocking", [](const Args& arguments) { return make_bool(socket_of(arguments)->timeout != 0); }, kInside),
    taking(1, 2, "recv", socket_method::receive, kInside),
    {"recv_into", socket_method::receive_into, kInside},
    taking(1, 2, "recvfrom", socket_method::receive_from, kInside),
    {"recvfrom_into", socket_method::receive_from_into, kInside},
    taking(1, 3, "recvmsg", socket_method::receive_message, kInside),
    taking(1, 3, "recvmsg_into", socket_method::receive_message_into, kInside),
    taking(1, 2, "send", socket_method::send, kInside),
    taking(1, 2, "sendall", socket_method::send_all, kInside),
    {"sendto", socket_method::send_to},
    taking(1, 4, "sendmsg", socket_method::send_message, kInside),
    {"sendmsg_afalg", [](const Args&) -> Ref { return raise_gap({"socket.sendmsg_afalg"}); }},
};

constexpr PropertyDef kProperties[] = {
    {"family", [](Value self) { return make_int(self.as<Socket>()->family); }, refuse_readonly},
    {"type", [](Value self) { return make_int(self.as<Socket>()->style); }, refuse_readonly},
    {"proto", [](Value self) { return make_int(self.as<Socket>()->protocol); }, refuse_readonly},
    {"timeout", get_timeout},
};

}  // namespace

constinit Nanoseconds default_socket_timeout = kForever;

Result<int> Socket::admitted(Reach reach) const {
  if (descriptor < 0) return raise_os_error(EBADF);
  EML_TRY(admit_descriptor(descriptor, reach));
  return descriptor;
}

Result<int64_t> Socket::call_when_ready(int events, const Deadline& deadline,
                                        FunctionRef<int64_t(int descriptor)> call) const {
  for (;;) {
    const int number = EML_TRY(admitted());
    const int64_t result = EML_TRY(try_waiting_call([&] { return call(number); }));
    if (result != -EAGAIN || timeout <= 0) return check_result(result);
    if (EML_TRY(waiting_call([&] { return wait_for_descriptor(number, events, deadline); })) == 0)
      return raise_timed_out();
  }
}

Ref make_socket(int descriptor, int family, int kind, int protocol) {
  Ref socket = Ref::adopt(allocate<Socket>(socket_type));
  EML_TRY(take_descriptor(socket.as<Socket>(), descriptor, family, kind, protocol));
  return socket;
}

Result<Nanoseconds> to_socket_timeout(Value value) {
  const Nanoseconds timeout = EML_TRY(to_timeout(value));
  if (timeout < 0 && !value.is_none()) return raise(value_error, {"Timeout value out of range"});
  return timeout;
}

Ref make_socket_timeout(Nanoseconds timeout) { return timeout < 0 ? none() : make_seconds(timeout); }

constinit Type socket_type{{
    .name = "_socket.socket",
    .subclassable = true,
    .methods = table_of<kGuarded<kMethods>>,
    .properties = table_of<kProperties>,
    .dispose = dispose_as<Socket>,
    .traverse = traverse_as<Socket>,
    .finalize = finalize_socket,
    .construct = construct_empty<Socket, &socket_type>,
    .initialize = initialize_socket,
    .repr = socket_repr,
}};

}  // namespace eml::rt
