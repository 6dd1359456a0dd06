#include "compiler/rewrite.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>
#include <map>
#include <set>

#include "compiler/launch_stub.h"
#include "compiler/process.h"

namespace hostcore::tools {
namespace {

using Index = Tokens::Index;
constexpr Index kNone = Tokens::kNone;

constexpr std::string_view kNewKeywords[] = {"char8_t", "co_await",  "co_return", "co_yield",
                                             "concept", "consteval", "constinit", "requires"};

bool c_library_defines(const std::string& name) {
  // A search of libm goes on into libc.
  static void* const library = dlopen("libm.so.6", RTLD_LAZY);
  return dlsym(library, name.c_str()) != nullptr;
}

// Last of all, since edits repeat the names of parameters. Each keeps its length, and so its
// column.
void free_new_keywords(std::string& text) {
  const Tokens tokens(text);
  for (Index i = 0; i < tokens.size(); ++i) {
    if (is_among(tokens[i], kNewKeywords)) text[&tokens[i].back() - text.data()] = '$';
  }
}

class Rewriter {
 public:
  Rewriter(const Tokens& tokens, const RewriteOptions& options)
      : source_(tokens.text()), tokens_(tokens), options_(options) {}

  RewrittenSource run() {
    const std::vector<DeviceFunction> functions = find_device_functions(tokens_);
    const bool is_kernel_file =
        rewrite_entries() && std::ranges::any_of(tokens_.files(), [](const std::string& file) {
          return file.ends_with("ascendc_api/print.h");
        });
    auto function = functions.begin();
    for (Index i = 0; i < tokens_.size(); ++i) {
      while (function != functions.end() && function->head_end < i) ++function;
      if (function != functions.end() && function->head_end == i && is_left_to_device(*function)) {
        if (!function->is_entry) edits_[i].after += "__builtin_trap();";
        erase(i + 1, function->body_end - i - 1);
        i = function->body_end;
      }
      if (tokens_[i] == "__global__") erase(i, 1);
      if (tokens_[i] == kMixMark) erase(i, tokens_.partner(i + 1) + 1 - i);
      if (tokens_[i] == kMixMark) edits_[i].text = kDeviceMark;
      if (is_aicore_attribute(tokens_, i)) replace_with_marks(i);
      if (is_core_ratio(i)) erase_core_ratio(i);
      if (is_triple(i, "<") && tokens_[i - 1] != "operator") rewrite_launch(i);
      if (is_unmarked_entry_named_like_libc(i)) give_cpp_linkage(i);
      if (tokens_[i] == "if") settle_test_of_side(i);
      if (tokens_.is_one_of(i, {"thread_local", "__thread"})) make_static(i);
      if (tokens_.is_one_of(i, {kUbMark, "thread_local"})) place_in_ub(i);
      if (tokens_[i] == kBoundMark) declare_bound(i);
      if (tokens_[i] == "struct") keep_aggregate(i + 1);
      if (tokens_[i] == "GetPhyAddr") let_address_be_integer(i);
      if (is_kernel_file && opens_optiling(i)) expose_tiling_structs(i);
      if (is_kernel_file && is_printf_statement(i)) edits_[i].text = " ::AscendC::printf";
    }
    RewrittenSource result{.marked = apply_edits()};
    if (options_.frees_new_keywords) free_new_keywords(result.marked);
    // As text, since the marks reach headers that are included as system headers too.
    result.text = result.marked;
    for (const std::string_view mark : {kEntryMark, kDeviceMark, kHostMark, kUbMark})
      replace_all(result.text, mark, std::string(mark.size(), ' '));
    return result;
  }

 private:
  struct Edit {
    std::string before;
    std::string text;  // empty to keep the token
    std::string after;
  };

