#include <cstdint>

namespace image {
enum class Channel : std::uint8_t { Red, Green, Blue, Alpha };

struct Pixel { const std::uint8_t *bytes; };

__device__ int read(Pixel p, Channel c) { return p.bytes[static_cast<int>(c)]; }

namespace weights {
constexpr int shift = 8;

__device__ int of(Channel c)
{
    switch (c) {
    case Channel::Red:   return 77;
    case Channel::Green: return 150;
    case Channel::Blue:  return 29;
    default:             return 0;
    }
}
}  // namespace weights
}  // namespace image

namespace {
constexpr int shift = 1;
}

namespace w = image::weights;
using Byte = unsigned char;

__global__ void toGrey(const uint32_t *pixels, Byte *grey, float *alpha)
{
    using image::Channel;
    uint32_t *word = const_cast<uint32_t *>(pixels) + threadIdx.x;
    const image::Pixel p = {reinterpret_cast<const Byte *>(word)};

    int sum = 0;
    for (int c = 0; c < 3; ++c)
        sum += w::of(static_cast<Channel>(c)) * read(p, Channel(c));

    grey[threadIdx.x] = static_cast<Byte>(sum >> w::shift);
    alpha[threadIdx.x] = static_cast<float>(image::read(p, Channel::Alpha) >> ::shift) * 0.25f;
}
