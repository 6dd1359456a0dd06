#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <nlohmann/json.hpp>

#include "base/environment.h"
#include "base/message.h"
#include "hostcore/input_error.h"
#include "hostcore/tuning.h"
#include "observers/timing/chip_timing.h"

// The files that `tune --save` and `calibrate --save` write.
namespace hostcore {
namespace {

using nlohmann::json;

constexpr int kVersion = 1;

constexpr std::pair<const char*, std::optional<std::uint32_t> TilingChoice::*> kSizes[] = {
    {"cores", &TilingChoice::cores},
    {"ub", &TilingChoice::ub_bytes},
    {"tile", &TilingChoice::tile_elements},
    {"buffers", &TilingChoice::buffers},
    {"scratch", &TilingChoice::scratch_bytes}};

std::string read_text(const std::string& path) {
  constexpr std::size_t kMostBytes = 1 << 20;
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "r"),
                                                             std::fclose);
  if (file == nullptr) throw InputError(std::strerror(errno));
  std::string text(kMostBytes + 1, '\0');
  text.resize(std::fread(text.data(), 1, text.size(), file.get()));
  if (std::ferror(file.get()) != 0) throw InputError(std::strerror(errno));
  if (text.size() > kMostBytes) throw InputError("such a file has at most 1 MiB");
  return text;
}

std::uint64_t whole_number(const json& value, const char* name, std::uint64_t most) {
  if (!value.is_number_unsigned() || value.get<std::uint64_t>() > most) {
    throw InputError(message("{} must be a whole number from 0 to {}", name, most));
  }
  return value.get<std::uint64_t>();
}

// `object` is the member that tells the kind of file.
void check_kind(const json& file, const char* object, const char* command) {
  if (!file.contains("version") || !file.contains(object) || !file[object].is_object()) {
    throw InputError(message("it is not a file from hostcore {} --save", command));
  }
  if (const auto version = whole_number(file["version"], "version", UINT32_MAX);
      version != kVersion) {
    throw InputError(message("it has version {}, and this hostcore reads {}", version, kVersion));
  }
}

Calibration parse_calibration(const json& file) {
  check_kind(file, "factors", "calibrate");
  Calibration calibration{file.at("chip"), file["factors"]};
  if (!calibration.chip.empty()) calibration.chip = find_chip(calibration.chip).name;
  for (const auto& [name, factor] : calibration.factors) {
    if (std::ranges::count(timing_constants(), name) == 0) {
      throw InputError(message("the model has no constant {}", name));
    }
    if (factor < 0.01 || factor > 100) {
      throw InputError(message("the factor of {} must be 0.01 to 100", name));
    }
  }
  return calibration;
}

Tuning parse_tuning(const json& file) {
  check_kind(file, "choice", "tune");
  Tuning tuning{file.at("operator"), file.at("for"), file.at("inputs")};
  tuning.choice.chip = &find_chip(file.at("chip").get<std::string>());
  const json& choice = file["choice"];
  for (const auto& [name, member] : kSizes) {
    if (choice.contains(name)) tuning.choice.*member = whole_number(choice[name], name, UINT32_MAX);
  }
  if (choice.contains("tail")) tuning.choice.tail = parse_tail(choice["tail"].get<std::string>());
  if (choice.contains("tilingKey")) {
    tuning.tiling_key = whole_number(choice["tilingKey"], "tilingKey", UINT64_MAX);
  }
  if (choice.contains("macros")) choice["macros"].get_to(tuning.macros);
  const json fields = choice.value("fields", json::object());
  for (const auto& field : fields.items()) {
    if (field.value().is_number_integer()) {
      tuning.fields[field.key()] = field.value();
    } else if (field.value().is_number_float()) {
      tuning.real_fields[field.key()] = field.value();
    } else {
      throw InputError(message("the field {} must be a number", field.key()));
    }
  }
  return tuning;
}

template <class Result>
Result load(const std::string& path, const char* what, Result (*parse)(const json&)) {
  const auto refuse_deep = [](int depth, json::parse_event_t, json&) {
    if (depth > 8) throw InputError("it is nested too deeply");
    return true;
  };
  try {
    return parse(json::parse(read_text(path), refuse_deep));
  } catch (const InputError& error) {
    throw InputError(message("cannot load the {} {}: {}", what, path, error.what()));
  } catch (const json::exception& error) {
    const std::string_view text = error.what();  // "[json.exception.kind] cause"
    throw InputError(
        message("cannot load the {} {}: {}", what, path, text.substr(text.find(' ') + 1)));
  }
}

}  // namespace

Tuning load_tuning(const std::string& path) { return load(path, "tuning", parse_tuning); }

Calibration load_calibration(const std::string& path) {
  return load(path, "calibration", parse_calibration);
}

const Calibration* timing::calibration_from_environment() {
  static const Calibration* const calibration = [] {
    const std::string path = environment("HOSTCORE_CALIBRATION");
    return path.empty() ? nullptr : new Calibration(load_calibration(path));
  }();
  return calibration;
}

std::string to_json(const Calibration& calibration) {
  const json file = {
      {"version", kVersion}, {"chip", calibration.chip}, {"factors", calibration.factors}};
  return file.dump(2) + "\n";
}

std::string to_json(const Tuning& tuning) {
  json choice = json::object();
  for (const auto& [name, member] : kSizes) {
    if (const auto value = tuning.choice.*member) choice[name] = *value;
  }
  if (tuning.choice.tail) choice["tail"] = name_of(*tuning.choice.tail);
  if (tuning.tiling_key) choice["tilingKey"] = *tuning.tiling_key;
  if (!tuning.fields.empty()) choice["fields"] = tuning.fields;
  for (const auto& [name, value] : tuning.real_fields) choice["fields"][name] = value;
  if (!tuning.macros.empty()) choice["macros"] = tuning.macros;
  const Chip& chip = tuning.choice.chip != nullptr ? *tuning.choice.chip : default_chip();
  const json file = {{"version", kVersion},     {"operator", tuning.op}, {"for", tuning.tuned_for},
                     {"inputs", tuning.inputs}, {"chip", chip.name},     {"choice", choice}};
  return file.dump(2, ' ', false, json::error_handler_t::replace) + "\n";
}

}  // namespace hostcore
