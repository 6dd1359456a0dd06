#pragma once

#include <filesystem>

#include "operators/operator.h"

// A case folder, as `hostcore gen` writes it and the vendor's samples lay it out: input/input_NAME,
// output/golden_NAME and output/output_NAME, each .npy or raw. Everything here throws InputError.
namespace hostcore::tools {

// What input/tiling.json says of a case.
struct CaseDescription {
  struct Named {
    std::string name;
    TensorSpec spec;
    Shape result_shape;  // less than the spec's where the kernel decides it
  };

  std::vector<std::optional<Named>> inputs;  // empty for an absent one
  std::vector<Named> outputs;
  std::map<std::string, std::string> attributes;
  std::map<std::string, std::string> formats;
  std::string chip;
};

// `folder` is the case's, or its input/ or output/. Nothing if the case has no description.
std::optional<CaseDescription> describe_case(const std::filesystem::path& folder);

// The file of an input, or nothing.
std::optional<std::filesystem::path> find_input(const std::filesystem::path& folder,
                                                const std::string& name);

struct FilePair {
  std::string name;              // of the tensor: "y" for golden_y.bin
  std::filesystem::path actual;  // empty if it is missing
  std::filesystem::path expected;
  std::optional<TensorSpec> spec;  // if the case describes it
};

// Each tensor file under `expected`, with the one of the same name under `actual`. The partner of
// golden_NAME is output_NAME or NAME where there is such a file, so the two folders may be one.
// Inputs that `actual` lacks are left out.
std::vector<FilePair> pair_files(const std::filesystem::path& actual,
                                 const std::filesystem::path& expected);

}  // namespace hostcore::tools
