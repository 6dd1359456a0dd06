#pragma once

#include "hostcore/detail/scalar.h"
#include "observers/check/gm_contents.h"
#include "observers/check/overruns.h"
#include "ops/scalar/buffer_event.h"

namespace hostcore::check {

// Follows undefined bits through one core's instructions. Moving and computing on them is legal;
// it reports them where they steer the kernel, and GmContents where they are left in an output.
class Definedness {
 public:
  Definedness();

  void on_buffer_event(const Step& step, const BufferEvent& event, bool is_probed);
  // operator() and GetPhyAddr: unless it is probed, the kernel may write there unseen.
  void on_raw_access(const detail::LocalScalar& access, bool is_probed);
  // `foreign` adds to what is undefined, for this instruction alone.
  void after(const Step& step, const Footprint& footprint, const Foreign& foreign, GmContents& gm,
             const GmRaces& races, bool is_probed);

  // By key_of.
  bool is_undefined(std::uint64_t begin, std::uint64_t end) const {
    return local_.overlaps(begin * 8, end * 8);
  }
  std::uint64_t memory_bytes() const { return local_.memory_bytes(); }

 private:
  class Follower;

  void mark_kept(std::uint64_t begin, std::uint64_t end, CallId allocation);
  void drop_kept_if_refilled(const Footprint& footprint);
  void forget_raw_buffers();

  Taints local_;
  Taints raw_;  // buffers whose addresses the kernel holds; only the runs matter
  std::vector<const Buffer*> scratch_;  // queues' only buffers, not queued since their AllocTensor
  std::vector<std::pair<const Buffer*, CallId>> kept_;  // those given out again, and not yet used
};

}  // namespace hostcore::check
