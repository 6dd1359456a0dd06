#include <algorithm>
#include <cstring>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "base/raise.h"
#include "hostcore/detail/simt.h"
#include "machine/core.h"
#include "machine/repeated_entry.h"
#include "ops/simt/fiber.h"
#include "ops/simt/observe.h"

namespace hostcore {

constinit thread_local detail::Dim3 detail::threadIdx{0, 0, 0};
constinit thread_local detail::Dim3 detail::blockDim;
constinit thread_local detail::Dim3 detail::blockIdx{0, 0, 0};
constinit thread_local detail::Dim3 detail::gridDim;
constinit thread_local std::uint32_t detail::thread_bound = 0;

namespace {

using detail::Dim3;
using detail::kWarpThreads;

constexpr std::uint32_t kMostThreads = 2048;
constexpr std::uint32_t kMostBlocks = 65535;

// Making a stack is a system call, so each host thread keeps those that it has had.
thread_local std::vector<std::unique_ptr<Fiber>> stacks;

bool is_same(Site a, Site b) { return a.line == b.line && std::strcmp(a.file, b.file) == 0; }

// One block of threads while it runs. Threads start in order. When none can go on, a warp whose
// threads have all started gets past its call first, and the block's barrier opens last.
class ThreadBlock {
 public:
  ThreadBlock(Dim3 size, detail::ThreadLoop loop, const void* body)
      : threads_(size.x * size.y * size.z), loop_(loop), body_(body) {}

  // The first threads use the caller's stack, so a block in which none waits needs no other.
  void run() {
    start_threads();
    run_others();
  }

  void wait_at_barrier(Site site) { wait(at_barrier_, 0, site); }

  const detail::WarpValues& wait_in_warp(std::uint64_t bits, Site site) {
    wait(in_warp_, bits, site);
    return met_;
  }

 private:
  struct Waiter {
    Fiber* fiber;  // null on the caller's stack
    Dim3 index;
    std::uint32_t number;
    Site site;
    std::uint64_t bits;
  };

  // Until the thread on the caller's stack can go on, or all have ended.
  void run_others() {
    for (;;) {
      if (!ready_.empty()) {
        const Waiter waiter = ready_.front();
        ready_.pop_front();
        detail::threadIdx = waiter.index;
        running_ = waiter.fiber;
        if (running_ == nullptr) return;
        if (running_->resume()) idle_.push_back(running_);
      } else if (!in_warp_.empty() &&
                 (has_all_started() ||
                  started_ / kWarpThreads > in_warp_.front().number / kWarpThreads)) {
        release_warp();
      } else if (!has_all_started()) {
        running_ = idle_fiber();
        if (running_->start([this] { start_threads(); })) idle_.push_back(running_);
      } else if (!at_barrier_.empty()) {
        open_barrier();
      } else {
        return;
      }
    }
  }

  bool has_all_started() const { return started_ == threads_; }

  void start_threads() {
    const Dim3 size = detail::blockDim;
    while (!has_all_started()) {
      const std::uint32_t row = started_ / size.x;
      detail::threadIdx = {started_ % size.x, row % size.y, row / size.y};
      started_ = (row + 1) * size.x;
      std::uint32_t end = size.x;
      end_of_row_ = &end;
      loop_(body_, end);
      end_of_row_ = nullptr;
    }
  }

  Fiber* idle_fiber() {
    if (idle_.empty()) {
      if (stacks_taken_ == stacks.size()) stacks.push_back(std::make_unique<Fiber>());
      return stacks[stacks_taken_++].get();
    }
    Fiber* fiber = idle_.back();
    idle_.pop_back();
    return fiber;
  }

  void wait(std::deque<Waiter>& where, std::uint64_t bits, Site site) {
    const Waiter waiter{running_, detail::threadIdx, detail::thread_number(), site, bits};
    if (end_of_row_ != nullptr) {
      *std::exchange(end_of_row_, nullptr) = 0;
      started_ = waiter.number + 1;
    }
    where.insert(std::ranges::upper_bound(where, waiter.number, {}, &Waiter::number), waiter);
    running_ != nullptr ? running_->pause() : run_others();
  }

  // Lanes that took different branches wait at different calls. The earliest in the source goes
  // first, since the others are then likely to be past the branch, waiting for it.
  void release_warp() {
    const std::uint32_t warp_end = (in_warp_.front().number / kWarpThreads + 1) * kWarpThreads;
    const auto end = std::ranges::lower_bound(in_warp_, warp_end, {}, &Waiter::number);
    const auto line_of = [](const Waiter& waiter) { return waiter.site.line; };
    const Site first = std::ranges::min_element(in_warp_.begin(), end, {}, line_of)->site;
    const auto kept = std::stable_partition(
        in_warp_.begin(), end, [&](const Waiter& waiter) { return is_same(waiter.site, first); });
    if (kept != end) simt::note_divergence(first);
    simt::note_warp_call(first, in_warp_.front().number / kWarpThreads);
    met_ = {};
    for (auto waiter = in_warp_.begin(); waiter != kept; ++waiter) {
      met_.active |= 1U << waiter->number % kWarpThreads;
      met_.bits[waiter->number % kWarpThreads] = waiter->bits;
      ready_.push_back(*waiter);
    }
    in_warp_.erase(in_warp_.begin(), kept);
  }

