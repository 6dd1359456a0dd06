#include "project/host_build.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <mutex>
#include <optional>

#include "base/message.h"
#include "compiler/object_file.h"
#include "compiler/tokens.h"
#include "compiler/toolchain.h"
#include "compiler/toolkit_headers.h"
#include "project/build_switches.h"
#include "project/cmake_flags.h"
#include "project/identifiers.h"
#include "project/shared_code.h"

namespace hostcore::tools {
namespace {

namespace fs = std::filesystem;

// The words that could be data members: directly inside a class's braces, and ending a declarator.
void add_member_names(std::set<std::string>& names, const std::string& source) {
  const Tokens tokens(source);
  for (Tokens::Index i = 0; i < tokens.size(); ++i) {
    if (tokens[i] != "struct" && tokens[i] != "class" && tokens[i] != "union") continue;
    Tokens::Index open = i;
    while (open < tokens.size() && tokens[open] != "{" && tokens[open] != ";") ++open;
    for (Tokens::Index k = open + 1; k < tokens.partner(open); ++k) {
      if (tokens.is_word(k) && tokens[k + 1].find_first_of(";=[,{") == 0) names.emplace(tokens[k]);
      k = std::max(k, tokens.partner(k));
    }
  }
}

// hostcore's own structs are made by macros, so every word of their headers is a candidate.
void add_library_member_names(std::set<std::string>& names) {
  for (const fs::path& folder : find_installation().include_folders) {
    std::error_code ignored;
    for (const auto& header : fs::directory_iterator(folder / "kernel_tiling", ignored)) {
      const SourceSet files({header.path()}, {folder, folder.parent_path()});
      for (auto [path, source] : files.texts()) {
        std::ranges::replace(source, '#', ' ');
        const Tokens tokens(source);
        for (Tokens::Index i = 0; i < tokens.size(); ++i) {
          if (tokens.is_word(i)) names.emplace(tokens[i]);
        }
      }
    }
  }
}

// Lists a plain struct's members by trying every candidate on it; a wrong guess does no harm.
std::string plain_member_lister(const SourceSet& sources) {
  if (!sources.mentions("GetTilingData")) return "";
  std::set<std::string> names;
  for (const auto& [path, source] : sources.texts()) add_member_names(names, source);
  if (sources.mentions("kernel_tiling") || sources.mentions("TCubeTiling"))
    add_library_member_names(names);
  std::string code =
      "template <class HostcoreS> struct hostcore::detail::PlainMembers<HostcoreS, "
      "std::void_t<HostcoreS*>> {\n"
      "static void add(TilingLayout& layout, const HostcoreS& object) {\n"
      "const auto add_if_there = [&](const char* name, auto in) {\n"
      "if constexpr (std::is_invocable_v<decltype(in), const HostcoreS&>) "
      "add_member(layout, name, &object, *in(object)); };\n";
  for (const std::string& name : names) {
    if (is_keyword(name)) continue;
    code += fmt::format(
        "#ifndef {0}\n"
        "add_if_there(\"{0}\", [](auto& one) -> decltype(void(sizeof(one.{0})), &one.{0}) {{\n"
        "  return &one.{0};\n"
        "}});\n"
        "#endif\n",
        name);
  }
  return code + "}};\n";
}

// host_entry.h makes GRAPH_FAILED a macro, which sources that declare the name cannot take.
std::string plain_graph_failed(const SourceSet& sources) {
  for (const char* declaration :
       {"using ge::GRAPH_FAILED", "GRAPH_FAILED = ", "def GRAPH_FAILED", "define GRAPH_FAILED"}) {
    if (sources.mentions(declaration)) return "#undef GRAPH_FAILED\n";
  }
  return "";
}

// In the words of g++, whose quotes depend on the locale, and of clang.
bool lacks_half(const std::string& output) {
  const char* const phrases[] = {"‘half’ was not",  "'half' was not",    "‘half’ does not",
                                 "'half' does not", "identifier 'half'", "type name 'half'"};
  return std::ranges::any_of(phrases, [&](const char* phrase) { return holds(output, phrase); });
}

// Nobody knows all the standard headers that the toolkit's bring in, but g++ names a missing one.
Words suggested_includes(const std::string& output) {
  Words flags;
  for (std::string_view line : split(output, '\n')) {
    if (!holds(line, " is defined in header ")) continue;
    line.remove_prefix(line.rfind('<') + 1);
    flags.push_back(fmt::format("-include{}", line.substr(0, line.find('>'))));
  }
  return flags;
}

// A file that fails and registers nothing is missed only if the link fails without it. It may be
// for graph mode, or for another chip.
bool is_needed(const fs::path& file, const SourceSet& sources) {
  const std::string& source = sources.texts().at(canonical(file));
  if (file == sources.sources()[0]) return true;
  if (is_for_another_chip(file, sources.search().chip())) return false;
  const char* const registrations[] = {"IMPL_OP_OPTILING", "IMPL_OP_INFERSHAPE", ".Tiling(",
                                       ".InferShape(",     ".InferDataType(",    "REGISTER_"};
  return std::ranges::any_of(registrations, [&](const char* one) { return holds(source, one); });
}

class HostBuild {
 public:
  HostBuild(SourceSet sources, Words flags, bool is_lenient, const Progress& progress)
      : sources_(std::move(sources)),
        flags_(std::move(flags)),
        is_lenient_(is_lenient),
        progress_(progress) {}

