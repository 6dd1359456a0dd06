#include <pthread.h>

#include <algorithm>
#include <cstring>

#include "observers/probes/misuse.h"
#include "observers/probes/raw_access.h"

// What a kernel's probed variant calls. toolchain/probes/probed_variant.cpp declares the same.
// Addresses and values come as 64-bit words, each followed by its mark.
namespace hostcore::probes {
namespace {

using Word = std::uint64_t;

// An entry asks hostcore_probe_is_wanted first, which sets it.
[[gnu::tls_model("initial-exec")]] thread_local Probes* running = nullptr;

void find_stack(Probes& probes) {
  thread_local const std::pair<void*, std::size_t> stack = [] {
    std::pair<void*, std::size_t> found{};
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) return found;
    pthread_attr_getstack(&attributes, &found.first, &found.second);
    pthread_attr_destroy(&attributes);
    return found;
  }();
  // With no limit, the main thread's is said to reach down to the heap.
  constexpr std::size_t kMostBytes = 64 << 20;
  probes.stack_bytes = std::min(stack.second, kMostBytes);
  probes.stack_begin =
      reinterpret_cast<std::uintptr_t>(stack.first) + stack.second - probes.stack_bytes;
}

bool is_on_stack(const Probes& probes, Word address) {
  return address - probes.stack_begin < probes.stack_bytes;
}

const Point& point_at(const Frame& frame, std::int64_t number) {
  // Its texts are its own first byte, and so empty.
  static constexpr Point kNowhere;
  if (frame.points == nullptr) return kNowhere;
  return frame.points[number == Frame::kAtCall ? frame.call : number];
}

// Whether the access is to the device's memory.
[[gnu::noinline]] bool look_closely(const Frame& frame, std::int64_t number,
                                    const RawAccess& access) {
  Probes& probes = *running;
  const Point& point = point_at(frame, number);
  if (probes.root != nullptr) {
    probes.path = frame.path;
    const Dependent use{point, "an address"};
    if (is_unset(access.mark)) report_unset(probes, access.mark, use);
    if (const Wrap* wrap = probes.marks.harm_in(access.mark, {access.address, 64}, 0))
      report_wrap(probes, *wrap, use);
  }
  if (is_on_stack(probes, access.address)) return false;
  if (!probes.block->is_running) return announce(probes, point, access);
  // A thread's own variables are just above its frame, on a stack that the next thread gets too.
  constexpr Word kMostThreadStack = 32 << 10;
  const auto here = reinterpret_cast<Word>(__builtin_frame_address(0));
  if (probes.root == nullptr) return false;
  const bool is_own =
      access.address - here < kMostThreadStack &&
      !probes.core->memory.holds(Memory::UB, reinterpret_cast<const void*>(access.address));
  if (!is_own && access.address >= GmRange().begin)
    probes.thread_races.before(*probes.core, *probes.block, point, access);
  return announce(probes, point, access);
}

bool is_on_device(const Frame& frame, std::int64_t number, const RawAccess& access) {
  return (access.mark != 0 || !is_on_stack(*running, access.address)) &&
         look_closely(frame, number, access);
}

// Most accesses are of an ordinary value on the stack, while no scalar anywhere has a mark. The
// hooks test for that first, and leave the rest to functions of their own, so as to need no frame.
bool is_plain(const Probes& probes, Word address, Mark marks) {
  return marks == 0 && is_on_stack(probes, address) && !probes.marks.has_stored();
}

void judge_argument(Frame& frame, const Point& point, Integer value, Mark mark) {
  Probes& probes = *running;
  const Wrap* wrap = probes.marks.harm_in(mark, value, point.flags);
  if (wrap == nullptr && !is_unset(mark)) return;
  if (point.action == Action::Carry) {
    // A gap may turn out not to matter, so it does not hide an earlier argument.
    if ((point.has(kData) && !is_overshift(mark)) || (point.has(kStep) && frame.result != 0))
      return;
    frame.result = wrap != nullptr ? probes.marks.settle(*wrap, point.flags) : mark;
    return;
  }
  if (wrap != nullptr && frame.repeats_once && (point.has(kStep) || wrap->is_step)) return;
  const Point& call = frame.points[frame.call];
  const Dependent use{call, std::strcmp(point.name(), "this") == 0 ? "tensor" : point.name(),
                      call.name()};
  wrap != nullptr ? report_wrap(probes, *wrap, use) : report_unset(probes, mark, use);
}

void judge_object(Frame& frame, const Point& point, Word address) {
  Marks& marks = running->marks;
  for (const auto& [place, stored] : marks.within(address, point.bytes)) {
    std::uint16_t bursts = 0;
    if (point.has(kBursts))
      std::memcpy(&bursts, reinterpret_cast<const void*>(address), sizeof bursts);
    const Wrap* wrap = marks.wrap_of(stored.mark);
    if (bursts == 1 && wrap != nullptr && wrap->is_step) continue;
    judge_argument(frame, point, {stored.word, static_cast<int>(stored.bytes) * 8}, stored.mark);
  }
}

[[gnu::noinline]] void judge(Frame& frame, const Point& point, Word value, Mark mark) {
  if (running->root == nullptr) return;
  if (mark != 0) judge_argument(frame, point, {value, point.bits != 0 ? point.bits : 64}, mark);
  if (point.bytes != 0) judge_object(frame, point, value);
}

[[gnu::noinline]] Mark follow_load(Frame& frame, std::int64_t number, Word address, Mark mark,
                                   Word bytes) {
  const Probes& probes = *running;
  if (is_on_device(frame, number, {address, mark, bytes}) || probes.root == nullptr ||
      number == Frame::kAtCall) {
    return 0;
  }
  const Point& point = frame.points[number];
  if (point.has(kMayBeUnset) && probes.unset_bytes.cover(address, bytes, point.bits == 1))
    return kUnset + reinterpret_cast<Word>(&point);
  if (!probes.marks.has_stored()) return 0;
  return probes.marks.load(address, std::min(bytes, sizeof(Word)));
}

[[gnu::noinline]] void follow_store(Frame& frame, std::int64_t number, Word address, Mark mark,
                                    Word bytes, Word value, Mark value_mark) {
  Probes& probes = *running;
  const Point& point = point_at(frame, number);
  if (is_on_device(frame, number,
                   {address, mark, bytes, true, &value, point.action == Action::Float})) {
    if (is_unset(value_mark)) report_unset(probes, value_mark, {point, "a stored value"});
    return;
  }
  if (probes.root == nullptr) return;
  if (is_on_stack(probes, address)) probes.unset_bytes.before_store(address, bytes, &value);
  if (value_mark != 0 || probes.marks.has_stored()) {
    const Mark kept =
        probes.marks.for_member(value_mark, {value, static_cast<int>(bytes) * 8}, point.flags);
    probes.marks.store(address, {kept, value, static_cast<std::uint32_t>(bytes)});
  }
}

}  // namespace

