#include "tensors/tensor_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "hostcore/blocks.h"
#include "hostcore/input_error.h"
#include "tensors/element.h"
#include "tensors/npy.h"

namespace hostcore::tools {
namespace {

std::string extension_of(const std::string& path) {
  return lower_case(path.substr(std::min(path.size(), path.find_last_of("./"))));
}

bool is_foreign(std::string_view extension) {
  constexpr std::string_view kForeign[] = {".npz",         ".pt",  ".pth",  ".pkl",  ".pickle",
                                           ".safetensors", ".txt", ".csv",  ".tsv",  ".json",
                                           ".gz",          ".zip", ".h5",   ".hdf5", ".onnx",
                                           ".mat",         ".xls", ".xlsx", ".pb",   ".parquet"};
  return std::ranges::count(kForeign, extension) != 0;
}

[[noreturn]] void refuse(const InputFile& file, std::string_view cause) {
  throw InputError(fmt::format("{} {}", file.path(), cause));
}

// NumPy has no bfloat16 or int4, so users save their bits under another dtype.
bool can_stand_for(const NpyHeader& header, DType wanted) {
  const DType held = header.spec.type;
  if (header.is_anonymous) return bytes_of(held) == bytes_of(wanted);
  return wanted == DType::BFloat16 && (held == DType::UInt16 || held == DType::Int16);
}

template <class Word>
void swap_each(std::uint8_t* data, std::uint64_t count) {
  for (std::uint8_t* at = data; at != data + count * sizeof(Word); at += sizeof(Word)) {
    Word word;
    std::memcpy(&word, at, sizeof word);
    word = static_cast<Word>(__builtin_bswap64(word) >> (64 - 8 * sizeof word));
    std::memcpy(at, &word, sizeof word);
  }
}

}  // namespace

FileFormat format_of(const InputFile& file) {
  const std::string start = file.head(kNpyMagic.size());
  if (start == kNpyMagic) return FileFormat::Npy;
  const std::string extension = extension_of(file.path());
  if (extension == ".npy") {
    if (start.empty()) refuse(file, "is empty");
    if (kNpyMagic.starts_with(start)) refuse(file, "is truncated: it ends inside its header");
    if (start.starts_with("PK"))
      refuse(file,
             "is a zip archive, as savez and torch.save write; save one array with numpy.save");
    refuse(file,
           "is not a .npy file; if it is raw data, name it .bin and give --dtype and --shape");
  }
  if (is_foreign(extension))
    refuse(file, fmt::format("is a {} file; save the array with numpy.save or tofile", extension));
  return FileFormat::Raw;
}

TensorReader::TensorReader(std::shared_ptr<InputFile> file, const TensorHint& hint)
    : file_(std::move(file)) {
  if (format_of(*file_) == FileFormat::Npy) {
    open_npy(hint);
  } else {
    open_raw(hint);
  }
}

void TensorReader::open_npy(const TensorHint& hint) {
  const std::string start = file_->head(kMostNpyHeaderBytes);
  NpyHeader header;
  try {
    header = parse_npy_header(start);
  } catch (const InputError& error) {
    refuse(*file_, error.what());
  }
  spec_ = header.spec;
  if (hint.type && can_stand_for(header, *hint.type) &&
      (hint.binds_npy || spec_.type == DType::Opaque || *hint.type == DType::BFloat16)) {
    spec_.type = *hint.type;
  }
  if (spec_.type == DType::Opaque)
    refuse(
        *file_,
        "holds one-byte elements of an unnamed dtype; give --dtype int4, or uint8 for their bits");
  const TensorSpec wanted{hint.type.value_or(spec_.type), hint.shape.value_or(spec_.shape)};
  if (hint.binds_npy && wanted != spec_) {
    refuse(*file_, fmt::format("holds {}, but --dtype and --shape ask for {}", to_string(spec_),
                               to_string(wanted)));
  }

  const std::uint64_t needed = spec_.elements() * bytes_of(spec_.type);
  const std::uint64_t held = file_->size() - header.bytes;
  if (held < needed || (held > needed && !hint.ignore_trailing)) {
    refuse(*file_, fmt::format("{}: its header says {}, which takes {} bytes, but {} follow",
                               held < needed ? "is truncated" : "is too long", to_string(spec_),
                               needed, held));
  }
  data_offset_ = header.bytes;
  ignored_bytes_ = held - needed;
  is_big_endian_ = header.is_big_endian;

  const std::size_t axes = spec_.shape.size();
  if ((header.is_fortran_order && axes > 1) || spec_.type == DType::Int4) {
    mapped_ = file_->map() + data_offset_;
    strides_.resize(axes);
    std::uint64_t stride = 1;
    for (std::size_t i = 0; i < axes; ++i) {
      const std::size_t axis = header.is_fortran_order ? i : axes - 1 - i;
      strides_[axis] = stride;
      stride *= static_cast<std::uint64_t>(spec_.shape[axis]);
    }
  }
}

void TensorReader::open_raw(const TensorHint& hint) {
  const std::uint64_t held = file_->size();
  if (!hint.type) refuse(*file_, "is a raw file, so it needs --dtype");
  if (!hint.shape && held % bytes_of(*hint.type) != 0) {
    refuse(*file_, fmt::format("has {} bytes, which is not a whole number of {} elements", held,
                               name_of(*hint.type)));
  }
  spec_ = {*hint.type,
           hint.shape.value_or(Shape{static_cast<std::int64_t>(held * 8 / bits_of(*hint.type))})};
  const std::uint64_t needed = spec_.bytes();
  const bool fits = held == needed || held == round_up(needed, kBlockBytes);
  if (held < needed || !(fits || hint.ignore_trailing)) {
    refuse(*file_,
           fmt::format("is too {}: it has {} bytes, but {} takes {}; check --dtype and --shape{}",
                       held < needed ? "short" : "long", held, to_string(spec_), needed,
                       held < needed ? "" : ", or give --ignore-trailing"));
  }
  ignored_bytes_ = held - needed;
}

void TensorReader::gather(std::uint64_t first, std::uint64_t count, std::uint8_t* into) const {
  const DType stored = spec_.type == DType::Int4 ? DType::UInt8 : spec_.type;
  std::vector<std::uint64_t> position = position_of(spec_.shape, first);
  std::uint64_t at = 0;
  for (std::size_t axis = 0; axis < position.size(); ++axis) at += position[axis] * strides_[axis];
  for (std::uint64_t i = 0; i < count; ++i) {
    store_bits(spec_.type, into, i, load_bits(stored, mapped_, at));
    for (std::size_t axis = position.size(); axis-- > 0;) {
      at += strides_[axis];
      if (++position[axis] < static_cast<std::uint64_t>(spec_.shape[axis])) break;
      at -= std::exchange(position[axis], 0) * strides_[axis];
    }
  }
}

void TensorReader::read_into(std::uint64_t first, std::uint64_t count, std::uint8_t* into) const {
  if (count == 0) return;
  if (mapped_ != nullptr) {
    gather(first, count, into);
  } else {
    file_->read(data_offset_ + bytes_of(spec_.type, first), bytes_of(spec_.type, count), into);
  }
  if (!is_big_endian_) return;
  if (bits_of(spec_.type) == 16) swap_each<std::uint16_t>(into, count);
  if (bits_of(spec_.type) == 32) swap_each<std::uint32_t>(into, count);
  if (bits_of(spec_.type) == 64) swap_each<std::uint64_t>(into, count);
}

const std::uint8_t* TensorReader::read(std::uint64_t first, std::uint64_t count,
                                       std::vector<std::uint8_t>& buffer) const {
  if (file_ == nullptr) return tensor_.data + bytes_of(spec_.type, first);
  buffer.resize(bytes_of(spec_.type, count));
  read_into(first, count, buffer.data());
  return buffer.data();
}

Tensor TensorReader::load() const {
  if (file_ == nullptr) return tensor_;
  Tensor tensor = allocate_tensor(spec_);
  read_into(0, spec_.elements(), tensor.data);
  return tensor;
}

Tensor read_tensor(const std::string& path, const TensorHint& hint) {
  return TensorReader(std::make_shared<InputFile>(path), hint).load();
}

std::optional<FileFormat> format_named_by(const std::string& path) {
  const std::string extension = extension_of(path);
  if (extension == ".npy") return FileFormat::Npy;
  if (extension == ".bin" || extension == ".raw" || extension == ".dat") return FileFormat::Raw;
  return std::nullopt;
}

FileFormat format_for_path(const std::string& path, FileFormat otherwise) {
  if (const std::string extension = extension_of(path); is_foreign(extension)) {
    throw InputError(fmt::format(
        "cannot write {}: hostcore writes no {} files; name it .npy, or .bin for raw data", path,
        extension));
  }
  return format_named_by(path).value_or(otherwise);
}

void write_tensor(OutputFile& file, const Tensor& tensor, FileFormat format) {
  if (format == FileFormat::Npy) file.write(format_npy_header(tensor.spec));
  if (format == FileFormat::Raw || tensor.spec.type != DType::Int4) {
    file.write(tensor.data, tensor.spec.bytes());
    return;
  }
  std::string unpacked(tensor.spec.elements(), '\0');
  for (std::size_t i = 0; i < unpacked.size(); ++i)
    unpacked[i] = static_cast<char>(load_bits(DType::Int4, tensor.data, i));
  file.write(unpacked);
}

}  // namespace hostcore::tools