  // Returns the files that the compiler read.
  Words run(const fs::path& output) {
    Words inputs = compile_from(0);
    try {
      run_build_step("linking", link_command(inputs, output));
    } catch (const CompileError&) {
      inputs = with_shared_code(inputs, output);
      try {
        run_build_step("linking", link_command(inputs, output));
      } catch (const CompileError&) {
        if (failure_) throw CompileError(*failure_);
        throw;
      }
    }
    for (const std::string& macro : macros_) {
      if (progress_)
        progress_(fmt::format("the host side was given {}, as by its CMake files", macro));
    }
    return files_read_;
  }

 private:
  // What a compiler's complaints call for.
  Words flags_that_mend(const std::string& output) {
    if (lacks_half(output)) return {kNewStandard, "-includehostcore/project/host_half.h"};
    Words flags = suggested_includes(output);
    // Optimised code would run on past the end of a function that lacks its return statement.
    // Projects have such functions and get away with it.
    if (holds(output, "error=return-type]") || holds(output, "-Werror,-Wreturn-type]"))
      flags = flags + Words{"-O0", "-Wno-error=return-type"};

    const std::lock_guard lock(mutex_);
    std::string cmake;
    for (const fs::path& file : sources_.search().cmake_files()) {
      cmake += read_build_file(file) + "\n";
      files_read_.push_back(file);
    }
    Words macros = macros_for_errors(cmake, output);
    for (const std::string_view line : split(output, '\n')) {
      const fs::path file = line.substr(0, line.find(':'));
      if (std::error_code ignored; holds(line, "error: ") && is_regular_file(file, ignored) &&
                                   (holds(line, "#error") || holds(output, "\n#error"))) {
        macros = macros + macro_of_newest_toolkit(read_build_file(file));
      }
    }
    macros_.insert(macros.begin(), macros.end());
    return flags + macros;
  }

  // Projects build their host side as C++17 or older, which C++20 does not always take.
  void compile_file(Words command) {
    std::optional<CompileError> as_older;
    for (;;) {
      try {
        run_build_step("compiling", command);
        return;
      } catch (const CompileError& error) {
        const std::size_t before = command.size();
        for (const std::string& flag : flags_that_mend(error.output)) {
          if (std::ranges::count(command, flag) == 0) command.push_back(flag);
        }
        if (command.size() != before) continue;
        if (as_older && as_older->output.size() < error.output.size())
          throw CompileError(*as_older);
        if (std::ranges::count(command, kNewStandard) != 0 || !missing_header(error.output).empty())
          throw;
        as_older = error;
        command.emplace_back(kNewStandard);
      }
    }
  }

  // Compiles the sources from number `first` on, and returns the objects of those that build.
  Words compile_from(std::size_t first) {
    const fs::path folder = scratch_ / std::to_string(first);
    create_directory(folder);
    write_build_file(folder / "prelude.h", "#include <hostcore/project/host_entry.h>\n" +
                                               plain_member_lister(sources_) +
                                               plain_graph_failed(sources_));
    const Words command = host_compile_command("gnu++17") +
                          sources_.include_flags(folder, is_lenient_) +
                          Words{"-O1", "-g1", "-Wno-narrowing", "-Werror=return-type",
                                "-fsanitize=integer-divide-by-zero"} +
                          flags_ + (is_lenient_ ? Words{"-fpermissive"} : Words{}) +
                          Words{"-include", folder / "prelude.h", "-MD", "-c", "-x", "c++"};

    Words objects(sources_.sources().size() - first);
    std::vector<std::optional<CompileError>> failures(objects.size());
    run_jobs(objects.size(), [&](std::size_t i) {
      const fs::path& file = sources_.sources()[first + i];
      const fs::path object = folder / fmt::format("{}.o", first + i);  // ar tells members by name
      try {
        compile_file(command + Words{file, "-o", object});
        objects[i] = object;
      } catch (const CompileError& error) {
        if (first == 0 && is_needed(file, sources_)) throw;
        failures[i] = error;
      }
    });
    for (std::size_t i = 0; i < failures.size(); ++i) {
      if (!failures[i]) continue;
      const fs::path& file = sources_.sources()[first + i];
      files_read_.push_back(file);
      if (is_for_another_chip(file, sources_.search().chip())) {
        for_other_chips_.push_back(file);
      } else if (!failure_) {
        failure_ = failures[i];
      }
    }
    std::erase(objects, "");
    for (fs::path object : objects)
      files_read_ = files_read_ + read_depfile(object.replace_extension(".d"));
    return objects;
  }