  // Blanks keep the columns of later errors right.
  void erase(Index first, Index count) {
    for (Index i = first; i < first + count; ++i) {
      std::string& text = edits_[i].text = tokens_[i];
      std::ranges::replace_if(
          text, [](char letter) { return letter != '\n'; }, ' ');
    }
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

  void replace_with_marks(Index attribute) {
    const bool is_for_host = tokens_[attribute + 2] == ",";
    erase(attribute + 1, is_for_host ? 4 : 2);
    edits_[attribute].text = fmt::format("{} {}", kDeviceMark, is_for_host ? kHostMark : "");
  }

  // [[bisheng::core_ratio(1, 2)]] and __attribute__((core_ratio(1, 2))) say what __mix__ does.
  bool is_core_ratio(Index i) const {
    return tokens_[i] == "core_ratio" && tokens_[i + 1] == "(" && tokens_.partner(i + 1) > i &&
           (tokens_[i - 2] == "bisheng" || tokens_[i - 3] == "__attribute__");
  }

  void erase_core_ratio(Index name) {
    const Index first = tokens_[name - 2] == "bisheng" ? name - 2 : name;
    erase(first, tokens_.partner(name + 1) + 1 - first);
  }

  // Returns whether any is defined.
  bool rewrite_entries() {
    bool defines_any = false;
    std::set<std::string> stubs;
    std::map<std::string, std::string> sides;  // a declaration may be the one to name them
    for (const EntryDeclaration& declaration : find_entry_declarations(tokens_)) {
      const KernelEntry& entry = declaration.entry;
      if (!entry.is_template && !entry.is_local && c_library_defines(entry.name)) {
        give_cpp_linkage(declaration.begin);
      }
      for (Index i = declaration.begin; i < declaration.name; ++i) {
        if (tokens_[i] == kMixMark || is_core_ratio(i))
          sides[entry.scope + entry.name] = tokens_.spell(i + 2, tokens_.partner(i + 1));
      }
      if (declaration.body_end == kNone) continue;
      defines_any = true;
      if (options_.launch_stubs && has_launch_stub(entry) && stubs.insert(entry.name).second) {
        edits_[declaration.body_end].after = launch_stub_definition(entry);
      }
      open_entry(declaration, sides[entry.scope + entry.name]);
    }
    return defines_any;
  }

  // Puts in what hostcore/detail/kernel_image.h describes.
  void open_entry(const EntryDeclaration& declaration, const std::string& sides) {
    Index name = declaration.name;
    while (tokens_[name - 1] == "::" && tokens_.is_word(name - 2)) name -= 2;
    edits_[name].before += " __attribute__((used)) ";
    std::string& opening = edits_[tokens_.partner(declaration.body_end)].after;
    opening = fmt::format(
        " static char hostcore_door; if (const auto hostcore_way = "
        "::hostcore::detail::enter_kernel(hostcore_image, &hostcore_door); !hostcore_way.is_here) "
        "{{ {} return; }}",
        options_.has_other_passes ? pass_on(declaration.entry) : "");
    if (!sides.empty()) opening += fmt::format(" ::hostcore::detail::mark_sides<{}>();", sides);
  }

  std::string pass_on(const KernelEntry& entry) {
    std::string types;
    std::string arguments;
    for (const KernelParameter& parameter : entry.parameters) {
      std::string name = parameter.name;
      if (name.empty()) {
        name = fmt::format("hostcore_unnamed{}", parameter.last);
        edits_[parameter.last].after += " " + name;
      }
      const char* dots = parameter.is_pack ? "..." : "";
      types += fmt::format("{}decltype({}){}", types.empty() ? "" : ", ", name, dots);
      arguments += fmt::format(", {}{}", name, dots);
    }
    return fmt::format("::hostcore::detail::pass_on<{}>(hostcore_way{});", types, arguments);
  }

  // A body stays if the host may need it: for a constant, for its return type, or to call it.
  bool is_left_to_device(const DeviceFunction& function) const {
    if (!options_.is_host_pass || function.body_end == kNone || function.is_also_for_host)
      return false;
    if (function.is_entry || !options_.knows_side) return function.is_entry;
    for (Index i = function.begin; i < function.head_end; ++i) {
      if (tokens_.is_one_of(i, {"constexpr", "consteval", "auto", "="})) return false;
    }
    return true;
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
        "(void)::hostcore::detail::stream_launch(\"{}\", ::hostcore::detail::kBuildSettings, "
        "[=](auto hostcore_tag) -> decltype(signature_of(hostcore_tag, {})) {{ return {{}}; }}, "
        "[=](auto... hostcore_arguments) {{ ",
        name, spelling);
    erase(open, 3);
    erase(close, 3);
    edits_[open].text = "(hostcore_arguments...); },";
    edits_[close].text = ")";
  }

