#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <memory>
#include <tuple>
#include <vector>

#include "hostcore/blocks.h"
#include "hostcore/detail/kernel_image.h"
#include "machine/buffer.h"
#include "machine/chain.h"
#include "machine/stable_list.h"
#include "machine/view_gate.h"

namespace hostcore {

// Names an operand in a fault: {"Add", "dst", site}.
struct OperandName {
  const char* api;
  const char* role;
  Site site;
  const Buffer* buffer = nullptr;  // only in a complaint that it left this
};

// Which GM a core's buffers may be views of.
enum class Views : std::uint8_t {
  None,
  Gated,  // what the launch's ViewGate allows
  Any,    // fast mode: its own results too, until the core signals to another
};

// A core's arenas and the buffers in them. A unit first checks each operand, then asks for its
// bytes: destinations first, since that can move a source that shares their buffer.
class LocalMemory {
 public:
  // Forgets every buffer. Arenas are allocated on first use and kept.
  void reset(const Chip& chip, ViewGate& gate, Views views);
  // Call as a kernel's entry begins.
  void limit_shortcuts(detail::Shortcuts shortcuts);
  // Call as the core ends.
  void leave_gate();

  // A buffer that does not fit the memory is cut short, so only an access to the rest is a fault.
  Buffer& add_buffer(Position position, Memory memory, std::uint32_t address, std::uint32_t bytes,
                     Site site);
  const StableList<Buffer>& buffers() const { return buffers_; }

  // Raises a fault unless [0, bytes) from `place` lies in `memory` and is aligned. An alignment of
  // 0 stands for the memory's own. The device knows no buffers, so an access that only leaves its
  // buffer goes on, in a flattened memory, and the checker is told.
  static void check(Local place, std::uint64_t bytes, Memory memory, const OperandName& name,
                    std::uint32_t alignment = 0) {
    const Buffer& buffer = *place.buffer;
    const bool is_plain = memory == Memory::UB && buffer.memory == Memory::UB &&
                          alignment <= kBlockBytes && bytes - 1 < buffer.bytes &&
                          place.offset <= buffer.bytes - bytes &&
                          (buffer.address + place.offset) % kBlockBytes == 0;
    if (!is_plain) check_closely(place, bytes, memory, name, alignment);
  }

  const std::uint8_t* read(Local place, std::uint64_t bytes);
  // For writing some of the bytes, or reading and writing them.
  std::uint8_t* modify(Local place, std::uint64_t bytes);
  // For writing every one of the bytes. Sources may be fetched first, and stay valid.
  std::uint8_t* overwrite(Local place, std::uint64_t bytes) {
    chain.before_overwrite(storage_at(place), bytes);
    const bool is_ready = place.offset + bytes <= place.buffer->writable;
    return is_ready ? place.buffer->storage + place.offset : claim(place, bytes);
  }
  // The same for an instruction that may join the chain.
  std::uint8_t* claim(Local place, std::uint64_t bytes);
  // Makes bytes of a fresh buffer ready for the shortcuts, where that takes only zeros.
  void settle(Local place, std::uint64_t bytes);
  // Lets GetValue and SetValue reach the buffer by themselves, if the chain is empty.
  void allow_scalars(Buffer& buffer);

  // Makes the arenas hold every buffer's true bytes from now on, but for what the chain owes them.
  // Needed once buffers can alias.
  void flatten();
  // The same with no chain either, for a kernel that reaches them by pointer.
  void expose();
  // Flattens when the next buffer is added, if any came before it.
  void expect_reuse() { reuse_expected_ = buffers_.size() != 0; }
  // The start of an arena, which exposes them all.
  std::uint8_t* arena(Memory memory);
  bool holds(Memory memory, const void* address) const {
    const Arena& arena = arenas_[static_cast<int>(memory)];
    return reinterpret_cast<std::uintptr_t>(address) -
               reinterpret_cast<std::uintptr_t>(arena.data.get()) <
           arena.bytes;
  }

