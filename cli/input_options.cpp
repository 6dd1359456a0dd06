#include "cli/input_options.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "cli/operator_options.h"
#include "hostcore/input_error.h"

namespace hostcore::tools {
namespace {

struct Slot {
  std::shared_ptr<InputFile> file;  // null for an absent input
  bool is_raw = false;
  TensorHint hint;
};

std::vector<Slot> open_slots(const Operator& op, const Arguments& arguments) {
  const Signature signature = op.signature();
  const std::vector<std::string>& paths = arguments.all("--in");
  const auto wrong_count = [&] {
    return InputError(fmt::format("{} takes --in for each of its inputs ({}), but got {}",
                                  op.name(), fmt::join(signature.inputs, ", "), paths.size()));
  };
  if (paths.size() > signature.inputs.size() && !signature.is_variadic) throw wrong_count();
  std::vector<Slot> slots(signature.is_variadic ? paths.size() : signature.inputs.size());
  for (std::size_t i = 0; i < slots.size(); ++i) {
    const bool is_optional =
        i < signature.input_is_optional.size() && signature.input_is_optional[i];
    if (i < paths.size() && paths[i] != "none") {
      slots[i].file = std::make_shared<InputFile>(paths[i]);
      slots[i].is_raw = format_of(*slots[i].file) == FileFormat::Raw;
      slots[i].hint.ignore_trailing = arguments.has("--ignore-trailing");
    } else if (!is_optional && !signature.is_variadic) {
      if (i >= paths.size()) throw wrong_count();
      throw InputError(
          fmt::format("{}'s input {} is not optional", op.name(), signature.inputs[i]));
    }
  }
  return slots;
}

// The slots that an option's several values belong to: every input, every file, or every raw file.
std::vector<Slot*> slots_for(std::vector<Slot>& slots, const std::string& option,
                             std::size_t values) {
  std::vector<Slot*> inputs, files, raw_files;
  for (Slot& slot : slots) {
    inputs.push_back(&slot);
    if (slot.file != nullptr) files.push_back(&slot);
    if (slot.is_raw) raw_files.push_back(&slot);
  }
  for (const auto* group : {&inputs, &files, &raw_files}) {
    if (group->size() == values) return *group;
  }
  throw InputError(fmt::format("{} is given {} times for {} files; give it once, or once for each",
                               option, values, files.size()));
}

// Every input's dtype, when the first one's is known or there is only one choice.
std::vector<DType> types_following(const Signature& signature, std::optional<DType> first) {
  if (!first)
    return signature.input_types.size() == 1 ? signature.input_types[0] : std::vector<DType>();
  for (const std::vector<DType>& row : signature.input_types) {
    if (!row.empty() && row[0] == *first) return row;
  }
  return std::vector<DType>(signature.inputs.size(), *first);
}

void assign_types(const Operator& op, const std::vector<std::string>& texts,
                  std::vector<Slot>& slots) {
  if (texts.size() > 1) {
    const std::vector<Slot*> owners = slots_for(slots, "--dtype", texts.size());
    for (std::size_t i = 0; i < texts.size(); ++i) owners[i]->hint.type = parse_dtype(texts[i]);
    return;
  }
  std::optional<DType> first = texts.empty() ? std::nullopt : std::optional(parse_dtype(texts[0]));
  const bool has_raw = std::ranges::any_of(slots, &Slot::is_raw);
  const bool starts_with_npy = !slots.empty() && slots[0].file != nullptr && !slots[0].is_raw;
  if (first && starts_with_npy && has_raw) {
    for (Slot& slot : slots) slot.hint.type = first;
    return;
  }
  if (!first && starts_with_npy && has_raw)
    first = TensorReader(slots[0].file, slots[0].hint).spec().type;
  const std::vector<DType> row = types_following(op.signature(), first);
  for (std::size_t i = 0; i < slots.size() && !row.empty(); ++i) {
    const DType type = row[std::min(i, row.size() - 1)];
    if (slots[i].is_raw || (!texts.empty() && type == first)) slots[i].hint.type = type;
  }
}

void assign_shapes(const Operator& op, const std::vector<std::string>& texts,
                   std::vector<Slot>& slots) {
  if (texts.empty()) return;
  const auto files =
      std::ranges::count_if(slots, [](const Slot& slot) { return slot.file != nullptr; });
  const bool one_raw_among_others =
      files > 1 && std::ranges::count(slots, true, &Slot::is_raw) == 1;
  if (texts.size() > 1 || one_raw_among_others) {
    const std::vector<Slot*> owners = slots_for(slots, "--shape", texts.size());
    for (std::size_t i = 0; i < texts.size(); ++i) owners[i]->hint.shape = parse_shape(texts[i]);
    return;
  }
  const Shape shape = parse_shape(texts[0]);
  const Problem problem = op.problem_for({&shape, 1}, {});
  for (std::size_t i = 0; i < slots.size(); ++i) {
    if (i < problem.inputs.size() && problem.inputs[i]) {
      slots[i].hint.shape = problem.inputs[i]->shape;
    } else if (op.signature().is_variadic) {
      slots[i].hint.shape = shape;
    }
  }
}

}  // namespace

std::vector<Option> input_options() {
  return {
      {"--in", Option::Repeated, "FILE",
       "Each input, .npy or raw; 'none' leaves out an optional one. run also takes a case folder"},
      {"--ignore-trailing", Option::Flag, "", "Accept files that are longer than their tensors"}};
}

InputFiles read_inputs(const Operator& op, const Arguments& arguments) {
  std::vector<Slot> slots = open_slots(op, arguments);
  assign_types(op, arguments.all("--dtype"), slots);
  assign_shapes(op, arguments.all("--shape"), slots);
  // Given once beside raw files, the options are about those.
  const bool describes_all =
      std::ranges::none_of(slots, &Slot::is_raw) ||
      std::min(arguments.all("--dtype").size(), arguments.all("--shape").size()) > 1;
  std::vector<std::optional<TensorReader>> readers(slots.size());
  for (std::size_t i = 0; i < slots.size(); ++i) {
    Slot& slot = slots[i];
    if (slot.file == nullptr) continue;
    if (slot.is_raw && !slot.hint.shape && op.needs_shapes()) {
      throw InputError(
          fmt::format("{} is a raw file, so it needs --dtype and --shape", slot.file->path()));
    }
    slot.hint.binds_npy = describes_all;
    readers[i].emplace(slot.file, slot.hint);
  }
  InputFiles inputs{.format =
                        !slots.empty() && slots[0].is_raw ? FileFormat::Raw : FileFormat::Npy};
  read_problem_extras(inputs.problem, arguments);
  for (std::size_t i = 0; i < slots.size(); ++i) {
    if (readers[i]) note_padding(slots[i].file->path(), *readers[i]);
    inputs.problem.inputs.push_back(readers[i] ? std::optional(readers[i]->spec()) : std::nullopt);
    inputs.problem.values.push_back(readers[i] ? readers[i]->load() : Tensor{});
  }
  return inputs;
}

void note_padding(const std::string& path, const TensorReader& reader) {
  if (reader.ignored_bytes() == 0) return;
  fmt::print(stderr, "hostcore: note: the last {} bytes of {} are taken as padding\n",
             reader.ignored_bytes(), path);
}

void refuse_report_over_tensor(const Arguments& arguments, const char* option,
                               std::initializer_list<const char*> tensors) {
  const auto report = arguments.text(option);
  std::error_code absent;
  if (!report || !std::filesystem::is_regular_file(*report, absent)) return;
  for (const char* name : tensors) {
    for (const std::string& path : arguments.all(name)) {
      if (std::filesystem::equivalent(*report, path, absent))
        throw InputError(
            fmt::format("{} would overwrite {}, which is also {}", option, path, name));
    }
  }
}

}  // namespace hostcore::tools
