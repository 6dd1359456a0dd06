#pragma once

#include <any>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hostcore/elementwise_tiling.h"
#include "hostcore/launch.h"
#include "operators/search_hints.h"
#include "project/build_switches.h"
#include "project/progress.h"
#include "project/tiling_fields.h"
#include "tensors/tensor.h"

namespace hostcore::project {
struct Definition;  // hostcore/project/package.h
}

namespace hostcore::tools {

// What to compute.
struct Problem {
  std::vector<std::optional<TensorSpec>> inputs;  // empty for an absent optional one
  std::map<std::string, std::string> attributes;  // as the user typed them
  std::optional<DType> output_type;
  std::vector<Shape> output_shapes;  // for operators that cannot infer them
  std::vector<Tensor> values;  // the inputs themselves, when known: a tiling may depend on them
  // An output that nothing gives a shape is taken to have the first input's. Such a plan runs only
  // if this is set, which is for callers that hand on no output.
  bool accepts_guessed_shapes = false;
  bool mutes_logs = false;  // of the tiling function
  // By the tensor's name: "NHWC", or with the shape before it was blocked, "FRACTAL_NZ:32,48".
  std::map<std::string, std::string> formats;
  // How many of `inputs` each dynamic input takes. Without these, they share equally.
  std::vector<std::size_t> list_lengths;
};

// How to cut it up.
struct Choice {
  TilingChoice common;
  // The operator's own options, such as matmul's tile sizes, or fields of a project's tiling
  // struct.
  std::map<std::string, std::int64_t> fields;
  std::map<std::string, std::string> macros;              // for building a project's kernel
  std::optional<std::vector<std::uint8_t>> tiling_bytes;  // replayed in place of the operator's own
  std::optional<std::uint64_t> tiling_key;
  std::map<std::string, double> real_fields;  // fields whose values are not whole numbers

  // Puts a number that a user typed into `fields` or `real_fields`. Throws InputError.
  void set_field(const std::string& name, const std::string& number);
  bool has_fields() const { return !fields.empty() || !real_fields.empty(); }
};

struct Plan {
  const Chip* chip = nullptr;
  std::vector<TensorSpec> outputs;
  std::uint32_t block_dim = 1;
  std::uint64_t tiling_key = 0;
  std::uint64_t workspace_bytes = 0;
  std::string tiling_struct;  // its name
  std::vector<TilingField> fields;
  std::vector<std::uint8_t> tiling_bytes;  // as the NPU's kernel receives them
  // What only the operator understands; an ElementwisePlan for add and ceil.
  std::any details;
  // For each output of a project, whether its shape is only a copy of the first input's.
  std::vector<bool> is_shape_assumed;
  // The outputs whose shape the kernel decides. Theirs in `outputs` is the most that they may hold.
  std::vector<std::size_t> computed_shapes;
};

struct Signature {
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<std::vector<DType>> input_types;  // each row is one allowed combination
  std::vector<bool> input_is_optional;
  bool is_variadic = false;  // a dynamic input or output: there may be more tensors than names
};

// A built-in or an operator project, as the commands and Python see it. Every member throws
// InputError for what it cannot do, and may be called from several threads.
class Operator {
 public:
  virtual ~Operator() = default;

  virtual std::string name() const = 0;
  virtual Signature signature() const = 0;
  // A project's OpDef. A built-in has none.
  virtual const project::Definition* definition() const { return nullptr; }

  // The inputs that --shape and --dtype stand for. Each lists one value per input, or one for all;
  // for matmul a single shape is M,N,K.
  virtual Problem problem_for(std::span<const Shape> shapes, std::span<const DType> types) const;

  // False when only the element count matters, so that a raw file can do without --shape.
  virtual bool needs_shapes() const { return true; }

  virtual Plan plan(const Problem& problem, const Choice& choice) const = 0;
  // The plan's outputs, without running a project's tiling function.
  virtual std::vector<TensorSpec> infer(const Problem& problem, const Choice& choice) const {
    return plan(problem, choice).outputs;
  }

  // The tensors match the problem and the plan; an absent input has null data. The plan's chip
  // overrides the options', and the mode is exact unless the options or the environment say
  // otherwise.
  virtual LaunchResult run(const Plan& plan, std::span<const Tensor> inputs,
                           std::span<const Tensor> outputs, const RunOptions& options) const = 0;
  // The same, and then cuts each of Plan::computed_shapes down to the shape that the kernel gave
  // it.
  virtual LaunchResult run_and_trim(const Plan& plan, std::span<const Tensor> inputs,
                                    std::span<Tensor> outputs, const RunOptions& options) const {
    return run(plan, inputs, outputs, options);
  }

  // Every attribute's value in this problem, defaults included, as a JSON object.
  virtual std::string attributes_json(const Problem& /*problem*/) const { return "{}"; }

  virtual SearchHints hints(const Choice& /*choice*/) const { return {}; }

  // A picture and a budget for people, under the table of fields. May be empty.
  virtual std::string draw(const Plan& /*plan*/) const { return {}; }
};

// Zeroed tensors for Operator::run to fill.
std::vector<Tensor> allocate_outputs(const Plan& plan);

// The name of tensor `index`, given a Signature's list: "x", or "x+2" past the end of a dynamic
// one.
std::string tensor_name(const std::vector<std::string>& names, std::size_t index);

// How a project is built. The chip and the macros are those that its calls are expected to have.
struct BuildOptions {
  std::vector<std::string> flags;  // -IFOLDER, -DNAME=VALUE, --lenient, and the device compiler's
  std::map<std::string, std::string> macros;
  const Chip* chip = nullptr;
};

// "add", "ceil", "matmul", the folder of an operator project or of `hostcore build`'s output, or
// "FOLDER:OpName".
std::unique_ptr<Operator> find_operator(const std::string& name, const Progress& progress = {},
                                        const BuildOptions& build = {});

// Each is defined beside its operator.
std::unique_ptr<Operator> make_add_operator();
std::unique_ptr<Operator> make_ceil_operator();
std::unique_ptr<Operator> make_matmul_operator();
std::unique_ptr<Operator> load_project_operator(const std::string& folder, const Progress& progress,
                                                const BuildOptions& build);

}  // namespace hostcore::tools
