#include "compiler/rewrite.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>
#include <map>
#include <set>

#include "compiler/launch_stub.h"

namespace hostcore::tools {
namespace {

using Index = Tokens::Index;
constexpr Index kNone = Tokens::kNone;

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::count(choices, text) != 0;
}

bool c_library_defines(const std::string& name) {
  // A search of libm goes on into libc.
  static void* const library = dlopen("libm.so.6", RTLD_LAZY);
  return dlsym(library, name.c_str()) != nullptr;
}

class Rewriter {
 public:
  explicit Rewriter(std::string_view source) : source_(source), tokens_(source) {}

  RewrittenSource run(bool launch_stubs) {
    std::vector<KernelEntry> entries = rewrite_entries(launch_stubs);
    const bool is_kernel_file =
        !entries.empty() && std::ranges::any_of(tokens_.files(), [](const std::string& file) {
          return file.ends_with("ascendc_api/print.h");
        });
    const bool needs_cube = has_cube_work();
    if (needs_cube && entries.size() == 1) infer_type_on_entry();
    for (Index i = 0; i < tokens_.size(); ++i) {
      if (tokens_[i] == kEntryMark || tokens_[i] == "__global__") erase(i, 1);
      if (is_aicore_attribute(i)) erase(i, 3);
      if (is_triple(i, "<") && tokens_[i - 1] != "operator") rewrite_launch(i);
      if (is_unmarked_entry_named_like_libc(i)) give_cpp_linkage(i);
      if (tokens_[i] == "constexpr" && tests_core_type(i + 1)) erase(i, 1);
      if (tokens_[i] == "g_coreType" && needs_cube) edits_[i].text = "hostcore_mixed_core_type";
      if (is_kernel_file && opens_optiling(i)) expose_tiling_structs(i);
      if (is_kernel_file && is_printf_statement(i)) edits_[i].text = " ::AscendC::printf";
    }
    return {
        apply_edits(), std::move(entries), {tokens_.files().begin() + 1, tokens_.files().end()}};
  }

 private:
  struct Edit {
    std::string before;
    std::string text;  // empty to keep the token
    std::string after;
  };

  // Blanks keep the columns of later errors right.
  void erase(Index first, Index count) {
    for (Index i = first; i < first + count; ++i) edits_[i].text.assign(tokens_[i].size(), ' ');
  }

  std::string apply_edits() const {
    std::string text;
    const char* done = source_.data();
    for (const auto& [index, edit] : edits_) {
      const std::string_view token = tokens_[index];
      text.append(done, token.data()).append(edit.before);
      text.append(edit.text.empty() ? token : edit.text).append(edit.after);
      done = token.data() + token.size();
    }
    return text.append(done, source_.data() + source_.size());
  }

  std::vector<KernelEntry> rewrite_entries(bool launch_stubs) {
    std::vector<KernelEntry> defined;
    std::set<std::string> stubs;
    for (EntryDeclaration& declaration : find_entry_declarations(tokens_)) {
      KernelEntry& entry = declaration.entry;
      if (!entry.is_template && !entry.is_local && c_library_defines(entry.name)) {
        give_cpp_linkage(declaration.begin);
      }
      if (declaration.body_end == kNone) continue;
      if (launch_stubs && has_launch_stub(entry) && stubs.insert(entry.name).second) {
        edits_[declaration.body_end].after = launch_stub_definition(entry);
      }
      last_entry_body_ = tokens_.partner(declaration.body_end);
      defined.push_back(std::move(entry));
    }
    return defined;
  }

  // A host program's `extern "C" void ceil(uint8_t*, ...)`.
  bool is_unmarked_entry_named_like_libc(Index i) const {
    return tokens_[i] == "extern" && tokens_[i + 2] == "void" && tokens_[i + 4] == "(" &&
           tokens_[i + 5] == "uint8_t" && c_library_defines(std::string(tokens_[i + 3]));
  }