  void open_barrier() {
    const Site site = at_barrier_.front().site;
    const auto here = static_cast<std::uint32_t>(std::ranges::count_if(
        at_barrier_, [&](const Waiter& waiter) { return is_same(waiter.site, site); }));
    simt::note_barrier(site, here, static_cast<std::uint32_t>(at_barrier_.size()) - here, threads_);
    ready_.swap(at_barrier_);
  }

  const std::uint32_t threads_;
  // The running loop has the rest of its row, until one of its threads waits.
  std::uint32_t started_ = 0;
  std::uint32_t* end_of_row_ = nullptr;
  const detail::ThreadLoop loop_;
  const void* const body_;
  Fiber* running_ = nullptr;
  std::size_t stacks_taken_ = 0;
  std::vector<Fiber*> idle_;
  std::deque<Waiter> ready_;
  // Both in the order of their threads.
  std::deque<Waiter> in_warp_;
  std::deque<Waiter> at_barrier_;
  detail::WarpValues met_;
};

// It is the core's, so that a kernel that a fault cuts short leaves none behind.
using RunningBlock = std::unique_ptr<ThreadBlock>;

ThreadBlock& running_block(const char* what, Site site) {
  const RunningBlock& block = Core::current(site).attachments.get<RunningBlock>();
  if (block == nullptr) {
    raise(FaultId::Unsupported, site, message("{} outside a SIMT function", what),
          {"start the function with asc_vf_call<f>(dim3{threads}, ...) or Simt::VF_CALL"});
  }
  return *block;
}

void run_block(Core& core, Dim3 grid, Dim3 index, Dim3 size, detail::ThreadLoop loop,
               const void* body, Site site) {
  core.require(arch_set(Arch::Ascend950), "SIMT", site);
  if (core.identity.kind == CoreKind::Cube) return;
  const double threads = static_cast<double>(size.x) * size.y * size.z;
  if (threads < 1 || threads > kMostThreads) {
    raise(FaultId::ParameterRange, site,
          message("a block of {} x {} x {} threads; it takes from 1 to {}", size.x, size.y, size.z,
                  kMostThreads));
  }
  RunningBlock& block = core.attachments.get<RunningBlock>();
  if (block != nullptr) raise(FaultId::Unsupported, site, "a SIMT function cannot start another");
  detail::blockDim = size;
  detail::blockIdx = index;
  detail::gridDim = grid;
  // Threads reach UB and GM through plain pointers.
  core.memory.expose();
  block = std::make_unique<ThreadBlock>(size, loop, body);
  simt::run_observed(core, static_cast<std::uint32_t>(threads), site, [&] { block->run(); });
  block.reset();
}

struct DynamicUb {
  std::optional<std::uint32_t> bytes;
  detail::Local place;
};

}  // namespace

void detail::run_thread_block(Dim3 size, std::uint32_t bound, ThreadLoop loop, const void* body,
                              Site site) {
  thread_bound = bound;
  Core& core = Core::current(site);
  const CoreIdentity& own = core.identity;
  run_block(core, own.block_count * own.sub_count,
            {static_cast<std::uint32_t>(own.block_index), 0, 0}, size, loop, body, site);
}

void detail::run_grid(Dim3 grid, Dim3 block, ThreadLoop loop, const void* body) {
  Core& core = Core::current(Site::nowhere());
  const double blocks = static_cast<double>(grid.x) * grid.y * grid.z;
  if (blocks < 1 || blocks > kMostBlocks) {
    raise(FaultId::ParameterRange, Site::nowhere(),
          message("a grid of {} x {} x {} blocks; it takes from 1 to {}", grid.x, grid.y, grid.z,
                  kMostBlocks));
  }
  thread_bound = 0;
  core.attachments.get<RepeatedEntry>();
  for (std::uint32_t i = core.identity.block_index; i < blocks; i += core.identity.block_count) {
    run_block(core, grid, {i % grid.x, i / grid.x % grid.y, i / grid.x / grid.y}, block, loop, body,
              Site::nowhere());
  }
}

void detail::set_dynamic_ub(std::uint64_t bytes) {
  Core& core = Core::current(Site::nowhere());
  core.require(arch_set(Arch::Ascend950), "dynamic part of UB", Site::nowhere());
  if (bytes > core.chip().ub_bytes) {
    raise(FaultId::Capacity, Site::nowhere(),
          message("the launch asks for {} bytes of a UB of {}", bytes, core.chip().ub_bytes));
  }
  core.attachments.get<DynamicUb>().bytes = bytes;
}

detail::Local detail::dynamic_part_of_ub(Site site) {
  Core& core = Core::current(site);
  DynamicUb& part = core.attachments.get<DynamicUb>();
  if (part.place.buffer == &no_buffer) {
    const std::uint32_t bytes = part.bytes.value_or(core.chip().ub_bytes);
    core.memory.expose();
    part.place = {&core.memory.add_buffer(Position::VECCALC, Memory::UB, 0, bytes, site), 0, bytes};
  }
  return part.place;
}

void detail::meet_in_block(Site site) {
  running_block("a thread barrier", site).wait_at_barrier(site);
}

const detail::WarpValues& detail::meet_in_warp(std::uint64_t bits, Site site) {
  return running_block("a warp's call", site).wait_in_warp(bits, site);
}

}  // namespace hostcore
