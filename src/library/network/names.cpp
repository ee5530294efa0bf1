// The functions of `_socket` that look up hosts, services, protocols and interfaces.
#include <arpa/inet.h>
#include <net/if.h>
#include <netdb.h>
#include <unistd.h>

#include <climits>
#include <cstring>
#include <memory>

#include "library/network/socket.h"
#include "runtime/bytes/buffer.h"
#include "runtime/codecs/codecs.h"
#include "runtime/core/interpreter_lock.h"

namespace eml::rt {
namespace {

struct FreeAddresses {
  void operator()(addrinfo* list) const { freeaddrinfo(list); }
};
using AddressList = std::unique_ptr<addrinfo, FreeAddresses>;

int call_unlocked(FunctionRef<int()> call) {
  const Unlocked unlocked;
  return call();
}

Type& host_failure() {
  static Type* const type = make_error_class("socket", "herror", {&os_error});
  return *type;
}

Ref get_host_name(const Args& /*arguments*/) {
  char name[HOST_NAME_MAX + 1] = {};
  EML_TRY(check_errno(gethostname(name, sizeof(name))));
  return decode_system_text(name);
}

Ref set_host_name(const Args& arguments) {
  const std::string name = EML_TRY(to_system_bytes(arguments[0]));
  return none_after(check_errno(sethostname(name.data(), name.size())));
}

Ref host_by_name(const Args& arguments) {
  return EML_TRY(Address::of_host(EML_TRY(to_host_name(arguments[0])), AF_INET)).describe_host();
}

// `look_up` takes what the _r functions of netdb.h take after their key.
Ref describe_host(FunctionRef<int(hostent*, char*, size_t, hostent**, int*)> look_up) {
  std::vector<char> space(size_t{1} << 16);
  hostent entry{};
  hostent* found = nullptr;
  int error = 0;
  call_unlocked([&] { return look_up(&entry, space.data(), space.size(), &found, &error); });
  if (found == nullptr)
    return raise_instance(EML_TRY(call(&host_failure(), {make_int(error), decode_system_text(hstrerror(error))})));
  const Ref aliases = make_list();
  for (char** alias = entry.h_aliases; *alias != nullptr; ++alias)
    list_append(aliases.as<List>(), decode_system_text(*alias));
  const Ref addresses = make_list();
  for (char** address = entry.h_addr_list; *address != nullptr; ++address) {
    char text[INET6_ADDRSTRLEN] = {};
    inet_ntop(entry.h_addrtype, *address, text, sizeof(text));
    list_append(addresses.as<List>(), make_str(text));
  }
  return make_tuple({decode_system_text(entry.h_name), aliases, addresses});
}

Ref whole_host_by_name(const Args& arguments) {
  const std::string name = EML_TRY(to_host_name(arguments[0]));
  EML_TRY(Address::of_host(name, AF_INET));
  return describe_host([&](auto... rest) { return gethostbyname_r(name.c_str(), rest...); });
}

Ref host_by_address(const Args& arguments) {
  Address address = EML_TRY(Address::of_host(EML_TRY(to_host_name(arguments[0])), AF_UNSPEC));
  return describe_host([&](auto... rest) {
    if (address.storage.ss_family == AF_INET)
      return gethostbyaddr_r(&address.as<sockaddr_in>().sin_addr, sizeof(in_addr), AF_INET, rest...);
    return gethostbyaddr_r(&address.as<sockaddr_in6>().sin6_addr, sizeof(in6_addr), AF_INET6, rest...);
  });
}

Ref service_by_name(const Args& arguments) {
  const std::string name = EML_TRY(to_c_text("getservbyname", arguments[0], "argument 1"));
  const std::string protocol =
      arguments.count > 1 ? EML_TRY(to_c_text("getservbyname", arguments[1], "argument 2")) : "";
  const servent* found = getservbyname(name.c_str(), arguments.count > 1 ? protocol.c_str() : nullptr);
  return found != nullptr ? make_int(ntohs(found->s_port)) : raise(os_error, {"service/proto not found"});
}

Ref service_by_port(const Args& arguments) {
  const int port = EML_TRY(to_c<int>(arguments[0]));
  if (port < 0 || port > UINT16_MAX) return raise(overflow_error, {"getservbyport: port must be 0-65535."});
  const std::string protocol =
      arguments.count > 1 ? EML_TRY(to_c_text("getservbyport", arguments[1], "argument 2")) : "";
  const servent* found = getservbyport(htons(port), arguments.count > 1 ? protocol.c_str() : nullptr);
  return found != nullptr ? decode_system_text(found->s_name) : raise(os_error, {"port/proto not found"});
}

Ref protocol_by_name(const Args& arguments) {
  const protoent* found = getprotobyname(EML_TRY(to_c_text("getprotobyname", arguments[0], "argument 1")).c_str());
  return found != nullptr ? make_int(found->p_proto) : raise(os_error, {"protocol not found"});
}

Result<AddressList> find_addresses(const char* host, const char* service, const addrinfo& hints) {
  addrinfo* found = nullptr;
  EML_TRY(check_lookup(call_unlocked([&] { return getaddrinfo(host, service, &hints, &found); })));
  return AddressList(found);
}

Address address_in(const addrinfo& entry) {
  Address address{.size = entry.ai_addrlen};
  std::memcpy(&address.storage, entry.ai_addr, entry.ai_addrlen);
  return address;
}

Ref get_addresses(const Args& arguments) {
  const auto [host, port, family, kind, protocol, flags] =
      EML_TRY(parse_arguments(arguments, {"getaddrinfo", 2}, {"host", "port", "family", "type", "proto", "flags"}));
  if (!host.is_none() && !host.is<Str>() && !host.is<Bytes>())
    return raise(type_error, {"getaddrinfo() argument 1 must be string or None"});
  const Ref encoded =
      host.is<Str>() ? EML_TRY(encode_str(host.as<Str>(), EML_NAME("idna"), Value::absent())) : Ref(host);
  const std::string name(host.is_none() ? "" : encoded.as<Bytes>()->bytes());
  std::string service;
  if (port.is<Bytes>()) {
    service = port.as<Bytes>()->bytes();
  } else if (port.is<Str>() || has_index(port)) {
    service = EML_TRY(
        to_c_text("getaddrinfo", port.is<Str>() ? Ref(port) : EML_TRY(str_of(EML_TRY(call(&int_type, {port}))))));
  } else if (!port.is_none()) {
    return raise(os_error, {"Int or String expected"});
  }
  const addrinfo hints{EML_TRY(to_c<int>(flags)), EML_TRY(to_c<int>(family)), EML_TRY(to_c<int>(kind)),
                       EML_TRY(to_c<int>(protocol))};
  const AddressList found = EML_TRY(
      find_addresses(host.is_none() ? nullptr : name.c_str(), port.is_none() ? nullptr : service.c_str(), hints));
  Ref all = make_list();
  for (const addrinfo* entry = found.get(); entry != nullptr; entry = entry->ai_next) {
    list_append(all.as<List>(),
                make_tuple({make_int(entry->ai_family), make_int(entry->ai_socktype), make_int(entry->ai_protocol),
                            decode_system_text(entry->ai_canonname != nullptr ? entry->ai_canonname : ""),
                            EML_TRY(address_in(*entry).describe())}));
  }
  return all;
}

Ref get_names(const Args& arguments) {
  if (!arguments[0].is<Tuple>()) return raise(type_error, {"getnameinfo() argument 1 must be a tuple"});
  const std::span<const Value> parts = arguments[0].as<Tuple>()->span();
  if (parts.size() < 2 || parts.size() > 4 || !parts[0].is<Str>())
    return raise(type_error, {"getnameinfo(): illegal sockaddr argument"});
  const int flags = EML_TRY(to_c<int>(arguments[1]));
  const addrinfo hints{.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_DGRAM};
  const int family =
      EML_TRY(find_addresses(EML_TRY(to_c_text("getnameinfo", parts[0])).c_str(), nullptr, hints))->ai_family;
  if (family == AF_INET && parts.size() != 2) return raise(os_error, {"IPv4 sockaddr must be 2 tuple"});
  Address address = EML_TRY(Address::from("getnameinfo", family, arguments[0]));
  char host[NI_MAXHOST];
  char service[NI_MAXSERV];
  EML_TRY(check_lookup(call_unlocked(
      [&] { return getnameinfo(address.get(), address.size, host, sizeof(host), service, sizeof(service), flags); })));
  return make_tuple({decode_system_text(host), decode_system_text(service)});
}

Ref list_interfaces(const Args& /*arguments*/) {
  const std::unique_ptr<struct if_nameindex, void (*)(struct if_nameindex*)> all(if_nameindex(), if_freenameindex);
  if (!all) return raise_os_error(errno);
  Ref pairs = make_list();
  for (const auto* entry = all.get(); entry->if_index != 0; ++entry) {
    list_append(pairs.as<List>(), make_tuple({make_int(entry->if_index), decode_system_text(entry->if_name)}));
  }
  return pairs;
}

Ref index_of_interface(const Args& arguments) {
  const unsigned index = if_nametoindex(EML_TRY(to_system_bytes(arguments[0])).c_str());
  return index != 0 ? make_int(index) : raise_os_error(errno);
}

Ref name_of_interface(const Args& arguments) {
  char name[IF_NAMESIZE];
  return if_indextoname(EML_TRY(to_c<uint32_t>(arguments[0])), name) != nullptr ? decode_system_text(name)
                                                                                : raise_os_error(errno);
}

Ref pack_address(const Args& arguments) {
  const int family = EML_TRY(to_c<int>(arguments[0]));
  char bytes[sizeof(in6_addr)];
  if (EML_TRY(check_errno(
          inet_pton(family, EML_TRY(to_c_text("inet_pton", arguments[1], "argument 2")).c_str(), bytes))) == 0) {
    return raise(os_error, {"illegal IP address string passed to inet_pton"});
  }
  return make_bytes({bytes, family == AF_INET ? sizeof(in_addr) : sizeof(in6_addr)});
}

Ref spell_address(int family, const Buffer& bytes) {
  char text[INET6_ADDRSTRLEN] = {};
  inet_ntop(family, bytes.data(), text, sizeof(text));
  return make_str(text);
}

Ref unpack_address(const Args& arguments) {
  const int family = EML_TRY(to_c<int>(arguments[0]));
  const Buffer bytes = EML_TRY(Buffer::read(arguments[1]));
  if (family != AF_INET && family != AF_INET6) return raise(value_error, {"unknown address family ", family});
  if (bytes.size() != (family == AF_INET ? sizeof(in_addr) : sizeof(in6_addr)))
    return raise(value_error, {"invalid length of packed IP address string"});
  return spell_address(family, bytes);
}

Ref pack_loosely(const Args& arguments) {
  in_addr address{};
  if (inet_aton(EML_TRY(to_c_text("inet_aton", arguments[0])).c_str(), &address) == 0) {
    return raise(os_error, {"illegal IP address string passed to inet_aton"});
  }
  return make_bytes({reinterpret_cast<const char*>(&address), sizeof(address)});
}

Ref unpack_four(const Args& arguments) {
  const Buffer bytes = EML_TRY(Buffer::read(arguments[0]));
  return bytes.size() == sizeof(in_addr) ? spell_address(AF_INET, bytes) : raise(os_error, {"packed IP wrong length"});
}

constexpr auto kLooks = Reach::Looks;

constexpr SystemFunction kFunctions[] = {
    taking(0, "gethostname", get_host_name, kLooks),
    taking(1, "sethostname", set_host_name),
    taking(1, "gethostbyname", host_by_name, kLooks),
    taking(1, "gethostbyname_ex", whole_host_by_name, kLooks),
    taking(1, "gethostbyaddr", host_by_address, kLooks),
    taking(1, 2, "getservbyname", service_by_name, kLooks),
    taking(1, 2, "getservbyport", service_by_port, kLooks),
    taking(1, "getprotobyname", protocol_by_name, kLooks),
    {"getaddrinfo", get_addresses, kLooks},
    taking(2, "getnameinfo", get_names, kLooks),
    taking(0, "if_nameindex", list_interfaces, kLooks),
    taking(1, "if_nametoindex", index_of_interface, kLooks),
    taking(1, "if_indextoname", name_of_interface, kLooks),
    taking(2, "inet_pton", pack_address, Reach::Inside),
    taking(2, "inet_ntop", unpack_address, Reach::Inside),
    taking(1, "inet_aton", pack_loosely, Reach::Inside),
    taking(1, "inet_ntoa", unpack_four, Reach::Inside),
};

}  // namespace

void add_name_functions(Module* module) {
  add_functions(module, "_socket", kGuarded<kFunctions>);
  add_type_to_module(module, host_failure());
  add_type_to_module(module, lookup_failure());
}

}  // namespace eml::rt
