#include "compiler/cc_options.h"

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>

#include "base/text.h"
#include "compiler/process.h"
#include "compiler/vendor_flags.h"
#include "graph/types.h"

namespace hostcore::tools {

const char* const kCcHelp =
    R"(Usage: hostcore cc SOURCES... -o PROGRAM [options] [compiler flags]

Builds Ascend C and C++ sources (.cpp, .cc, .cxx, .asc, .cce) and links them to hostcore.
Flags that are not listed here go to the compiler: -I, -D, -include, -g, -O0, -c, -shared, -l ...

  --chip NAME           The chip to build for (default: HOSTCORE_CHIP, or Ascend910B1)
  --compiler PROGRAM    The compiler for every source (default: clang++ for kernels, if installed)
  --host-compiler PROGRAM  The compiler for the other sources (default: CXX, or g++)
  --acl                 A device build: no ASCENDC_CPU_DEBUG, and the device's compile errors
  --lenient             Build what the device's compiler refuses
  --debug               Build unoptimised and with locals, for gdb, whatever -O says
  --ubsan               Stop at signed overflow, a bad shift or a division by zero
  --launch-headers DIR  Keep the aclrtlaunch_*.h headers in DIR; without -o or -c, do only that

The flags of ccec and bisheng are understood too: --cce-aicore-arch and --npu-arch choose the chip.
)";

namespace {

namespace fs = std::filesystem;

class Parser {
 public:
  explicit Parser(const Words& words) : words_(words) {}

  CcOptions parse() {
    for (; at_ < words_.size(); ++at_) {
      const std::string& word = words_[at_];
      if (!word.starts_with('-') && !word.starts_with('@')) {
        add_input(word);
      } else if (!take_own_option(word) && !take_step_flag(word)) {
        take_compiler_flag(word);
      }
    }
    if (options_.goal == CcOptions::Goal::Link && options_.output.empty() &&
        !options_.launch_headers.empty()) {
      options_.goal = CcOptions::Goal::LaunchHeaders;
    }
    if (is_debug_) {
      for (const char* flag : {"-O0", "-g"}) options_.toolchain.flags.emplace_back(flag);
    }
    define_type_codes();
    check();
    return std::move(options_);
  }

 private:
  const std::string& next_word() {
    if (at_ + 1 == words_.size()) throw InputError(words_[at_] + " needs a value");
    return words_[++at_];
  }

  bool take_own_option(const std::string& word) {
    const std::string name = word.substr(0, word.find('='));
    const auto value = [&] { return name == word ? next_word() : word.substr(name.size() + 1); };
    Toolchain& toolchain = options_.toolchain;
    if (name == "--chip") {
      toolchain.chip = &find_chip(value());
    } else if (name == "--compiler") {
      toolchain.compiler = toolchain.device_compiler = {value()};
    } else if (name == "--host-compiler") {
      toolchain.compiler = {value()};
    } else if (word == "--lenient") {
      toolchain.is_lenient = true;
    } else if (word == "--debug") {
      is_debug_ = true;
    } else if (name == "--launch-headers") {
      options_.launch_headers = value();
    } else if (word == "--acl") {
      toolchain.cpu_debug = false;
    } else if (word == "--ubsan") {
      toolchain.flags.emplace_back(
          "-fsanitize=signed-integer-overflow,integer-divide-by-zero,shift");
      toolchain.flags.emplace_back("-fno-sanitize-recover=all");
    } else if (word == "--cce-build-static-lib") {
      options_.makes_archive = true;
    } else if (word == "-mllvm" || word == "--npu-arch" || word == "--cce-aicore-arch") {
      return take_vendor_flag(toolchain, word + "=" + next_word());
    } else {
      return take_vendor_flag(toolchain, word);
    }
    return true;
  }

  bool take_step_flag(const std::string& word) {
    if (word.starts_with("-o")) {
      options_.output = word == "-o" ? next_word() : word.substr(2);
    } else if (word.starts_with("-x")) {
      language_ = word == "-x" ? next_word() : word.substr(2);
    } else if (is_among(word, {"-c", "-S", "-fsyntax-only"})) {
      if (options_.goal == CcOptions::Goal::Link) options_.goal = CcOptions::Goal::Compile;
      if (word != "-c") options_.stage = word;
    } else if (is_among(word, {"-E", "-M", "-MM"})) {
      options_.goal = CcOptions::Goal::Preprocess;
      if (word != "-E") options_.dependency_flags.push_back(word);
    } else {
      return false;
    }
    return true;
  }

