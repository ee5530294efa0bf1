// An inlined call is walked as a frame of its own, whose slots follow its caller's.
#include "jit/build/builder.h"

namespace eml::jit {
namespace {

// In instructions that have run.
constexpr uint32_t kAlwaysInlined = 24;
constexpr uint32_t kInlinedInLoops = 110;
constexpr uint32_t kInlinedInItself = 40;
constexpr uint32_t kLargestUnitToGrow = 900;
constexpr uint32_t kLargestUnitForSmall = 1600;
constexpr int32_t kMostDepth = 6;
constexpr int32_t kLargestFrame = 64;

bool looks_at_frame(const Instruction& instruction) {
  return instruction.opcode() == Opcode::Helper && static_cast<vm::Helper>(instruction.d) < vm::Helper::ImportFrom;
}

}  // namespace

bool Builder::should_inline(const Target& target) const {
  const Code& callee = *target.code;
  const Profile* profile = callee.profile;
  if (!is_reachable() || !boldness_.speculates || profile == nullptr || !profile->instructions[0].reached ||
      profile->is_never_inlined || !callee.has(vm::kOptimized) || callee.frame_size > kLargestFrame ||
      context_->frame->depth == kMostDepth)
    return false;
  // A handler that runs in the interpreter would take the caller there too.
  for (const vm::Handler& handler : callee.handlers) {
    if (profile->instructions[handler.target].reached && !is_compiled_handler(callee, handler)) return false;
  }
  uint32_t size = 0;
  bool has_loop = false;
  const std::vector<bool> region = callee.has(vm::kSuspends) ? reachable_from(callee, 0) : std::vector<bool>();
  for (size_t position = 0; position < callee.instructions.size(); ++position) {
    if ((!profile->instructions[position].reached && boldness_.skips_unreached) ||
        (!region.empty() && !region[position]))
      continue;
    if (looks_at_frame(callee.instructions[position])) return false;
    has_loop |= callee.instructions[position].opcode() == Opcode::Loop;
    ++size;
  }
  int32_t recursions = 0;
  for (const InlineFrame* frame = context_->frame; frame != nullptr; frame = frame->caller)
    recursions += frame->code == &callee ? 1 : 0;
  if (recursions != 0)
    return recursions == 1 && !has_loop && size <= kInlinedInItself && unit_.size < 4 * kInlinedInItself;
  if (size <= kAlwaysInlined && !has_loop) return unit_.size < kLargestUnitForSmall;
  const bool is_fresh = root_of(target.function)->is(Op::New);
  return unit_.size < kLargestUnitToGrow && size <= kInlinedInLoops && !path_.block->is_cold &&
         (is_fresh || (context_->loop_depth != 0 && (!has_loop || size <= 2 * kAlwaysInlined)));
}

void Builder::inline_call(const Target& target, const std::vector<Node*>& parameters, Continuation continuation) {
  hand_over_arguments(parameters, continuation);
  const InlineFrame& caller = *context_->frame;
  const auto bytes_of = [](const Code* code) { return kFrameRegisters + int64_t{code->frame_size} * kWordBytes; };
  const InlineFrame& frame = unit_.frames.emplace_back(InlineFrame{
      .caller = &caller,
      .code = target.code,
      .base = static_cast<int32_t>(path_.slots.size()) + 1,
      .depth = caller.depth + 1,
      .place = is_root() ? 0 : caller.place + bytes_of(caller.code),
      .call = origin_.position,
      .continuation = continuation,
  });
  unit_.inline_depth = std::max(unit_.inline_depth, frame.depth);
  unit_.work_bytes = std::max(unit_.work_bytes, static_cast<int32_t>(frame.place + bytes_of(frame.code)));
  path_.slots.push_back(target.function);
  path_.slots.insert(path_.slots.end(), parameters.begin(), parameters.end());
  path_.slots.resize(static_cast<size_t>(frame.base) + frame.code->frame_size, absent());
  path_.state = nullptr;

  Context callee{.frame = &frame, .caller = context_, .loop_depth = context_->loop_depth};
  const Origin call = origin_;
  std::vector<Path>* const misses = std::exchange(misses_, nullptr);
  context_ = &callee;
  add_edge(0);
  walk(UINT32_MAX);
  context_ = callee.caller;
  misses_ = misses;
  origin_ = call;
}

// What the caller's instruction cannot take, it is left to find out in the interpreter.
Node* Builder::check_result(Node* result) {
  const Continuation continuation = context_->frame->continuation;
  if (continuation >= Continuation::Create && feedback().has_failed &&
      !std::exchange(code().profile->is_never_inlined, true))
    must_start_again_ = true;
  switch (continuation) {
    using enum Continuation;
    case Construct: return guard(has_types(result, kNone));
    case Create:
      result = guard(has_types(tagged(result), kCounted));
      guard(holds(load_word(result, kTypeField, kShapes), kTypeInitialize, nullptr));
      return result;
    case Operator: return guard(!has_types(result, kOtherConstant));
    case Comparison:
    case Truth:
    case Membership: return guard(has_types(result, kBool));
    case Length: result = guard(has_types(result, kSmall)); return guard(!Question{Test::Less, result, small(0)});
    default: return result;
  }
}

void Builder::end_inlined_call(Node* kept, FunctionRef<void()> then) {
  if (!is_reachable()) return;
  const uint32_t call = context_->frame->call;
  if (kept != nullptr) moved(kept);
  for (int32_t index = code().frame_size; index-- > -1;) drop(path_.slots[slot_of(index)]);
  moved_.clear();
  path_.slots.resize(slot_of(-1));
  path_.state = nullptr;
  Context* const callee = std::exchange(context_, context_->caller);
  const Origin end = std::exchange(origin_, {context_->frame, call});
  then();
  context_ = callee;
  origin_ = end;
}

void Builder::return_to_caller(Node* result) {
  const InlineFrame& frame = *context_->frame;
  result = check_result(result);
  if (frame.continuation == Continuation::Item) {
    return end_inlined_call(result, [&] {
      write(instruction().c, result);
      finish();
    });
  }
  if (!can_jump(frame.caller->code->instructions[frame.call])) {
    return end_inlined_call(frame.continuation != Continuation::Discard ? result : nullptr,
                            [&] { finish_call(frame.continuation, result); });
  }
  // The ways part before the frame ends, as nothing may be checked after that.
  Path otherwise;
  branch(frame.continuation == Continuation::Length ? !is_same(result, small(0)) : truth_of_bool(result), otherwise);
  end_inlined_call(nullptr, [&] { conclude(true); });
  path_ = std::move(otherwise);
  end_inlined_call(nullptr, [&] { conclude(false); });
}

}  // namespace eml::jit
