#pragma once

#include <vector>

#include "cli/command.h"
#include "operators/operator.h"
#include "tensors/tensor_file.h"

// An operator's input files. --shape and --dtype, of problem_options(), describe the raw ones.
namespace hostcore::tools {

// --in, --ignore-trailing.
std::vector<Option> input_options();

struct InputFiles {
  Problem problem;                      // with its values
  FileFormat format = FileFormat::Npy;  // of the first
};

InputFiles read_inputs(const Operator& op, const Arguments& arguments);

// Says on standard error that a file's padding is left out, if it has any.
void note_padding(const std::string& path, const TensorReader& reader);

// Throws if the report that `option` names would replace a file that one of `tensors` names.
void refuse_report_over_tensor(const Arguments& arguments, const char* option,
                               std::initializer_list<const char*> tensors);

}  // namespace hostcore::tools
