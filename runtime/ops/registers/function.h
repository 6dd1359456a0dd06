#pragma once

#include <deque>
#include <vector>

#include "base/convert.h"
#include "hostcore/detail/register_shortcuts.h"
#include "machine/guess.h"
#include "ops/registers/register.h"

namespace hostcore::registers {

// The bits of the CTRL register that concern overflow.
struct Control {
  static constexpr std::uint64_t kKeepsInfinity = 1ULL << 48;
  static constexpr std::uint64_t kKeepsNan = 1ULL << 50;  // in a Cast that saturates
  static constexpr std::uint64_t kWrapsIntegers = 1ULL << 59;
  static constexpr std::uint64_t kIsGlobal = 1ULL
                                             << 60;  // bits 48 and 59 decide, and no CastTrait does
  static constexpr std::uint64_t kKnown = kKeepsInfinity | kKeepsNan | kWrapsIntegers | kIsGlobal;

  // Whether a Cast to this type has to give what its vector loop does not.
  bool changes_cast_to(DType type) const {
    return is_integer(type) ? (bits & kIsGlobal) != 0 && (bits & kWrapsIntegers) != 0
                            : (bits & kKeepsNan) != 0;
  }

  // Nothing says what bit 48 is when a kernel starts, so until it is set a Cast follows its trait.
  bool overrides_casts() const { return has_chosen && (bits & kIsGlobal) != 0; }

  std::uint64_t bits = kIsGlobal;
  bool has_chosen = false;
};

// What a core keeps from one register instruction to the next.
struct VectorState {
  // A Squeeze whose lanes no StoreUnAlign has taken yet.
  struct Squeezed {
    std::uint32_t offset;
    std::uint32_t lanes;
  };
  // A store since the vector function began, or since its last LocalMemBar. Only under check.
  struct Store {
    std::uint32_t begin;
    std::uint32_t end;
    std::uint64_t from_register;
    Site site;
  };

  ~VectorState() { detail::register_shortcuts = {}; }

  std::uint8_t* ub = nullptr;
  std::uint32_t ub_bytes = 0;
  std::uint32_t open_functions = 0;
  std::uint32_t squeezed_bytes = 0;  // the AR register
  Control control;
  std::deque<Squeezed> unstored;
  std::vector<Store> unordered;
};

// Raises `unsupported` on a chip other than the 950.
VectorState& first_use(Core& core, Site site);

// Call whenever CTRL changes.
void open_shortcuts(const Core& core, const VectorState& state);

inline VectorState& state_of(Core& core, Site site) {
  VectorState& state = core.attachments.get<VectorState>();
  return state.ub != nullptr ? state : first_use(core, site);
}

// A Cast of dense values one by one, as CTRL has it.
void convert_on(Core& core, std::uint8_t* out, const std::uint8_t* in, std::size_t count,
                DType from, DType to, Rounding rounding, bool saturates, Site site);

void observe_instruction(Core& core, const char* api, const RegisterRef& dst, Cost cost);

// Call first in an instruction that touches no memory.
inline Core& begin_instruction(const char* api, const RegisterRef& dst,
                               Cost cost = Cost::BySources) {
  Core& core = Core::current(dst.site);
  if (core.observed()) [[unlikely]]
    observe_instruction(core, api, dst, cost);
  return core;
}

}  // namespace hostcore::registers
