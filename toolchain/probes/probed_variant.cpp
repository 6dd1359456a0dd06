#include "probes/probed_variant.h"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/process.h"
#include "observers/probes/point.h"
#include "probes/body_writer.h"
#include "probes/confinement.h"
#include "probes/function_copy.h"

namespace hostcore::tools {
namespace {

using namespace probing;

// As runtime/observers/probes/hooks.cpp defines them. {0} is a pointer to a Frame.
constexpr Text kHooks = R"(
declare zeroext i1 @hostcore_probe_is_wanted() nounwind
declare void @hostcore_probe_enter({0}, {0}, i64)
declare void @hostcore_probe_variable({0}, i64, i64, i64)
declare i64 @hostcore_probe_load({0}, i64, i64, i64, i64)
declare void @hostcore_probe_store({0}, i64, i64, i64, i64, i64, i64)
declare void @hostcore_probe_copy({0}, i64, i64, i64, i64, i64, i64)
declare i64 @hostcore_probe_compute({0}, i64, i64, i64, i64, i64)
declare void @hostcore_probe_branch({0}, i64, i64)
declare void @hostcore_probe_call({0}, i64)
declare void @hostcore_probe_argument({0}, i64, i64, i64)
declare i64 @hostcore_probe_result({0}, i64, i64)
)";

class VariantWriter {
 public:
  VariantWriter(Text code, const std::vector<std::string>& files)
      : code_(code), module_(code, files), next_node_(module_.first_free_number()) {}

  std::string write() {
    std::vector<const Function*> entries;
    for (const auto& [symbol, function] : module_.functions()) {
      if (!function.is_copied()) continue;
      add_copy(function);
      if (function.is_entry || function.is_pointed_to) add_stand_in(function);
      if (function.is_entry) entries.push_back(&function);
    }
    if (entries.empty()) return std::string(code_);
    for (const auto& [number, line] : module_.attribute_groups()) add_attributes(number, line);
    Confinement confinement(module_);
    for (const Function* entry : entries) {
      if (!confinement.is_confined(*entry)) continue;
      added_ += fmt::format("@\"{}{}\" = weak hidden constant i8 0\n", kConfinedMark,
                            llvm::bare(entry->signature.callee));
    }

    std::ranges::sort(entries, {}, [](const Function* entry) { return entry->body.data(); });
    std::string text;
    const char* done = code_.data();
    for (const Function* entry : entries) {
      text.append(done, entry->body.data()).append(body_with_fork(*entry));
      done = entry->body.data() + entry->body.size();
    }
    text.append(done, code_.data() + code_.size());
    return text + fmt::format(fmt::runtime(kHooks), module_.word_pointer()) + added_;
  }

 private:
  // Each group of the module has two more: for copies of library code, and for the rest.
  std::uint32_t group_for(std::uint32_t original, bool is_optimised) const {
    return module_.first_free_number() + 2 * original + (is_optimised ? 0 : 1);
  }

  // The target's attributes stay, which are quoted. The others may be untrue of a copy.
  void add_attributes(std::uint32_t number, Text line) {
    const std::size_t first = line.find('"');
    const Text target = first != Text::npos ? line.substr(first) : "}";
    added_ += fmt::format("attributes #{} = {{ uwtable {}\n", group_for(number, true), target);
    added_ += fmt::format("attributes #{} = {{ uwtable noinline optnone {}\n",
                          group_for(number, false), target);
  }

  std::uint32_t group_of(const Function& function, bool is_optimised) const {
    const auto& words = function.signature.trailer;
    const auto group = std::ranges::find_if(words, [](Text word) { return word.starts_with('#'); });
    return group_for(group != words.end() ? llvm::number_after(*group, "#") : 0, is_optimised);
  }

  // Returns its number, or 0 if the function has no debug information.
  std::uint32_t add_debug_node(const Function& function) {
    const Text node = module_.node(llvm::number_after(function.header, "!dbg !"));
    if (node.empty()) return 0;
    const std::size_t opening = node.find('(') + 1;
    auto fields = llvm::split_outside(node.substr(opening, node.rfind(')') - opening), ',');
    std::erase_if(fields, [](Text field) {
      return field.starts_with("retainedNodes") || field.starts_with("declaration") ||
             field.starts_with("flags") || field.starts_with("linkageName");
    });
    added_ +=
        fmt::format("!{} = distinct !DISubprogram({})\n", next_node_, fmt::join(fields, ", "));
    return next_node_++;
  }

  void add_copy(const Function& function) {
    const std::uint32_t scope = add_debug_node(function);
    const CopiedBody copy = copy_body(module_, function, scope);
    const llvm::Signature& signature = function.signature;
    Text personality = function.header.substr(
        std::min(function.header.find(" personality "), function.header.size()));
    personality = personality.substr(0, personality.find_first_of("!{"));
    added_ += fmt::format("{}define internal {} {}({}{}{} {}) #{}{} {} {{\n{}}}\n", copy.table,
                          signature.returns, function.copy_symbol(), signature.list,
                          signature.list.empty() ? "" : ", ", module_.word_pointer(), kCallersFrame,
                          group_of(function, function.role != Role::Own), personality,
                          scope != 0 ? fmt::format("!dbg !{}", scope) : "", copy.body);
  }

  void add_stand_in(const Function& function) {
    const llvm::Signature& signature = function.signature;
    const bool returns = signature.return_type != "void";
    const std::string frame =
        fmt::format("[{} x i64]", sizeof(probes::Frame) / sizeof(probes::Mark));
    added_ += fmt::format(
        "define internal {0} {1}({2}) #{3} {{\nentry:\n"
        "  %hostcore.empty = alloca {4}\n"
        "  store {4} zeroinitializer, {5} %hostcore.empty\n"
        "  %hostcore.frame = getelementptr {4}, {5} %hostcore.empty, i64 0, i64 0\n"
        "  {6}call {0} {7}({2}{8}{9} %hostcore.frame)\n  ret {10} {11}\n}}\n",
        signature.returns, function.stand_in_symbol(), signature.list, group_of(function, false),
        frame, module_.word_pointer() == "ptr" ? "ptr" : frame + "*",
        returns ? "%hostcore.result = " : "", function.copy_symbol(),
        signature.list.empty() ? "" : ", ", module_.word_pointer(), signature.return_type,
        returns ? "%hostcore.result" : "");
  }

  // The variables stay in the first block, where the optimiser looks for them. That block ends at
  // the entry's door, so nothing after it names it in a phi.
  static std::string body_with_fork(const Function& entry) {
    const auto statements = llvm::statements_of(entry.body);
    const auto first_work = std::ranges::find_if(statements, [](Text statement) {
      return !llvm::is_label(statement) && !holds(statement, " = alloca ");
    });
    const auto split = static_cast<std::size_t>(first_work->data() - entry.body.data());
    return fmt::format(
        "{}  %hostcore.wanted = call zeroext i1 @hostcore_probe_is_wanted()\n"
        "  br i1 %hostcore.wanted, label %hostcore.probed, label %hostcore.plain\n"
        "hostcore.probed:\n  call void {}({})\n  ret void\nhostcore.plain:\n{}",
        entry.body.substr(0, split), entry.stand_in_symbol(), entry.signature.list,
        entry.body.substr(split));
  }

  const Text code_;
  const Module module_;
  std::uint32_t next_node_;
  std::string added_;
};

}  // namespace

std::string add_probed_variant(std::string_view code, const std::vector<std::string>& files) {
  return VariantWriter(code, files).write();
}

}  // namespace hostcore::tools
