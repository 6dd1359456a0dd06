#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "hostcore/dtype.h"
#include "hostcore/project/package.h"

namespace hostcore::project {

using Dims = std::vector<std::int64_t>;

// One tensor of a call. An output's type and shape may be left for HostOperator::resolve.
struct CallTensor {
  ge::DataType type = ge::DT_UNDEFINED;
  std::optional<Dims> shape;
  ge::Format format = ge::FORMAT_ND;
  const void* values = nullptr;       // an input's, where the tiling function may read them
  bool copies_first_shape = false;    // an output whose inferred shape is the first input's
  bool is_guess = false;              // likewise, but because nothing gave it a shape
  std::optional<Dims> logical_shape;  // where a blocked format makes `shape` differ from it
  Dims strides;                       // of a tensor that the kernel gets as it lies; empty if dense

  std::uint64_t elements() const;
  // From the first element to the end of the last.
  std::uint64_t bytes() const;
};

// For each declared input or output, its tensors: one, none if absent, or several if dynamic.
using CallTensors = std::vector<std::vector<CallTensor>>;

// An allowed type and format for every declared input, and then for every output.
struct Combination {
  std::vector<ge::DataType> types;
  std::vector<ge::Format> formats;

  bool operator==(const Combination&) const = default;
  // Fit for a file name.
  std::string code() const;
};

struct OperatorCall {
  const Chip* chip = nullptr;  // as the tiling function sees it
  CallTensors inputs;
  CallTensors outputs;
  std::vector<Attribute> attributes;  // all that are declared, in order
  Combination combination;            // set by HostOperator::resolve
  std::vector<std::string> warnings;  // about what works here but may not on an NPU
  bool mutes_logs = false;            // of the tiling function
};

// The context's view of a call, which it borrows.
class CallNode {
 public:
  CallNode(const std::string& type, const OperatorCall& call);
  CallNode(const CallNode&) = delete;
  CallNode& operator=(const CallNode&) = delete;

  Node node;

 private:
  const void* store(const Attribute& attribute);
  template <class T>
  const T* keep(T value);

  std::vector<std::shared_ptr<void>> storage_;
};

// DType::Opaque for a type that hostcore's tensors do not have.
DType dtype_of(ge::DataType type);
ge::DataType data_type_of(DType type);
// "float16", or the vendor's name where we have none.
std::string name_of(ge::DataType type);

}  // namespace hostcore::project
