#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <limits>

#include "cli/operator_options.h"
#include "hostcore/check.h"
#include "hostcore/input_error.h"
#include "operators/plan_text.h"
#include "tensors/generate.h"
#include "tensors/tensor_file.h"

namespace hostcore::tools {
namespace {

namespace fs = std::filesystem;

std::vector<Option> own_options() {
  return {
      {"--dir", Option::Value, "FOLDER", "Where input/ and output/ go; here by default"},
      {"--seed", Option::Value, "N", "0 by default"},
      {"--edges", Option::Value, "all|finite|none", "The edge values to mix in; all by default"},
      {"--min", Option::Value, "X", "The least ordinary value; -10 for floats, -100 for integers"},
      {"--max", Option::Value, "X", "The greatest; give both or neither"},
      {"--npy", Option::Flag, "", "Write .npy files in place of raw .bin"}};
}

GenerateOptions read_generate_options(const Arguments& arguments, const Operator& op) {
  constexpr double kMost = std::numeric_limits<double>::max();
  GenerateOptions options{
      .seed = arguments.whole("--seed", 0, std::numeric_limits<std::uint64_t>::max()).value_or(0)};
  // In a matrix product, a NaN or a huge value would spoil its whole row of the golden output.
  options.edges =
      parse_edges(arguments.text("--edges").value_or(op.name() == "matmul" ? "none" : "all"));
  const auto least = arguments.real("--min", -kMost, kMost),
             most = arguments.real("--max", -kMost, kMost);
  if (least.has_value() != most.has_value())
    throw InputError("give both --min and --max, or neither");
  if (least) options.range.emplace(*least, *most);
  return options;
}

// The files of one case, which appear together.
class CaseFiles {
 public:
  CaseFiles(fs::path folder, FileFormat format) : folder_(std::move(folder)), format_(format) {}

  void add_tensor(const char* subfolder, std::string name, const Tensor& tensor) {
    std::ranges::replace(name, '/', '_');
    write_tensor(add(subfolder, name + (format_ == FileFormat::Npy ? ".npy" : ".bin"),
                     to_string(tensor.spec)),
                 tensor, format_);
  }

  OutputFile& add(const char* subfolder, const std::string& name, const std::string& description) {
    const fs::path folder = folder_ / subfolder;
    std::error_code error;
    fs::create_directories(folder, error);
    if (error)
      throw InputError(fmt::format("cannot create {}: {}", folder.string(), error.message()));
    const std::string path = (folder / name).string();
    listing_ += fmt::format("{}  {}\n", path, description);
    return files_.emplace_back(path);
  }

  void commit() {
    OutputFile::commit_all(files_);
    fmt::print("{}", listing_);
  }

 private:
  fs::path folder_;
  FileFormat format_;
  std::vector<OutputFile> files_;
  std::string listing_;
};

int generate(const Arguments& arguments) {
  const std::unique_ptr<Operator> op = read_operator(arguments);
  const RunOptions options = read_run_options(arguments);
  Problem problem = read_problem(*op, arguments);
  const Choice choice = read_tuned_choice(*op, problem, arguments);
  problem.values = generate_inputs(problem.inputs, read_generate_options(arguments, *op));
  const Plan plan = op->plan(problem, choice);
  const std::vector<Tensor> outputs = allocate_outputs(plan);
  const LaunchResult result = op->run(plan, problem.values, outputs, options);
  print_findings(result);
  if (!result.ok()) return kExitMismatch;

  const Signature signature = op->signature();
  CaseFiles files(arguments.text("--dir").value_or(""),
                  arguments.has("--npy") ? FileFormat::Npy : FileFormat::Raw);
  for (std::size_t i = 0; i < problem.inputs.size(); ++i) {
    if (problem.inputs[i])
      files.add_tensor("input", "input_" + tensor_name(signature.inputs, i), problem.values[i]);
  }
  files
      .add("input", "input_tiling.bin",
           fmt::format("{} bytes, for blockDim {}", plan.tiling_bytes.size(), plan.block_dim))
      .write(plan.tiling_bytes.data(), plan.tiling_bytes.size());
  files.add("input", "tiling.json", "the shapes and the tiling's fields")
      .write(plan_json(*op, problem, plan));
  for (std::size_t i = 0; i < outputs.size(); ++i)
    files.add_tensor("output",
                     outputs.size() == 1 ? "golden" : "golden_" + tensor_name(signature.outputs, i),
                     outputs[i]);
  files.commit();
  return kExitFine;
}

const Registration kGen({"gen", "Write seeded inputs, tiling bytes and golden outputs",
                         join({operator_options(), own_options(), problem_options(),
                               tuned_tiling_options(), run_options()}),
                         generate});

}  // namespace
}  // namespace hostcore::tools
