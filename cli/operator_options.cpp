#include "cli/operator_options.h"

#include <fmt/format.h>

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <limits>

#include "cli/case_options.h"
#include "hostcore/blocks.h"
#include "hostcore/input_error.h"
#include "hostcore/tuning.h"

namespace hostcore::tools {
namespace {

std::optional<std::uint32_t> read_size(
    const Arguments& arguments, const std::string& option, std::uint32_t least,
    std::uint32_t most = std::numeric_limits<std::uint32_t>::max()) {
  const auto value = arguments.whole(option, least, most);
  return value ? std::optional(static_cast<std::uint32_t>(*value)) : std::nullopt;
}

std::vector<std::uint8_t> read_tiling_bytes(const std::string& path) {
  constexpr std::uintmax_t kMostBytes = 1 << 20;
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) throw InputError(fmt::format("cannot read {}: {}", path, error.message()));
  if (size > kMostBytes)
    throw InputError(fmt::format("{} has {} bytes, but tiling data has at most 1 MiB", path, size));
  std::vector<std::uint8_t> bytes(size);
  if (!std::ifstream(path, std::ios::binary)
           .read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(size))) {
    throw InputError(fmt::format("cannot read {}", path));
  }
  return bytes;
}

}  // namespace

std::vector<Option> join(std::initializer_list<std::vector<Option>> groups) {
  std::vector<Option> options;
  for (const auto& group : groups) options.insert(options.end(), group.begin(), group.end());
  return options;
}

std::map<std::string, std::string> read_pairs(const Arguments& arguments,
                                              const std::string& option) {
  std::map<std::string, std::string> pairs;
  for (const std::string& item : arguments.all(option)) {
    const std::size_t equals = item.find('=');
    if (equals == 0 || equals == std::string::npos)
      throw InputError(fmt::format("{} takes NAME=VALUE, not '{}'", option, item));
    pairs[item.substr(0, equals)] = item.substr(equals + 1);
  }
  return pairs;
}

std::vector<Option> build_options() {
  return {{"-I", Option::Repeated, "FOLDER", "Another folder of a project's headers"},
          {"-D", Option::Repeated, "NAME[=VALUE]", "A macro that a project's build would define"},
          {"--cce-auto-sync", Option::Value, "on|off", "As the kernel is built for the device"},
          {"--lenient", Option::Flag, "", "Build what the device's compiler refuses"}};
}

std::vector<std::string> read_build_flags(const Arguments& arguments) {
  std::vector<std::string> flags;
  for (const std::string& folder : arguments.all("-I")) {
    if (!std::filesystem::is_directory(folder))
      throw InputError(fmt::format("-I {}: no such folder", folder));
    flags.push_back("-I" + std::filesystem::canonical(folder).string());
  }
  for (const std::string& macro : arguments.all("-D")) flags.push_back("-D" + macro);
  if (const auto value = arguments.text("--cce-auto-sync"))
    flags.push_back("--cce-auto-sync=" + *value);
  if (arguments.has("--lenient")) flags.emplace_back("--lenient");
  return flags;
}

std::vector<Option> operator_options() {
  return join(
      {{{"OP", Option::Required, "", "add, ceil, matmul, or the folder of an operator project"}},
       build_options()});
}

std::unique_ptr<Operator> read_operator(const Arguments& arguments) {
  BuildOptions build{.flags = read_build_flags(arguments),
                     .macros = read_pairs(arguments, "--define")};
  if (arguments.has("--debug")) build.macros[kDebugMacro] = "1";
  if (const auto name = arguments.text("--chip")) build.chip = &find_chip(*name);
  return find_operator(
      arguments.text("OP").value(), [](std::string_view step) { fmt::print(stderr, "{}\n", step); },
      build);
}

std::vector<Option> problem_options() {
  return {{"--shape", Option::Repeated, "SHAPE",
           "Such as 8,2048, or M,N in a sweep; once, or once for each input, with none for an "
           "absent one"},
          {"--dtype", Option::Repeated, "DTYPE", "Such as float16; once, or once for each input"},
          {"--out-dtype", Option::Value, "DTYPE", "The output's dtype, where there is a choice"},
          {"--out-shape", Option::Repeated, "SHAPE",
           "Each output's shape, if the operator infers none"},
          {"--attr", Option::Repeated, "NAME=VALUE", "An attribute of the operator"},
          {"--format", Option::Repeated, "NAME=FORMAT",
           "A tensor's format, where the OpDef has a choice: x=NHWC, or w=FRACTAL_NZ:32,48"}};
}

Problem read_problem(const Operator& op, const Arguments& arguments) {
  return problem_of(op, read_case(arguments, {}));
}

void read_problem_extras(Problem& problem, const Arguments& arguments) {
  problem.attributes = read_pairs(arguments, "--attr");
  problem.formats = read_pairs(arguments, "--format");
  if (const auto text = arguments.text("--out-dtype")) problem.output_type = parse_dtype(*text);
  for (const std::string& text : arguments.all("--out-shape"))
    problem.output_shapes.push_back(parse_shape(text));
}

