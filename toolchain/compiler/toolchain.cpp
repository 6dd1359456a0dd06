#include "compiler/toolchain.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "compiler/isolate.h"
#include "hostcore/fault.h"

namespace hostcore::tools {
namespace {

namespace fs = std::filesystem;

Words split(std::string_view text, char separator) {
  Words words;
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find(separator));
    if (!word.empty()) words.emplace_back(word);
    text.remove_prefix(std::min(text.size(), word.size() + 1));
  }
  return words;
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

Installation search_installation() {
  Dl_info library{};
  // The address of data inside the library: a function's could be that of a stub in the program.
  if (dladdr(name_of(FaultId::Assertion), &library) == 0)
    throw InputError("cannot locate libhostcore");
  const fs::path folder = fs::canonical(library.dli_fname).parent_path();
  if (const fs::path list = folder / "hostcore-build-includes.txt"; exists(list)) {
    const Words lines = split(read_build_file(list), '\n');
    return {{lines.begin(), lines.end()}, folder};
  }
  // The library is in the prefix itself, in lib or lib64, or in lib/<triplet>.
  for (const fs::path& prefix :
       {folder, folder.parent_path(), folder.parent_path().parent_path()}) {
    if (exists(prefix / "include/ascendc/kernel_operator.h")) {
      return {{prefix / "include", prefix / "include/ascendc"}, folder};
    }
  }
  throw InputError(
      fmt::format("cannot find include/ascendc/kernel_operator.h near {}; install "
                  "hostcore's headers beside its library",
                  folder.string()));
}

// A sanitised library loads only into a program that is sanitised too.
Words sanitizer_flags() {
  const std::string sanitizers = HOSTCORE_SANITIZE;
  return sanitizers.empty() ? Words{} : Words{"-fsanitize=" + sanitizers};
}

// The headers need C++20, so an older standard is raised to it.
bool asks_for_old_standard(const std::string& flag) {
  return flag.starts_with("-std=") && flag.find("++2") == std::string::npos;
}

Words preprocessor_flags(const Toolchain& toolchain) {
  const Chip& chip = *toolchain.chip;
  Words flags{fmt::format("-D__global__={}", kEntryMark),
              fmt::format("-D__CCE_AICORE__={}", chip.cce_aicore()),
              fmt::format("-D__NPU_ARCH__={}", chip.npu_arch()),
              fmt::format("-DHOSTCORE_BUILD_CHIP=\"{}\"", chip.name),
              "-include",
              "ascendc_api/prelude.h"};
  flags = flags + (toolchain.cpu_debug ? Words{"-DASCENDC_CPU_DEBUG=1", "-D__CCE_KT_TEST__=1"}
                                       : Words{"-DHOSTCORE_NO_CPU_DEBUG"});
  for (const fs::path& folder : find_installation().include_folders) {
    flags = flags + Words{"-isystem", folder};
    if (folder.filename() == "ascendc")
      flags = flags + Words{"-isystem", folder / "libc_overrides"};
  }
  return flags;
}

// Clang warns of each preprocessor flag that a preprocessed input leaves unused.
Words without_preprocessor_flags(const Words& flags) {
  constexpr std::string_view kWithValue[] = {"-I",       "-D",       "-U",      "-include",
                                             "-isystem", "-imacros", "-iquote", "-idirafter"};
  Words kept;
  for (std::size_t i = 0; i < flags.size(); ++i) {
    const auto* found = std::ranges::find_if(
        kWithValue, [&](std::string_view option) { return flags[i].starts_with(option); });
    if (found == std::end(kWithValue)) {
      kept.push_back(flags[i]);
    } else if (flags[i] == *found) {
      ++i;
    }
  }
  return kept;
}

Words language_command(const Toolchain& toolchain, Words flags) {
  std::erase_if(flags, asks_for_old_standard);
  return toolchain.compiler +
         Words{"-std=gnu++20",
               "-O2",
               "-g1",  // line numbers, for the report of a crash
               "-fPIC",
               "-ffp-contract=off",
               "-fno-strict-aliasing",
               "-fsigned-char",
               "-Wno-narrowing",
               "-Wno-unknown-pragmas"} +
         sanitizer_flags() + flags +
         Words{"-fexceptions"};  // a fault leaves the kernel as an exception
}

PreprocessedSource run_preprocessor(const Toolchain& toolchain, const fs::path& source,
                                    const Words& flags) {
  const ScratchFolder scratch;
  const fs::path output = scratch / "source.ii";
  std::string warnings = run_build_step(
      "compiling " + source.string(),
      compile_command(toolchain) + flags + Words{"-E", "-x", "c++", source, "-o", output});
  return {source, read_build_file(output), std::move(warnings)};
}

std::string text_of_users_files(const std::string& preprocessed) {
  const Tokens tokens(preprocessed);
  std::string text;
  for (std::size_t i = 0; i < tokens.files().size(); ++i) {
    const std::string& file = tokens.files()[i];
    if (!tokens.is_system_file(i) && fs::is_regular_file(file)) text += read_build_file(file);
  }
  return text;
}

// The vendor's CPU headers bring in much of the standard library, and kernels have come to count on
// it. Ours stay light, so a source gets only those that it uses.
Words forgotten_includes(const std::string& written, const std::string& preprocessed) {
  constexpr std::pair<const char*, const char*> kHeaders[] = {
      {"std::cout", "iostream"}, {"std::cerr", "iostream"}, {"std::string", "string"},
      {"std::vector", "vector"}, {"std::array", "array"},   {"std::function", "functional"},
      {"std::min", "algorithm"}, {"std::max", "algorithm"}, {"std::sort", "algorithm"},
      {"memcpy(", "cstring"},    {"memset(", "cstring"},    {"std::numeric_limits", "limits"},
      {"FLT_M", "cfloat"},       {"INT_M", "climits"}};
  Words flags;
  if (preprocessed.find("/kernel_operator.h\"") == std::string::npos) return flags;
  for (const auto& [name, header] : kHeaders) {
    if (written.find(name) != std::string::npos &&
        preprocessed.find(fmt::format("/{}\"", header)) == std::string::npos) {
      flags = flags + Words{"-include", header};
    }
  }
  return flags;
}

}  // namespace

