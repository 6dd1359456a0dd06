#include "base/raise.h"
#include "kernel_operator_list_tensor_intf.h"

namespace hostcore::detail {
namespace {

const uint64_t* next_description(const uint64_t* words) {
  return words + 1 + static_cast<uint32_t>(*words);
}

}  // namespace

uint32_t tensor_list_size(const uint64_t* list) {
  if (list == nullptr) return 0;
  uint32_t count = 0;
  const uint64_t* end = list + list[0] / sizeof(uint64_t);
  for (const uint64_t* words = list + 1; words < end; words = next_description(words)) ++count;
  return count;
}

const uint64_t* find_in_tensor_list(const uint64_t* list, uint32_t index, Site site) {
  if (const uint32_t size = tensor_list_size(list); index >= size) {
    raise(FaultId::GmBounds, site,
          "ListTensorDesc is asked for tensor " + std::to_string(index) + " of " +
              std::to_string(size));
  }
  const uint64_t* words = list + 1;
  for (; index != 0; --index) words = next_description(words);
  return words;
}

}  // namespace hostcore::detail
