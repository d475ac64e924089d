#include "corpus.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <numbers>
#include <tuple>
#include <vector>

namespace {

constexpr float full_turn = 2.0f * std::numbers::pi_v<float>;

struct Pixel {
    std::uint8_t red, green, blue, alpha;
    auto fields() const { return std::tuple(red, green, blue, alpha); }
};

struct Colour {
    float red, green, blue;
    auto fields() const { return std::tuple(red, green, blue); }
};

struct StereoFrame {
    float left, right;
    auto fields() const { return std::tuple(left, right); }
};

struct Compressor {
    float threshold_db = -18.0f;
    float ratio = 4.0f;
    float knee_db = 6.0f;

    float operator()(float sample) const {
        const float level_db = 20.0f * std::log10(std::max(std::abs(sample), 1e-6f));
        const float overshoot = level_db - threshold_db;
        const float slope = 1.0f / ratio - 1.0f;
        float gain_db = 0.0f;
        if (overshoot >= knee_db / 2) {
            gain_db = slope * overshoot;
        } else if (overshoot > -knee_db / 2) {
            const float into_knee = overshoot + knee_db / 2;
            gain_db = slope * into_knee * into_knee / (2 * knee_db);
        }
        return sample * std::pow(10.0f, gain_db / 20.0f);
    }
};

struct Envelope {
    float attack, decay, sustain, note_off, release;

    float level_at(float time) const {
        if (time < attack) {
            return time / attack;
        }
        if (time < attack + decay) {
            return std::lerp(1.0f, sustain, (time - attack) / decay);
        }
        if (time < note_off) {
            return sustain;
        }
        return sustain * std::exp((note_off - time) / release);
    }
};

float srgb_to_linear(float encoded) {
    return encoded <= 0.04045f ? encoded / 12.92f : std::pow((encoded + 0.055f) / 1.055f, 2.4f);
}

std::uint8_t saturated_byte(int value) { return static_cast<std::uint8_t>(std::clamp(value, 0, 255)); }

double lab_curve(double ratio) { return ratio > 0.008856 ? std::cbrt(ratio) : 7.787 * ratio + 16.0 / 116.0; }

std::array<float, 3> to_hsv(const Colour& colour) {
    const auto [darkest, brightest] = std::minmax({colour.red, colour.green, colour.blue});
    const float chroma = brightest - darkest;
    if (chroma == 0.0f) {
        return {0.0f, 0.0f, brightest};
    }
    float sector = 0.0f;
    if (brightest == colour.red) {
        sector = std::fmod((colour.green - colour.blue) / chroma + 6.0f, 6.0f);
    } else if (brightest == colour.green) {
        sector = (colour.blue - colour.red) / chroma + 2.0f;
    } else {
        sector = (colour.red - colour.green) / chroma + 4.0f;
    }
    return {60.0f * sector, chroma / brightest, brightest};
}

std::vector<Pixel> random_pixels() {
    return corpus::made_by([](auto&& draw) {
        const auto channel = [&draw] { return static_cast<std::uint8_t>(draw(0, 255)); };
        return Pixel{channel(), channel(), channel(), channel()};
    });
}

std::vector<Colour> random_colours(float peak) {
    return corpus::made_by(
        [peak](auto&& draw) { return Colour{draw(0.0f, peak), draw(0.0f, peak), draw(0.0f, peak)}; });
}

} // namespace