  void give_cpp_linkage(Index begin) {
    if (tokens_[begin] == kEntryMark && tokens_[begin + 1] == "extern") ++begin;
    if (tokens_[begin] != "extern") {
      edits_[begin].before = "extern \"C++\" ";  // it may be inside an extern "C" block
    } else if (tokens_[begin + 1] == "\"C\"") {
      edits_[begin + 1].text = "\"C++\"";
    }
  }

  // Not the subscript in `a[aicore] = 1`, nor the lambda `[aicore](int)`: a declaration follows.
  bool is_aicore_attribute(Index i) const {
    return tokens_[i] == "[" && tokens_[i + 1] == "aicore" && tokens_[i + 2] == "]" &&
           (tokens_.is_word(i + 3) || is_one_of(tokens_[i + 3], {"~", "::"}));
  }

  bool is_triple(Index i, std::string_view sign) const {
    return tokens_[i] == sign && tokens_[i + 1] == sign && tokens_[i + 2] == sign;
  }

  Index template_arguments_start(Index close) const {
    int depth = 0;
    for (Index i = close; i >= 0 && !is_one_of(tokens_[i], {";", "{"}); --i) {
      if (tokens_[i] == ")" || tokens_[i] == "]") i = std::min(i, tokens_.partner(i));
      if (tokens_[i] == ">") ++depth;
      if (tokens_[i] == "<" && --depth == 0) return i;
    }
    return kNone;
  }

  // The first token of the kernel expression that ends at `last`: ns::f<T>, table[i].f, (*f).
  Index callee_start(Index last) const {
    const auto is_name = [&](Index i) {
      return tokens_.is_word(i) && !is_one_of(tokens_[i], {"else", "do", "return"});
    };
    while (last >= 0) {
      if (tokens_[last] == ")") return tokens_.partner(last);
      if (tokens_[last] == "]" || tokens_[last] == ">") {
        last = (tokens_[last] == "]" ? tokens_.partner(last) : template_arguments_start(last)) - 1;
        continue;
      }
      if (!is_name(last)) return kNone;
      if (tokens_[last - 1] == "template") --last;
      if (tokens_[last - 1] == ">" && tokens_[last - 2] == "-") {
        last -= 3;
      } else if (is_one_of(tokens_[last - 1], {"::", "."})) {
        if (!is_name(last - 2) && !is_one_of(tokens_[last - 2], {">", "]"})) return last - 1;
        last -= 2;
      } else {
        return last;
      }
    }
    return kNone;
  }

  // The last `>>>(` of the statement, since the configuration may hold a cast to a nested template.
  Index configuration_end(Index begin) const {
    Index end = kNone;
    for (Index i = begin; !is_one_of(tokens_[i], {"", ";", ")", "}"}) && !is_triple(i, "<");
         i = std::max(i, tokens_.partner(i)) + 1) {
      if (is_triple(i, ">") && tokens_[i + 3] == "(") end = i;
    }
    return end;
  }

  void rewrite_launch(Index open) {
    const Index callee = callee_start(open - 1);
    const Index close = configuration_end(open + 3);
    if (callee == kNone || close == kNone) return;
    const std::string spelling = tokens_.spell(callee, open);
    std::string name;
    for (const char letter : spelling) {
      if (letter == '"' || letter == '\\') name += '\\';
      name += letter;
    }
    // The first lambda yields the kernel's parameter types, unless the name is an overload set.
    edits_[callee].before = fmt::format(
        "(void)::hostcore::detail::StreamLaunch(\"{}\", ::hostcore::detail::kBuildSettings, "
        "[=](auto hostcore_tag) -> decltype(signature_of(hostcore_tag, {})) {{ return {{}}; }}, "
        "[=](auto... hostcore_arguments) {{ ",
        name, spelling);
    erase(open, 3);
    erase(close, 3);
    edits_[open].text = "(hostcore_arguments...); },";
    edits_[close].text = ")";
  }

