#pragma once

#include "hostcore/detail/scalar.h"

// GetValue and SetValue: a plain move where the library has allowed one, and else a call.
namespace hostcore::detail {

template <class T>
struct Accessed {
  T value;
  bool failed;
};

// These two take values, not addresses, so that a kernel's loop keeps its variables in registers.
template <class T>
[[gnu::noinline, gnu::cold]] Accessed<T> ask_library(ScalarOp op, Local place, T value,
                                                     Site site) noexcept {
  const bool failed =
      fails(LocalScalar{{&local_scalar_unit, site}, place, op, dtype_of<T>, sizeof(T), &value});
  return {value, failed};
}

template <class T>
[[gnu::noinline, gnu::cold]] Accessed<T> ask_library(ScalarOp op, std::uint8_t* address,
                                                     const GmRange* range,
                                                     const std::uint8_t* declared_end, T value,
                                                     Site site) noexcept {
  const Global place{address, range, declared_end};
  const bool failed =
      fails(GlobalScalar{{&global_scalar_unit, site}, place, op, dtype_of<T>, sizeof(T), &value});
  return {value, failed};
}

template <class T>
[[gnu::always_inline]] inline T value_of(Accessed<T> accessed) {
  if (accessed.failed) throw_failure();
  return accessed.value;
}

// The only store of the API's headers that may go to GM. toolchain/probes/confinement.cpp knows it.
[[gnu::always_inline]] inline void store_as_allowed(void* place, const void* value,
                                                    std::uint64_t bytes) {
  __builtin_memcpy(place, value, bytes);
}

[[gnu::always_inline]] inline bool lies_before(std::uintptr_t GmBounds::*end, const Global& place,
                                               std::uint64_t bytes) {
  const auto& bounds = *reinterpret_cast<const GmBounds*>(place.range);
  const auto address = reinterpret_cast<std::uintptr_t>(place.address);
  return address >= bounds.begin && address < bounds.*end && bounds.*end - address >= bytes;
}

template <class T>
[[gnu::always_inline]] inline T load_scalar(Local place, Site site) {
  const auto& window = *reinterpret_cast<const BufferWindow*>(place.buffer);
  T value{};
  if (__builtin_expect(place.offset + sizeof(T) > window.loadable, false))
    return value_of(ask_library(ScalarOp::Load, place, value, site));
  __builtin_memcpy(static_cast<void*>(&value), window.read_base + place.offset, sizeof(T));
  return value;
}

template <class T>
[[gnu::always_inline]] inline void store_scalar(Local place, T value, Site site) {
  const auto& window = *reinterpret_cast<const BufferWindow*>(place.buffer);
  if (__builtin_expect(place.offset + sizeof(T) <= window.storable, true))
    return store_as_allowed(window.storage + place.offset, &value, sizeof(T));
  value_of(ask_library(ScalarOp::Store, place, value, site));
}

template <class T>
[[gnu::always_inline]] inline T load_scalar(const Global& place, Site site) {
  T value{};
  if (__builtin_expect(gm_allowance.loads == 0 || place.range == nullptr ||
                           !lies_before(&GmBounds::read_end, place, sizeof(T)),
                       false)) {
    return value_of(
        ask_library(ScalarOp::Load, place.address, place.range, place.declared_end, value, site));
  }
  --gm_allowance.loads;
  __builtin_memcpy(static_cast<void*>(&value), place.address, sizeof(T));
  return value;
}

template <class T>
[[gnu::always_inline]] inline void store_scalar(const Global& place, T value, Site site) {
  if (__builtin_expect(gm_allowance.stores != 0 && place.range == gm_allowance.stored_range &&
                           lies_before(&GmBounds::write_end, place, sizeof(T)),
                       true)) {
    --gm_allowance.stores;
    return store_as_allowed(place.address, &value, sizeof(T));
  }
  value_of(
      ask_library(ScalarOp::Store, place.address, place.range, place.declared_end, value, site));
}

}  // namespace hostcore::detail
