// libFuzzer's entry for the tensor reader; CONTRIBUTING.md has the command that builds it.
// files_test.cpp calls it with seeded mutations.
#include <cstdlib>
#include <cstring>

#include "hostcore/input_error.h"
#include "tensors/tensor_file.h"

// Returns 0 for a file that was read, and -1 for one that was refused.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace hostcore::tools;
  const auto file = std::make_shared<InputFile>("fuzz", std::string(data, data + size));
  try {
    const TensorReader reader(file, {.type = hostcore::DType::Int4, .binds_npy = size % 4 == 3});
    const TensorSpec& spec = reader.spec();
    if (spec.bytes() > size) std::abort();
    std::vector<std::uint8_t> buffer;
    const std::uint8_t* piece = reader.read(0, spec.elements(), buffer);
    if (spec.bytes() != 0 && std::memcmp(piece, reader.load().data, spec.bytes()) != 0)
      std::abort();
    return 0;
  } catch (const hostcore::InputError&) {
    return -1;
  }
}
