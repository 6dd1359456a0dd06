#include "compiler/cc_build.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <set>

#include "compiler/compile.h"
#include "compiler/launch_stub.h"
#include "compiler/rewrite.h"
#include "compiler/toolkit_headers.h"

namespace hostcore::tools {
namespace {

namespace fs = std::filesystem;
using Goal = CcOptions::Goal;

class Build {
 public:
  explicit Build(CcOptions options)
      : options_(std::move(options)), units_(options_.sources.size()) {
    if (options_.launch_headers.empty()) options_.launch_headers = scratch_ / "launch";
    add_include_folder(options_.toolchain, options_.launch_headers);
  }

  void run() {
    run_jobs(units_.size(), [&](std::size_t i) { scan(i); });
    std::vector<KernelEntry> entries;
    for (const Unit& unit : units_) {
      entries.insert(entries.end(), unit.source.entries.begin(), unit.source.entries.end());
    }
    write_launch_headers(entries, options_.launch_headers);
    if (options_.goal == Goal::LaunchHeaders) return write_stamp();

    // Objects and libraries get their stubs in any case, since who calls them is not known yet.
    const bool is_whole_program = options_.goal == Goal::Link && !options_.makes_archive &&
                                  std::ranges::all_of(options_.link_words, [](auto& word) {
                                    return word.starts_with('-') && word != "-shared";
                                  });
    options_.toolchain.launch_stubs = !is_whole_program || any_source_holds("aclrtlaunch_");
    run_jobs(units_.size(), [&](std::size_t i) { build(i); });
    Words objects;
    for (std::size_t i = 0; i < units_.size(); ++i) {
      warnings_ += units_[i].warnings;
      objects.push_back(output_of(options_.sources[i], i));
    }
    for (const std::string& source : options_.c_sources) {
      objects.push_back(output_of(source, objects.size()));
      compile_c(source, objects.back());
    }
    if (options_.goal == Goal::Link) link(objects);
    std::fputs(warnings_.c_str(), stderr);
  }

  // Its main has no CPU-debug branch, so the kernel file's `#ifndef ASCENDC_CPU_DEBUG` is needed.
  bool is_only_for_acl() const {
    return any_source_holds("acl/acl.h\"") && !any_source_holds("tikicpulib.h\"");
  }

 private:
  struct Unit {
    PreprocessedSource source;
    bool includes_launch_header = false;
    std::string warnings;
  };

  static void add_include_folder(Toolchain& toolchain, const fs::path& folder) {
    toolchain.flags = Words{"-I", folder} + toolchain.flags;
  }

  bool any_source_holds(std::string_view text) const {
    return std::ranges::any_of(
        units_, [&](const Unit& unit) { return holds(unit.source.passes[0]->text, text); });
  }

  fs::path output_of(const fs::path& source, std::size_t index) const {
    if (options_.goal == Goal::Link) return scratch_ / fmt::format("{}.o", index);
    if (!options_.output.empty()) return options_.output;
    return source.filename().replace_extension(options_.stage == "-S" ? ".s" : ".o");
  }

  // The preprocessor would name the rule and its file after its own temporary output.
  Words dependency_flags(std::size_t index) const {
    Words flags = options_.dependency_flags;
    if (flags.empty() || options_.goal == Goal::Preprocess) return flags;
    const auto has = [&](std::string_view option) {
      return std::ranges::any_of(flags, [&](auto& flag) { return flag.starts_with(option); });
    };
    fs::path target =
        options_.goal == Goal::Link ? program() : output_of(options_.sources[index], index);
    if (!has("-MT") && !has("-MQ")) flags = flags + Words{"-MQ", target};
    if (!has("-MF")) flags = flags + Words{"-MF", target.replace_extension(".d")};
    return flags;
  }

  fs::path program() const { return options_.output.empty() ? "a.out" : options_.output; }

  // Launch headers come from the entries of all sources, so at first empty ones stand in for them.
  void scan(std::size_t index) {
    Unit& unit = units_[index];
    const fs::path stand_ins = scratch_ / fmt::format("stand-ins-{}", index);
    Toolchain toolchain = options_.toolchain;
    add_include_folder(toolchain, stand_ins);
    while (unit.source.path.empty()) {
      try {
        unit.source = preprocess(toolchain, options_.sources[index], dependency_flags(index));
      } catch (const CompileError& error) {
        const std::string header = missing_header(error.output);
        if (!header.starts_with("aclrtlaunch_") || holds(header, "/") || exists(stand_ins / header))
          throw;
        create_directories(stand_ins);
        write_build_file(stand_ins / header, "");
      }
    }
    // It saw a stand-in, or a header from an earlier run that may be out of date.
    unit.includes_launch_header = std::ranges::any_of(
        unit.source.files, [](const std::string& file) { return holds(file, "/aclrtlaunch_"); });
  }