  // `if ASCEND_IS_AIV` is an `if constexpr` on the device. Where the side is known only at run
  // time, no test of it can be one.
  void settle_test_of_side(Index keyword) {
    const bool is_constexpr = tokens_[keyword + 1] == "constexpr";
    const Index open = keyword + (is_constexpr ? 2 : 1);
    const Index close = tokens_.partner(open);
    if (options_.knows_side) {
      constexpr Index kTokensOfMacro = 8;  // ( g_coreType ! = :: AscendC :: AIC
      if (!is_constexpr && tokens_[open + 1] == "g_coreType" && close == open + kTokensOfMacro &&
          tokens_[close - 4] == "::") {
        edits_[keyword].after += " constexpr ";
      }
      return;
    }
    for (Index i = open; is_constexpr && i < close; ++i) {
      if (tokens_[i] == "g_coreType") erase(keyword + 1, 1);
    }
  }

  void make_static(Index keyword) {
    bool is_wanted = false;
    bool has_storage_class = false;
    for (Index i = start_of_declaration(tokens_, keyword); !tokens_.is_one_of(i, {"", ";"});
         i = std::max(i, tokens_.partner(i)) + 1) {
      is_wanted |= options_.made_static.contains(tokens_[i]);
      has_storage_class |= tokens_.is_one_of(i, {"static", "extern", "inline"}) ||
                           (tokens_[i] == "::" && options_.made_static.contains(tokens_[i + 1]));
    }
    if (is_wanted) edits_[keyword].text = has_storage_class ? " " : "static";
  }

  // `__ubuf__ float tile[64];` is shared by the threads of a SIMT block, as `__shared__` is by its
  // expansion. With `extern`, either is the dynamic part of UB. A pointer into UB is neither.
  void place_in_ub(Index mark) {
    const bool is_shared = tokens_[mark] == "thread_local";
    const Index first = start_of_declaration(tokens_, mark);
    bool is_extern = false;
    Index end = first;
    for (; tokens_.is_word(end) || tokens_[end] == "::" ||
           (end > mark && tokens_.is_one_of(end, {"<", ">", ","}));
         ++end) {
      if (tokens_.is_one_of(end, {"typedef", "using"}) || (tokens_[end] == "static" && !is_shared))
        return;
      is_extern |= tokens_[end] == "extern";
      if (tokens_.is_one_of(end, {"alignas", "__attribute__"}))
        end = std::max(end, tokens_.partner(end + 1));
    }
    if (end < mark || !tokens_.is_one_of(end, {"[", ";"})) return;
    if (!is_extern && !is_shared) edits_[mark].text = "static thread_local";
    if (!is_extern || tokens_[end + 1] != "]" || (is_shared && tokens_[mark - 1] != "static"))
      return;
    std::string type;
    for (Index i = first; i < end - 1; ++i) {
      if (tokens_.is_one_of(i, {"alignas", "__attribute__"})) {
        i = tokens_.partner(i + 1);
      } else if (!tokens_.is_one_of(i, {"extern", "static", "thread_local", kUbMark})) {
        type += std::string(tokens_[i]) + " ";
      }
    }
    erase(first, end + 2 - first);
    edits_[end - 1].text = fmt::format(
        fmt::runtime(is_in_function(first)
                         ? "{0}* const {1} = ({0}*)::hostcore::detail::dynamic_ub().GetPhyAddr()"
                         : "static constexpr ::hostcore::detail::DynamicArray<{0}> {1}{{}}"),
        type, tokens_[end - 1]);
  }

  bool is_in_function(Index inside) const {
    while (inside >= 0 && tokens_[inside] != "{")
      inside = (tokens_[inside] == "}" ? tokens_.partner(inside) : inside) - 1;
    return inside >= 0 && !tokens_.is_one_of(start_of_declaration(tokens_, inside), {"namespace"});
  }

  // `LAUNCH_BOUND(n) void f() {`. A second number is a hint for the device's scheduler.
  void declare_bound(Index mark) {
    const Index close = tokens_.partner(mark + 1);
    if (close == kNone) return;
    erase(mark, close + 1 - mark);
    Index body = close;
    while (!tokens_.is_one_of(body, {"", ";", "{"}))
      body = std::max(body, tokens_.partner(body)) + 1;
    if (tokens_[body] == "{")
      edits_[body].after +=
          fmt::format(" ::hostcore::detail::declare_bound({});", tokens_.spell(mark + 2, close));
  }

