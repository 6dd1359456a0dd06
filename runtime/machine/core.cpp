#include "machine/core.h"

#include <algorithm>
#include <bitset>
#include <stdexcept>
#include <utility>

#include "base/raise.h"
#include "hostcore/detail/scalar.h"
#include "machine/host.h"
#include "machine/team.h"

namespace hostcore {
namespace {

// Roughly which addresses a core has been rereading. A poll has few, and a loop over a table many.
class RereadAddresses {
 public:
  void add(std::uint64_t address) { hashes_.set(address * kGoldenRatio >> (64 - kHashBits)); }
  bool are_few() const { return hashes_.count() <= kMostPolled; }

 private:
  static constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  static constexpr int kHashBits = 14;
  static constexpr std::size_t kMostPolled = 512;  // every word of a block for each of 64 cores

  std::bitset<std::size_t{1} << kHashBits> hashes_;
};

}  // namespace

void Core::enter(Team& team, std::uint32_t slot) {
  const Settings& settings = team.settings();
  team_ = &team;
  chip_ = settings.chip;
  slot_ = slot;
  isa_ = settings.isa;
  saturates_ = settings.saturates;
  observed_ = !team.observers().empty();
  poll_ = {};
  direct_loops = team.direct_loops();
  registers = {};
  memory.reset(*chip_, settings.mode == Mode::Fast && !observed_);
  identity = team.identity_of(slot);
  pipe = {};
  has_declared_type = false;
  queues.clear();
  pools.clear();
  make_current();
}

void Core::make_current() {
  current_ = this;
  direct_ = observed_ || identity.kind == CoreKind::Cube ? nullptr : this;
}

void Core::leave() {
  if (has_streamed) fence_streaming_stores();
  has_streamed = false;
  printed.clear();
  attachments.clear();
  current_ = direct_ = nullptr;
}

// In a MIX launch the cube core runs the vector cores' code too, and it has no vector unit or UB.
bool Core::ignores(const Instruction& instruction) const {
  if (identity.kind != CoreKind::Cube || !instruction.unit->only_moves_data) return false;
  const Summary summary = instruction.unit->summarize(*this, instruction);
  return summary.pipe == Pipe::V ||
         (summary.bursts != 0 && (summary.from == Memory::UB || summary.to == Memory::UB));
}

void Core::issue(const Instruction& instruction) {
  if (ignores(instruction)) return;
  bool wanted = true;
  for (const auto& observer : team_->observers()) wanted &= observer->before(*this, instruction);
  if (wanted || !instruction.unit->only_moves_data) instruction.unit->execute(*this, instruction);
  for (const auto& observer : team_->observers()) observer->after(*this, instruction);
}

void detail::issue(const Instruction& instruction) {
  if (Core* core = Core::direct_) [[likely]] {
    instruction.unit->execute(*core, instruction);
  } else {
    Core::current(instruction.site).issue(instruction);
  }
}

void Core::refuse_outside_kernel(Site site) {
  // No launch is there to catch a KernelFault, so this is an ordinary exception.
  throw std::logic_error(to_string(site) +
                         ": an Ascend C call outside a launch; start the kernel with ICPU_RUN_KF, "
                         "<<<>>> or hostcore::launch");
}

void Core::require(ArchSet archs, const char* api, Site site) const {
  if (!chip_->is_in(archs)) {
    raise(FaultId::Unsupported, site, message("{} has no {}", chip_->name, api));
  }
}

const GmRange& Core::find_range(const void* address) const { return team_->gm().find(address); }

void Core::note_small_read(const void* address, std::uint64_t bytes, Site site) {
  // High enough that ordinary loops over a few GM scalars rarely give way, and lose little by it.
  constexpr std::uint64_t kRereadsPerTurn = 4096;
  constexpr std::uint64_t kInvalidationWeight = 256;
  // Only the end of each turn is looked at, which keeps most reads cheap.
  constexpr std::uint64_t kUnsampledRereads = kRereadsPerTurn - 1280;

  const auto begin = reinterpret_cast<std::uintptr_t>(address);
  if (poll_.rereads == 0) poll_ = {UINTPTR_MAX, 0, poll_.reads, 1, false};
  if (bytes != 0 && (begin < poll_.begin || begin + bytes > poll_.end)) {
    poll_ = {std::min(begin, poll_.begin), std::max(begin + bytes, poll_.end), poll_.reads, 1,
             false};
    return;
  }
  poll_.rereads += bytes == 0 ? kInvalidationWeight : 1;
  if (poll_.rereads < kUnsampledRereads) return;
  auto& addresses = attachments.get<RereadAddresses>();
  addresses.add(begin);
  if (poll_.rereads < kRereadsPerTurn) return;
  poll_.rereads = 1;
  const bool again = std::exchange(poll_.has_yielded, true) && addresses.are_few();
  if (!again) addresses = {};
  publish();
  team_->scheduler().yield({identity, site, "polls GM that no core changes"}, again);
}

void Core::publish() {
  memory.fill_all_views();
  if (has_streamed) fence_streaming_stores();
}

CoreIdentity& detail::this_core() {
  static CoreIdentity outside;
  Core* core = Core::current_or_null();
  return core != nullptr ? core->identity : outside;
}

const GmRange* detail::find_gm_range(const void* address) {
  const Core* core = Core::current_or_null();
  return core != nullptr ? &core->team().gm().find(address) : nullptr;
}

}  // namespace hostcore