extern "C" {

HOSTCORE_API bool hostcore_probe_is_wanted() {
  Core* core = Core::current_or_null();
  if (core == nullptr || !core->observed()) return false;
  running = &Probes::of(*core);
  running->core = core;
  running->block = &core->attachments.get<simt::Progress>();
  find_stack(*running);
  return true;
}

HOSTCORE_API void hostcore_probe_enter(Frame& frame, const Frame& caller, const Point* points) {
  frame.points = points;
  frame.call = 0;
  frame.path = running->root;
  if (frame.path == nullptr) return;
  frame.path = caller.points != nullptr ? caller.path->into(&caller.points[caller.call], points)
                                        : frame.path->into(nullptr, points);
}

HOSTCORE_API void hostcore_probe_variable(Frame& /*frame*/, std::int64_t /*number*/, Word address,
                                          Word bytes) {
  if (running->root == nullptr) return;
  UnsetBytes::fill(address, bytes);
  running->marks.forget(address, bytes);
}

HOSTCORE_API Mark hostcore_probe_load(Frame& frame, std::int64_t number, Word address, Mark mark,
                                      Word bytes) {
  if (is_plain(*running, address, mark) && !UnsetBytes::may_cover(address, bytes)) return 0;
  return follow_load(frame, number, address, mark, bytes);
}

HOSTCORE_API void hostcore_probe_store(Frame& frame, std::int64_t number, Word address, Mark mark,
                                       Word bytes, Word value, Mark value_mark) {
  if (is_plain(*running, address, mark | value_mark) && !UnsetBytes::is_short(bytes)) return;
  follow_store(frame, number, address, mark, bytes, value, value_mark);
}

// `from` is 0 if the bytes come from no memory.
HOSTCORE_API void hostcore_probe_copy(Frame& frame, std::int64_t number, Word to, Mark to_mark,
                                      Word from, Mark from_mark, Word bytes) {
  if (from != 0) is_on_device(frame, number, {from, from_mark, bytes});
  const bool overlaps = to < from + bytes && from < to + bytes;
  const void* source = overlaps ? nullptr : reinterpret_cast<const void*>(from);
  Probes& probes = *running;
  Marks& marks = probes.marks;
  if (is_on_device(frame, number, {to, to_mark, bytes, true, source})) return;
  if (marks.has_stored()) {
    const auto carried = marks.within(from, from != 0 ? bytes : 0);
    marks.forget(to, bytes);
    for (const auto& [place, stored] : carried) marks.store(place - from + to, stored);
  }
  // A half is copied as an object, and is too short to show by its bytes alone that it is unset.
  if (bytes != sizeof(std::uint16_t) || source == nullptr || probes.root == nullptr ||
      !is_on_stack(probes, to)) {
    return;
  }
  if (number != Frame::kAtCall && is_on_stack(probes, from) &&
      probes.unset_bytes.cover(from, bytes, false)) {
    Marks::Stored stored{kUnset + reinterpret_cast<Word>(&frame.points[number]), 0,
                         sizeof(std::uint16_t)};
    std::memcpy(&stored.word, source, bytes);
    marks.store(to, stored);
  }
  probes.unset_bytes.before_store(to, bytes, source);
}

HOSTCORE_API Mark hostcore_probe_compute(Frame& frame, std::int64_t number, Word first,
                                         Mark first_mark, Word second, Mark second_mark) {
  Probes& probes = *running;
  const Point& point = frame.points[number];
  const Action action = point.action;
  probes.work.operations += action != Action::Cut && action != Action::ExtendSign ? 1 : 0;
  probes.work.on_floats += action == Action::Other && point.bits == 0 ? 1 : 0;
  // A compiler shifts or multiplies in place of dividing by a constant, and a power of two is
  // nearly always one once calls are inlined.
  const bool divides = (action == Action::Divide || action == Action::Remainder) &&
                       !point.has(kData) && (second & (second - 1)) != 0;
  probes.work.divisions += divides || action == Action::OtherDivision ? 1 : 0;
  if (action == Action::Offset && point.bytes != 0 && second >= point.bytes &&
      probes.root != nullptr) {
    probes.path = frame.path;
    report_index(probes, point, Integer{second, point.bits}.as_signed());
  }
  // Nothing happens to small numbers.
  const bool is_small = (first | second) >> (action == Action::Cut ? 7 : 15) == 0 &&
                        point.bits >= 32 && action != Action::ShiftLeft &&
                        (action != Action::Subtract || first >= second);
  if (probes.root == nullptr || ((first_mark | second_mark) == 0 && is_small)) return 0;
  if ((action == Action::Below || action == Action::NotAbove) && (first_mark | second_mark) != 0) {
    probes.path = frame.path;
    check_loop_test(probes, point, {first, point.bits}, first_mark, {second, point.bits},
                    second_mark);
  }
  return probes.marks.compute(point, first, first_mark, second, second_mark);
}

HOSTCORE_API void hostcore_probe_branch(Frame& frame, std::int64_t number, Mark mark) {
  Probes& probes = *running;
  ++probes.work.operations;
  if (!is_unset(mark) || probes.root == nullptr) return;
  probes.path = frame.path;
  report_unset(probes, mark, {frame.points[number], "a branch"});
}

// Before a call of the API, or of a function in another file.
HOSTCORE_API void hostcore_probe_call(Frame& frame, std::int64_t number) {
  running->path = frame.path;
  running->has_called_unseen_code |= frame.points[number].action == Action::Unseen;
  frame.call = number;
  frame.result = 0;
  frame.repeats_once = false;
}

HOSTCORE_API void hostcore_probe_argument(Frame& frame, std::int64_t number, Word value,
                                          Mark mark) {
  const Point& point = frame.points[number];
  if (point.action == Action::Repeats)
    frame.repeats_once = Integer{value, point.bits}.as_unsigned() <= 1 && mark == 0;
  if (mark != 0 || running->marks.has_stored()) judge(frame, point, value, mark);
}

// After an API call that fills `object`, or gives an address in it.
HOSTCORE_API Mark hostcore_probe_result(Frame& frame, std::int64_t number, Word object) {
  Marks& marks = running->marks;
  const Point& point = frame.points[number];
  if (running->root == nullptr) return 0;
  if (point.action == Action::PointsIntoTensor)
    return kInBuffer + reinterpret_cast<Word>(reinterpret_cast<const Local*>(object)->buffer);
  if (frame.result == 0 && !marks.has_stored()) return 0;
  // The mark stands for the whole object, and lasts as long as its first bytes do.
  Marks::Stored stored{frame.result, 0, std::min<std::uint32_t>(point.bytes, sizeof(Word))};
  std::memcpy(&stored.word, reinterpret_cast<const void*>(object), stored.bytes);
  marks.forget(object, point.bytes);
  marks.store(object, stored);
  return 0;
}

}  // extern "C"

}  // namespace hostcore::probes