  // Entries that several sources define, each for its own use.
  Words private_names(const Unit& unit) const {
    Words names;
    for (const KernelEntry& entry : unit.source.entries) {
      const auto defines_it = [&](const Unit& other) {
        return std::ranges::any_of(other.source.entries, [&](const KernelEntry& rival) {
          return rival.name == entry.name && rival.scope == entry.scope && !rival.is_template &&
                 std::ranges::equal(rival.parameters, entry.parameters, {}, &KernelParameter::type,
                                    &KernelParameter::type);
        });
      };
      if (std::ranges::count_if(units_, defines_it) > 1) names.push_back(entry.name);
    }
    return names;
  }

  void build(std::size_t index) {
    Unit& unit = units_[index];
    const fs::path path = options_.sources[index];
    if (unit.includes_launch_header) {
      unit.source = preprocess(options_.toolchain, path, dependency_flags(index));
    }
    if (options_.goal != Goal::Preprocess) {
      unit.warnings =
          compile(options_.toolchain, unit.source, output_of(path, index), options_.stage,
                  options_.goal == Goal::Link ? private_names(unit) : Words{})
              .warnings;
      return;
    }
    const Pass& first = *unit.source.passes[0];
    const std::string text =
        rewrite_source(first.tokens, {.knows_side = first.side != Side::Plain}).text;
    if (!options_.output.empty()) return write_build_file(options_.output, text);
    std::fwrite(text.data(), 1, text.size(), stdout);
  }

  void compile_c(const std::string& source, const std::string& object) {
    if (options_.goal == Goal::Preprocess) throw InputError("-E and -M take only C++ sources");
    Words flags = options_.toolchain.flags + options_.dependency_flags;
    std::erase_if(flags, [](auto& flag) { return flag.starts_with("-std=") && holds(flag, "++"); });
    for (const fs::path& folder : find_installation().include_folders) {
      flags = flags + Words{"-isystem", folder};
    }
    warnings_ += run_build_step("compiling " + source,
                                options_.toolchain.compiler + Words{"-O2", "-fPIC"} + flags +
                                    Words{options_.stage, "-x", "c", source, "-o", object});
  }

  void archive(Words objects) {
    for (const std::string& word : options_.link_words) {
      if (word.ends_with(".o")) objects.push_back(word);
    }
    fs::remove(program());
    run_build_step("archiving " + program().string(), Words{"ar", "qcs", program()} + objects);
  }

  void link(const Words& objects) {
    if (options_.makes_archive) return archive(objects);
    // A library's kernels call their own functions, whatever else is loaded under those names.
    const bool is_library = std::ranges::count(options_.link_words, "-shared") != 0;
    warnings_ += run_build_step("linking " + program().string(),
                                options_.toolchain.compiler + options_.toolchain.flags + objects +
                                    options_.link_words + link_flags() +
                                    (is_library ? Words{"-Wl,-Bsymbolic-functions"} : Words{}) +
                                    Words{"-o", program()});
  }

  // For build systems: aclrtlaunch.d says what aclrtlaunch.stamp was made from.
  void write_stamp() const {
    const fs::path folder = fs::absolute(options_.launch_headers);
    std::set<std::string> files;
    for (const Unit& unit : units_) {
      for (const std::string& file : unit.source.files) {
        if (!holds(file, "/aclrtlaunch") && !file.starts_with((scratch_ / "").native()))
          files.insert(fs::absolute(file));
      }
    }
    std::string rule = for_make(folder / "aclrtlaunch.stamp") + ":";
    for (const std::string& file : files) rule.append(" \\\n  ").append(for_make(file));
    write_build_file(folder / "aclrtlaunch.d", rule + "\n");
    write_build_file(folder / "aclrtlaunch.stamp", "\n");
  }

  CcOptions options_;
  ScratchFolder scratch_;
  std::vector<Unit> units_;
  std::string warnings_;
};

}  // namespace

void run_cc(const CcOptions& options) {
  Build build(options);
  try {
    build.run();
  } catch (const CompileError& error) {
    if (!options.toolchain.cpu_debug || !holds(error.what(), "linking") ||
        !holds(error.output, "undefined ") || !build.is_only_for_acl()) {
      throw;
    }
    std::fputs("hostcore: note: the program has no CPU-debug branch; building it with --acl\n",
               stderr);
    CcOptions for_acl = options;
    for_acl.toolchain.cpu_debug = false;
    Build(for_acl).run();
  }
}

}  // namespace hostcore::tools
