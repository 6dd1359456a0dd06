#include "compiler/passes.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "compiler/forgotten_includes.h"
#include "compiler/side_text.h"

namespace hostcore::tools {
namespace {

namespace fs = std::filesystem;
using Index = Tokens::Index;

bool defines_tiling_getter(const Tokens& tokens) {
  for (std::size_t i = 0; i < tokens.files().size(); ++i) {
    const std::string& file = tokens.files()[i];
    if (!tokens.is_system_file(i) && fs::is_regular_file(file) &&
        holds(read_build_file(file), "define GET_TILING_DATA(")) {
      return true;
    }
  }
  return false;
}

std::vector<KernelEntry> entries_of(const Pass& pass) {
  std::vector<KernelEntry> entries;
  for (EntryDeclaration& found : find_entry_declarations(pass.tokens)) {
    if (found.body_end != Tokens::kNone) entries.push_back(std::move(found.entry));
  }
  return entries;
}

class PassPlanner {
 public:
  PassPlanner(const Toolchain& toolchain, const fs::path& source, const Words& dependency_flags)
      : toolchain_(toolchain), dependency_flags_(dependency_flags), source_{.path = source} {}

  PreprocessedSource plan() {
    std::shared_ptr<const Pass> plain;
    // Most files show at a glance whether they hold kernels, which spares a run.
    if (!toolchain_.is_device_only && !holds(read_build_file(source_.path), "__global__")) {
      plain = run_first(Side::Plain, toolchain_.compiler);
      // Only a test of the chip could hide entries from the host.
      if (entries_of(*plain).empty() && !names_chip(*plain, toolchain_.flags))
        return finish({plain});
    }
    const auto vector = run_vector_pass();
    const auto cube = run_cube_pass(*vector);
    if (entries_of(*vector).empty() && (!cube || entries_of(*cube).empty())) {
      if (toolchain_.is_device_only) return finish({vector});
      return finish({plain ? plain : run_first(Side::Plain, toolchain_.compiler)});
    }
    return finish({run_host_pass(*vector), vector, cube});
  }

 private:
  std::shared_ptr<const Pass> run(Side side, const Words& compiler, const Words& flags = {}) {
    const fs::path output = scratch_ / "source.ii";
    const std::string printed =
        run_build_step("compiling " + source_.path.string(),
                       preprocess_command(toolchain_, side, compiler) + extra_flags_ + flags +
                           Words{"-E", "-x", "c++", source_.path, "-o", output});
    if (!holds(source_.warnings, printed)) source_.warnings += printed;
    return std::make_shared<Pass>(side, compiler, read_build_file(output));
  }

  // Also settles the flags that the source needs in every pass.
  std::shared_ptr<const Pass> run_first(Side side, const Words& compiler) {
    source_.warnings.clear();
    extra_flags_.clear();
    auto pass = run(side, compiler, dependency_flags_);
    extra_flags_ = forgotten_includes(pass->tokens);
    if (!extra_flags_.empty()) pass = run(side, compiler, dependency_flags_);
    // The user's `#ifndef GET_TILING_DATA` must not find ours, unless theirs then goes undefined.
    if (defines_tiling_getter(pass->tokens)) {
      const auto own = run(side, compiler, {"-DHOSTCORE_OWN_GET_TILING_DATA"});
      if (holds(own->text, "GET_TILING_DATA(")) return pass;
      extra_flags_.emplace_back("-DHOSTCORE_OWN_GET_TILING_DATA");
      return own;
    }
    return pass;
  }

  std::shared_ptr<const Pass> run_vector_pass() {
    const Words compiler = kernel_compiler(toolchain_);
    try {
      return run_first(Side::Vector, compiler);
    } catch (const CompileError& error) {
      // The flags were written for the host's compiler.
      if (compiler == toolchain_.compiler || !holds(error.output, "clang: error: un")) throw;
      auto pass = run_first(Side::Vector, toolchain_.compiler);
      source_.warnings +=
          fmt::format("hostcore: note: building {} with {}, since\n{}", source_.path.string(),
                      toolchain_.compiler.back(), error.output);
      return pass;
    }
  }

