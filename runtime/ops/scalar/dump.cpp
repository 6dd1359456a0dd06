#include <cstdio>
#include <cstring>

#include "base/raise.h"
#include "hostcore/detail/print.h"
#include "ops/copy/gm_access.h"
#include "ops/scalar/printed.h"

// DumpTensor and ToFile.
namespace hostcore {
namespace {

using detail::Dump;

template <class T>
T load(const std::uint8_t* data, std::uint32_t index) {
  T value;
  std::memcpy(&value, data + std::size_t{index} * sizeof(T), sizeof(T));
  return value;
}

std::string element_text(DType type, const std::uint8_t* data, std::uint32_t index) {
  const auto real = [](double value) { return message("{:.6f}", value); };
  switch (type) {
    case DType::Float16:
      return real(load<Half>(data, index));
    case DType::BFloat16:
      return real(load<BFloat16>(data, index));
    case DType::Float32:
      return real(load<float>(data, index));
    case DType::Float64:
      return real(load<double>(data, index));
    case DType::Int4:
      return std::to_string(static_cast<int>(Int4(data[index / 2] >> (index % 2 * 4))));
    case DType::Int8:
      return std::to_string(load<std::int8_t>(data, index));
    case DType::Int16:
      return std::to_string(load<std::int16_t>(data, index));
    case DType::Int32:
      return std::to_string(load<std::int32_t>(data, index));
    case DType::Int64:
      return std::to_string(load<std::int64_t>(data, index));
    case DType::UInt16:
      return std::to_string(load<std::uint16_t>(data, index));
    case DType::UInt32:
      return std::to_string(load<std::uint32_t>(data, index));
    case DType::UInt64:
      return std::to_string(load<std::uint64_t>(data, index));
    default:
      return std::to_string(data[index]);
  }
}

struct DumpHead {
  bool printed = false;
};

void print_elements(Core& core, const Dump& dump, const std::uint8_t* data, std::uint64_t address,
                    Memory memory) {
  if (!std::exchange(core.attachments.get<DumpHead>().printed, true)) {
    append_printed(
        core, message("DumpHead: {}-{}\n", core.identity.kind == CoreKind::Cube ? "AIC" : "AIV",
                      core.identity.block_index));
  }
  append_printed(
      core, message("DumpTensor: desc={}, addr={:x}, data_type={}, position={}, dump_size={}\n{}",
                    dump.label, address, name_of(dump.type), name_of(memory), dump.elements,
                    dump.rank > 1 ? "[[" : "["));
  const std::uint32_t row = dump.rank > 1 ? dump.shape[dump.rank - 1] : 0;
  for (std::uint32_t i = 0; i < dump.elements && has_room_to_print(core); ++i) {
    if (i != 0) append_printed(core, row != 0 && i % row == 0 ? "],\n [" : ", ");
    append_printed(core, element_text(dump.type, data, i));
  }
  append_printed(core, dump.rank > 1 ? "]]\n" : "]\n");
}

const std::uint8_t* checked_read(Core& core, Local place, std::uint64_t bytes, const char* api,
                                 Site site) {
  LocalMemory::check(place, bytes, place.buffer->memory, {api, "tensor", site}, 1);
  return core.memory.read(place, bytes);
}

}  // namespace

void detail::dump_tensor(const Dump& dump, Local place) {
  Core& core = Core::current(dump.site);
  const Memory memory = place.buffer->memory;
  if (core.identity.kind == CoreKind::Cube && memory == Memory::UB) return;  // it has none
  const std::uint8_t* data =
      checked_read(core, place, bytes_of(dump.type, dump.elements), "DumpTensor", dump.site);
  print_elements(core, dump, data, place.buffer->address + place.offset, memory);
}

void detail::dump_tensor(const Dump& dump, Global place) {
  Core& core = Core::current(dump.site);
  const GmRange& range = core.range_of(place);
  check_gm(range, {place.address, bytes_of(dump.type, dump.elements)}, GmAccess::Read, dump.type,
           "DumpTensor", dump.site);
  // The offset in the buffer, so that two runs print the same.
  const auto address = reinterpret_cast<std::uintptr_t>(place.address);
  print_elements(core, dump, place.address, address - (range.known ? range.begin : 0), Memory::GM);
}

bool detail::save_tensor(Local place, const char* path, Site site) {
  const std::uint8_t* data = checked_read(Core::current(site), place, place.bytes, "ToFile", site);
  std::FILE* file = std::fopen(path, "wb");
  if (file == nullptr) return false;
  const bool written = std::fwrite(data, 1, place.bytes, file) == place.bytes;
  return std::fclose(file) == 0 && written;
}

}  // namespace hostcore
