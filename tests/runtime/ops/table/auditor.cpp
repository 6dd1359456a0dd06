#include "auditor.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <random>

#include "hostcore/detail/buffers.h"
#include "hostcore/profile.h"
#include "machine/core.h"
#include "machine/team.h"

namespace hostcore::testing {
namespace {

// The watched part of each memory, one after another.
using Image = std::vector<std::uint8_t>;
constexpr int kMemories = kLocalMemories + 1;

const Image& random_image() {
  static const Image image = [] {
    Image bytes(kMemories * kWatchedBytes);
    std::ranges::generate(bytes, std::mt19937(13));
    return bytes;
  }();
  return image;
}

// What the first run learnt of one call.
struct Record {
  std::vector<Operand> operands;
  Image after;
};

class Auditor final : public Observer, Tracer {
 public:
  Auditor(Core& core, std::uint8_t* gm, std::vector<Record>& records, std::set<const OpInfo*>& rows)
      : core_(core), gm_(gm), records_(records), rows_(rows), poisons_(!records.empty()) {
    restore(random_image());
  }

  bool before(Core& /*core*/, const AccessPlan& plan) override {
    if (plan.flow == nullptr) return true;
    before_ = snapshot();
    if (!poisons_) return true;
    Image poisoned(before_.size(), 0xA5);
    for (const Operand& operand : records_.at(call_).operands)
      copy(poisoned, before_, operand.all());
    restore(poisoned);
    return true;
  }

  void after(Core& /*core*/, const AccessPlan& plan) override {
    if (plan.flow == nullptr) return;
    plan_ = &plan;
    after_ = snapshot();
    // The tracer's calls bring it up to date with what the flow says was written.
    plan.trace(*this);
    if (poisons_) {
      EXPECT_TRUE(before_ == records_.at(call_++).after) << plan.name << " reads outside its plan";
      return restore(before_);
    }
    EXPECT_TRUE(before_ == after_) << plan.name << " writes outside its flow";
    records_.push_back({{plan.operands().begin(), plan.operands().end()}, after_});
    rows_.insert(&plan.info);
  }

  void finish(LaunchResult& /*result*/) override {}

  // Poisons all but the operands of the recorded calls. Then `call` has to leave memory alone.
  template <class Call>
  auto run_on_operands_alone(const Call& call) const {
    Image poisoned(random_image().size(), 0xA5);
    for (const Record& record : records_) {
      for (const Operand& operand : record.operands) copy(poisoned, random_image(), operand.all());
    }
    restore(poisoned);
    const Image before = snapshot();
    auto result = call();
    EXPECT_TRUE(snapshot() == before) << "a call that only reads has written";
    return result;
  }

 private:
  void write(Flow flow, const Extent& dst, std::initializer_list<Extent> sources) override {
    // A call may spoil a source that the kernel said it no longer needs.
    expect_in_plan(dst, flow != Flow::Unspecified);
    copy(before_, after_, dst);
    for (const Extent& source : sources) touch(source);
  }
  void use(const Extent& source) override { touch(source); }
  void touch(const Extent& source) override { expect_in_plan(source, false); }

  void expect_in_plan(const Extent& extent, bool as_result) const {
    const auto holds_it = [&](const Operand& operand) {
      return operand.memory == extent.memory && operand.address <= extent.address &&
             extent.address + extent.bytes <= operand.address + operand.bytes &&
             (!as_result || operand.is_result());
    };
    EXPECT_TRUE(std::ranges::any_of(plan_->operands(), holds_it))
        << plan_->name << "'s flow has " << extent.bytes << " bytes at " << extent.address << " in "
        << name_of(extent.memory) << ", outside its plan";
  }

  void copy(Image& to, const Image& from, const Extent& extent) const {
    const std::uint64_t offset =
        extent.address - (extent.memory == Memory::GM ? reinterpret_cast<std::uintptr_t>(gm_) : 0);
    // A scratch may be all of the free UB.
    if (offset >= kWatchedBytes) return;
    const std::uint64_t at =
        static_cast<int>(extent.memory) * std::uint64_t{kWatchedBytes} + offset;
    std::memcpy(&to[at], &from[at], std::min(extent.bytes, kWatchedBytes - offset));
  }

  // Calls visit(bytes, offset in an Image, length).
  template <class Visit>
  void for_each_memory(const Visit& visit) const {
    for (int i = 0; i < kLocalMemories; ++i) {
      const auto memory = static_cast<Memory>(i);
      visit(core_.memory.arena(memory), i * kWatchedBytes,
            std::min(kWatchedBytes, capacity_of(memory, core_.chip())));
    }
    visit(gm_, kLocalMemories * kWatchedBytes, kWatchedBytes);
  }
  Image snapshot() const {
    Image image(random_image().size());
    for_each_memory([&](std::uint8_t* bytes, std::size_t at, std::size_t length) {
      std::memcpy(&image[at], bytes, length);
    });
    return image;
  }
  void restore(const Image& image) const {
    for_each_memory([&](std::uint8_t* bytes, std::size_t at, std::size_t length) {
      std::memcpy(bytes, &image[at], length);
    });
  }

  Core& core_;
  std::uint8_t* gm_;
  std::vector<Record>& records_;
  std::set<const OpInfo*>& rows_;
  const bool poisons_;
  std::size_t call_ = 0;
  const AccessPlan* plan_ = nullptr;
  Image before_;
  Image after_;
};

}  // namespace

std::set<const OpInfo*> audit(const Chip& chip, const std::function<void(std::uint8_t*)>& kernel) {
  const GmPointer gm(static_cast<std::uint8_t*>(gm_allocate(kWatchedBytes)));
  std::vector<Record> records;
  std::set<const OpInfo*> rows;
  // The timeline makes the core an observed one, so that the auditor can join from inside.
  const ProfileOptions profile;
  for (int run = 0; run < 2; ++run) {
    const LaunchResult result =
        launch({.type = KernelType::VectorOnly,
                .options = {.mode = Mode::Exact, .chip = &chip, .profile = &profile}},
               [&] {
                 Core& core = Core::current(Site::here());
                 core.team().add_observer(std::make_unique<Auditor>(core, gm.get(), records, rows));
                 kernel(gm.get());
               });
    if (result.ok()) continue;
    ADD_FAILURE() << to_string(*result.error());
    break;
  }
  return rows;
}

void audit_reading(const Chip& chip, const char* name, const Reading& call) {
  const GmPointer gm(static_cast<std::uint8_t*>(gm_allocate(kWatchedBytes)));
  std::vector<Record> records;
  std::set<const OpInfo*> rows;
  std::vector<std::uint8_t> results[2];
  const ProfileOptions profile;
  for (const bool is_observed : {true, false}) {
    const auto kernel = [&] {
      Core& core = Core::current(Site::here());
      detail::place_tensor(detail::Position::VECCALC, 0, kWatchedBytes, Site::here());
      core.memory.flatten();
      auto auditor = std::make_unique<Auditor>(core, gm.get(), records, rows);
      const auto run = [&] { return call(core.memory.arena(Memory::UB)); };
      if (is_observed) core.team().add_observer(std::move(auditor));
      results[is_observed] = is_observed ? run() : auditor->run_on_operands_alone(run);
    };
    const Launch on_chip{
        .type = KernelType::VectorOnly,
        .options = {
            .mode = Mode::Exact, .chip = &chip, .profile = is_observed ? &profile : nullptr}};
    EXPECT_TRUE(launch(on_chip, kernel).ok()) << name;
  }
  EXPECT_EQ(results[0], results[1]) << name << " reads outside its plan";
}

}  // namespace hostcore::testing
