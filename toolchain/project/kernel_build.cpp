#include "project/kernel_build.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "base/message.h"
#include "compiler/pass_object.h"
#include "compiler/vendor_flags.h"
#include "project/kernel_scan.h"
#include "project/project_folder.h"
#include "project/template_keys.h"
#include "project/tiling_fields.h"

namespace hostcore::tools {
namespace {

namespace fs = std::filesystem;

std::string upper_case(std::string name) {
  for (char& letter : name)
    letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return name;
}

// A macro given with --define stays.
std::string define(const std::string& name, const std::string& value) {
  return fmt::format("#ifndef {}\n#define {} {}\n#endif\n", name, name, value);
}

bool is_lenient(const KernelVariant& variant) {
  return is_lenient_by_default() || is_among("--lenient", variant.flags);
}

// The user's flags come after those of the project's CMake files, and so win.
Toolchain toolchain_for(const SourceSet& sources, const KernelVariant& variant,
                        const fs::path& scratch) {
  Toolchain toolchain{
      .chip = variant.chip, .is_lenient = is_lenient(variant), .is_device_only = true};
  add_kernel_flags(toolchain, sources.include_flags(scratch, toolchain.is_lenient) + variant.flags +
                                  macro_flags(sources, variant.macros));
  return toolchain;
}

// A guess that only saves a wasted build: a library for each key is always right, and one for all
// keys is kept only if the compiler agrees.
bool seems_to_need_key(const SourceSet& sources) {
  return sources.mentions("TILING_KEY_VAR") ||
         (sources.mentions("TILING_KEY_IS") && !sources.mentions("KERNEL_TASK_TYPE_DEFAULT") &&
          (sources.mentions("REGIST_MATMUL_OBJ") || sources.mentions("Mmad")));
}

// One library cannot serve every key and type. The cache remembers that as an empty file.
struct NeedsOwnBuild {
  Words files;
};

// The key of a registration as Op_<key>.
std::optional<std::uint64_t> key_in(const std::string& registration, const std::string& op) {
  const std::size_t start = op.size() + 1;
  if (!registration.starts_with(op + "_") || registration.size() == start ||
      registration.find_first_not_of("0123456789", start) != std::string::npos) {
    return std::nullopt;
  }
  return std::strtoull(&registration[start], nullptr, 10);
}

// A host side that serves several chips may declare the arguments of another chip's kernel.
const project::TemplateSpace* find_template_space(const project::HostOperator& op,
                                                  const SourceSet& sources) {
  const auto& spaces = *op.package().templates;
  const auto is_template = [&](const auto& file) {
    return holds(file.second, "ASCENDC_TPL_") &&
           !is_for_another_chip(file.first, sources.search().chip());
  };
  if (spaces.empty() || std::ranges::none_of(sources.texts(), is_template)) return nullptr;
  const auto own = std::ranges::find(spaces, op.definition().type, &project::TemplateSpace::op);
  return own != spaces.end() ? &*own : &spaces.front();
}

}  // namespace

// Preprocesses the kernel to see what it declares, and then compiles it with what that calls for.
class KernelBuilder::Attempt {
 public:
  Attempt(const KernelBuilder& builder, const KernelVariant& variant, bool cpu_debug)
      : builder_(builder),
        variant_(variant),
        op_(builder.op_.definition().type),
        definitions_(builder.macro_definitions(variant)),
        toolchain_(toolchain_for(builder.sources_, variant, scratch_.path())) {
    const SourceSet& sources = builder.sources_;
    toolchain_.cpu_debug = cpu_debug;
    toolchain_.flags =
        toolchain_.flags + Words{"-include", prelude_, "-include", sources.sources()[0]};
    write_build_file(prelude_, definitions_);
    write_build_file(wrapper_, "");
    const PreprocessedSource preprocessed = preprocess(toolchain_, wrapper_);
    files_ = preprocessed.files;
    scan = scan_kernel(sources, preprocessed);
  }

