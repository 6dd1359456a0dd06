#pragma once

#include <cstddef>

#include "hostcore/detail/buffers.h"

namespace hostcore::detail {

// The tensor that starts at `address` and takes the rest of the position's memory. The address is
// an offset into that memory, or what GetPhyAddr or get_imm returned.
HOSTCORE_API Local tensor_in(Position position, std::uint64_t address, Site site);

// What a kernel can read and write of LocalTensor::address_.
enum class AddressPart : std::uint8_t { Position, Start, Length };
HOSTCORE_API std::uint64_t read_address(const Local& place, AddressPart part);
HOSTCORE_API void write_address(Local& place, AddressPart part, std::uint64_t value, Site site);

// All of address_ as plain numbers. The length is bytes. With a handle, the tensor stays a part of
// that buffer, which its queue can take back.
struct TBuffAddr {
  std::uint32_t dataLen = 0;
  std::uint64_t bufferAddr = 0;
  std::uint8_t* bufferHandle = nullptr;
  std::uint8_t logicPos = static_cast<std::uint8_t>(Position::VECCALC);
};
HOSTCORE_API Local place_of(const TBuffAddr& address, Site site);
HOSTCORE_API TBuffAddr fields_of(const Local& place);

// Stands for one field of address_. It is empty and lies at the address of the Local that it reads
// and writes, so that a tensor stays small enough to pass in two registers.
template <AddressPart kPart, class Value>
struct AddressField {
  AddressField() = default;
  AddressField(const AddressField&) = default;
  ~AddressField() = default;

  AddressField& operator=(Sited<Value> given) {
    write_address(*reinterpret_cast<Local*>(this), kPart, given.value, given.site);
    return *this;
  }
  AddressField& operator=(const AddressField& other) {
    if (this != &other) *this = Sited<Value>(static_cast<Value>(other));
    return *this;
  }
  AddressField& operator+=(Sited<Value> step) {
    return *this = Sited<Value>(static_cast<Value>(*this) + step.value, step.site);
  }

  operator Value() const {
    return static_cast<Value>(read_address(*reinterpret_cast<const Local*>(this), kPart));
  }
  template <class T>
  explicit operator T*() const {
    return reinterpret_cast<T*>(static_cast<Value>(*this));
  }
};

struct TensorAddress {
  TensorAddress() = default;
  explicit TensorAddress(Local given) : place(given) {}
  TensorAddress(const TensorAddress&) = default;
  ~TensorAddress() = default;
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): a Local is plain data
  TensorAddress& operator=(const TensorAddress& other) {
    place = other.place;
    return *this;
  }
  TensorAddress& operator=(Sited<TBuffAddr> given) {
    place = place_of(given.value, given.site);
    return *this;
  }
  operator TBuffAddr() const { return fields_of(place); }

  Local place;
  [[no_unique_address]] AddressField<AddressPart::Position, std::uint8_t> logicPos;
  [[no_unique_address]] AddressField<AddressPart::Start, std::uint64_t> bufferAddr;
  [[no_unique_address]] AddressField<AddressPart::Length, std::uint32_t> dataLen;
};
static_assert(sizeof(TensorAddress) == sizeof(Local) && offsetof(TensorAddress, logicPos) == 0 &&
              offsetof(TensorAddress, bufferAddr) == 0 && offsetof(TensorAddress, dataLen) == 0);

}  // namespace hostcore::detail