  bool tests_core_type(Index open) const {
    if (tokens_[open] != "(") return false;
    for (Index i = open; i < tokens_.partner(open); ++i) {
      if (tokens_[i] == "g_coreType") return true;
    }
    return false;
  }

  // Whether `if ASCEND_IS_AIC` or `if (g_coreType == AIC)` at `i` guards more than a return.
  bool guards_cube_side(Index i) const {
    if (!is_one_of(tokens_[i], {"has_cube", "AIC"}) || tokens_[i - 2] == "!") return false;
    do {
      ++i;
    } while (is_one_of(tokens_[i], {"(", ")", "{"}));
    return !is_one_of(tokens_[i], {"return", "}", ","});
  }

  // The vendor's compiler infers a kernel's type from the instructions in it. This goes by names.
  bool has_cube_work() const {
    bool uses_ub = false;
    bool has_cube_side = false;
    for (Index i = 0; i < tokens_.size(); ++i) {
      if (is_one_of(tokens_[i], {"Mmad", "LoadData", "Fixpipe", "MatmulType"})) return true;
      // Mode 2 joins a cube core with its vector cores.
      if (tokens_[i] == "CrossCoreSetFlag" && is_one_of(tokens_[i + 2], {"2", "0x2"})) return true;
      uses_ub |= is_one_of(tokens_[i], {"VECIN", "VECOUT", "VECCALC", "LCM", "TBuf"});
      has_cube_side |= guards_cube_side(i);
    }
    return has_cube_side && !uses_ub;
  }

  // Inferring a type starts the launch over, which is safest before the kernel has done anything.
  // With several entries, it waits for the test that shows which of them it concerns.
  void infer_type_on_entry() {
    bool tests_type = false;
    for (Index i = 0; i < tokens_.size(); ++i) {
      if (is_one_of(tokens_[i],
                    {"declare_default_type", "declare_kernel_type", "infer_kernel_type"}))
        return;
      tests_type |= tokens_[i] == "g_coreType";
    }
    if (tests_type) edits_[last_entry_body_].after = "(void)hostcore_mixed_core_type.has_cube();";
  }

  bool opens_optiling(Index i) const {
    return tokens_[i] == "{" && tokens_[i - 1] == "optiling" && tokens_[i - 2] == "namespace";
  }

  bool has_own_struct(std::string_view name) const {
    for (Index i = 0; i < tokens_.size(); ++i) {
      if (tokens_[i] != name) continue;
      if (is_one_of(tokens_[i - 1], {"struct", "class", "using"}) ||
          tokens_[i - 2] == "hostcore_tiling")
        return true;
    }
    return false;
  }

  // On the device a BEGIN_TILING_DATA_DEF struct is global, so kernels name it without optiling::.
  void expose_tiling_structs(Index open) {
    const Index close = tokens_.partner(open);
    for (Index i = open + 1; i < close; i = std::max(i, tokens_.partner(i)) + 1) {
      const bool is_tiling = tokens_[i] == "{" && tokens_[i + 6] == "kHostcoreFirstField";
      if (is_tiling && !has_own_struct(tokens_[i - 1])) {
        edits_[close].after += fmt::format(" using optiling::{};", tokens_[i - 1]);
      }
    }
  }

  bool is_printf_statement(Index i) const {
    return tokens_[i] == "printf" && tokens_[i + 1] == "(" &&
           is_one_of(tokens_[i - 1], {";", "{", "}", ")", ":", "else"});
  }

  std::string_view source_;
  Tokens tokens_;
  std::map<Index, Edit> edits_;
  Index last_entry_body_ = kNone;
};

}  // namespace

RewrittenSource rewrite_source(std::string_view source, bool launch_stubs) {
  return Rewriter(source).run(launch_stubs);
}

}  // namespace hostcore::tools
