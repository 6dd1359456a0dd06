#include "operators/kernel_file.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/message.h"
#include "compiler/toolchain.h"
#include "compiler/vendor_flags.h"
#include "launch/program_launch.h"
#include "operator/kernel_launch.h"
#include "operator/launch_buffers.h"
#include "project/kernel_build.h"

namespace hostcore::tools {
namespace {

namespace fs = std::filesystem;
using project::KernelArgument;
using project::ParameterInfo;

KernelEntry choose_entry(const std::vector<KernelEntry>& entries, const std::string& wanted,
                         const fs::path& file) {
  const std::string name = wanted.substr(0, wanted.find('<'));
  if (entries.empty()) reject("{} defines no __global__ function", file.string());
  for (const KernelEntry& entry : entries) {
    if (name.empty() ? entries.size() != 1 : name != entry.name && name != entry.scope + entry.name)
      continue;
    if (entry.is_template && name == wanted)
      reject("{} is a template; name the entry with its arguments, as {}<half>", entry.name,
             entry.name);
    return entry;
  }
  reject("name one of the entries of {}: {}", file.string(),
         listed(entries, [](const KernelEntry& entry) { return entry.name; }));
}

// The compiler says what each parameter is. A template's types are deduced, since their text names
// its arguments; a plain entry's cannot be, since it may be an overload of a C library function.
std::string wrapper_for(const KernelEntry& entry, const std::string& wanted) {
  const std::string callee =
      "::" + entry.scope + entry.name + wanted.substr(std::min(wanted.find('<'), wanted.size()));
  const std::string scope = entry.scope + "hostcore_generated";
  std::string code = fmt::format(
      "#include <hostcore/project/kernel_entry.h>\n"
      "namespace {} {{\n"
      "template <int N, class... P> auto nth(void (*)(P...)) -> hostcore::project::NthType<N, "
      "P...>;\n"
      "constexpr hostcore::project::ParameterInfo parameters[] = {{\n",
      scope);
  for (std::size_t i = 0; i < entry.parameters.size(); ++i) {
    const KernelParameter& parameter = entry.parameters[i];
    code += fmt::format(
        "hostcore::project::parameter_info<{}>(\"{}\", R\"({})\"),\n",
        entry.is_template ? fmt::format("decltype(nth<{}>({}))", i, callee) : parameter.type,
        parameter.name.empty() ? fmt::format("argument {}", i + 1) : parameter.name,
        parameter.type);
  }
  return code + "{}};\n}\n" +
         kernel_export(entry.name, callee, entry.parameters.size(), scope + "::parameters");
}

template <class Integer>
KernelArgument from_integer(const ParameterInfo& parameter, Integer value) {
  const std::size_t bits = parameter.kind == ParameterInfo::Bool ? 1 : parameter.bytes * 8;
  const bool is_signed = parameter.kind == ParameterInfo::Signed;
  const std::uint64_t most =
      ~std::uint64_t{0} >> (64 - std::min<std::size_t>(bits, 64) + (is_signed ? 1 : 0));
  const std::int64_t least = is_signed ? -static_cast<std::int64_t>(most) - 1 : 0;
  if (parameter.kind != ParameterInfo::Real &&
      (std::cmp_less(value, least) || std::cmp_greater(value, most)))
    reject("{} does not fit {}, which is {}", value, parameter.name, parameter.type);
  return {.integer = static_cast<std::uint64_t>(value), .real = static_cast<double>(value)};
}

KernelArgument convert(const ParameterInfo& parameter, const KernelFile::Argument& given) {
  const Tensor* tensor = std::get_if<Tensor>(&given);
  const bool wants_tensor =
      parameter.kind == ParameterInfo::Pointer || parameter.kind == ParameterInfo::Struct;
  if (wants_tensor != (tensor != nullptr))
    reject("{} is {}, so it takes {}", parameter.name, parameter.type,
           wants_tensor ? "an array" : "a number");
  if (parameter.kind == ParameterInfo::Struct &&
      (tensor->data == nullptr || tensor->spec.bytes() != parameter.bytes))
    reject("{} is {}, so it takes an array of {} bytes", parameter.name, parameter.type,
           parameter.bytes);
  if (tensor != nullptr) return {.address = tensor->data};
  if (const auto* value = std::get_if<std::int64_t>(&given)) return from_integer(parameter, *value);
  if (const auto* value = std::get_if<std::uint64_t>(&given))
    return from_integer(parameter, *value);
  if (parameter.kind != ParameterInfo::Real)
    reject("{} is {}, so it takes a whole number", parameter.name, parameter.type);
  return {.real = std::get<double>(given)};
}

}  // namespace

KernelFile::KernelFile(const std::string& path, const Options& options)
    : chip_(options.chip != nullptr ? options.chip : &chip_in_use()) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) reject("{} is not a file", path);
  const fs::path file = fs::canonical(path);
  Paths folders = given_include_folders(options.flags);
  folders.push_back(file.parent_path());
  const SourceSet sources({file}, folders);
  const Words flags = options.flags + macro_flags(sources, options.macros);
  const auto build = [&](const fs::path& output) {
    const ScratchFolder scratch;
    const fs::path wrapper = scratch / "generated_entry.cpp";
    Toolchain toolchain{.chip = chip_, .is_device_only = true};
    add_kernel_flags(toolchain, flags);
    toolchain.flags = sources.include_flags(scratch.path(), toolchain.is_lenient) +
                      toolchain.flags + Words{"-include", file};
    write_build_file(wrapper, "");
    const KernelEntry entry =
        choose_entry(preprocess(toolchain, wrapper).entries, options.entry, file);
    write_build_file(wrapper, wrapper_for(entry, options.entry));
    return build_shared_object(toolchain, wrapper, output).files;
  };
  const std::string recipe =
      listed(Words{"file", options.entry, chip_->name, std::to_string(chip_->npu_arch())} + flags);
  kernel_ =
      &project::load_kernel(cached({file.filename(), sources, recipe, build}, options.progress));
}

LaunchResult KernelFile::run(std::uint32_t block_dim, std::span<const Argument> arguments,
                             const RunOptions& options, std::uint64_t tiling_key) const {
  if (arguments.size() != kernel_->parameter_count) {
    reject("{} takes ({}), but {} arguments are given", name(),
           listed(parameters(), [](const ParameterInfo& one) { return one.name; }),
           arguments.size());
  }
  std::vector<KernelArgument> converted;
  project::LaunchBuffers buffers;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const ParameterInfo& parameter = parameters()[i];
    converted.push_back(convert(parameter, arguments[i]));
    if (parameter.kind != ParameterInfo::Pointer || converted.back().address == nullptr) continue;
    const Tensor& tensor = std::get<Tensor>(arguments[i]);
    if (tensor.read_only) {
      converted.back().address =
          buffers.place({tensor.data, tensor.padding, true}, tensor.spec.bytes(), parameter.name,
                        GmRole::ReadOnly);
    } else {
      buffers.declare(tensor.data, tensor.spec.bytes(), parameter.name, GmRole::Unknown,
                      tensor.padding);
    }
  }
  LaunchResult result = launch({.kernel = kernel_->name,
                                .block_dim = block_dim,
                                .tiling_key = tiling_key,
                                .buffers = buffers.declared(),
                                .options = options,
                                .compiled_for = chip_},
                               [&] { kernel_->call(converted.data()); });
  tell_of_missing_probes(result);
  buffers.copy_back(result, kernel_->name);
  return result;
}

}  // namespace hostcore::tools
