#pragma once

#include "observers/check/gm_contents.h"
#include "observers/check/overruns.h"
#include "ops/scalar/buffer_event.h"

namespace hostcore::check {

// Follows undefined bits through one core's instructions. Moving and computing on them is legal;
// it reports them where they steer the kernel, and GmContents where they are left in an output.
class Definedness {
 public:
  Definedness();

  bool cares_about(const BufferEvent& event) const {
    return event.op == BufferEvent::Op::Alloc || event.op == BufferEvent::Op::InitBuffer ||
           !scratch_.empty();
  }
  void on_buffer_event(CallId call, const BufferEvent& event, bool is_probed);
  // operator() and GetPhyAddr: unless it is probed, the kernel may write there unseen.
  void on_reference(const Operand& element);
  void on_pointer(const Buffer& buffer, bool is_probed);
  // `foreign` adds to what is undefined, for this instruction alone.
  void after(const Step& step, const Footprint& footprint, const Foreign& foreign, GmContents& gm,
             const GmRaces& races, bool is_probed);

  // By key_of.
  [[gnu::always_inline]] bool is_undefined(std::uint64_t begin, std::uint64_t end) const {
    for (const Fresh& fresh : fresh_) {
      if (fresh.begin < end * 8 && begin * 8 < fresh.end) return true;
    }
    return local_.overlaps(begin * 8, end * 8);
  }
  std::uint64_t memory_bytes() const { return local_.memory_bytes(); }

 private:
  class Follower;

  // Bits that AllocTensor has made undefined. Nearly always the next instruction fills them, so
  // they go into `local_` only if something else happens first.
  struct Fresh {
    std::uint64_t begin;
    std::uint64_t end;
    CallId allocation;
  };

  // `local_`, brought up to date.
  Taints& local();
  void define(std::uint64_t begin, std::uint64_t end);
  void follow(const Step& step, const Foreign& foreign, GmContents& gm, const GmRaces& races);
  void add_fresh(const Fresh& added);
  void mark_kept(const Buffer& buffer, CallId allocation);
  void drop_kept_if_refilled(const Footprint& footprint);
  void forget_raw_buffers();

  Taints local_;
  std::vector<Fresh> fresh_;  // disjoint
  Taints raw_;                // buffers whose addresses the kernel holds; only the runs matter
  std::vector<const Buffer*> scratch_;  // queues' only buffers, not queued since their AllocTensor
  std::vector<std::pair<const Buffer*, CallId>> kept_;  // those given out again, and not yet used
};

}  // namespace hostcore::check
