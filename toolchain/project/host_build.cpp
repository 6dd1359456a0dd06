#include "project/host_build.h"

#include <algorithm>
#include <cctype>
#include <optional>

#include "compiler/tokens.h"
#include "compiler/toolchain.h"
#include "operator/text.h"
#include "project/build_switches.h"
#include "project/identifiers.h"

namespace hostcore::tools {
namespace {

namespace fs = std::filesystem;
using project::text;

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
      "static void add(TilingLayout& layout, const HostcoreS& object) {\n";
  for (const std::string& name : names) {
    if (is_keyword(name)) continue;
    code += text("#ifndef ", name, "\nif constexpr (requires { sizeof(object.", name, "); &object.",
                 name, "; }) add_member(layout, \"", name, "\", &object, object.", name,
                 ");\n#endif\n");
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

// Optimised code runs on past the end of a function that lacks its return statement. Projects have
// such functions and get away with it, so their files stay unoptimised.
void compile_host_file(const Words& command, bool has_half = false) {
  try {
    run_build_step("compiling", command + Words{"-Werror=return-type"});
  } catch (const CompileError& error) {
    if (!has_half && lacks_half(error.output))
      return compile_host_file(command + Words{"-include", "hostcore/project/host_half.h"}, true);
    if (!holds(error.output, "return-type]")) throw;
    run_build_step("compiling", command + Words{"-O0"});
  }
}

class HostBuild {
 public:
  HostBuild(Words flags, bool is_lenient) : flags_(std::move(flags)), is_lenient_(is_lenient) {}

  // Returns the files that the compiler read.
  Words run(const SourceSet& sources, const fs::path& output) {
    const Words own = compile(sources, 0);
    try {
      link(own, output);
    } catch (const CompileError&) {
      // A repository links all its operators' host code together, so some may be in shared files.
      // From an archive, only what is called is taken.
      const fs::path archive = scratch_ / "shared.a";
      const Words shared = compile(sources.with_sources_of_headers(), sources.sources().size());
      try {
        if (shared.empty()) throw;
        run_build_step("archiving", Words{"ar", "qcs", archive} + shared);
        link(own + Words{archive}, output);
      } catch (const CompileError&) {
        if (failure_) throw CompileError(*failure_);
        throw;
      }
    }
    return inputs_;
  }

 private:
  // Compiles the sources from number `first` on, and returns their objects. A file that registers
  // nothing may be dead code for graph mode. It is missed only if the link fails without it.
  Words compile(const SourceSet& sources, std::size_t first) {
    const fs::path folder = scratch_ / text(first);
    create_directory(folder);
    write_build_file(folder / "prelude.h", "#include <hostcore/project/host_entry.h>\n" +
                                               plain_member_lister(sources) +
                                               plain_graph_failed(sources));
    const Words command =
        host_compile_command() + sources.include_flags(folder, is_lenient_) +
        Words{"-O1", "-g1", "-Wno-narrowing", "-fsanitize=integer-divide-by-zero"} + flags_ +
        (is_lenient_ ? Words{"-fpermissive"} : Words{}) +
        Words{"-include", folder / "prelude.h", "-MD", "-c", "-x", "c++"};

    Words objects(sources.sources().size() - first);
    std::vector<std::optional<CompileError>> failures(objects.size());
    run_jobs(objects.size(), [&](std::size_t i) {
      const fs::path& file = sources.sources()[first + i];
      const fs::path object = folder / text(i, ".o");
      try {
        compile_host_file(command + Words{file, "-o", object});
        objects[i] = object;
      } catch (const CompileError& error) {
        const std::string& source = sources.texts().at(canonical(file));
        if (first == 0 && (i == 0 || holds(source, "IMPL_OP") || holds(source, "REGISTER_"))) throw;
        failures[i] = error;
      }
    });
    for (const auto& failure : failures) {
      if (!failure_) failure_ = failure;
    }
    std::erase(objects, "");
    for (fs::path object : objects)
      inputs_ = inputs_ + read_depfile(object.replace_extension(".d"));
    return objects;
  }

  static void link(const Words& objects, const fs::path& output) {
    run_build_step("linking", default_compiler() +
                                  Words{"-shared", "-Wl,-Bsymbolic", "-Wl,-z,defs", "-o", output} +
                                  objects + link_flags());
  }

  const Words flags_;
  const bool is_lenient_;
  const ScratchFolder scratch_;
  Words inputs_;
  std::optional<CompileError> failure_;  // of the first file that was left out
};

}  // namespace

Words macro_flags(const SourceSet& sources, const Macros& macros) {
  Words flags;
  for (const auto& [name, value] : macros) {
    if (sources.mentions(name)) flags.push_back(text("-D", name, "=", value));
  }
  if (macros.contains(kCoverageMacro))
    flags = flags + Words{"-O0", "-g1", "-fsanitize-coverage=trace-pc"};
  if (macros.contains(kDebugMacro) || environment(kDebugMacro) == "1")
    flags = flags + Words{"-O0", "-g"};
  return flags;
}

Words host_compile_command() {
  Words command = default_compiler() + Words{"-std=gnu++20", "-fPIC", "-fvisibility=hidden",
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
  return cached(
      {op.empty() ? "op_host" : "the host side of " + op, sources,
       text("host ", is_lenient, project::listed(own)),
       [&](const fs::path& output) { return HostBuild(own, is_lenient).run(sources, output); }},
      progress);
}

}  // namespace hostcore::tools
