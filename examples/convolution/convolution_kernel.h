#pragma once

// A 2D convolution on the cube unit, an image to a core. LoadData unfolds the image on its way from
// L1, so that each row of the left matrix is one place of the filter.
//   image    [C / 16, H, W, 16]
//   weights  [filters, C / 16, size, size, 16]
//   result   [places, filters]

#include "common/gm_tensor.h"
#include "kernel_operator.h"

namespace examples {

using namespace AscendC;

// Channels and filters are multiples of 16. The image must fit L1, and the weights L0B.
struct ConvolutionShape {
  uint16_t channels;
  uint16_t height;
  uint16_t width;
  uint16_t filters;
  uint8_t size;
  uint8_t stride;
  uint8_t padding;

  constexpr int places_along(int length) const {
    return (length + 2 * padding - size) / stride + 1;
  }
  constexpr int places() const { return places_along(height) * places_along(width); }
  constexpr int depth() const { return channels * size * size; }
  constexpr int image_elements() const { return channels * height * width; }
};

// Fills a tensor from the queue, and returns it once the next pipe may read it.
template <class T, class Queue, class Fill>
__aicore__ inline LocalTensor<T> fill_and_pass(Queue& queue, Fill fill) {
  const LocalTensor<T> tensor = queue.template AllocTensor<T>();
  fill(tensor);
  queue.EnQue(tensor);
  return queue.template DeQue<T>();
}

inline __global__ __aicore__ void convolution(GM_ADDR images, GM_ADDR weights, GM_ADDR results,
                                              ConvolutionShape shape) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);
  constexpr int kPlacesAtOnce = 32;
  const auto depth = static_cast<uint16_t>(shape.depth());
  const uint32_t weight_elements = depth * shape.filters;
  TPipe pipe;
  TQue<TPosition::A1, 1> a1;
  TQue<TPosition::B1, 1> b1;
  TQue<TPosition::A2, 1> a2;
  TQue<TPosition::B2, 1> b2;
  TQue<TPosition::CO1, 1> co1;
  pipe.InitBuffer(a1, 1, shape.image_elements() * sizeof(half));
  pipe.InitBuffer(b1, 1, weight_elements * sizeof(half));
  pipe.InitBuffer(a2, 2, kPlacesAtOnce * depth * sizeof(half));
  pipe.InitBuffer(b2, 1, weight_elements * sizeof(half));
  pipe.InitBuffer(co1, 2, kPlacesAtOnce * shape.filters * sizeof(float));

  const LocalTensor<half> image = fill_and_pass<half>(a1, [&](const LocalTensor<half>& to) {
    DataCopy(to, tensor_at<half>(images)[GetBlockIdx() * shape.image_elements()],
             shape.image_elements());
  });
  // With a filter in each row, NZ is already the order that L0B needs.
  const LocalTensor<half> filters_nz = fill_and_pass<half>(b1, [&](const LocalTensor<half>& to) {
    DataCopy(to, tensor_at<half>(weights),
             Nd2NzParams(1, shape.filters, depth, 0, depth, shape.filters, 1, 0));
  });
  const LocalTensor<half> filters = fill_and_pass<half>(b2, [&](const LocalTensor<half>& to) {
    LoadData(to, filters_nz, LoadData2DParams(0, weight_elements / 256, 1, 0, 0, false, 0));
  });

  LoadData3DParamsV2<half> window;
  for (uint8_t& side : window.padList) side = shape.padding;
  window.l1H = shape.height;
  window.l1W = shape.width;
  window.channelSize = shape.channels;
  window.kExtension = depth;
  window.strideH = window.strideW = shape.stride;
  window.filterH = window.filterW = shape.size;
  const GlobalTensor<float> result =
      tensor_at<float>(results)[GetBlockIdx() * shape.places() * shape.filters];
  for (int first = 0; first < shape.places(); first += kPlacesAtOnce) {
    const auto rows = static_cast<uint16_t>(min(kPlacesAtOnce, shape.places() - first));
    // Whole fractals, as Mmad would take a single row for a plain vector.
    window.mExtension = AlignUp(rows, 16);
    window.mStartPt = first;
    const LocalTensor<half> unfolded =
        fill_and_pass<half>(a2, [&](const LocalTensor<half>& to) { LoadData(to, image, window); });
    const LocalTensor<float> sums = fill_and_pass<float>(co1, [&](const LocalTensor<float>& to) {
      Mmad(to, unfolded, filters,
           MmadParams(window.mExtension, shape.filters, depth, 0, false, true));
    });
    a2.FreeTensor(unfolded);
    Fixpipe(result[first * shape.filters], sums,
            FixpipeParamsV220(shape.filters, rows, window.mExtension, shape.filters, false));
    co1.FreeTensor(sums);
  }
  a1.FreeTensor(image);
  b1.FreeTensor(filters_nz);
  b2.FreeTensor(filters);
}

}  // namespace examples
