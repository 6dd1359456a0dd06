#include "compiler/rewrite.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>
#include <map>
#include <set>

#include "compiler/kernel_variables.h"
#include "compiler/launch_stub.h"

namespace hostcore::tools {
namespace {

using Index = Tokens::Index;
constexpr Index kNone = Tokens::kNone;

bool c_library_defines(const std::string& name) {
  // A search of libm goes on into libc.
  static void* const library = dlopen("libm.so.6", RTLD_LAZY);
  return dlsym(library, name.c_str()) != nullptr;
}

class Rewriter {
 public:
  explicit Rewriter(std::string_view source)
      : source_(source), tokens_(source), outline_(tokens_) {}

  RewrittenSource run(bool launch_stubs) {
    std::vector<KernelEntry> entries = rewrite_entries(launch_stubs);
    const bool is_kernel_file =
        !entries.empty() && std::ranges::any_of(tokens_.files(), [](const std::string& file) {
          return file.ends_with("ascendc_api/print.h");
        });
    const bool needs_cube = has_cube_work();
    const KernelVariables variables = find_kernel_variables(tokens_, outline_, entry_bodies_);
    for (const Index begin : variables.declarations) edits_[begin].before += "thread_local ";
    for (std::size_t i = 0; i < entries.size(); ++i) {
      settle_type_on_entry(entry_bodies_[i], needs_cube, entries.size() == 1);
      if (variables.any_per_core) give_own_variables(entry_bodies_[i], entries[i].name);
    }
    for (Index i = 0; i < tokens_.size(); ++i) {
      if (tokens_[i] == kEntryMark || tokens_[i] == "__global__") erase(i, 1);
      if (is_aicore_attribute(i)) erase(i, 3);
      if (is_triple(i, "<") && tokens_[i - 1] != "operator") rewrite_launch(i);
      if (is_unmarked_entry_named_like_libc(i)) give_cpp_linkage(i);
      if (tokens_[i] == "constexpr" && tests_core_type(i + 1)) erase(i, 1);
      if (tokens_[i] == "g_coreType" && needs_cube) edits_[i].text = "hostcore_mixed_core_type";
      if (tokens_[i] == "GetPhyAddr") let_address_be_integer(i);
      if (is_kernel_file && opens_optiling(i)) expose_tiling_structs(i);
      if (is_kernel_file && is_printf_statement(i)) edits_[i].text = " ::AscendC::printf";
    }
    return {apply_edits(),
            std::move(entries),
            {tokens_.files().begin() + 1, tokens_.files().end()},
            variables.warnings};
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
      entry_bodies_.push_back(tokens_.partner(declaration.body_end));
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
           (tokens_.is_word(i + 3) || tokens_.is_one_of(i + 3, {"~", "::"}));
  }

  bool is_triple(Index i, std::string_view sign) const {
    return tokens_[i] == sign && tokens_[i + 1] == sign && tokens_[i + 2] == sign;
  }

  Index template_arguments_start(Index close) const {
    int depth = 0;
    for (Index i = close; i >= 0 && !tokens_.is_one_of(i, {";", "{"}); --i) {
      if (tokens_[i] == ")" || tokens_[i] == "]") i = std::min(i, tokens_.partner(i));
      if (tokens_[i] == ">") ++depth;
      if (tokens_[i] == "<" && --depth == 0) return i;
    }
    return kNone;
  }