  // Whether [first, last] is a whole element of a list in braces.
  bool is_in_braces(Index first, Index last) const {
    if (!tokens_.is_one_of(first - 1, {"{", ","}) || !tokens_.is_one_of(last + 1, {"}", ","}))
      return false;
    while (!tokens_.is_one_of(++last, {"", ";", ")", "}"}))
      last = std::max(last, tokens_.partner(last));
    return tokens_[last] == "}";
  }

  bool declares_get_phy_addr() const {
    for (Index i = 0; i < tokens_.size(); ++i) {
      if (tokens_[i] == "GetPhyAddr" && !tokens_.is_one_of(i - 1, {".", ">"})) return true;
    }
    return false;
  }

  // A sum, a list in braces and an `auto` variable get what the build's GetPhyAddr really gives.
  // `list[i] = t.GetPhyAddr();` and `static_cast<uint64_t>(t.GetPhyAddr())` get either.
  void let_address_be_integer(Index name) {
    const Index begin = callee_start(name);
    const Index close = tokens_.partner(name + 1);
    if (begin == kNone || begin == name || close == kNone) return;
    bool is_assigned = tokens_[begin - 1] == "=" && tokens_[close + 1] == ";" &&
                       (tokens_.is_word(begin - 2) || tokens_[begin - 2] == "]");
    const bool is_deduced = is_assigned && tokens_[begin - 3] == "auto";
    const bool is_summed =
        tokens_[begin - 1] != ")" && tokens_[close + 2] != ">" &&
        (tokens_.is_one_of(begin - 1, {"+", "-"}) || tokens_.is_one_of(close + 1, {"+", "-"}));
    if ((is_deduced || is_summed || is_in_braces(begin, close)) && !declares_get_phy_addr()) {
      edits_[name].text = "phy_number";
      return;
    }
    for (Index i = start_of_declaration(tokens_, begin); is_assigned && i < begin; ++i)
      is_assigned = tokens_[i] != "auto";
    const bool is_cast = tokens_.partner(close + 1) == begin - 1 &&
                         tokens_[template_arguments_start(begin - 2) - 1] == "static_cast" &&
                         tokens_[begin - 2] == ">" && tokens_[begin - 3].ends_with("int64_t");
    if (!is_assigned && !is_cast) return;
    edits_[begin].before += " ::hostcore::detail::pointer_or_integer(";
    edits_[close].after += ")";
  }

  // In the device's C++17 a struct whose one constructor is `S() = default;` or deleted takes `S{1,
  // 2}`. In C++20 it does so only without that line. A base keeps it, since its layout would
  // change.
  void keep_aggregate(Index name) {
    if (!tokens_.is_word(name) || tokens_[name + 1] != "{") return;
    Index constructor = kNone;
    for (Index i = name + 2; i < tokens_.partner(name + 1);
         i = std::max(i, tokens_.partner(i)) + 1) {
      if (tokens_.is_one_of(i, {"private", "protected", "explicit"})) return;
      if (tokens_[i] != tokens_[name] || tokens_[i - 1] == "~" ||
          !tokens_.is_one_of(i + 1, {"(", "<"})) {
        continue;
      }
      if (constructor != kNone || tokens_[i + 2] != ")" ||
          !tokens_.is_one_of(i + 4, {"default", "delete"}) || tokens_[i + 5] != ";")
        return;
      constructor = i;
    }
    if (constructor == kNone || is_base(tokens_[name])) return;
    const Index first = start_of_declaration(tokens_, constructor);
    erase(first, constructor + 6 - first);
  }

  bool is_base(std::string_view name) const {
    for (Index i = 0; i < tokens_.size(); ++i) {
      if (tokens_[i] != name) continue;
      const Index first = start_of_declaration(tokens_, i);
      bool opens_class = false;
      for (Index k = first; k < i; ++k) {
        if (opens_class && tokens_[k] == ":") return true;
        opens_class |= tokens_.is_one_of(k, {"struct", "class"});
      }
    }
    return false;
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
  const Tokens& tokens_;
  const RewriteOptions options_;
  std::map<Index, Edit> edits_;
};

}  // namespace

bool has_new_keywords(const Tokens& tokens) {
  for (Index i = 0; i < tokens.size(); ++i) {
    if (is_among(tokens[i], kNewKeywords)) return true;
  }
  return false;
}

RewrittenSource rewrite_source(const Tokens& tokens, const RewriteOptions& options) {
  return Rewriter(tokens, options).run();
}

}  // namespace hostcore::tools
