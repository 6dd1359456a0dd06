#include "compiler/compile.h"

#include <fmt/core.h>

#include <algorithm>

#include "compiler/cube_work.h"
#include "compiler/image_link.h"
#include "compiler/precompiled_start.h"
#include "compiler/refusals.h"
#include "compiler/repairs.h"
#include "compiler/rewrite.h"
#include "compiler/side_text.h"
#include "probes/probed_variant.h"

namespace hostcore::tools {
namespace {

namespace fs = std::filesystem;

bool is_for_device(Side side) { return side == Side::Vector || side == Side::Cube; }

// Other instrumentation would count, or trip over, the second copy of the code.
bool allows_probes(const Words& command) {
  return std::ranges::none_of(command, [](const std::string& flag) {
    const bool guards_memory =
        flag.starts_with("-fsanitize=") &&
        (holds(flag, "address") || holds(flag, "thread") || holds(flag, "memory"));
    return guards_memory || flag.starts_with("-fsanitize-coverage") || flag == "--coverage" ||
           flag.starts_with("-fprofile-");
  });
}

class Compilation {
 public:
  Compilation(const Toolchain& toolchain, const PreprocessedSource& source)
      : toolchain_(toolchain), source_(source), outcomes_(source.passes.size()) {}

  BuildResult run(const fs::path& output, const std::string& stage, const Words& private_names) {
    if (source_.entries.empty() || stage == "-S") {
      compile_pass(0, stage, output);
    } else if (stage != "-c") {
      run_jobs(outcomes_.size(), [&](std::size_t i) { compile_pass(i, stage, output); });
    } else {
      do {
        compile_needed_passes();
      } while (finds_thread_locals());
      const bool lacks_side =
          source_.cube_error || !outcomes_.back().is_built ||
          std::ranges::any_of(outcomes_, [](auto& one) { return one.error.has_value(); });
      link_image({toolchain_, objects_, types_, lacks_side, private_names, is_for_debugger()},
                 output);
    }
    const auto is_given = [&](const EntryType& type) {
      return type.declared != KernelType::Inferred || type.inferred == toolchain_.default_type;
    };
    BuildResult result{source_.files, source_.warnings, !types_.empty() && !all_types(is_given)};
    for (const Outcome& outcome : outcomes_) {
      if (!holds(result.warnings, outcome.warnings)) result.warnings += outcome.warnings;
    }
    return result;
  }

 private:
  struct Outcome {
    std::string warnings;
    std::optional<CompileError> error;
    bool is_built = false;
    bool frees_new_keywords = false;
    std::vector<std::string> repaired;  // the errors of earlier tries, in order
  };

  bool is_for_debugger() const { return std::ranges::count(toolchain_.flags, "-O0") != 0; }
  fs::path object_of(std::size_t index) const { return scratch_ / fmt::format("{}.o", index); }

  RewrittenSource rewrite(const Pass& pass, const Outcome& tried) const {
    RewrittenSource source = rewrite_source(
        pass.tokens, {.launch_stubs = toolchain_.launch_stubs,
                      .knows_side = pass.side != Side::Plain,
                      .is_host_pass = !source_.entries.empty() && !is_for_device(pass.side),
                      .has_other_passes = source_.passes.size() > 1,
                      .frees_new_keywords = tried.frees_new_keywords,
                      .made_static = thread_locals_});
    for (const std::string& errors : tried.repaired) repair_source(source, errors);
    return source;
  }

  // The device's compiler takes C++17, in which `concept` and its kin are names like any other.
  void compile_pass(std::size_t index, const std::string& stage, const fs::path& output) {
    try {
      compile_as_set(index, stage, output);
    } catch (const CompileError& error) {
      Outcome& outcome = outcomes_[index];
      const Pass& pass = *source_.passes[index];
      if (RewrittenSource source = rewrite(pass, outcome); repair_source(source, error.output)) {
        outcome.repaired.push_back(error.output);
        return compile_pass(index, stage, output);
      }
      if (outcome.frees_new_keywords || !has_new_keywords(pass.tokens)) throw;
      try {
        outcome.frees_new_keywords = true;
        compile_pass(index, stage, output);
      } catch (const CompileError& as_older) {
        throw as_older.output.size() < error.output.size() ? as_older : error;
      }
    }
  }

