#pragma once

#include <cstdint>

#include "kernel_tiling/cube_tiling.h"

// The published benchmarks as Ascend C kernels, rebuilt from their descriptions.
namespace hostcore::tools::calibration {

// A row-major array, cut into tiles.
struct Tiles {
  std::uint32_t rows;
  std::uint32_t columns;
  std::uint32_t tile_rows;
  std::uint32_t tile_columns;
};

enum class RowFold : std::uint8_t { Sum, Mean, Product, Max };

// z = x + y in half, split evenly, with one buffer for each queue.
void add_halves(std::uint8_t* x, std::uint8_t* y, std::uint8_t* z, std::uint32_t elements,
                std::uint32_t tile);

// Folds each column of floats. A block owns one tile's columns.
void fold_columns(std::uint8_t* x, std::uint8_t* y, Tiles tiles, RowFold fold);

// Folds each row of floats, by Sum, Mean or Max. The rows are split evenly. Tiles are combined
// element by element and reduced at the end, unless `reduces_each_tile`.
void fold_rows(std::uint8_t* x, std::uint8_t* y, Tiles tiles, RowFold fold, bool reduces_each_tile);

// z = x - y in half, where y is a column. The rows are split evenly.
void subtract_column(std::uint8_t* x, std::uint8_t* y, std::uint8_t* z, Tiles tiles);

// On cube cores alone, with the Norm or the MDL template, or called from vector cores with Norm.
enum class MatmulForm : std::uint8_t { CubeNorm, CubeMdl, Mix };

// C = A x B from half to float, by the Matmul API.
void multiply(std::uint8_t* a, std::uint8_t* b, std::uint8_t* c, const TCubeTiling* tiling,
              MatmulForm form);

}  // namespace hostcore::tools::calibration