const Installation& find_installation() {
  static const Installation installation = search_installation();
  return installation;
}

Words default_compiler() {
  if (Words words = split(environment("CXX"), ' '); !words.empty()) return words;
  for (const char* name : {"g++", "clang++"}) {
    for (const std::string& folder : split(environment("PATH"), ':')) {
      if (access((fs::path(folder) / name).c_str(), X_OK) == 0) return {name};
    }
  }
  return {"c++"};
}

Words compile_command(const Toolchain& toolchain) {
  // The prelude comes before the user's forced includes, and the user's macros after ours.
  return language_command(toolchain, preprocessor_flags(toolchain) + toolchain.flags);
}

Words link_flags() {
  const std::string folder = find_installation().library_folder;
  return sanitizer_flags() + Words{"-L" + folder, "-Xlinker", "-rpath", "-Xlinker", folder,
                                   // Unlike RUNPATH, RPATH also serves the libraries' own needs.
                                   "-Wl,--disable-new-dtags", "-Wl,--push-state,--as-needed",
                                   "-lhostcore_acl", "-lhostcore", "-Wl,--pop-state", "-pthread"};
}

std::string run_build_step(const std::string& step, const Words& command) {
  ProcessResult result = run_process(command);
  if (result.status != 0) throw CompileError(step, std::move(result.output));
  return std::move(result.output);
}

PreprocessedSource preprocess(const Toolchain& toolchain, const fs::path& source,
                              const Words& dependency_flags) {
  PreprocessedSource result = run_preprocessor(toolchain, source, dependency_flags);
  const std::string written = text_of_users_files(result.text);
  const Words extra = dependency_flags + forgotten_includes(written, result.text);
  if (extra.size() != dependency_flags.size()) result = run_preprocessor(toolchain, source, extra);
  // The user's `#ifndef GET_TILING_DATA` must not find ours, unless theirs then goes undefined.
  if (written.find("define GET_TILING_DATA(") != std::string::npos) {
    PreprocessedSource own =
        run_preprocessor(toolchain, source, extra + Words{"-DHOSTCORE_OWN_GET_TILING_DATA"});
    if (own.text.find("GET_TILING_DATA(") == std::string::npos) result = std::move(own);
  }
  for (const std::string macro : {"__DAV_C220_CUBE__", "__DAV_CUBE__"}) {
    if (written.find(macro) == std::string::npos ||
        std::ranges::count(toolchain.flags, "-D" + macro) != 0) {
      continue;
    }
    result.warnings += fmt::format(
        "{0}: warning: code under {1} is left out; pass -D{1} to build that side alone, or test "
        "ASCEND_IS_AIC to have both\n",
        source.string(), macro);
  }
  return result;
}

std::vector<KernelEntry> list_entries(const Toolchain& toolchain, const fs::path& source) {
  return rewrite_source(preprocess(toolchain, source).text).entries;
}

BuildResult compile(const Toolchain& toolchain, const PreprocessedSource& source,
                    const fs::path& output, const std::string& stage, const Words& private_names) {
  RewrittenSource rewritten = rewrite_source(source.text, toolchain.launch_stubs);
  const ScratchFolder scratch;
  const fs::path input = scratch / (source.path.stem().string() + ".ii");
  write_build_file(input, rewritten.text);
  const std::string warnings =
      run_build_step("compiling " + source.path.string(),
                     language_command(toolchain, without_preprocessor_flags(toolchain.flags)) +
                         Words{stage, input, "-o", output});
  if (stage == "-c" && !rewritten.entries.empty()) {
    isolate_object(output, std::to_string(std::hash<std::string>{}(rewritten.text)), private_names);
  }
  // Line markers also name <built-in>, and the working folder.
  std::erase_if(rewritten.files, [](const std::string& file) {
    return file.starts_with('<') || file.ends_with('/');
  });
  std::ranges::sort(rewritten.files);
  return {std::move(rewritten.entries), std::move(rewritten.files),
          source.warnings + rewritten.warnings + warnings};
}

BuildResult build_shared_object(Toolchain toolchain, const std::vector<fs::path>& sources,
                                const fs::path& output, const Words& libraries) {
  toolchain.flags = Words{"-fvisibility=hidden", "-fvisibility-inlines-hidden"} + toolchain.flags;
  const ScratchFolder scratch;
  BuildResult all;
  Words objects;
  for (const fs::path& source : sources) {
    objects.push_back(scratch / fmt::format("{}.o", objects.size()));
    const BuildResult one = compile(toolchain, preprocess(toolchain, source), objects.back());
    all.entries.insert(all.entries.end(), one.entries.begin(), one.entries.end());
    all.files = all.files + one.files;
    all.warnings += one.warnings;
  }
  all.warnings +=
      run_build_step("linking " + output.filename().string(),
                     toolchain.compiler + without_preprocessor_flags(toolchain.flags) +
                         Words{"-shared", "-Wl,-Bsymbolic", "-Wl,-z,defs", "-o", output} + objects +
                         libraries + link_flags());
  std::ranges::sort(all.files);
  all.files.erase(std::unique(all.files.begin(), all.files.end()), all.files.end());
  return all;
}

}  // namespace hostcore::tools
