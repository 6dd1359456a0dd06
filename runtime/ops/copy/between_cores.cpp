#include "ops/copy/between_cores.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <vector>

#include "hostcore/detail/buffers.h"
#include "hostcore/detail/sync.h"
#include "machine/guess.h"
#include "machine/team.h"
#include "ops/cube/routing.h"

namespace hostcore {
namespace {

const Op kArrival({.name = "DataCopy from another core", .pipe = Pipe::S, .follows_wait = true});

// What is on its way to one core: an image of its memory, in which only the marked bytes count.
class Inbox {
 public:
  bool put(std::uint64_t address, const std::uint8_t* data, std::uint64_t bytes) {
    if (marks_.size() < address + bytes) {
      marks_.resize(address + bytes);
      image_.resize(address + bytes);
    }
    const bool replaces = std::memchr(&marks_[address], 1, bytes) != nullptr;
    std::memset(&marks_[address], 1, bytes);
    std::memcpy(&image_[address], data, bytes);
    return replaces;
  }

  std::uint64_t reach() const { return marks_.size(); }

  // Calls visit(address, data, bytes) for each run of marked bytes.
  template <class Visit>
  void for_each_run(Visit visit) const {
    const auto next = [&](std::uint64_t from, int mark) -> std::uint64_t {
      const void* found = std::memchr(marks_.data() + from, mark, reach() - from);
      return found != nullptr ? static_cast<const std::uint8_t*>(found) - marks_.data() : reach();
    };
    for (std::uint64_t begin = next(0, 1), end = 0; begin != reach(); begin = next(end, 1)) {
      end = next(begin, 0);
      visit(begin, &image_[begin], end - begin);
    }
  }

 private:
  std::vector<std::uint8_t> image_;
  std::vector<std::uint8_t> marks_;
};

using Inboxes = std::map<std::uint32_t, Inbox>;  // by slot

// Follows a copy's flow, and posts each piece that it wrote.
struct Poster final : Tracer {
  Poster(const Operand& written, Team& in, std::uint32_t to)
      : dst(written), team(in), receiver(to) {}

  void write(Flow /*flow*/, const Extent& part,
             std::initializer_list<Extent> /*sources*/) override {
    replaces |=
        post_to(team, receiver, part.address, dst.data + (part.address - dst.address), part.bytes);
  }
  void use(const Extent& /*source*/) override {}
  void touch(const Extent& /*source*/) override {}

  const Operand& dst;
  Team& team;
  std::uint32_t receiver;
  bool replaces = false;
};

bool has_neighbours(const Core& core) {
  return core.chip().arch == Arch::Ascend950 && core.team().cubes_per_block() != 0;
}

Memory shared_memory_of(const Core& core) {
  return core.identity.kind == CoreKind::Cube ? Memory::L1 : Memory::UB;
}

}  // namespace

bool writes_to_neighbour(const Core& core, Memory memory) {
  return has_neighbours(core) && (memory == Memory::UB || memory == Memory::L1) &&
         memory != shared_memory_of(core);
}

void send_to_neighbour(Call& call, const Operand& dst, const std::function<void(Tracer&)>& flow,
                       std::uint32_t vector_core) {
  Core& core = call.core();
  Team& team = core.team();
  const bool is_cube = core.identity.kind == CoreKind::Cube;
  if (is_cube && vector_core >= team.vectors_per_block()) {
    call.refuse(
        message("destination is the UB of vector core {}, but a block of this kernel has {}",
                vector_core, team.vectors_per_block()));
  }
  // The Matmul API runs on this very core, and a timing run may have skipped the work.
  if ((dst.buffer->position == Position::TSCM && cube::flags_of_matmul(core) != 0) ||
      dst.data == nullptr) {
    return;
  }
  if (call.plan().pipe == Pipe::MTE1)
    rests_on_guess(call.site(), "a copy from L1 to UB goes to the block's first vector core");
  const std::uint32_t receiver =
      is_cube ? core.slot() + 1 + vector_core : core.slot() - 1 - core.identity.sub_index;
  bool replaces = false;
  team.scheduler().signal([&] {
    Poster poster(dst, team, receiver);
    flow(poster);
    replaces = poster.replaces;
  });
  if (!replaces || !call.is_checked()) return;
  call.complain(FaultId::CoreRace, Severity::Warning, "unread",
                {message("{} overwrites bytes in another core's {} that it has not waited for yet",
                         call.api(), name_of(dst.memory)),
                 "have that core answer with a cross-core flag when it is done with them"});
}

void detail::receive_copies(Site site) {
  if (Core& core = Core::current(site); has_neighbours(core)) take_post(core, site);
}

bool post_to(Team& team, std::uint32_t slot, std::uint64_t address, const std::uint8_t* data,
             std::uint64_t bytes) {
  return team.attachments.get<Inboxes>()[slot].put(address, data, bytes);
}

void take_post(Core& core, Site site) {
  Inbox inbox;
  core.team().scheduler().signal(
      [&] { std::swap(inbox, core.team().attachments.get<Inboxes>()[core.slot()]); });
  if (inbox.reach() == 0) return;
  const Memory memory = shared_memory_of(core);
  Call call(kArrival, DType::Opaque, site, "a copy from another core");
  const Local all = detail::place_tensor(memory == Memory::UB ? Position::VECCALC : Position::A1, 0,
                                         inbox.reach(), site);
  const Operand& dst = call.writes(all, inbox.reach(), "dst", {.memory = memory});
  const auto work = [&] {
    inbox.for_each_run([&](std::uint64_t at, const std::uint8_t* data, std::uint64_t bytes) {
      std::memcpy(dst.data + at, data, bytes);
    });
  };
  call.run(0, work, [&](Tracer& tracer) {
    inbox.for_each_run([&](std::uint64_t at, const std::uint8_t*, std::uint64_t bytes) {
      tracer.write(Flow::Lanes, dst.part(at, bytes), {});
    });
  });
}

}  // namespace hostcore