  void compile_as_set(std::size_t index, const std::string& stage, const fs::path& output) {
    const Pass& pass = *source_.passes[index];
    const bool has_entries = !source_.entries.empty();
    const RewrittenSource rewritten = rewrite(pass, outcomes_[index]);
    const fs::path stem = scratch_ / fmt::format("{}.{}", source_.path.stem().string(), index);
    fs::path input = stem.string() + ".ii";

    const bool refuses =
        is_for_device(pass.side) && !toolchain_.cpu_debug && !toolchain_.is_lenient;
    const Words command = object_command(
        toolchain_, pass.compiler,
        {.is_clang = pass.is_by_clang(), .has_entries = has_entries, .reports_narrowing = refuses});
    const std::string step = "compiling " + source_.path.string();
    std::string& warnings = outcomes_[index].warnings;
    const auto compile_text = [&](const Words& goal) {
      if (pass.is_by_clang() && has_entries) {
        if (auto printed = compile_with_precompiled_start(command, goal, rewritten.text, input))
          return std::move(*printed);
      }
      write_build_file(input, rewritten.text);
      return run_build_step(step, command + goal + Words{input});
    };
    std::string code;
    const bool probes =
        has_entries && pass.side != Side::Host && stage == "-c" && allows_probes(command);
    // Both read the code before it is optimised, and the compiler then goes on from there.
    if ((refuses || probes) && pass.is_by_clang()) {
      const fs::path text = stem.string() + ".ll";
      warnings = compile_text({"-S", "-emit-llvm", "-fno-discard-value-names", "-Xclang",
                               "-disable-llvm-passes", "-o", text});
      code = read_build_file(input = text);
    } else {
      warnings = compile_text({stage, "-o", output});
    }
    if (refuses) {
      const Refusals found = find_refusals(rewritten.marked, code, warnings, *toolchain_.chip);
      if (!found.errors.empty()) {
        throw CompileError(step, found.errors +
                                     "note: --lenient, or HOSTCORE_LENIENT=1, builds what "
                                     "the device's compiler refuses\n");
      }
      warnings += found.warnings;
      if (!found.code.empty()) write_build_file(input, code = found.code);
    }
    if (code.empty() || stage == "-fsyntax-only") return;
    // From clang 19, variables are described in a form that the probed copy cannot repeat, so a
    // build for the debugger does without it.
    if (probes && !(holds(code, "#dbg_") && is_for_debugger())) {
      const fs::path probed = stem.string() + ".probed.ll";
      write_build_file(probed, add_probed_variant(code, pass.tokens.files()));
      try {
        warnings += run_build_step(step, command + Words{stage, probed, "-o", output});
        return;
      } catch (const CompileError& error) {
        // If the plain code is at fault, it says so below.
        warnings += fmt::format(
            "hostcore: warning: check will not see raw pointers, wraps or unset scalars in {}, "
            "since its probed variant does not build: {}\n",
            source_.path.string(), error.output.substr(0, error.output.find('\n')));
      }
    }
    warnings += run_build_step(step, command + Words{stage, input, "-o", output});
  }

  void attempt_pass(std::size_t index) {
    try {
      compile_pass(index, "-c", object_of(index));
      outcomes_[index].is_built = true;
    } catch (const CompileError& error) {
      outcomes_[index].error = error;
    }
  }