  Views views() const { return views_allowed_; }
  // Whether a store to the range, with the chain empty, needs no call of fill_views_of.
  bool is_plainly_writable(const GmRange& range) const {
    return views_allowed_ == Views::Any ? views_.empty() : ViewGate::mark_written(range);
  }
  bool may_view(const GmRange& range) {
    if (views_allowed_ != Views::Gated) return views_allowed_ == Views::Any;
    return (is_viewer_ && !gate_->is_closed() ? ViewGate::mark_viewed(range) : join_gate(range));
  }
  // The buffer's first bytes are now those at `gm`.
  void set_view(Buffer& buffer, const std::uint8_t* gm, std::uint32_t bytes) {
    if (buffer.view_bytes != bytes) return resize_view(buffer, gm, bytes);
    move_view(buffer, gm);
  }
  // The same, for as many bytes as its view has now.
  void move_view(Buffer& buffer, const std::uint8_t* gm) {
    const auto begin = reinterpret_cast<std::uintptr_t>(gm);
    const std::uintptr_t end = begin + buffer.view_bytes;
    if (begin < unviewed_end_ && end > unviewed_begin_) unviewed_begin_ = end;
    buffer.read_base = gm;
    detail::gm_allowance.stores = 0;
  }
  // Call before these GM bytes change.
  void fill_views_of(const GmRange& range, const std::uint8_t* gm, std::uint64_t bytes) {
    if (views_allowed_ != Views::Any) {
      if (!ViewGate::mark_written(range)) close_gate(range);
      return;
    }
    if (!chain.is_empty()) chain.before_gm_write(gm, bytes);
    const auto begin = reinterpret_cast<std::uintptr_t>(gm);
    if (begin < unviewed_begin_ || begin + bytes > unviewed_end_)
      search_views(begin, begin + bytes);
  }
  // Call before another core may change GM.
  void fill_all_views();

  // As Chain::add, for a core that `defers`. After a refusal it no longer does.
  bool add_to_chain(const ChainEvent& event, const DeferredCall& call, const Given& given) {
    close_to_scalars();
    return may_defer_ = chain.add(event, call, given);
  }
  // Call when an instruction joins the chain in another way.
  void close_to_scalars() {
    if (open_to_scalars_.empty()) [[likely]]
      return;
    for (Buffer* buffer : open_to_scalars_) buffer->loadable = buffer->storable = 0;
    open_to_scalars_.clear();
  }
  bool defers() const { return may_defer_; }

  // For a reduction's partial results, until the next call.
  std::uint8_t* room_for_folds(std::uint64_t bytes) {
    if (folds_.size() < bytes) folds_.resize(bytes);
    return folds_.data();
  }

  Lookahead lookahead;
  FusedLoop fused{lookahead};
  // No step uses storage that a view covers, so a view can end while steps wait. A step that read
  // a view goes on reading that GM after the view has moved on.
  Chain chain{lookahead, fused};

 private:
  struct Arena {
    [[gnu::cold]] void grow(std::uint32_t capacity);

    std::unique_ptr<std::uint8_t, decltype(&std::free)> data{nullptr, &std::free};
    std::uint32_t bytes = 0;
  };

  static void check_closely(Local place, std::uint64_t bytes, Memory memory,
                            const OperandName& name, std::uint32_t alignment);
  std::uint8_t* storage_of(Memory memory);
  std::uint8_t* bring_in(Local place, std::uint64_t bytes);
  void clear_between_buffers(Memory memory);
  void resize_view(Buffer& buffer, const std::uint8_t* gm, std::uint32_t bytes);
  void search_views(std::uintptr_t begin, std::uintptr_t end);
  void end_view(Buffer& buffer, std::uint32_t keep_from);
  bool join_gate(const GmRange& range);
  void close_gate(const GmRange& range);

  const Chip* chip_ = nullptr;
  ViewGate* gate_ = nullptr;
  Views views_allowed_ = Views::None;
  bool is_viewer_ = false;  // it has joined the gate
  bool may_defer_ = false;
  bool flat_ = false;
  bool reuse_expected_ = false;
  std::uint8_t cleared_arenas_ = 0;  // a bit for each Memory, once flat
  std::vector<std::uint8_t> folds_;
  std::vector<Buffer*> views_;
  std::vector<Buffer*> open_to_scalars_;
  // GM that no view touches, from the last write on, so that the next write need not search.
  std::uintptr_t unviewed_begin_ = 0;
  std::uintptr_t unviewed_end_ = 0;
  StableList<Buffer> buffers_;
  // Once flat, a kernel that lays out the same buffers again gets the same records again.
  std::map<std::tuple<Position, std::uint32_t, std::uint32_t>, Buffer*> by_place_;
  std::array<Arena, kLocalMemories> arenas_;
};

}  // namespace hostcore
