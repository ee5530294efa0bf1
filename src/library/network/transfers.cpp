// The methods of a socket that send and receive.
#include <poll.h>

#include <climits>

#include "library/io/bytes_builder.h"
#include "library/network/socket.h"
#include "library/system/buffer_list.h"

namespace eml::rt {
namespace {

Result<int64_t> receive_bytes(Value self, std::span<char> room, Value given_flags, Address* sender) {
  const int flags = EML_TRY(to_c<int>(given_flags));
  if (room.empty() && sender == nullptr) return 0;
  return self.as<Socket>()->call_when_ready(POLLIN, [&](int descriptor) {
    return recvfrom(descriptor, room.data(), room.size(), flags, sender != nullptr ? sender->get() : nullptr,
                    sender != nullptr ? &sender->size : nullptr);
  });
}

Ref receive_new(std::string_view function, const Args& arguments, Address* sender) {
  const int64_t most = EML_TRY(to_int64(arguments[1]));
  if (most < 0) return raise(value_error, {"negative buffersize in ", function});
  BytesBuilder bytes;
  const std::span<char> room = bytes.reserve(most);
  // With MSG_TRUNC the count is that of the whole datagram.
  bytes.advance(
      std::min<size_t>(EML_TRY(receive_bytes(arguments[0], room, arguments.optional(2), sender)), room.size()));
  return bytes.finish();
}

Ref receive_in_place(std::string_view function, const Args& arguments, Address* sender) {
  const auto [buffer, count, flags] =
      EML_TRY(parse_arguments(arguments.after_first(), {function, 1}, {"buffer", "nbytes", "flags"}));
  const Buffer target = EML_TRY(Buffer::write(buffer, function, "argument 'buffer'"));
  const auto most = EML_TRY(to_c<int64_t>(count));
  if (most < 0) return raise(value_error, {"negative buffersize in ", function});
  if (std::cmp_greater(most, target.size())) {
    return raise(value_error, {sender == nullptr ? "buffer too small for requested bytes"
                                                 : "nbytes is greater than the length of the buffer"});
  }
  return int_after(receive_bytes(arguments[0], {target.data(), most == 0 ? target.size() : most}, flags, sender));
}

// The result's first item is made from the count of bytes.
Ref receive_parts(const Args& arguments, std::span<iovec> parts, FunctionRef<Ref(int64_t)> make_first) {
  const auto room = EML_TRY(to_c<int64_t>(arguments.optional(2)));
  const int flags = EML_TRY(to_c<int>(arguments.optional(3)));
  if (room < 0 || room > INT_MAX) return raise(value_error, {"invalid ancillary data buffer length"});
  std::vector<char> control(room);
  Address sender;
  msghdr message{sender.get(), sender.size, parts.data(), parts.size(), control.data(), control.size(), 0};
  const int64_t count = EML_TRY(arguments[0].as<Socket>()->call_when_ready(
      POLLIN, [&](int descriptor) { return recvmsg(descriptor, &message, flags); }));
  sender.size = message.msg_namelen;
  const Ref items = make_list();
  for (cmsghdr* header = CMSG_FIRSTHDR(&message); header != nullptr; header = CMSG_NXTHDR(&message, header)) {
    const auto* data = reinterpret_cast<const char*>(CMSG_DATA(header));
    const size_t size = std::min<size_t>(header->cmsg_len - CMSG_LEN(0), control.data() + control.size() - data);
    list_append(items.as<List>(),
                make_tuple({make_int(header->cmsg_level), make_int(header->cmsg_type), make_bytes({data, size})}));
  }
  return make_tuple({make_first(count), items, make_int(message.msg_flags), EML_TRY(sender.describe())});
}

Status append_control(std::string& control, Value given) {
  const Ref item = given.is<Tuple>() || given.is<List>() ? EML_TRY(tuple_from(given)) : make_tuple({});
  if (item.as<Tuple>()->size != 3)
    return raise(type_error, {"[sendmsg ancillary data items]() argument must be 3-item sequence"});
  const Value* parts = item.as<Tuple>()->items();
  const Buffer data = EML_TRY(Buffer::read(parts[2]));
  cmsghdr header{};
  header.cmsg_len = CMSG_LEN(data.size());
  header.cmsg_level = EML_TRY(to_c<int>(parts[0]));
  header.cmsg_type = EML_TRY(to_c<int>(parts[1]));
  const size_t end = control.size() + CMSG_SPACE(data.size());
  control.append(reinterpret_cast<const char*>(&header), sizeof(header)).append(data.bytes()).resize(end);
  return Ok{};
}

Result<int64_t> send_bytes(Value self, std::string_view bytes, int flags, const Deadline& deadline,
                           Address* target = nullptr) {
  // A reader that has gone must not end a host that has not ignored SIGPIPE.
  return self.as<Socket>()->call_when_ready(POLLOUT, deadline, [&](int descriptor) {
    return sendto(descriptor, bytes.data(), bytes.size(), flags | MSG_NOSIGNAL,
                  target != nullptr ? target->get() : nullptr, target != nullptr ? target->size : 0);
  });
}

Deadline deadline_of(const Args& arguments) { return Deadline(arguments[0].as<Socket>()->timeout); }

}  // namespace

namespace socket_method {

Ref receive(const Args& arguments) { return receive_new("recv", arguments, nullptr); }
Ref receive_into(const Args& arguments) { return receive_in_place("recv_into", arguments, nullptr); }

Ref receive_from(const Args& arguments) {
  Address sender;
  const Ref bytes = EML_TRY(receive_new("recvfrom", arguments, &sender));
  return make_tuple({bytes, EML_TRY(sender.describe())});
}

Ref receive_from_into(const Args& arguments) {
  Address sender;
  const Ref count = EML_TRY(receive_in_place("recvfrom_into", arguments, &sender));
  return make_tuple({count, EML_TRY(sender.describe())});
}

Ref receive_message(const Args& arguments) {
  const int64_t most = EML_TRY(to_int64(arguments[1]));
  if (most < 0) return raise(value_error, {"negative buffer size in recvmsg()"});
  BytesBuilder bytes;
  const std::span<char> room = bytes.reserve(most);
  iovec part{room.data(), room.size()};
  return receive_parts(arguments, {&part, 1}, [&](int64_t count) {
    bytes.advance(std::min<size_t>(count, room.size()));
    return bytes.finish();
  });
}

Ref receive_message_into(const Args& arguments) {
  if (!is_iterable(arguments[1])) return raise(type_error, {"recvmsg_into() argument 1 must be an iterable"});
  BufferList list = EML_TRY(BufferList::from(arguments[1], true));
  return receive_parts(arguments, list.parts, [](int64_t count) { return make_int(count); });
}

Ref send(const Args& arguments) {
  const Buffer data = EML_TRY(Buffer::read(arguments[1]));
  return int_after(
      send_bytes(arguments[0], data.bytes(), EML_TRY(to_c<int>(arguments.optional(2))), deadline_of(arguments)));
}

Ref send_all(const Args& arguments) {
  const Buffer data = EML_TRY(Buffer::read(arguments[1]));
  const int flags = EML_TRY(to_c<int>(arguments.optional(2)));
  const Deadline deadline = deadline_of(arguments);
  std::string_view rest = data.bytes();
  do {
    rest.remove_prefix(EML_TRY(send_bytes(arguments[0], rest, flags, deadline)));
  } while (!rest.empty());
  return none();
}

Ref send_to(const Args& arguments) {
  EML_TRY(reject_keywords(arguments, "sendto"));
  if (arguments.count != 3 && arguments.count != 4)
    return raise(type_error, {"sendto() takes 2 or 3 arguments (", arguments.count - 1, " given)"});
  const Buffer data = EML_TRY(Buffer::read(arguments[1]));
  const int flags = arguments.count == 4 ? EML_TRY(to_c<int>(arguments[2])) : 0;
  Address target = EML_TRY(Address::from("sendto", arguments[0].as<Socket>()->family, arguments[arguments.count - 1]));
  return int_after(send_bytes(arguments[0], data.bytes(), flags, deadline_of(arguments), &target));
}

Ref send_message(const Args& arguments) {
  if (!is_iterable(arguments[1])) return raise(type_error, {"sendmsg() argument 1 must be an iterable"});
  BufferList list = EML_TRY(BufferList::from(arguments[1], false));
  std::string control;
  if (arguments.count > 2)
    EML_TRY(for_each(arguments[2], [&](const Ref& item) { return append_control(control, item); }));
  if (!control.empty()) EML_TRY(admit(Reach::Changes));
  const int flags = EML_TRY(to_c<int>(arguments.optional(3))) | MSG_NOSIGNAL;
  const auto* socket = arguments[0].as<Socket>();
  const bool has_target = !is_absent_or_none(arguments.optional(4));
  Address target = has_target ? EML_TRY(Address::from("sendmsg", socket->family, arguments[4])) : Address{.size = 0};
  const msghdr message{has_target ? target.get() : nullptr,
                       target.size,
                       list.parts.data(),
                       list.parts.size(),
                       control.data(),
                       control.size(),
                       0};
  return int_after(
      socket->call_when_ready(POLLOUT, [&](int descriptor) { return sendmsg(descriptor, &message, flags); }));
}

}  // namespace socket_method
}  // namespace eml::rt
