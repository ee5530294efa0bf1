#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>

#include <algorithm>
#include <climits>
#include <memory>

#include "library/system/descriptors.h"
#include "library/system/system_call.h"
#include "runtime/containers/containers.h"

namespace eml::rt {
namespace {

// None, or a number of `unit`s. A negative one is for ever too.
Result<Nanoseconds> to_poll_timeout(Value given, Nanoseconds unit) {
  if (!is_absent_or_none(given) && !is_float(given) && !has_index(given))
    return raise(type_error, {"timeout must be an integer or None"});
  const Nanoseconds timeout = EML_TRY(to_timeout(given, unit));
  if (timeout / kMillisecond > INT_MAX || timeout / kMillisecond < INT_MIN)
    return raise(overflow_error, {"timeout is too large"});
  return timeout;
}

Status wait_for_any(std::span<pollfd> watched, Nanoseconds timeout) {
  const Deadline deadline(timeout);
  EML_TRY(waiting_call([&] { return wait_for_descriptors(watched.data(), watched.size(), deadline); }));
  return Ok{};
}

Ref select_ready(const Args& arguments) {
  const Value given = arguments.optional(3);
  if (!is_absent_or_none(given) && !is_float(given) && !has_index(given))
    return raise(type_error, {"timeout must be a float or None"});
  const Nanoseconds timeout = EML_TRY(to_timeout(given));
  if (timeout < 0 && !is_absent_or_none(given)) return raise(value_error, {"timeout must be non-negative"});
  constexpr int16_t kAsked[] = {POLLIN, POLLOUT, POLLPRI};
  constexpr int16_t kAccepted[] = {POLLIN | POLLHUP | POLLERR, POLLOUT | POLLERR, POLLPRI};
  std::vector<pollfd> watched;
  std::vector<std::pair<size_t, Ref>> files;  // with the list that each came from
  for (size_t list = 0; list < std::size(kAsked); ++list) {
    if (!is_iterable(arguments[list])) return raise(type_error, {"arguments 1-3 must be sequences"});
    EML_TRY(for_each_item(arguments[list], [&](Ref file) -> Status {
      watched.push_back({EML_TRY(descriptor_of(file, Reach::Looks)), kAsked[list], 0});
      if (watched.back().fd >= FD_SETSIZE) return raise(value_error, {"filedescriptor out of range in select()"});
      files.emplace_back(list, std::move(file));
      return Ok{};
    }));
  }
  const Ref ready[] = {make_list(), make_list(), make_list()};
  const Deadline deadline(timeout);
  for (bool has_any = false; !has_any;) {
    EML_TRY(wait_for_any(watched, deadline.left()));
    for (size_t i = 0; i < watched.size(); ++i) {
      if ((watched[i].revents & POLLNVAL) != 0) return raise_os_error(EBADF);
      if ((watched[i].revents & kAccepted[files[i].first]) != 0) {
        list_append(ready[files[i].first].as<List>(), files[i].second);
        has_any = true;
      } else if (watched[i].revents != 0) {
        watched[i].fd = -1;  // it has hung up, which this list does not ask about
      }
    }
    if (deadline.left() == 0) break;
  }
  return make_tuple({ready[0], ready[1], ready[2]});
}

struct Poller : Object {
  Ref events = make_dict();  // by descriptor
  bool is_polling = false;
};

Ref set_events(const Args& arguments, bool must_exist) {
  const Value descriptor = Value::small(EML_TRY(descriptor_of(arguments[1], Reach::Looks)));
  const auto events = EML_TRY(to_c<uint16_t>(arguments.optional(2), POLLIN | POLLPRI | POLLOUT));
  Dict* table = arguments[0].as<Poller>()->events.as<Dict>();
  if (must_exist && dict_find_small(table, descriptor) == nullptr) return raise_os_error(ENOENT);
  return none_after(dict_set(table, descriptor, Value::small(events)));
}

Ref stop_polling(const Args& arguments) {
  return none_after(set_item(arguments[0].as<Poller>()->events, Value::small(EML_TRY(number_of_file(arguments[1]))),
                             Value::absent()));
}

Ref poll_all(const Args& arguments) {
  const Nanoseconds timeout = EML_TRY(to_poll_timeout(arguments.optional(1), kMillisecond));
  auto* poller = arguments[0].as<Poller>();
  if (poller->is_polling) return raise(runtime_error, {"concurrent poll() invocation"});
  std::vector<pollfd> watched;
  size_t position = 0;
  while (const DictEntry* entry = poller->events.as<Dict>()->next_entry(position)) {
    watched.push_back({static_cast<int>(entry->key.as_small()), static_cast<int16_t>(entry->value.as_small()), 0});
  }
  poller->is_polling = true;
  const Status waited = wait_for_any(watched, timeout);
  poller->is_polling = false;
  EML_TRY(waited);
  Ref ready = make_list();
  for (const pollfd& one : watched) {
    if (one.revents != 0)
      list_append(ready.as<List>(), make_pair(make_int(one.fd), make_int(static_cast<uint16_t>(one.revents))));
  }
  return ready;
}

constexpr auto kInside = Reach::Inside;

constexpr SystemFunction kPollerMethods[] = {
    taking(
        1, 2, "register", [](const Args& arguments) { return set_events(arguments, false); }, kInside),
    taking(
        2, "modify", [](const Args& arguments) { return set_events(arguments, true); }, kInside),
    taking(1, "unregister", stop_polling, kInside),
    taking(0, 1, "poll", poll_all, kInside),
};

constinit Type poller_type{
    {.name = "select.poll", .methods = table_of<kGuarded<kPollerMethods>>, .dispose = dispose_as<Poller>}};

struct Epoll : Object {
  int descriptor = -1;
};

Result<int> open_epoll(Value self) {
  const int descriptor = self.as<Epoll>()->descriptor;
  if (descriptor < 0) return raise(value_error, {"I/O operation on closed epoll object"});
  EML_TRY(admit_descriptor(descriptor, Reach::Looks));
  return descriptor;
}

Ref make_epoll(Type* type, int descriptor) {
  auto* epoll = allocate<Epoll>(*type);
  epoll->descriptor = descriptor;
  return Ref::adopt(epoll);
}

Ref construct_epoll(Type* type, const Args& arguments) {
  const auto [hint, flags] = EML_TRY(parse_arguments(arguments, {"epoll"}, {"sizehint", "flags"}));
  if (const int size = EML_TRY(to_c<int>(hint, -1)); size <= 0 && size != -1)
    return raise(value_error, {"negative sizehint"});
  if ((EML_TRY(to_c<int>(flags)) & ~EPOLL_CLOEXEC) != 0) return raise(os_error, {"invalid flags"});
  const auto descriptor = static_cast<int>(EML_TRY(system_call([] { return epoll_create1(EPOLL_CLOEXEC); })));
  mark_private(descriptor);
  return make_epoll(type, descriptor);
}

Ref adopt_epoll(const Args& arguments) { return make_epoll(arguments[0].as<Type>(), EML_TRY(to_c<int>(arguments[1]))); }

Status close_epoll(Value self) {
  const int descriptor = std::exchange(self.as<Epoll>()->descriptor, -1);
  if (descriptor >= 0) EML_TRY(try_close(descriptor));
  return Ok{};
}

Ref control(Value self, int operation, Value file, Value events) {
  const int descriptor = EML_TRY(descriptor_of(file, Reach::Looks));
  epoll_event event{
      events.is_absent() ? EPOLLIN | EPOLLPRI | EPOLLOUT : static_cast<uint32_t>(EML_TRY(to_bit_mask(events))),
      {.u64 = 0}};
  event.data.fd = descriptor;
  return none_after(check_errno(epoll_ctl(EML_TRY(open_epoll(self)), operation, descriptor, &event)));
}

Ref add_watch(const Args& arguments) {
  const auto [file, events] = EML_TRY(parse_arguments(arguments.after_first(), {"register", 1}, {"fd", "eventmask"}));
  return control(arguments[0], EPOLL_CTL_ADD, file, events);
}

Ref change_watch(const Args& arguments) {
  const auto [file, events] = EML_TRY(parse_arguments(arguments.after_first(), {"modify", 2}, {"fd", "eventmask"}));
  return control(arguments[0], EPOLL_CTL_MOD, file, events);
}

Ref remove_watch(const Args& arguments) {
  return control(arguments[0], EPOLL_CTL_DEL,
                 EML_TRY(parse_arguments(arguments.after_first(), {"unregister", 1}, {"fd"}))[0], Value::absent());
}

Ref wait_for_events(const Args& arguments) {
  const auto [timeout, limit] = EML_TRY(parse_arguments(arguments.after_first(), {"poll"}, {"timeout", "maxevents"}));
  const Deadline deadline(EML_TRY(to_poll_timeout(timeout, kSecond)));
  int most = EML_TRY(to_c<int>(limit, -1));
  if (most == -1) most = FD_SETSIZE - 1;
  if (most < 1) return raise(value_error, {"maxevents must be greater than 0, got ", most});
  const int descriptor = EML_TRY(open_epoll(arguments[0]));
  const auto events = std::make_unique_for_overwrite<epoll_event[]>(most);
  const int64_t count = EML_TRY(
      waiting_call([&] { return epoll_pwait(descriptor, events.get(), most, deadline.milliseconds_left(), nullptr); }));
  Ref ready = make_list();
  for (int64_t i = 0; i < count; ++i)
    list_append(ready.as<List>(), make_pair(make_int(events[i].data.fd), make_int(events[i].events)));
  return ready;
}

Ref close(const Args& arguments) { return none_after(close_epoll(arguments[0])); }
Ref file_number(const Args& arguments) { return make_int(EML_TRY(open_epoll(arguments[0]))); }

constexpr SystemFunction kEpollMethods[] = {
    {"register", add_watch, kInside},
    {"modify", change_watch, kInside},
    {"unregister", remove_watch, kInside},
    {"poll", wait_for_events, kInside},
    taking(0, "close", close, kInside),
    taking(0, "fileno", file_number, kInside),
    taking(
        0, "__enter__", [](const Args& arguments) { return open_epoll(arguments[0]).ok() ? Ref(arguments[0]) : Ref(); },
        kInside),
    taking(0, 3, "__exit__", close, kInside),
    {"fromfd", adopt_epoll, Reach::Looks, Convention::OneArgument, 0, 0, Binding::Class},
};
constexpr PropertyDef kEpollProperties[] = {
    {"closed", [](Value self) { return make_bool(self.as<Epoll>()->descriptor < 0); }}};

constinit Type epoll_type{{
    .name = "select.epoll",
    .methods = table_of<kGuarded<kEpollMethods>>,
    .properties = table_of<kEpollProperties>,
    .finalize = close_epoll,
    .construct = construct_epoll,
}};

constexpr SystemFunction kFunctions[] = {
    taking(3, 4, "select", select_ready, kInside),
    taking(
        0, "poll", [](const Args&) { return Ref::adopt(allocate<Poller>(poller_type)); }, kInside),
};

constexpr Constant kConstants[] = {
    EML_CONSTANT(PIPE_BUF),      EML_CONSTANT(POLLIN),      EML_CONSTANT(POLLPRI),     EML_CONSTANT(POLLOUT),
    EML_CONSTANT(POLLERR),       EML_CONSTANT(POLLHUP),     EML_CONSTANT(POLLNVAL),    EML_CONSTANT(POLLRDNORM),
    EML_CONSTANT(POLLRDBAND),    EML_CONSTANT(POLLWRNORM),  EML_CONSTANT(POLLWRBAND),  EML_CONSTANT(POLLMSG),
    EML_CONSTANT(POLLRDHUP),     EML_CONSTANT(EPOLLIN),     EML_CONSTANT(EPOLLOUT),    EML_CONSTANT(EPOLLPRI),
    EML_CONSTANT(EPOLLERR),      EML_CONSTANT(EPOLLHUP),    EML_CONSTANT(EPOLLRDHUP),  EML_CONSTANT(EPOLLET),
    EML_CONSTANT(EPOLLONESHOT),  EML_CONSTANT(EPOLLRDNORM), EML_CONSTANT(EPOLLRDBAND), EML_CONSTANT(EPOLLWRNORM),
    EML_CONSTANT(EPOLLWRBAND),   EML_CONSTANT(EPOLLMSG),    EML_CONSTANT(EPOLLWAKEUP), EML_CONSTANT(EPOLL_CLOEXEC),
    EML_CONSTANT(EPOLLEXCLUSIVE)};

Status populate(Module* module) {
  add_constants(module, kConstants);
  add_type_to_module(module, epoll_type);
  add_to_module(module, "error", &os_error);
  return Ok{};
}

}  // namespace

extern constinit const ModuleDef select_module{"select", kGuarded<kFunctions>, populate};

}  // namespace eml::rt
