#include "simd/fused/listing.h"

#include <algorithm>
#include <utility>

namespace hostcore::simd {

void Recorder::begin(std::vector<Value>& section) {
  section_ = &section;
  in_section_.clear();
}

Value Recorder::add(const Operation& operation) {
  const Opcode opcode = operation.opcode;
  const auto is_fixed = [&](Value operand) {
    return operand == kNoValue || std::ranges::binary_search(listing_.prologue, operand);
  };
  const bool is_same_for_all = opcode == Opcode::Constant || opcode == Opcode::Broadcast ||
                               opcode == Opcode::BroadcastHalf ||
                               (opcode >= Opcode::Add && gives_value(opcode) &&
                                std::ranges::all_of(operation.operands, is_fixed));
  const auto next = static_cast<Value>(listing_.operations.size());
  const auto [found, is_new] =
      (is_same_for_all ? in_prologue_ : in_section_).try_emplace(operation, next);
  if (is_new) {
    listing_.operations.push_back(operation);
    (is_same_for_all ? listing_.prologue : *section_).push_back(next);
  }
  return found->second;
}

Value Recorder::constant(const VectorBits& bits) {
  std::vector<VectorBits>& constants = listing_.constants;
  const auto index =
      static_cast<std::size_t>(std::ranges::find(constants, bits) - constants.begin());
  if (index == constants.size()) constants.push_back(bits);
  const auto offset = static_cast<std::uint32_t>(index * sizeof(VectorBits));
  return add({.opcode = Opcode::Constant, .address = {Address::kConstants, offset}});
}

Value Recorder::constant(std::uint32_t bits) {
  VectorBits all{};
  all.lanes.fill(bits);
  return constant(all);
}

int Recorder::pointer(Address slot, std::uint32_t step) {
  std::vector<Pointer>& pointers = listing_.pointers;
  const auto index = std::ranges::find(pointers, slot, &Pointer::slot) - pointers.begin();
  if (index == std::ssize(pointers)) pointers.push_back({slot, step});
  return static_cast<int>(index);
}

int pressure_of(const Listing& listing) {
  const std::vector<Value>& section = listing.sections.back().quick;
  std::vector<bool> is_live(listing.operations.size());
  int live = 0;
  int most = 0;
  for (auto user = section.rbegin(); user != section.rend(); ++user) {
    if (is_live[*user]) --live;
    for (const Value operand : listing.operations[*user].operands) {
      if (operand == kNoValue || is_live[operand] || is_place(listing.operations[operand]) ||
          std::ranges::binary_search(listing.prologue, operand)) {
        continue;
      }
      is_live[operand] = true;
      most = std::max(most, ++live);
    }
  }
  return most;
}

void drop_unused(Listing& listing) {
  std::vector<bool> is_used(listing.operations.size());
  for (std::size_t i = is_used.size(); i-- > 0;) {
    const Operation& operation = listing.operations[i];
    if (!gives_value(operation.opcode)) is_used[i] = true;
    for (const Value operand : operation.operands) {
      if (is_used[i] && operand != kNoValue) is_used[operand] = true;
    }
  }
  const auto is_unused = [&](Value value) { return !is_used[value]; };
  std::erase_if(listing.prologue, is_unused);
  for (Listing::Section& section : listing.sections) {
    std::erase_if(section.quick, is_unused);
    std::erase_if(section.careful, is_unused);
  }
  const std::vector<Pointer> pointers = std::exchange(listing.pointers, {});
  Recorder recorder(listing);
  for (std::size_t i = 0; i < is_used.size(); ++i) {
    int& base = listing.operations[i].address.base;
    if (is_used[i] && base >= 0) base = recorder.pointer(pointers[base].slot, pointers[base].step);
  }
}

}  // namespace hostcore::simd
