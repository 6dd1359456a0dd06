#pragma once

#include <cstdint>
#include <type_traits>

#include "hostcore/detail/site.h"
#include "hostcore/export.h"
#include "hostcore/fault_id.h"
#include "hostcore/half.h"

// The boundary between the Ascend C headers and the compiled library. Nothing under detail/ is
// for users.
//
// An API call fills in a struct derived from Instruction and passes it to issue(). Its `unit` says
// which struct that is, and holds the function that runs it.
namespace hostcore::detail {

struct Unit;     // machine/plan.h
struct Buffer;   // machine/buffer.h
struct GmRange;  // machine/gm_range.h

// Values as in Ascend C's TPosition.
enum class Position : std::uint8_t {
  GM,
  A1,
  A2,
  B1,
  B2,
  C1,
  C2,
  CO1,
  CO2,
  VECIN,
  VECOUT,
  VECCALC,
  SPM,
  TSCM,
  C2PIPE2GM,
  C2PIPE2LOCAL,
  MAX
};

// Values as in Ascend C's pipe_t.
enum class Pipe : std::uint8_t { S, V, M, MTE1, MTE2, MTE3, All, Fix = 10 };

// What a tensor refers to until it is given memory. It has no bytes, so any access is a fault.
HOSTCORE_API extern Buffer no_buffer;

// A place in a core's local memory.
struct Local {
  Buffer* buffer = &no_buffer;
  std::uint32_t offset = 0;  // bytes from the buffer's start; wraps, as on the device
  std::uint32_t bytes = 0;   // the tensor's nominal length; accesses are bounded by the buffer's

  constexpr Local operator+(std::uint32_t step) const {
    return {buffer, offset + step, step <= bytes ? bytes - step : 0};
  }
};

// A place in GM.
struct Global {
  std::uint8_t* address = nullptr;
  const GmRange* range = nullptr;  // looked up at each access when null
  // One past what SetGlobalBuffer was given, or null. Not a bound: only the checker looks.
  const std::uint8_t* declared_end = nullptr;
};

struct Instruction {
  const Unit* unit;
  Site site;
};

// The one funnel: runs the instruction on the calling core, in view of any observers.
// A fault leaves as an exception, which the launch catches.
HOSTCORE_API void issue(const Instruction& instruction);

// Stops the launch with a fault at the kernel's line.
[[noreturn]] HOSTCORE_API void fail(FaultId id, Site site, const char* message);

// The bytes that `count` elements take in a tensor.
template <class T>
constexpr std::uint64_t tensor_bytes(std::uint64_t count) {
  return dtype_of<T> == DType::Int4 ? count / 2 : count * sizeof(T);
}

template <class T>
constexpr std::uint64_t tensor_elements(std::uint64_t bytes) {
  return dtype_of<T> == DType::Int4 ? bytes * 2 : bytes / sizeof(T);
}

// A scalar operand travels as its bits, zero-extended.
template <class T>
inline std::uint64_t scalar_bits(T value) {
  std::uint64_t bits = 0;
  __builtin_memcpy(&bits, &value, sizeof(T) < sizeof(bits) ? sizeof(T) : sizeof(bits));
  return bits;
}

// A parameter that converts to T and takes no part in deducing it.
template <class T>
using Scalar = std::type_identity_t<T>;

}  // namespace hostcore::detail