std::vector<Option> tiling_options() {
  return {
      {"--chip", Option::Value, "NAME", "The chip; Ascend910B1 by default"},
      {"--cores", Option::Value, "N", "The cores available"},
      {"--ub", Option::Value, "BYTES", "The UB budget"},
      {"--tile", Option::Value, "ELEMENTS", "The tile's length; the largest that fits by default"},
      {"--buffers", Option::Value, "1|2", "2, the default, is double buffering"},
      {"--tail", Option::Value, "exact|padded|step-back", "How to end inside a block"},
      {"--scratch", Option::Value, "BYTES", "Ceil's scratch"},
      {"--set", Option::Repeated, "NAME=NUMBER",
       "A tile size of matmul, or a field of a project's tiling"},
      {"--define", Option::Repeated, "NAME=VALUE", "A macro or a constant of a project's sources"},
      {"--debug", Option::Flag, "",
       "Build unoptimised and with locals, for gdb; check then sees only API calls"},
      {"--tiling", Option::Value, "FILE", "Tiling bytes captured on an NPU"},
      {"--tiling-key", Option::Value, "N", "The tiling key, in place of the tiling function's"}};
}

Choice read_choice(const Arguments& arguments) {
  Choice choice{
      .common = {.cores = read_size(arguments, "--cores", 1, kMaxBlockDim),
                 .ub_bytes = read_size(arguments, "--ub", 1),
                 .tile_elements = read_size(arguments, "--tile", 1),
                 .buffers = read_size(arguments, "--buffers", 1, 2),
                 .scratch_bytes = read_size(arguments, "--scratch", 0)},
      .macros = read_pairs(arguments, "--define"),
      .tiling_key = arguments.whole("--tiling-key", 0, std::numeric_limits<std::uint64_t>::max())};
  if (const auto name = arguments.text("--chip")) choice.common.chip = &find_chip(*name);
  if (const auto name = arguments.text("--tail")) choice.common.tail = parse_tail(*name);
  if (const auto path = arguments.text("--tiling")) choice.tiling_bytes = read_tiling_bytes(*path);
  for (const auto& [name, text] : read_pairs(arguments, "--set")) choice.set_field(name, text);
  if (arguments.has("--debug")) choice.macros[kDebugMacro] = "1";
  return choice;
}

std::vector<Option> tuned_tiling_options() {
  return join(
      {tiling_options(), {{"--tuned", Option::Value, "FILE", "A tiling that tune --save wrote"}}});
}

Choice read_tuned_choice(const Operator& op, const Problem& problem, const Arguments& arguments) {
  Choice choice = read_choice(arguments);
  const auto path = arguments.text("--tuned");
  if (!path) return choice;
  Tuning tuning = load_tuning(*path);
  if (tuning.op != op.name())
    throw InputError(fmt::format("{} holds a tiling for {}, not {}", *path, tuning.op, op.name()));
  std::vector<std::string> inputs;
  for (const auto& spec : problem.inputs) inputs.push_back(spec ? to_string(*spec) : "absent");
  inputs.resize(std::max(inputs.size(), tuning.inputs.size()), "absent");
  tuning.inputs.resize(inputs.size(), "absent");
  if (inputs != tuning.inputs) {
    fmt::print(stderr, "hostcore: note: {} was tuned on other inputs: {}\n", *path,
               fmt::join(tuning.inputs, ", "));
  }

  const auto fill = [](auto& given, const auto& tuned) {
    if (!given) given = tuned;
  };
  fill(choice.common.chip, tuning.choice.chip);
  fill(choice.common.tail, tuning.choice.tail);
  for (const auto size :
       {&TilingChoice::cores, &TilingChoice::ub_bytes, &TilingChoice::tile_elements,
        &TilingChoice::buffers, &TilingChoice::scratch_bytes}) {
    fill(choice.common.*size, tuning.choice.*size);
  }
  fill(choice.tiling_key, tuning.tiling_key);
  for (const auto& [name, value] : choice.fields) tuning.real_fields.erase(name);
  for (const auto& [name, value] : choice.real_fields) tuning.fields.erase(name);
  choice.fields.merge(tuning.fields);
  choice.real_fields.merge(tuning.real_fields);
  choice.macros.merge(tuning.macros);
  return choice;
}

std::vector<Option> run_options() {
  return {{"--mode", Option::Value, "exact|fast|check",
           "All give the same bits; exact by default, and check for gen"},
          {"--threads", Option::Value, "N", "The most host threads to use"}};
}

RunOptions read_run_options(const Arguments& arguments) {
  RunOptions options{.threads = read_size(arguments, "--threads", 1, kMaxBlockDim).value_or(0)};
  if (const auto name = arguments.text("--mode")) options.mode = parse_mode(*name);
  return options;
}

}  // namespace hostcore::tools