  // The first token of the kernel expression that ends at `last`: ns::f<T>, table[i].f, (*f).
  Index callee_start(Index last) const {
    const auto is_name = [&](Index i) {
      return tokens_.is_word(i) && !tokens_.is_one_of(i, {"else", "do", "return"});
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
      } else if (tokens_.is_one_of(last - 1, {"::", "."})) {
        if (!is_name(last - 2) && !tokens_.is_one_of(last - 2, {">", "]"})) return last - 1;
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
    for (Index i = begin; !tokens_.is_one_of(i, {"", ";", ")", "}"}) && !is_triple(i, "<");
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
    if (!tokens_.is_one_of(i, {"has_cube", "AIC"}) || tokens_[i - 2] == "!") return false;
    do {
      ++i;
    } while (tokens_.is_one_of(i, {"(", ")", "{"}));
    return !tokens_.is_one_of(i, {"return", "}", ","});
  }

  // The vendor's compiler infers a kernel's type from the instructions in it. This goes by names.
  bool has_cube_work() const {
    bool uses_ub = false;
    bool has_cube_side = false;
    for (Index i = 0; i < tokens_.size(); ++i) {
      if (tokens_.is_one_of(i, {"Mmad", "LoadData", "Fixpipe", "MatmulType"})) return true;
      // Mode 2 joins a cube core with its vector cores.
      if (tokens_[i] == "CrossCoreSetFlag" && tokens_.is_one_of(i + 2, {"2", "0x2"})) return true;
      uses_ub |= tokens_.is_one_of(i, {"VECIN", "VECOUT", "VECCALC", "LCM", "TBuf"});
      has_cube_side |= guards_cube_side(i);
    }
    return has_cube_side && !uses_ub;
  }

  std::vector<Index> find_reachable(Index body,
                                    std::initializer_list<std::string_view> words) const {
    std::vector<Index> found;
    const std::vector<bool> reached = outline_.reached_from({body});
    for (std::size_t d = 0; d < reached.size(); ++d) {
      const Outline::Declaration& declaration = outline_.declarations()[d];
      for (Index i = declaration.begin; reached[d] && i < declaration.end; ++i) {
        if (tokens_.is_one_of(i, words)) found.push_back(i);
      }
    }
    return found;
  }

  // Learning its type starts a launch over, which must happen before the kernel changes GM.
  void settle_type_on_entry(Index body, bool needs_cube, bool is_only_entry) {
    const auto declared = find_reachable(body, {"declare_default_type", "declare_kernel_type"});
    if (!declared.empty()) {
      const auto is_default = [&](Index i) { return tokens_[i] == "declare_default_type"; };
      if (std::ranges::count_if(declared, is_default) != 1) return;
      const Index call = *std::ranges::find_if(declared, is_default);
      // A type under another name may not be in scope yet.
      if (call > body && call < tokens_.partner(body) &&
          tokens_[tokens_.partner(call + 1) - 2].starts_with("KERNEL_TYPE_")) {
        edits_[body].after +=
            "::hostcore::detail::" + tokens_.spell(call, tokens_.partner(call + 1) + 1) + ";";
      }
      return;
    }
    // Each tiling key may have a type of its own.
    const bool has_keys = !find_reachable(body, {"hostcore_key_branch", "tiling_key_in"}).empty();
    if (!has_keys && !find_reachable(body, {"register_matmuls"}).empty()) {
      edits_[body].after += "::hostcore::detail::expect_matmul();";
    } else if (needs_cube && (is_only_entry || !has_keys) &&
               !find_reachable(body, {"g_coreType"}).empty()) {
      edits_[body].after += "(void)hostcore_mixed_core_type.has_cube();";
    }
  }

  void give_own_variables(Index body, const std::string& entry) {
    edits_[body].after += "::hostcore::detail::with_own_variables([&] {";
    edits_[tokens_.partner(body)].before = "});";
    for (Index i = body; i < tokens_.partner(body); ++i) {
      if (tokens_[i] == "__func__") edits_[i].text = '"' + entry + '"';
    }
  }

  // In `list[i] = t.GetPhyAddr();` and `static_cast<uint64_t>(t.GetPhyAddr())`.
  void let_address_be_integer(Index name) {
    const Index begin = callee_start(name);
    const Index close = tokens_.partner(name + 1);
    if (begin == kNone || begin == name || close == kNone) return;
    bool is_assigned = tokens_[begin - 1] == "=" && tokens_[close + 1] == ";" &&
                       (tokens_.is_word(begin - 2) || tokens_[begin - 2] == "]");
    for (Index i = start_of_declaration(tokens_, begin); is_assigned && i < begin; ++i)
      is_assigned = tokens_[i] != "auto";
    const bool is_cast = tokens_.partner(close + 1) == begin - 1 &&
                         tokens_[template_arguments_start(begin - 2) - 1] == "static_cast" &&
                         tokens_[begin - 2] == ">" && tokens_[begin - 3].ends_with("int64_t");
    if (!is_assigned && !is_cast) return;
    edits_[begin].before += " ::hostcore::detail::pointer_or_integer(";
    edits_[close].after += ")";
  }

  bool opens_optiling(Index i) const {
    return tokens_[i] == "{" && tokens_[i - 1] == "optiling" && tokens_[i - 2] == "namespace";
  }

  bool has_own_struct(std::string_view name) const {
    for (Index i = 0; i < tokens_.size(); ++i) {
      if (tokens_[i] != name) continue;
      if (tokens_.is_one_of(i - 1, {"struct", "class", "using"}) ||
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
           tokens_.is_one_of(i - 1, {";", "{", "}", ")", ":", "else"});
  }

  std::string_view source_;
  Tokens tokens_;
  Outline outline_;
  std::map<Index, Edit> edits_;
  std::vector<Index> entry_bodies_;  // their opening braces
};

}  // namespace

RewrittenSource rewrite_source(std::string_view source, bool launch_stubs) {
  return Rewriter(source).run(launch_stubs);
}

}  // namespace hostcore::tools
