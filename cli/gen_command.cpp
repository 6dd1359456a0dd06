#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/process.h"
#include "cli/case_options.h"
#include "cli/operator_options.h"
#include "compare/compare.h"
#include "hostcore/input_error.h"
#include "operators/plan_text.h"
#include "sweep/case_file.h"
#include "tensors/element.h"
#include "tune/candidates.h"

namespace hostcore::tools {
namespace {

namespace fs = std::filesystem;

std::vector<Option> own_options() {
  return {{"--dir", Option::Value, "FOLDER", "Where input/ and output/ go; here by default"},
          {"--reference", Option::Value, "FILE.py", "Take the golden outputs from this function"},
          {"--cases", Option::Value, "FILE", "Write a folder for each case of an msOpST JSON file"},
          {"--edges", Option::Value, "all|finite|none",
           "The edge values to mix in; all for add and ceil, and otherwise none"},
          {"--allow-vacuous", Option::Flag, "", "Write a golden output that is almost all NaN"},
          {"--npy", Option::Flag, "", "Write .npy files in place of raw .bin"}};
}

std::string as_file_name(std::string name) {
  std::ranges::replace(name, '/', '_');
  return name.starts_with('.') ? "_" + name : name;
}

// The files of one case, which appear together.
class CaseFiles {
 public:
  CaseFiles(fs::path folder, FileFormat format) : folder_(std::move(folder)), format_(format) {}

  void add_tensor(const char* subfolder, const std::string& name, const Tensor& tensor) {
    write_tensor(add(subfolder, as_file_name(name) + (format_ == FileFormat::Npy ? ".npy" : ".bin"),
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

void round_into(const Tensor& output, const std::optional<Tensor>& expected,
                const std::string& name) {
  if (!expected || expected->spec.elements() != output.spec.elements() ||
      have_other_lengths(expected->spec.shape, output.spec.shape)) {
    throw InputError(fmt::format("{} is {}, but the reference gives {}", name,
                                 to_string(output.spec),
                                 expected ? to_string(expected->spec) : "None"));
  }
  const DType from = expected->spec.type, to = output.spec.type;
  for (std::uint64_t i = 0, count = output.spec.elements(); i < count; ++i) {
    const std::uint64_t bits = load_bits(from, expected->data, i);
    store_bits(to, output.data, i, from == to ? bits : bits_nearest(to, value_of(from, bits)));
  }
}

// Returns false after a fault.
bool write_case(const Operator& op, const Case& one, const Judging& judging,
                const Arguments& arguments) {
  const bool has_reference = judging.has_reference_for(one);
  for (const Option& option : join({run_options(), checker_options()})) {
    if (has_reference && arguments.has(option.name))
      throw InputError(
          fmt::format("no kernel runs where a reference gives the golden outputs, so leave out {}",
                      option.name));
  }
  std::optional<StandardOutputDiversion> diversion(std::in_place);
  const auto [problem, plan, expected] = prepare_case(op, one, judging);
  const Signature signature = op.signature();
  std::vector<Tensor> outputs = allocate_outputs(plan);
  if (has_reference) {
    for (const std::size_t i : plan.computed_shapes) {
      if (expected[i] && expected[i]->spec.elements() <= outputs[i].spec.elements())
        outputs[i].spec.shape = expected[i]->spec.shape;
    }
  } else {
    RunOptions options = read_run_options(arguments);
    options.mode = mode_in_use(options, Mode::Check);
    CheckOptions check = read_check_options(arguments).value_or(CheckOptions());
    check.numerics = arguments.has("--numerics");
    options.check = &check;
    const LaunchResult result = op.run_and_trim(plan, copies_of(problem.values), outputs, options);
    print_findings(result);
    if (!result.ok()) return false;
  }
  diversion.reset();
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const std::string name = tensor_name(signature.outputs, i);
    if (has_reference) round_into(outputs[i], expected[i], name);
    if (outputs[i].spec.elements() == 0 || arguments.has("--allow-vacuous")) continue;
    if (const std::string why = vacuity_of(outputs[i]); !why.empty()) {
      throw InputError(
          fmt::format("the golden {} {}, so any kernel would match it; choose other "
                      "inputs with --min, --max or --edges, or give --allow-vacuous",
                      name, why));
    }
  }

  CaseFiles files(fs::path(arguments.text("--dir").value_or("")) / as_file_name(one.name),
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
      .write(case_json(op, problem, plan, outputs));
  for (std::size_t i = 0; i < outputs.size(); ++i)
    files.add_tensor("output",
                     outputs.size() == 1 ? "golden" : "golden_" + tensor_name(signature.outputs, i),
                     outputs[i]);
  files.commit();
  return true;
}

int generate(const Arguments& arguments) {
  const std::unique_ptr<Operator> op = read_operator(arguments);
  Case given = read_case(arguments, read_choice(arguments));
  for (const auto& [name, range] : given.values.ranges)
    require_tensor_name("a range is given for the input", name, op->signature().inputs);
  // Only in an operator known to be element-wise can a NaN or a huge value not spread.
  const bool is_elementwise = is_built_in(*op) && op->name() != "matmul";
  given.values.edges =
      parse_edges(arguments.text("--edges").value_or(is_elementwise ? "all" : "none"));
  const auto script = arguments.text("--reference");
  const Judging judging{.reference = script ? load_python_reference(*script) : Reference(),
                        .accepts_guessed_shapes = false,
                        .listed_reference = python_listed_reference()};
  const auto file = arguments.text("--cases");
  CaseList list = file ? read_case_file(*file, *op, given) : CaseList{{given}};
  if (const std::size_t count =
          std::erase_if(list.cases, [](const Case& one) { return one.is_expected_to_fail; }))
    fmt::print(stderr, "hostcore: note: the cases that are expected to fail ({}) get no folder\n",
               count);
  std::set<std::string> folders;
  for (const Case& one : list.cases) {
    if (!folders.insert(as_file_name(one.name)).second)
      throw InputError(
          fmt::format("two cases would both be written to {}", as_file_name(one.name)));
  }
  bool is_fine = true;
  for (Case& one : list.cases) {
    one.choice = read_tuned_choice(*op, problem_of(*op, one), arguments);
    is_fine = write_case(*op, one, judging, arguments) && is_fine;
  }
  return is_fine ? kExitFine : kExitMismatch;
}

const Registration kGen({"gen", "Write seeded inputs, tiling bytes and golden outputs",
                         join({operator_options(), own_options(), value_options(),
                               problem_options(), tuned_tiling_options(), run_options(),
                               checker_options()}),
                         generate});

}  // namespace
}  // namespace hostcore::tools