  std::shared_ptr<const Pass> run_cube_pass(const Pass& vector) {
    if (!toolchain_.chip->is_split()) return nullptr;
    const bool reads_side = reads_core_type(vector);
    if (!reads_side && !could_test_side(vector, toolchain_.flags)) return nullptr;
    try {
      auto cube = run(Side::Cube, vector.compiler);
      const bool is_alike =
          cube->tokens.size() == vector.tokens.size() && is_part_of(*cube, vector);
      return reads_side || !is_alike ? cube : nullptr;
    } catch (const CompileError& error) {
      source_.cube_error = error;
      return nullptr;
    }
  }

  std::shared_ptr<const Pass> run_host_pass(const Pass& vector) {
    if (toolchain_.is_device_only) return nullptr;
    // Any function can be given to hostcore::launch, and is then as if from a plain compiler.
    if (holds(vector.text, "/hostcore/launch.h\"") &&
        vector.tokens.has_any({"g_coreType", "mark_type", "register_matmuls"})) {
      return run(Side::Plain, vector.compiler);
    }
    const Words& flags = toolchain_.flags;
    if (toolchain_.cpu_debug || !(names_chip(vector, flags) || could_test_side(vector, flags)))
      return nullptr;
    auto host = run(Side::Host, vector.compiler);
    return differ_in_host_code(host->tokens, vector.tokens) || !have_same_libraries(*host, vector)
               ? host
               : nullptr;
  }

  PreprocessedSource finish(std::vector<std::shared_ptr<const Pass>> passes) {
    std::erase(passes, nullptr);
    std::set<std::string> files;
    for (const auto& pass : passes) {
      const std::vector<KernelEntry> earlier = source_.entries;
      for (KernelEntry& entry : entries_of(*pass)) {
        const auto is_twin = [&](const KernelEntry& other) {
          return other.name == entry.name && other.scope == entry.scope;
        };
        if (std::ranges::none_of(earlier, is_twin)) source_.entries.push_back(std::move(entry));
      }
      // Line markers also name <built-in>, and the working folder.
      for (const std::string& file : pass->tokens.files()) {
        if (!files.contains(file) && fs::is_regular_file(file)) files.insert(file);
      }
    }
    source_.files = {files.begin(), files.end()};
    source_.passes = std::move(passes);
    if (source_.passes.size() > 1) complete_depfile();
    return std::move(source_);
  }

  // The compiler wrote it for one pass.
  void complete_depfile() const {
    const auto flag =
        std::ranges::find_if(dependency_flags_, [](auto& word) { return word.starts_with("-MF"); });
    if (flag == dependency_flags_.end()) return;
    const fs::path depfile = *flag == "-MF" ? flag[1] : flag->substr(3);
    const Words listed = read_depfile(depfile);
    std::string rules = read_build_file(depfile);
    std::size_t end = rules.find('\n');
    while (end != std::string::npos && rules[end - 1] == '\\') end = rules.find('\n', end + 1);
    std::set<std::string> missing;
    for (const auto& pass : source_.passes) {
      for (std::size_t i = 0; i < pass->tokens.files().size(); ++i) {
        const std::string& file = pass->tokens.files()[i];
        if (!pass->tokens.is_system_file(i) && std::ranges::count(source_.files, file) != 0 &&
            std::ranges::count(listed, file) == 0) {
          missing.insert(file);
        }
      }
    }
    for (const std::string& file : missing)
      rules.insert(std::min(end, rules.size()), " " + for_make(file));
    write_build_file(depfile, rules);
  }

  const Toolchain& toolchain_;
  const Words& dependency_flags_;
  const ScratchFolder scratch_;
  PreprocessedSource source_;
  Words extra_flags_;
};

}  // namespace

// g++ spells this line marker with a hyphen.
bool Pass::is_by_clang() const { return std::ranges::count(tokens.files(), "<command line>") != 0; }

const Pass* PreprocessedSource::pass_for(Side side) const {
  const auto found = std::ranges::find(passes, side, &Pass::side);
  return found != passes.end() ? found->get() : nullptr;
}

PreprocessedSource preprocess(const Toolchain& toolchain, const fs::path& source,
                              const Words& dependency_flags) {
  return PassPlanner(toolchain, source, dependency_flags).plan();
}

}  // namespace hostcore::tools
