// Runs a convolution, and compares with its definition in double.

#include "common/verify.h"
#include "convolution_kernel.h"

namespace {

using namespace examples;

constexpr int kImages = 3;
constexpr ConvolutionShape kShape{
    .channels = 32, .height = 17, .width = 13, .filters = 48, .size = 3, .stride = 2, .padding = 1};

double by_definition(const half* image, const half* filter, int place) {
  const int across = kShape.places_along(kShape.width);
  double sum = 0;
  for (int plane = 0; plane < kShape.channels / 16; ++plane) {
    for (int tap = 0; tap < kShape.size * kShape.size; ++tap, filter += 16) {
      const int y = place / across * kShape.stride - kShape.padding + tap / kShape.size;
      const int x = place % across * kShape.stride - kShape.padding + tap % kShape.size;
      if (y < 0 || y >= kShape.height || x < 0 || x >= kShape.width) continue;
      const int pixel = ((plane * kShape.height + y) * kShape.width + x) * 16;
      for (int c = 0; c < 16; ++c) sum += double{image[pixel + c]} * filter[c];
    }
  }
  return sum;
}

}  // namespace

int main() {
  auto images = random_values<half>(std::size_t{kImages} * kShape.image_elements(), -1, 1, 1);
  auto weights = random_values<half>(std::size_t{kShape.filters} * kShape.depth(), -1, 1, 2);
  std::vector<double> expected;
  for (std::size_t image = 0; image < kImages; ++image) {
    for (int place = 0; place < kShape.places(); ++place) {
      for (std::size_t filter = 0; filter < kShape.filters; ++filter)
        expected.push_back(by_definition(&images[image * kShape.image_elements()],
                                         &weights[filter * kShape.depth()], place));
    }
  }
  std::vector<float> results(expected.size());
  using hostcore::GmRole;
  const bool ran =
      run("convolution", kImages,
          {buffer("images", images, GmRole::ReadOnly), buffer("weights", weights, GmRole::ReadOnly),
           buffer("results", results, GmRole::Output)},
          convolution, address(images), address(weights), address(results), kShape);
  return ran && matches("convolution", results, expected, {1e-5, 1e-4}) ? 0 : 1;
}
