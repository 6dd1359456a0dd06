#include "launch/late_type.h"

#include <set>

#include "base/raise.h"

namespace hostcore {
namespace {

class StartWatch final : public Observer {
 public:
  explicit StartWatch(std::optional<Fault>& fault) : fault_(fault) {}

  bool wants_one_thread() const override { return true; }
  void begin_core(Core& /*core*/) override { read_.clear(); }
  void after(Core& /*core*/, const AccessPlan& /*plan*/) override {}
  void finish(LaunchResult& /*result*/) override {}

  bool before(Core& /*core*/, const AccessPlan& plan) override {
    for (const Operand& operand : plan.operands()) {
      if (operand.memory != Memory::GM) continue;
      // In memory that nobody has declared, only an access to the same place is known to be to the
      // same buffer.
      const std::uintptr_t buffer = operand.range->known ? operand.range->begin : operand.address;
      if (!operand.is_result()) {
        read_.insert(buffer);
      } else if (plan.atomic || read_.contains(buffer)) {
        fault_ = make_fault(
            FaultId::Unsupported, plan.site,
            message("{} updates GM before the kernel shows which cores it needs, so starting it "
                    "again on those would update it twice",
                    plan.name),
            {"build the kernel with hostcore cc, or give the launch its type"});
        throw KernelFault{*fault_};
      }
    }
    return true;
  }

 private:
  std::optional<Fault>& fault_;  // kept outside, since a team that is given up reports nothing
  std::set<std::uintptr_t> read_;
};

}  // namespace

void require_repeatable_start(Team& team, void (*body)(const void*), const void* context) {
  std::optional<Fault> fault;
  team.add_observer(std::make_unique<StartWatch>(fault));
  team.run(body, context);
  if (fault) throw KernelFault{std::move(*fault)};
}

}  // namespace hostcore