void corpus::signals(Corpus& corpus) {
    corpus.check("16-bit PCM to float", between<std::int16_t>(-32768, 32767),
                 [](std::int16_t sample) { return static_cast<float>(sample) / 32768.0f; });

    corpus.check("float to 16-bit PCM", between(-1.2f, 1.2f), [](float sample) {
        return static_cast<std::int16_t>(std::lrint(std::clamp(sample, -1.0f, 1.0f) * 32767.0f));
    });

    corpus.check("decibels to gain", between(-60.0f, 12.0f), [](float db) { return std::pow(10.0f, db / 20.0f); });

    const float drive = 3.0f;
    const float wet = 0.7f;
    corpus.check("overdrive with dry mix", between(-1.0f, 1.0f), [drive, wet](float sample) {
        return (1.0f - wet) * sample + wet * std::tanh(drive * sample) / std::tanh(drive);
    });

    corpus.check("soft-knee compressor", between(-1.0f, 1.0f), Compressor{});

    corpus.check("saturating mix", between<std::int16_t>(-32768, 32767), between<std::int16_t>(-32768, 32767),
                 [](std::int16_t first, std::int16_t second) {
                     using Limits = std::numeric_limits<std::int16_t>;
                     return static_cast<std::int16_t>(std::clamp<int>(first + second, Limits::min(), Limits::max()));
                 });

    corpus.check("equal-power pan", between(-1.0f, 1.0f), between(0.0f, 1.0f), [](float sample, float position) {
        const float angle = position * full_turn / 4;
        return StereoFrame{sample * std::cos(angle), sample * std::sin(angle)};
    });

    const auto frames = made_by([](auto&& draw) { return StereoFrame{draw(-1.0f, 1.0f), draw(-1.0f, 1.0f)}; });
    const float stereo_width = 1.4f;
    corpus.check("stereo widening", frames, [stereo_width](StereoFrame frame) {
        const float middle = 0.5f * (frame.left + frame.right);
        const float side = 0.5f * (frame.left - frame.right) * stereo_width;
        return StereoFrame{middle + side, middle - side};
    });

    corpus.check("MIDI note to hertz", between(0, 127), [](int note) { return 440.0 * std::exp2((note - 69) / 12.0); });

    const int window_length = 1024;
    corpus.check("Hann window", between(0, window_length - 1), between(-1.0f, 1.0f), [=](int index, float sample) {
        const float phase = full_turn * static_cast<float>(index) / (window_length - 1);
        return sample * 0.5f * (1.0f - std::cos(phase));
    });

    corpus.check("Lanczos kernel", between(-4.0, 4.0), [](double offset) {
        constexpr double lobes = 3.0;
        const auto sinc = [](double x) {
            return x == 0.0 ? 1.0 : std::sin(std::numbers::pi * x) / (std::numbers::pi * x);
        };
        return std::abs(offset) < lobes ? sinc(offset) * sinc(offset / lobes) : 0.0;
    });

    const int harmonics = 12;
    corpus.check("additive sawtooth", between(0.0f, 1.0f), [=](float phase) {
        float sum = 0.0f;
        for (int harmonic = 1; harmonic <= harmonics; ++harmonic) {
            const auto multiple = static_cast<float>(harmonic);
            sum += std::sin(full_turn * multiple * phase) / multiple;
        }
        return sum * 2.0f / std::numbers::pi_v<float>;
    });

    const Envelope envelope{0.05f, 0.2f, 0.6f, 1.0f, 0.3f};
    corpus.check("ADSR envelope", between(0.0f, 2.0f), [&envelope](float time) { return envelope.level_at(time); });

    const auto wavetable = between(-1.0f, 1.0f);
    corpus.check("wavetable lookup", between(0.0f, 1.0f), [&wavetable](float phase) {
        const float position = phase * static_cast<float>(wavetable.size());
        const auto index = static_cast<std::size_t>(position);
        const float current = wavetable[index % wavetable.size()];
        const float next = wavetable[(index + 1) % wavetable.size()];
        return current + (next - current) * (position - static_cast<float>(index));
    });

    const auto recording = between(-1.0f, 1.0f);
    const std::array taps{0.03f, 0.11f, 0.22f, 0.28f, 0.22f, 0.11f, 0.03f};
    corpus.check("FIR filter", between<std::size_t>(0, recording.size() - 1), [&](std::size_t index) {
        float sum = 0.0f;
        for (std::size_t tap = 0; tap < taps.size() && tap <= index; ++tap) {
            sum += taps[tap] * recording[index - tap];
        }
        return sum;
    });

    const auto bins = made_by([](auto&& draw) { return std::complex<float>{draw(-8.0f, 8.0f), draw(-8.0f, 8.0f)}; });
    corpus.check("power spectrum in decibels", bins,
                 [](const std::complex<float>& bin) { return 10.0f * std::log10(std::norm(bin) + 1e-12f); });

    corpus.check("phase wrapping", between(-50.0, 50.0),
                 [](double phase) { return std::remainder(phase, 2.0 * std::numbers::pi); });

    corpus.check("mu-law companding", between(-1.0f, 1.0f), [](float sample) {
        constexpr float mu = 255.0f;
        return std::copysign(std::log1p(mu * std::fabs(sample)) / std::log1p(mu), sample);
    });

    corpus.check("greyscale", random_pixels(), [](const Pixel& pixel) {
        return static_cast<std::uint8_t>((77 * pixel.red + 150 * pixel.green + 29 * pixel.blue) >> 8);
    });

    corpus.check("sRGB to linear", between(0.0f, 1.0f), srgb_to_linear);

    corpus.check("alpha blending", random_pixels(), random_pixels(), [](Pixel front, Pixel back) {
        const auto blend = [alpha = front.alpha](int over, int under) {
            return static_cast<std::uint8_t>((over * alpha + under * (255 - alpha) + 127) / 255);
        };
        return Pixel{blend(front.red, back.red), blend(front.green, back.green), blend(front.blue, back.blue), 255};
    });

    corpus.check("RGB to HSV", random_colours(1.0f), to_hsv);

    const auto video_samples =
        made_by([](auto&& draw) { return std::array<int, 3>{draw(16, 235), draw(16, 240), draw(16, 240)}; });
    corpus.check("YCbCr to RGB", video_samples, [](const std::array<int, 3>& sample) {
        const int luma = 298 * (sample[0] - 16) + 128;
        const int blue_difference = sample[1] - 128;
        const int red_difference = sample[2] - 128;
        return Pixel{saturated_byte((luma + 409 * red_difference) >> 8),
                     saturated_byte((luma - 100 * blue_difference - 208 * red_difference) >> 8),
                     saturated_byte((luma + 516 * blue_difference) >> 8), 255};
    });

    corpus.check("linear RGB to CIELAB", random_colours(1.0f), [](const Colour& colour) {
        const double x = lab_curve((0.4124 * colour.red + 0.3576 * colour.green + 0.1805 * colour.blue) / 0.95047);
        const double y = lab_curve(0.2126 * colour.red + 0.7152 * colour.green + 0.0722 * colour.blue);
        const double z = lab_curve((0.0193 * colour.red + 0.1192 * colour.green + 0.9505 * colour.blue) / 1.08883);
        return std::tuple(116.0 * y - 16.0, 500.0 * (x - y), 200.0 * (y - z));
    });

    const float exposure = 0.8f;
    corpus.check("Reinhard tone mapping", random_colours(16.0f), [exposure](Colour colour) {
        for (float* channel : {&colour.red, &colour.green, &colour.blue}) {
            const float exposed = *channel * exposure;
            *channel = std::pow(exposed / (1.0f + exposed), 1.0f / 2.2f);
        }
        return colour;
    });

    std::array<std::uint8_t, 256> contrast_curve{};
    for (int level = 0; level < 256; ++level) {
        contrast_curve[level] = saturated_byte((level - 128) * 3 / 2 + 128);
    }
    corpus.check("contrast curve", between<std::uint8_t>(0, 255),
                 [&contrast_curve](std::uint8_t level) { return contrast_curve[level]; });

    corpus.check("pack RGB565", random_pixels(), [](Pixel pixel) {
        return static_cast<std::uint16_t>((pixel.red >> 3) << 11 | (pixel.green >> 2) << 5 | pixel.blue >> 3);
    });

    const int motion_threshold = 25;
    corpus.check("motion mask", between<std::uint8_t>(0, 255), between<std::uint8_t>(0, 255),
                 [=](std::uint8_t before, std::uint8_t after) -> std::uint8_t {
                     return std::abs(after - before) > motion_threshold ? 255 : 0;
                 });

    const auto image = between<std::uint8_t>(0, 255);
    const int width = 40;
    const int height = 25;
    corpus.check("Sobel magnitude", between(0, width - 1), between(0, height - 1), [&](int x, int y) {
        const auto at = [&](int dx, int dy) -> int {
            const int index = std::clamp(y + dy, 0, height - 1) * width + std::clamp(x + dx, 0, width - 1);
            return image[index];
        };
        const int across = at(1, -1) + 2 * at(1, 0) + at(1, 1) - at(-1, -1) - 2 * at(-1, 0) - at(-1, 1);
        const int down = at(-1, 1) + 2 * at(0, 1) + at(1, 1) - at(-1, -1) - 2 * at(0, -1) - at(1, -1);
        return std::hypot(static_cast<float>(across), static_cast<float>(down));
    });

    corpus.check("median filter", between(1, width - 2), between(1, height - 2), [&](int x, int y) {
        std::array<std::uint8_t, 9> neighbours{};
        std::size_t count = 0;
        for (int row = y - 1; row <= y + 1; ++row) {
            for (int column = x - 1; column <= x + 1; ++column) {
                const int index = row * width + column;
                neighbours[count++] = image[index];
            }
        }
        std::nth_element(neighbours.begin(), neighbours.begin() + 4, neighbours.end());
        return neighbours[4];
    });
}
