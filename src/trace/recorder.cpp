#include "trace/recorder.h"

#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <ctime>

#include "base/failure.h"
#include "base/text.h"
#include "library/host.h"
#include "platform/waiting.h"
#include "runtime/core/prelude.h"
#include "trace/heap_mirror.h"
#include "vm/interpreter/monitor.h"
#include "vm/objects/traceback.h"

namespace eml::trace {

struct Tape {
  static constexpr size_t kCapacity = size_t{32} << 20;
  static constexpr size_t kRoomForTheEnd = 32;

  size_t size;
  char bytes[kCapacity + kRoomForTheEnd];
};

namespace {

using rt::Ref;
using rt::Value;
using vm::Frame;
using vm::Opcode;

constexpr int64_t kMaxSteps = 300000;
// Well within the studio's limit on time, so that recording never stops a run.
constexpr Nanoseconds kMaxNanoseconds = 5 * kSecond;

// Stands before a standard stream, and counts as JavaScript does.
class CountingSink final : public rt::OutputSink {
 public:
  explicit CountingSink(rt::OutputSink*& place) : next_(std::exchange(place, this)) { EML_ASSERT(next_ != nullptr); }

  void write(std::string_view text) override {
    units += utf16_length(text);
    next_->write(text);
  }

  int64_t units = 0;

 private:
  rt::OutputSink* next_;
};

bool is_suspended(const Frame* frame) {
  return frame->position->opcode() == Opcode::Yield || frame->position->opcode() == Opcode::Delegate;
}

class Recorder {
 public:
  explicit Recorder(Tape& tape) : tape_(tape) {}

  void hear(Frame* frame, std::string_view event, Value argument) {
    const int64_t began = read_clock(CLOCK_MONOTONIC);
    Value detail = Value::absent();
    if (event == "call") {
      if (is_suspended(frame)) event = "resume";
      if (event == "call") mirror_.forget(frame);
    } else if (event == "exception") {
      detail = argument.as<rt::Tuple>()->items()[1];
    } else if (event == "return") {
      if (frame->position->opcode() != Opcode::Return)
        event = is_suspended(frame) && !(has_just_raised_ && argument.is_none()) ? "yield" : "unwind";
      if (event != "unwind") detail = argument;
    }
    has_just_raised_ = event == "exception";
    write_step(frame, event, detail);
    // No frame holds an exception on its way from one to the next.
    if (event != "unwind") mirror_.forget_unreached();
    const bool has_left = event == "return" || event == "unwind";
    if (has_left) mirror_.forget(frame);
    nanoseconds_ += read_clock(CLOCK_MONOTONIC) - began;

    if (tape_.size + text_.size() > Tape::kCapacity) return end("size");
    commit();
    if (has_left && stack_.size() == 1) return end("complete");
    if (++steps_ == kMaxSteps) return end("steps");
    if (nanoseconds_ > kMaxNanoseconds) end("time");
  }

  void end(std::string_view reason) {
    text_ = rt::join_pieces({R"(["end",")", reason, "\"]\n"});
    commit();
    has_ended = true;
    mirror_.clear();
    vm::set_monitor(vm::core.thread.trace_function, Value::absent());
  }

  bool has_ended = false;

 private:
  void write_step(Frame* frame, std::string_view event, Value detail) {
    stack_.clear();
    for (Frame* each = frame; each != nullptr; each = each->caller) {
      if (each->code->is_observed) stack_.push_back(each);
    }
    const std::string value = mirror_.update(stack_, detail);
    text_.append("[\"").append(event).push_back('"');
    append_numbers(text_,
                   {mirror_.number_of(frame), static_cast<int64_t>(stack_.size()) - 1,
                    event == "call" ? frame->code->first_line : vm::line_of(frame), output_.units, errors_.units});
    if (!detail.is_absent()) text_.append(",").append(value);
    if ((event == "call" || event == "resume") && stack_.size() > 1) write_call_site(stack_[1]);
    text_ += "]\n";
  }

  void write_call_site(const Frame* caller) {
    const vm::SourceSpan span = vm::spans_of(caller->code)[caller->code->index_of(vm::position_of(caller))];
    text_.append(",[").append(std::to_string(span.line));
    append_numbers(text_, {span.column, span.end_line, span.end_column});
    text_ += ']';
  }

  void commit() {
    std::memcpy(tape_.bytes + tape_.size, text_.data(), text_.size());
    __atomic_store_n(&tape_.size, tape_.size + text_.size(), __ATOMIC_RELEASE);
    text_.clear();
  }

  Tape& tape_;
  std::string text_;  // The step being written.
  HeapMirror mirror_{text_};
  CountingSink output_{rt::host().output};
  CountingSink errors_{rt::host().errors};
  std::vector<Frame*> stack_;  // The program's own frames, innermost first.
  int64_t steps_ = 0;
  int64_t nanoseconds_ = 0;
  bool has_just_raised_ = false;
};

constinit Tape* current_tape = nullptr;
constinit Recorder* recorder = nullptr;  // It lasts as long as the child.

Ref on_event(const rt::Args& arguments) {
  // The program can get hold of this function, and call it with anything.
  Frame* frame = rt::state.frame;
  const bool is_heard = vm::core.thread.is_in_monitor && !recorder->has_ended && frame->code->is_observed &&
                        arguments[0] == frame->object && arguments[1].is<rt::Str>();
  if (!is_heard) return rt::none();
  const std::string_view event = arguments[1].as<rt::Str>()->bytes();
  if (event == "opcode" ||
      (event == "exception" && !(arguments[2].is<rt::Tuple>() && arguments[2].as<rt::Tuple>()->size == 3)))
    return rt::none();
  try {
    recorder->hear(frame, event, arguments[2]);
  } catch (const std::bad_alloc&) {
    recorder->end("size");
  }
  return recorder->has_ended ? Value::none() : vm::core.thread.trace_function;
}

constexpr rt::MethodDef kOnEvent{"record", on_event, rt::Convention::Positional, 3, 3};

}  // namespace

Recording::Recording() {
  EML_ASSERT(current_tape == nullptr);
  void* memory = mmap(nullptr, sizeof(Tape), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw Failure("cannot make room for a recording", errno);
  current_tape = tape_ = static_cast<Tape*>(memory);
}

Recording::~Recording() {
  munmap(tape_, sizeof(Tape));
  current_tape = nullptr;
}

void Recording::start() {
  recorder = new Recorder(*current_tape);
  vm::set_monitor(vm::core.thread.trace_function, rt::make_builtin(kOnEvent, "studio"));
}

std::string_view Recording::lines() const { return {tape_->bytes, std::min(tape_->size, sizeof tape_->bytes)}; }

}  // namespace eml::trace