  // Adds an archive of the files near the project that define what `objects` lack, of which the
  // linker takes only what is called. Another chip's functions are left to fail if they are called.
  Words with_shared_code(Words objects, const fs::path& output) {
    Paths nearby = sources_.sources_nearby();
    std::erase_if(nearby, [&](const fs::path& file) {
      if (chip_folder_of(file, sources_.search().chip()) != ChipFolder::Another) return false;
      for_other_chips_.push_back(file);
      return true;
    });
    const SharedCode shared(nearby);
    const fs::path archive = scratch_ / "shared.a";
    std::set<std::string> undefined;
    for (;;) {
      undefined = undefined_symbols(link_command(objects, output));
      const std::size_t first = sources_.sources().size();
      for (const std::string& symbol : undefined) {
        for (const fs::path& file : shared.sources_of(symbol)) {
          if (std::ranges::count(sources_.sources(), file) == 0) sources_.add_source(file);
        }
      }
      const Words members = first != sources_.sources().size() ? compile_from(first) : Words{};
      if (members.empty()) break;
      if (!exists(archive)) objects.push_back(archive);
      run_build_step("archiving", Words{"ar", "qcs", archive} + members);
    }

    const SharedCode other_chips(for_other_chips_);
    std::string stubs;
    for (const std::string& symbol : undefined) {
      const Paths files = other_chips.sources_of(symbol);
      const std::string name = demangle(symbol);
      if (files.empty() || !(holds(name, "(") || symbol.starts_with("_ZT"))) continue;
      stubs += fmt::format(
          "void hostcore{}() __asm__(\"{}\");\n"
          "void hostcore{}() {{ throw std::runtime_error(R\"stub(it calls {}, of {}, which is for "
          "another chip)stub\"); }}\n",
          symbol, symbol, symbol, name, files[0].string());
    }
    if (stubs.empty()) return objects;
    write_build_file(scratch_ / "stubs.cpp", "#include <stdexcept>\n" + stubs);
    return objects + Words{"-fPIC", scratch_ / "stubs.cpp"};
  }

  static Words link_command(const Words& inputs, const fs::path& output) {
    return default_compiler() + Words{"-shared", "-Wl,-Bsymbolic", "-Wl,-z,defs", "-o", output} +
           inputs + link_flags();
  }

  static constexpr const char* kNewStandard = "-std=gnu++20";

  SourceSet sources_;
  const Words flags_;
  const bool is_lenient_;
  const Progress& progress_;
  const ScratchFolder scratch_;
  std::optional<CompileError> failure_;  // of the first file that was left out
  Paths for_other_chips_;                // and not compiled

  std::mutex mutex_;  // for the rest, while files compile
  Words files_read_;
  std::set<std::string> macros_;
};

}  // namespace

Words macro_flags(const SourceSet& sources, const Macros& macros) {
  Words flags;
  for (const auto& [name, value] : macros) {
    if (sources.mentions(name)) flags.push_back(fmt::format("-D{}={}", name, value));
  }
  if (macros.contains(kCoverageMacro))
    flags = flags + Words{"-O0", "-g1", "-fsanitize-coverage=trace-pc"};
  if (macros.contains(kDebugMacro) || environment(kDebugMacro) == "1")
    flags = flags + Words{"-O0", "-g"};
  return flags;
}

Words host_compile_command(const std::string& standard) {
  Words command = default_compiler() + Words{"-std=" + standard, "-fPIC", "-fvisibility=hidden",
                                             "-fno-strict-aliasing", "-ffp-contract=off"};
  for (const fs::path& folder : find_installation().include_folders) {
    if (folder != "/usr/include") command = command + Words{"-isystem", folder};
  }
  return command;
}

fs::path build_host(const std::string& op, const SourceSet& sources, const Macros& macros,
                    const Words& flags, const Progress& progress) {
  Words own = flags;
  std::erase_if(own, [](auto& flag) { return !flag.starts_with("-D") && !flag.starts_with("-I"); });
  own = own + macro_flags(sources, macros);
  const bool is_lenient = is_lenient_by_default() || std::ranges::count(flags, "--lenient") != 0;
  return cached({op.empty() ? "op_host" : "the host side of " + op, sources,
                 fmt::format("host {}{}", is_lenient, listed(own)),
                 [&](const fs::path& output) {
                   return HostBuild(sources, own, is_lenient, progress).run(output);
                 }},
                progress);
}

}  // namespace hostcore::tools
