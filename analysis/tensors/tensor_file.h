#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tensors/input_file.h"
#include "tensors/tensor.h"
#include "text/output_file.h"

// Tensors in .npy files, and in raw ones: no header, C order, little-endian. Everything here throws
// InputError with the file's name and the cause.
namespace hostcore::tools {

enum class FileFormat : std::uint8_t { Npy, Raw };

// By content. Refuses what is known to be neither, such as .npz, .pt or text.
FileFormat format_of(const InputFile& file);

// What the user said that a file holds.
struct TensorHint {
  // A raw file needs it. It also names a .npy file's anonymous dtype, or says that the file's
  // 16-bit integers are the bits of bfloat16.
  std::optional<DType> type;
  std::optional<Shape> shape;    // without it a raw file is one-dimensional
  bool binds_npy = true;         // a .npy file that holds something else is refused
  bool ignore_trailing = false;  // any amount may follow the data, not only block padding
};

// A tensor in a file or in memory, read piece by piece in C order and the host's byte order.
// Opening one checks the file's size and reads only its header. Thread-safe.
class TensorReader {
 public:
  TensorReader(std::shared_ptr<InputFile> file, const TensorHint& hint);
  TensorReader(Tensor tensor) : spec_(tensor.spec), tensor_(std::move(tensor)) {}

  const TensorSpec& spec() const { return spec_; }
  std::uint64_t ignored_bytes() const { return ignored_bytes_; }

  // The elements from `first`, which for Int4 must be even. They may be put in `buffer`.
  const std::uint8_t* read(std::uint64_t first, std::uint64_t count,
                           std::vector<std::uint8_t>& buffer) const;
  Tensor load() const;

 private:
  void open_npy(const TensorHint& hint);
  void open_raw(const TensorHint& hint);
  void read_into(std::uint64_t first, std::uint64_t count, std::uint8_t* into) const;
  void gather(std::uint64_t first, std::uint64_t count, std::uint8_t* into) const;

  TensorSpec spec_;
  Tensor tensor_;
  std::shared_ptr<InputFile> file_;
  std::uint64_t data_offset_ = 0;
  std::uint64_t ignored_bytes_ = 0;
  bool is_big_endian_ = false;
  // For files that are not read in order: the data, and each axis's stride in elements.
  const std::uint8_t* mapped_ = nullptr;
  std::vector<std::uint64_t> strides_;
};

Tensor read_tensor(const std::string& path, const TensorHint& hint = {});

// .npy gives Npy; .bin, .raw and .dat give Raw.
std::optional<FileFormat> format_named_by(const std::string& path);
// The same for a file to write. Refuses the name of another format, such as .csv or .pt.
FileFormat format_for_path(const std::string& path, FileFormat otherwise);

// The caller commits the file.
void write_tensor(OutputFile& file, const Tensor& tensor, FileFormat format);

}  // namespace hostcore::tools
