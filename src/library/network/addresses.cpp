#include <arpa/inet.h>
#include <linux/netlink.h>
#include <net/if.h>
#include <netdb.h>
#include <netpacket/packet.h>
#include <sys/un.h>

#include <cstring>

#include "library/network/socket.h"
#include "runtime/bytes/buffer.h"
#include "runtime/codecs/codecs.h"
#include "runtime/core/interpreter_lock.h"
#include "runtime/strings/text.h"

namespace eml::rt {
namespace {

constexpr size_t kPathStart = offsetof(sockaddr_un, sun_path);
constexpr int64_t kLargestFlow = 0xFFFFF;

Result<Address> local_address(Value value) {
  const Ref path =
      value.is<Str>() ? EML_TRY(encode_str(value.as<Str>(), Value::absent(), EML_NAME("surrogateescape"))) : Ref(value);
  const Buffer name = EML_TRY(Buffer::read(path));
  // A name in the abstract namespace starts with a null, and needs none at its end.
  const size_t size = name.size() + (name.size() == 0 || name.bytes()[0] == 0 ? 0 : 1);
  if (size > sizeof(sockaddr_un::sun_path)) return raise(os_error, {"AF_UNIX path too long"});
  Address address;
  address.storage.ss_family = AF_UNIX;
  copy_bytes(address.as<sockaddr_un>().sun_path, name.data(), name.size());
  address.size = kPathStart + size;
  return address;
}

Result<std::span<const Value>> parts_of(std::string_view function, std::string_view family, Value value, size_t most,
                                        std::string_view form) {
  if (!value.is<Tuple>())
    return raise(type_error, {function, "(): ", family, " address must be tuple, not ", type_name(value)});
  if (value.as<Tuple>()->size < 2 || value.as<Tuple>()->size > most)
    return raise(type_error, {family, " address must be ", form});
  return value.as<Tuple>()->span();
}

Result<int64_t> to_field(std::string_view function, std::string_view name, std::span<const Value> parts, size_t index,
                         int64_t most) {
  const int64_t number = index < parts.size() ? EML_TRY(to_offset(parts[index], nullptr)) : 0;
  if (number < 0 || number > most) return raise(overflow_error, {function, "(): ", name, " must be 0-", most, "."});
  return number;
}

Result<Address> internet_address(std::string_view function, int family, Value value) {
  const std::span<const Value> parts = EML_TRY(
      family == AF_INET ? parts_of(function, "AF_INET", value, 2, "a pair (host, port)")
                        : parts_of(function, "AF_INET6", value, 4, "a tuple (host, port[, flowinfo[, scopeid]])"));
  const std::string host = EML_TRY(to_host_name(parts[0]));
  const uint16_t port = htons(EML_TRY(to_field(function, "port", parts, 1, UINT16_MAX)));
  Address address = EML_TRY(Address::of_host(host, family));
  if (family == AF_INET) {
    address.as<sockaddr_in>().sin_port = port;
  } else {
    address.as<sockaddr_in6>().sin6_port = port;
    address.as<sockaddr_in6>().sin6_flowinfo = htonl(EML_TRY(to_field(function, "flowinfo", parts, 2, kLargestFlow)));
    address.as<sockaddr_in6>().sin6_scope_id = EML_TRY(to_field(function, "scope_id", parts, 3, UINT32_MAX));
  }
  return address;
}

Result<Address> netlink_address(std::string_view function, Value value) {
  const std::span<const Value> parts = EML_TRY(parts_of(function, "AF_NETLINK", value, 2, "a pair (pid, groups)"));
  Address address{.size = sizeof(sockaddr_nl)};
  address.as<sockaddr_nl>() = {AF_NETLINK, 0, static_cast<uint32_t>(EML_TRY(to_bit_mask(parts[0]))),
                               static_cast<uint32_t>(EML_TRY(to_bit_mask(parts[1])))};
  return address;
}

Result<Address> packet_address(std::string_view function, Value value) {
  const std::span<const Value> parts =
      EML_TRY(parts_of(function, "AF_PACKET", value, 5, "a tuple of two to five elements"));
  Address address{.size = sizeof(sockaddr_ll)};
  auto& link = address.as<sockaddr_ll>();
  link.sll_family = AF_PACKET;
  link.sll_ifindex = static_cast<int>(if_nametoindex(EML_TRY(to_c_text(function, parts[0])).c_str()));
  if (link.sll_ifindex == 0) return raise_os_error(errno);
  link.sll_protocol = htons(EML_TRY(to_field(function, "proto", parts, 1, UINT16_MAX)));
  link.sll_pkttype = EML_TRY(to_field(function, "pkttype", parts, 2, UINT8_MAX));
  link.sll_hatype = EML_TRY(to_field(function, "hatype", parts, 3, UINT16_MAX));
  if (parts.size() < 5) return address;
  const Buffer hardware = EML_TRY(Buffer::read(parts[4]));
  if (hardware.size() > sizeof(link.sll_addr)) return raise(value_error, {"Hardware address must be 8 bytes or less"});
  link.sll_halen = hardware.size();
  copy_bytes(link.sll_addr, hardware.data(), hardware.size());
  return address;
}

Ref describe_packet_address(const sockaddr_ll& link) {
  char name[IF_NAMESIZE] = {};
  if_indextoname(link.sll_ifindex, name);
  return make_tuple({decode_system_text(name), make_int(ntohs(link.sll_protocol)), make_int(link.sll_pkttype),
                     make_int(link.sll_hatype),
                     make_bytes({reinterpret_cast<const char*>(link.sll_addr),
                                 std::min<size_t>(link.sll_halen, sizeof(link.sll_addr))})});
}

}  // namespace

Type& lookup_failure() {
  static Type* const type = make_error_class("socket", "gaierror", {&os_error});
  return *type;
}

Status check_lookup(int result) {
  if (result == 0) return Ok{};
  if (result == EAI_SYSTEM) return raise_os_error(errno);
  return raise_instance(EML_TRY(call(&lookup_failure(), {make_int(result), decode_system_text(gai_strerror(result))})));
}

Result<std::string> to_host_name(Value value) {
  Ref name = value;
  if (value.is<Str>() && !value.as<Str>()->is_ascii()) {
    name = encode_str(value.as<Str>(), EML_NAME("idna"), Value::absent());
    if (!name && catch_exception(value_error)) return raise(type_error, {"encoding of hostname failed"});
    if (!name) return Failure{};
  } else if (!value.is<Str>() && !is_bytes_like(value)) {
    return raise(type_error, {"str, bytes or bytearray expected, not ", type_name(value)});
  }
  const std::string_view text = Text(name.get()).bytes();
  if (text.find('\0') != kNotFound) return raise(type_error, {"host name must not contain null character"});
  return std::string(text);
}

Result<Address> Address::of_host(const std::string& host, int family) {
  Address address{.size = sizeof(sockaddr_in)};
  if (family != AF_INET6) {
    address.storage.ss_family = AF_INET;
    const char* digits = host == "<broadcast>" ? "255.255.255.255" : host.c_str();
    if (host.empty() || inet_pton(AF_INET, digits, &address.as<sockaddr_in>().sin_addr) == 1) return address;
  }
  if (family != AF_INET) {
    address.storage.ss_family = AF_INET6;
    address.size = sizeof(sockaddr_in6);
    if (host.empty() || inet_pton(AF_INET6, host.c_str(), &address.as<sockaddr_in6>().sin6_addr) == 1) return address;
  }
  EML_TRY(admit(Reach::Looks));
  const addrinfo hints{.ai_family = family};
  addrinfo* found = nullptr;
  int result = 0;
  {
    const Unlocked unlocked;
    result = getaddrinfo(host.c_str(), nullptr, &hints, &found);
  }
  EML_TRY(check_lookup(result));
  address.size = found->ai_addrlen;
  std::memcpy(&address.storage, found->ai_addr, address.size);
  freeaddrinfo(found);
  return address;
}

Result<Address> Address::from(std::string_view function, int family, Value value) {
  EML_TRY(admit(Reach::Changes));
  switch (family) {
    case AF_UNIX: return local_address(value);
    case AF_INET:
    case AF_INET6: return internet_address(function, family, value);
    case AF_NETLINK: return netlink_address(function, value);
    case AF_PACKET: return packet_address(function, value);
    default: return raise_gap({"an address of the socket family ", family});
  }
}

Ref Address::describe_host() {
  char text[INET6_ADDRSTRLEN] = {};
  const void* bytes = &as<sockaddr_in>().sin_addr;
  if (storage.ss_family == AF_INET6) bytes = &as<sockaddr_in6>().sin6_addr;
  inet_ntop(storage.ss_family, bytes, text, sizeof(text));
  return make_str(text);
}

Ref Address::describe() {
  if (size == 0) return none();
  switch (storage.ss_family) {
    case AF_UNIX: {
      const std::string_view path(as<sockaddr_un>().sun_path,
                                  std::clamp<size_t>(size, kPathStart, sizeof(sockaddr_un)) - kPathStart);
      return path.starts_with('\0') ? make_bytes(path) : decode_system_text(path.substr(0, path.find('\0')));
    }
    case AF_INET: return make_tuple({describe_host(), make_int(ntohs(as<sockaddr_in>().sin_port))});
    case AF_INET6: {
      const auto& full = as<sockaddr_in6>();
      return make_tuple({describe_host(), make_int(ntohs(full.sin6_port)), make_int(ntohl(full.sin6_flowinfo)),
                         make_int(full.sin6_scope_id)});
    }
    case AF_NETLINK: return make_tuple({make_int(as<sockaddr_nl>().nl_pid), make_int(as<sockaddr_nl>().nl_groups)});
    case AF_PACKET: return describe_packet_address(as<sockaddr_ll>());
    default: return raise_gap({"an address of the socket family ", storage.ss_family});
  }
}

}  // namespace eml::rt