  Words build(const fs::path& output) {
    const KernelEntry& entry = choose_entry();
    TemplateInstance instance;
    if (entry.is_template) {
      const project::TemplateSpace* space = builder_.template_space_;
      if (space == nullptr) {
        reject(
            "{} is a template, but it and op_host do not both include an ASCENDC_TPL_ARGS_DECL to "
            "say what its arguments are",
            entry.name);
      }
      instance = decode_key(*space, variant_.key);
    }
    write_build_file(prelude_, prelude_for(instance));

    const std::set<std::uint64_t> keys =
        scan.has_unknown_keys || entry.is_template ? std::set<std::uint64_t>() : scan.keys;
    write_build_file(
        wrapper_,
        fmt::format(
            "static constexpr unsigned long hostcore_keys[] = {{0, {}}};\n{}",
            listed(keys, [](std::uint64_t key) { return fmt::format("{}UL", key); }),
            kernel_export(entry.name, "::" + entry.scope + entry.name + instance.arguments,
                          entry.parameters.size(),
                          fmt::format("nullptr, hostcore::KernelType({}), hostcore_keys + 1, {}",
                                      static_cast<int>(instance.type), keys.size()))));
    if (instance.type != KernelType::Inferred) toolchain_.default_type = instance.type;
    // The device compiles each key apart, and gives each its own type.
    const bool shares_keys = !builder_.is_keyed_ && (scan.has_unknown_keys || !scan.keys.empty());
    try {
      const BuildResult result = build_shared_object(toolchain_, wrapper_, output);
      if (!shares_keys || !result.has_inferred_type) return result.files;
    } catch (const TwoKernelTypes&) {
      if (!shares_keys) throw;
    }
    throw NeedsOwnBuild{files_};
  }

  Words editor_command(const fs::path& folder) const {
    const project::TemplateSpace* space = builder_.template_space_;
    const fs::path prelude = folder / prelude_.filename();
    write_build_file(prelude, prelude_for(space != nullptr ? decode_key(*space, variant_.key)
                                                           : TemplateInstance()));
    Toolchain toolchain = toolchain_for(builder_.sources_, variant_, folder);
    toolchain.cpu_debug = false;
    // Without HOSTCORE_CC the headers leave out the marks that only our rewriter understands.
    toolchain.flags = toolchain.flags + Words{"-UHOSTCORE_CC", "-include", prelude};
    return preprocess_command(toolchain, Side::Vector, kernel_compiler(toolchain));
  }

  KernelScan scan;

 private:
  std::string prelude_for(const TemplateInstance& instance) const {
    const std::string tiling =
        instance.tiling_struct.empty() ? choose_struct() : instance.tiling_struct;
    return fmt::format("#include <kernel_tiling/kernel_tiling.h>\n{}{}{}",
                       declare_for_kernel(builder_.layouts(variant_), scan.structs), definitions_,
                       tiling.empty() ? "" : define("HOSTCORE_TILING_STRUCT", tiling));
  }

  const KernelEntry& choose_entry() const {
    const std::string named = builder_.op_.setting(*variant_.chip, "opInterface.value");
    const fs::path& file = builder_.sources_.sources()[0];
    for (const std::string& name : {named, op_, file.stem().string()}) {
      for (const KernelEntry& entry : scan.entries) {
        if (is_named_after(entry.name, name)) return entry;
      }
    }
    if (scan.entries.size() == 1) return scan.entries[0];
    if (scan.entries.empty()) reject("{} defines no __global__ function", file.string());
    reject("no entry of {} is named after {}; it has {}", file.string(), op_,
           listed(scan.entries, [](const KernelEntry& entry) { return entry.name; }));
  }

  // The type that GET_TILING_DATA declares.
  std::string choose_struct() const {
    std::string type = scan.default_struct;
    if (type.empty()) {
      const detail::TilingLayout* layout = builder_.op_.registered_layout(variant_.key);
      if (layout == nullptr) layout = variant_.saved_layout;
      // The operator's name in REGISTER_TILING_DATA_CLASS may be misspelt; nested structs come
      // first.
      const auto& registered = builder_.op_.package().structs->registered;
      if (layout == nullptr && !registered.empty()) layout = registered.back().second;
      if (layout != nullptr) {
        const auto own = scan.structs.find(layout->name);
        type = own != scan.structs.end() ? own->second : "::" + layout->name;
      }
    }
    for (const auto& [condition, keyed] : scan.keyed_structs) {
      type = fmt::format("::std::conditional_t<({}), {}, {}>", condition, keyed,
                         type.empty() ? keyed : type);
    }
    return type;
  }