  // If the cube pass does not compile, the vector pass's text stands for it, as on a cube core.
  WorkPlaces find_work(Side side) const {
    const bool stands_in = side == Side::Cube && outcomes_.back().error;
    const Pass& pass = *source_.pass_for(stands_in ? Side::Vector : side);
    // This pass may not have been compiled yet, so it is mended as all the others were.
    Outcome tried;
    for (const Outcome& one : outcomes_) {
      tried.frees_new_keywords |= one.frees_new_keywords;
      tried.repaired.insert(tried.repaired.end(), one.repaired.begin(), one.repaired.end());
    }
    std::string text = rewrite(pass, tried).text;
    // A kernel may assert that it is on a vector core.
    replace_all(text, "static_assert(", "static_assert(true ||");
    const std::size_t core_type = text.find("AIV", text.find("int32_t g_coreType ="));
    if (stands_in && core_type != std::string::npos) text.replace(core_type, 3, "AIC");
    const fs::path stem = scratch_ / (side == Side::Cube ? "cube" : "vector");
    write_build_file(stem.string() + ".ii", text);
    run_build_step("compiling " + source_.path.string(),
                   object_command(toolchain_, pass.compiler,
                                  {.is_clang = pass.is_by_clang(), .has_entries = true}) +
                       WorkPlaces::flags() + Words{stem.string() + ".ii", "-o", stem});
    return WorkPlaces(read_build_file(stem));
  }

  bool has_cube_work(std::string_view entry) {
    if (!work_[0]) {
      run_jobs(2, [&](std::size_t i) { work_[i] = find_work(i == 0 ? Side::Cube : Side::Vector); });
    }
    return work_[0]->has_more_than(*work_[1], entry);
  }

  // Whether a cube pass that does not compile had nothing of its own to do.
  bool is_cube_pass_idle() {
    if (source_.cube_error || !is_part_of(*source_.passes.back(), *source_.pass_for(Side::Vector)))
      return false;
    try {
      return std::ranges::none_of(types_, [&](auto& one) { return has_cube_work(one.first); });
    } catch (const CompileError&) {
      return false;
    }
  }

  void read_objects() {
    types_.clear();
    objects_.clear();
    for (std::size_t i = 0; i < outcomes_.size(); ++i) {
      if (outcomes_[i].is_built)
        objects_.push_back(std::make_unique<PassObject>(source_.passes[i]->side, object_of(i)));
    }
    for (const auto& pass : objects_) {
      for (const auto& entry : pass->entries) {
        types_[entry.first] = type_of_entry(entry.first, objects_, toolchain_.default_type,
                                            [&] { return has_cube_work(entry.first); });
      }
    }
  }

  // Whether `wanted` holds for the type of every entry that has been built, and there is one.
  template <class Predicate>
  bool all_types(const Predicate& wanted) const {
    return !types_.empty() &&
           std::ranges::all_of(types_, [&](const auto& entry) { return wanted(entry.second); });
  }