  void take_compiler_flag(const std::string& word) {
    // The vendor's libraries that hostcore stands in for.
    if (starts_with_any(word, {"-lascendcl", "-ltikicpulib", "-ltiling_api", "-lnnopbase"}) ||
        is_among(word, {"-lacl_op_compiler", "-lplatform", "-lregister", "-lruntime", "-lc_sec",
                        "-lascendalog", "-lascendc_runtime"})) {
      return;
    }
    Words* list = &options_.toolchain.flags;
    if (word.starts_with("-M")) list = &options_.dependency_flags;
    if (starts_with_any(word, {"-l", "-L", "-Wl,", "-static", "-fuse-ld"}) ||
        is_among(word, {"-Xlinker", "-shared", "-rdynamic", "-pie", "-no-pie", "-s", "-u", "-z"})) {
      list = &options_.link_words;
    }
    list->push_back(word);
    if (is_among(
            word,
            {"-I",       "-D",       "-U",       "-L",         "-l",          "-u",
             "-z",       "-B",       "-MF",      "-MT",        "-MQ",         "-include",
             "-imacros", "-isystem", "-iquote",  "-idirafter", "-isysroot",   "--sysroot",
             "--param",  "-target",  "-Xlinker", "-Xclang",    "-Xassembler", "-Xpreprocessor"})) {
      list->push_back(next_word());
    }
  }

  // Left undefined, every DT_ name would equal every other in a kernel's #if.
  void define_type_codes() {
    Words& flags = options_.toolchain.flags;
    if (std::ranges::none_of(flags, [](const auto& flag) { return holds(flag, "ORIG_DTYPE_"); }))
      return;
    for (const project::TypeCode& type : project::kDataTypes)
      flags.insert(flags.begin(), fmt::format("-D{}={}", type.name, type.code));
  }

  void add_input(const std::string& file) {
    if (!fs::exists(file)) throw InputError(fmt::format("{}: no such file", file));
    if (fs::is_directory(file)) throw InputError(fmt::format("{} is a folder, not a source", file));
    inputs_.push_back(file);
    const std::string suffix = fs::path(file).extension();
    // NOLINTNEXTLINE(bugprone-branch-clone): an object goes to the linker whatever -x says.
    if (is_among(suffix, {".o", ".a", ".so"})) {
      options_.link_words.push_back(file);
    } else if (language_ == "c" || (language_ == "none" && suffix == ".c")) {
      options_.c_sources.push_back(file);
    } else if (language_ != "none" ||
               is_among(suffix, {".cpp", ".cc", ".cxx", ".c++", ".C", ".asc", ".cce"})) {
      options_.sources.push_back(file);
    } else if (!is_among(suffix, {".h", ".hpp"})) {  // a glob may bring the headers along
      options_.link_words.push_back(file);
    }
  }

  void check() const {
    const std::size_t sources = options_.sources.size() + options_.c_sources.size();
    const bool links = options_.goal == CcOptions::Goal::Link;
    if (inputs_.empty() || (sources == 0 && !links)) {
      throw InputError("no source files; see hostcore cc --help");
    }
    if (!links && sources > 1 && !options_.output.empty()) {
      throw InputError("-o names one file, but -c, -S and -E write one for each source");
    }
    for (const std::string& input : inputs_) {
      std::error_code absent;
      if (fs::equivalent(input, options_.output, absent)) {
        throw InputError(fmt::format("the output would overwrite the input {}", input));
      }
    }
  }

  const Words& words_;
  std::size_t at_ = 0;
  std::string language_ = "none";
  bool is_debug_ = environment("HOSTCORE_DEBUG") == "1";
  Words inputs_;
  CcOptions options_;
};

}  // namespace

CcOptions parse_cc_options(const Words& words) { return Parser(words).parse(); }

}  // namespace hostcore::tools
