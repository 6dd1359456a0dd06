#pragma once

#include <vector>

#include "ops/registers/function.h"

namespace hostcore {
class Call;
}

namespace hostcore::registers {

// The pieces of UB that one load or store touches, through a kernel's pointer. Call read or write
// for each piece, and then the matching finish, which shows them to observers as one instruction.
// A pointer to one of the kernel's own arrays works too, and is not checked.
class UbAccess {
 public:
  // `owner` names the register. Two accesses through the same one keep their order.
  UbAccess(const char* api, const RegisterRef& owner)
      : UbAccess(api, owner.header->name_at(owner.site), owner.site) {}
  UbAccess(const char* api, const void* owner, Site site)
      : UbAccess(api, reinterpret_cast<std::uintptr_t>(owner), site) {}
  UbAccess(const char* api, std::uint64_t owner, Site site)
      : core_(Core::current(site)),
        state_(state_of(core_, site)),
        api_(api),
        owner_(owner),
        site_(site) {}

  bool is_observed() const { return core_.observed(); }
  void require_aligned(const std::uint8_t* pointer, std::uint32_t alignment) const {
    if ((reinterpret_cast<std::uintptr_t>(pointer) & (alignment - 1)) != 0)
      misaligned(pointer, alignment);
  }

  const std::uint8_t* read(const std::uint8_t* from, std::uint32_t bytes, std::uint32_t alignment) {
    require_aligned(from, alignment);
    return locate(from, bytes);
  }
  // A mark for each byte that was read, in order, which is nonzero if the byte is undefined. Null
  // if none is.
  const std::uint8_t* finish_load() { return is_observed() ? observe_load() : nullptr; }

  // `marks` is as above, and is read only if the core is observed.
  void write(std::uint8_t* to, const std::uint8_t* data, const std::uint8_t* marks,
             std::uint32_t bytes) {
    if (bytes == 0) return;
    const std::size_t earlier = pieces_.size();
    std::uint8_t* place = locate(to, bytes);
    if (pieces_.size() == earlier) std::memcpy(place, data, bytes);
    if (!is_observed()) return;
    data_.insert(data_.end(), data, data + bytes);
    marks_.insert(marks_.end(), marks, marks + bytes);
  }
  void finish_store() {
    if (is_observed()) observe_store();
  }

 private:
  struct Piece {
    std::uint32_t address;
    std::uint32_t bytes;
    std::uint32_t first_mark;
  };

  std::uint8_t* locate(const std::uint8_t* pointer, std::uint32_t bytes) {
    const std::uintptr_t offset =
        reinterpret_cast<std::uintptr_t>(pointer) - reinterpret_cast<std::uintptr_t>(state_.ub);
    if (offset < state_.ub_bytes && offset + bytes <= state_.ub_bytes && !is_observed()) [[likely]]
      return state_.ub + offset;
    return locate_closely(pointer, bytes);
  }
  std::uint8_t* locate_closely(const std::uint8_t* pointer, std::uint32_t bytes);
  void misaligned(const std::uint8_t* pointer, std::uint32_t alignment) const;
  void add_to_plan(Call& call, Use use, const char* role) const;
  const std::uint8_t* observe_load();
  void observe_store();

  Core& core_;
  VectorState& state_;
  const char* api_;
  std::uint64_t owner_;
  Site site_;
  // Only for observers.
  std::vector<Piece> pieces_;
  std::vector<std::uint8_t> data_;  // of a store, which then happens in their view
  std::vector<std::uint8_t> marks_;
  std::uint32_t bytes_ = 0;
};

}  // namespace hostcore::registers