  // The device's compiler leaves out a side that the kernels do not use, so code that compiles for
  // one side alone is no mistake there.
  void compile_needed_passes() {
    const auto named = [&](const EntryType& type) {
      return type.declared != KernelType::Inferred ? type.declared : toolchain_.default_type;
    };
    const auto is_vector_only = [&](const EntryType& type) {
      return named(type) == KernelType::VectorOnly && !type.needs_cube_cores();
    };
    outcomes_.assign(outcomes_.size(), {});
    // Two passes may wait for the vector pass's object, which shows whether they are needed.
    const auto& passes = source_.passes;
    const bool defers_cube =
        passes.back()->side == Side::Cube && (names_only_vector_types(*passes.back()) ||
                                              toolchain_.default_type == KernelType::VectorOnly);
    const std::size_t first =
        passes[0]->side == Side::Host && is_part_of(*passes[0], *passes[1]) ? 1 : 0;
    run_jobs(outcomes_.size() - first - (defers_cube ? 1 : 0),
             [&](std::size_t i) { attempt_pass(first + i); });
    read_objects();
    std::vector<std::size_t> needed;
    if (first != 0 && (outcomes_[first].error || objects_[0]->has_host_code())) needed.push_back(0);
    if (defers_cube && !outcomes_[outcomes_.size() - 2].error && !all_types(is_vector_only))
      needed.push_back(outcomes_.size() - 1);
    run_jobs(needed.size(), [&](std::size_t i) { attempt_pass(needed[i]); });
    if (!needed.empty()) read_objects();

    const auto can_lack = [&](Side side) {
      if (side == Side::Vector) {
        return all_types([&](const EntryType& type) {
          return named(type) == KernelType::CubeOnly && type.by_key.empty();
        });
      }
      return side == Side::Cube &&
             (all_types(is_vector_only) ||
              (all_types(std::not_fn(&EntryType::needs_cube_cores)) && is_cube_pass_idle()));
    };
    for (std::size_t i = 0; i < outcomes_.size(); ++i) {
      if (outcomes_[i].error && !can_lack(source_.passes[i]->side))
        throw CompileError(*outcomes_[i].error);
    }
    if (source_.cube_error && !can_lack(Side::Cube)) throw CompileError(*source_.cube_error);
  }

  // A thread runs many cores, so a kernel's thread_local variables are compiled again as ordinary
  // ones, which each core has its own of.
  bool finds_thread_locals() {
    const auto has_keyword = [](auto& pass) {
      return pass->tokens.has_any({"thread_local", "__thread"});
    };
    if (!thread_locals_.empty() || std::ranges::none_of(source_.passes, has_keyword)) return false;
    for (const auto& pass : objects_) {
      for (const auto& [symbol, entry] : pass->entries) {
        for (const ObjectFile::Symbol* variable : entry.variables) {
          if (!variable->is_thread_local) continue;
          const std::string name = demangle(variable->name);
          thread_locals_.insert(name.substr(name.find_last_of(": ") + 1));
        }
      }
    }
    return !thread_locals_.empty();
  }

  const Toolchain& toolchain_;
  const PreprocessedSource& source_;
  const ScratchFolder scratch_;
  std::vector<Outcome> outcomes_;  // for each pass
  PassObjects objects_;            // of those that were built
  EntryTypes types_;
  std::optional<WorkPlaces> work_[2];  // of the cube and vector passes, once it is asked for
  std::set<std::string, std::less<>> thread_locals_;
};

}  // namespace

BuildResult compile(const Toolchain& toolchain, const PreprocessedSource& source,
                    const fs::path& output, const std::string& stage, const Words& private_names) {
  try {
    return Compilation(toolchain, source).run(output, stage, private_names);
  } catch (const CompileError& error) {
    // The vendor builds CPU-debug programs with g++, so they may hold what only it accepts.
    const bool may_retry = (toolchain.cpu_debug || toolchain.is_lenient) &&
                           toolchain.device_compiler.empty() &&
                           source.passes[0]->compiler != toolchain.compiler;
    if (!may_retry) throw;
    Toolchain fallback = toolchain;
    fallback.device_compiler = toolchain.compiler;
    try {
      return compile(fallback, preprocess(fallback, source.path), output, stage, private_names);
    } catch (const CompileError&) {
      throw error;
    }
  }
}

BuildResult build_shared_object(Toolchain toolchain, const fs::path& source,
                                const fs::path& output) {
  toolchain.flags = Words{"-fvisibility=hidden", "-fvisibility-inlines-hidden"} + toolchain.flags;
  const ScratchFolder scratch;
  BuildResult result = compile(toolchain, preprocess(toolchain, source), scratch / "kernel.o");
  result.warnings += run_build_step(
      "linking " + output.filename().string(),
      toolchain.compiler +
          Words{"-shared", "-Wl,-Bsymbolic", "-Wl,-z,defs", "-o", output, scratch / "kernel.o"} +
          link_flags());
  return result;
}

}  // namespace hostcore::tools