  const KernelBuilder& builder_;
  const KernelVariant& variant_;
  const std::string op_;
  const std::string definitions_;
  const ScratchFolder scratch_;
  const fs::path prelude_ = scratch_ / "generated_tiling.h";
  const fs::path wrapper_ = scratch_ / "generated_entry.cpp";
  Toolchain toolchain_;
  Words files_;
};

KernelBuilder::KernelBuilder(const project::HostOperator& op, SourceSet sources)
    : op_(op),
      sources_(std::move(sources)),
      template_space_(find_template_space(op, sources_)),
      is_keyed_(seems_to_need_key(sources_) || template_space_ != nullptr),
      uses_types_(sources_.mentions("DTYPE_") || sources_.mentions("FORMAT_")),
      // As macros, these would break a header that is shared with the host.
      uses_type_codes_(sources_.mentions("ORIG_DTYPE_") ||
                       !(sources_.mentions("ge::DT_") || sources_.mentions("op_def_registry.h") ||
                         sources_.mentions("graph/types.h") || sources_.mentions("tiling_api.h"))) {
  for (const auto& [name, layout] : op.package().structs->registered)
    is_keyed_ = is_keyed_ || key_in(name, op.definition().type).has_value();
}

KernelBuilder KernelBuilder::keyed() const {
  KernelBuilder copy = *this;
  copy.is_keyed_ = copy.uses_types_ = true;
  return copy;
}

std::string KernelBuilder::macro_definitions(const KernelVariant& variant) const {
  std::string code = "#define HOSTCORE_PROJECT_KERNEL\n";
  // The second is an error in an #if, and wherever else a constant is needed.
  code += define("TILING_KEY_VAR", is_keyed_ ? fmt::format("{}UL", variant.key)
                                             : "(::hostcore::detail::this_core().tiling_key)");
  if (uses_type_codes_) {
    for (const auto& row : project::kDataTypes) code += define(row.name, std::to_string(row.code));
    for (const auto& row : project::kFormats) code += define(row.name, std::to_string(row.code));
  }

  const project::Definition& definition = op_.definition();
  const std::size_t inputs = definition.inputs.size();
  for (std::size_t i = 0; i < variant.combination.types.size(); ++i) {
    const std::string name =
        upper_case(i < inputs ? definition.inputs[i].name
                              : definition.outputs[i - inputs].name +
                                    (op_.overwritten_input(i - inputs) ? "_ref" : ""));
    // Any use of these is an error too, should a header that only the compiler finds make one.
    if (!uses_types_) {
      for (const char* start : {"DTYPE_", "ORIG_DTYPE_", "FORMAT_"})
        code += define(start + name, "::hostcore_needs_types");
      continue;
    }
    const int type = variant.combination.types[i];
    if (const std::string spelled = kernel_type_name(type); !spelled.empty())
      code += define("DTYPE_" + name, spelled);
    code +=
        define("ORIG_DTYPE_" + name, std::to_string(type)) +
        define("FORMAT_" + name, std::to_string(static_cast<int>(variant.combination.formats[i])));
  }
  return code;
}

std::vector<const detail::TilingLayout*> KernelBuilder::layouts(
    const KernelVariant& variant) const {
  std::vector<const detail::TilingLayout*> all;
  for (const auto& [name, layout] : op_.package().structs->registered) all.push_back(layout);
  // A plain struct is in a header of the kernel's own, if the kernel registers it.
  const detail::TilingLayout* saved = variant.saved_layout;
  if (saved != nullptr && (!saved->file.empty() || !sources_.mentions("REGISTER_TILING_DEFAULT")))
    all.push_back(saved);
  return all;
}

std::set<std::uint64_t> KernelBuilder::keys(const KernelVariant& variant) const {
  if (const project::TemplateSpace* space = template_space_) return selected_keys(*space);
  std::set<std::uint64_t> keys = Attempt(keyed(), variant, false).scan.keys;
  if (keys.empty()) keys.insert(0);
  for (const auto& [name, layout] : op_.package().structs->registered) {
    if (const auto key = key_in(name, op_.definition().type)) keys.insert(*key);
  }
  return keys;
}

Words KernelBuilder::editor_command(const KernelVariant& variant, const fs::path& folder) const {
  return Attempt(keyed(), variant, false).editor_command(folder);
}

std::string KernelBuilder::recipe(const KernelVariant& variant) const {
  const project::TemplateSpace* space = template_space_;
  const TemplateInstance instance =
      space != nullptr ? decode_key(*space, variant.key) : TemplateInstance();
  const detail::TilingLayout* layout = op_.registered_layout(variant.key);
  if (layout == nullptr) layout = variant.saved_layout;
  return listed(Words{
      "kernel", op_.definition().type, variant.chip->name, std::to_string(variant.chip->npu_arch()),
      macro_definitions(variant), listed(variant.flags + macro_flags(sources_, variant.macros)),
      declare_for_kernel(layouts(variant), {}), layout != nullptr ? layout->name : "",
      op_.setting(*variant.chip, "opInterface.value"), instance.arguments, instance.tiling_struct,
      std::to_string(static_cast<int>(instance.type))});
}

fs::path KernelBuilder::build(const KernelVariant& variant, const Progress& progress) const {
  const fs::path library = build_as_planned(variant, progress);
  return library.empty() ? keyed().build_as_planned(variant, progress) : library;
}

fs::path KernelBuilder::build_as_planned(const KernelVariant& variant,
                                         const Progress& progress) const {
  const auto attempt = [&](const fs::path& output) {
    // A project is built for the NPU. To a lenient build, its CPU-debug branches are a last resort.
    try {
      return Attempt(*this, variant, false).build(output);
    } catch (const CompileError& error) {
      // g++ may name only the token that an #if cannot take.
      const bool is_in_directive = holds(error.output, "\"::\" is not valid");
      if ((!is_keyed_ &&
           (is_in_directive || holds_any(error.output, {"TILING_KEY", "this_core"}))) ||
          (!uses_types_ && (is_in_directive || holds(error.output, "hostcore_needs_types")))) {
        throw NeedsOwnBuild{};
      }
      if (!is_lenient(variant) ||
          (!sources_.mentions("ASCENDC_CPU_DEBUG") && !sources_.mentions("__CCE_KT_TEST__"))) {
        throw;
      }
      try {
        return Attempt(*this, variant, true).build(output);
      } catch (const CompileError&) {
        throw error;
      }
    }
  };
  std::string title = "the kernel of " + op_.definition().type;
  if (uses_types_) {
    title += " for " + listed(variant.combination.types,
                              [](ge::DataType type) { return project::name_of(type); });
  }
  if (is_keyed_) title += fmt::format(" with tiling key {}", variant.key);
  const auto build_or_mark = [&](const fs::path& output) {
    try {
      return attempt(output);
    } catch (const NeedsOwnBuild& found) {
      write_build_file(output, "");
      return found.files;
    }
  };
  const fs::path library = cached({title, sources_, recipe(variant), build_or_mark}, progress);
  return fs::is_empty(library) ? fs::path() : library;
}

std::string kernel_export(const std::string& name, const std::string& callee,
                          std::size_t parameter_count, const std::string& other_members) {
  Words arguments;
  for (std::size_t i = 0; i < parameter_count; ++i)
    arguments.push_back(fmt::format("hostcore_arguments[{}]", i));
  return fmt::format(
      "#include <hostcore/project/kernel_entry.h>\n"
      "static void hostcore_call(const hostcore::project::KernelArgument* hostcore_arguments) {{\n"
      "  {}({});\n"
      "}}\n"
      "extern \"C\" __attribute__((visibility(\"default\"))) const hostcore::project::KernelExport "
      "hostcore_kernel{{\"{}\", hostcore_call, {}, {}}};\n",
      callee, listed(arguments), name, parameter_count, other_members);
}

}  // namespace hostcore::tools
