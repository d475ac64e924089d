#include "corpus.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <memory>
#include <numbers>
#include <numeric>
#include <optional>
#include <span>
#include <stdexcept>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <variant>
#include <vector>

namespace {

struct Vec3 {
    float x = 0.0f, y = 0.0f, z = 0.0f;

    Vec3 operator+(const Vec3& other) const { return {x + other.x, y + other.y, z + other.z}; }
    Vec3 operator-(const Vec3& other) const { return {x - other.x, y - other.y, z - other.z}; }
    Vec3 operator*(float factor) const { return {x * factor, y * factor, z * factor}; }
    float dot(const Vec3& other) const { return x * other.x + y * other.y + z * other.z; }
    Vec3 cross(const Vec3& v) const { return {y * v.z - z * v.y, z * v.x - x * v.z, x * v.y - y * v.x}; }
    float length() const { return std::sqrt(dot(*this)); }
    Vec3 normalized() const {
        const float size = length();
        return size > 0.0f ? *this * (1.0f / size) : Vec3{};
    }
    auto fields() const { return std::tuple(x, y, z); }
};

struct Particle {
    Vec3 position, velocity;
    float mass = 1.0f;

    float kinetic_energy() const { return 0.5f * mass * velocity.dot(velocity); }
    auto fields() const { return std::tuple(position.x, position.y, position.z, velocity.x, velocity.y, velocity.z); }
};

struct Box {
    float left, top, right, bottom;
    float area() const { return std::max(0.0f, right - left) * std::max(0.0f, bottom - top); }
};

struct GeoPoint {
    double latitude, longitude;
};

struct Sphere {
    Vec3 centre;
    float radius;

    std::optional<float> hit_distance(const Vec3& direction) const {
        const float closest = centre.dot(direction);
        const float discriminant = radius * radius - centre.dot(centre) + closest * closest;
        if (closest < 0.0f || discriminant < 0.0f) {
            return std::nullopt;
        }
        return closest - std::sqrt(discriminant);
    }
};

class Polynomial {
public:
    explicit Polynomial(std::vector<double> coefficients) : coefficients_(std::move(coefficients)) {}

    double operator()(double x) const {
        return std::accumulate(coefficients_.rbegin(), coefficients_.rend(), 0.0,
                               [x](double sum, double coefficient) { return sum * x + coefficient; });
    }

private:
    std::vector<double> coefficients_;
};

struct Payoff {
    virtual ~Payoff() = default;
    virtual double at(double spot) const = 0;
};

struct CallPayoff : Payoff {
    explicit CallPayoff(double strike) : strike(strike) {}
    double at(double spot) const override { return std::max(spot - strike, 0.0); }
    double strike;
};

struct PutPayoff : Payoff {
    explicit PutPayoff(double strike) : strike(strike) {}
    double at(double spot) const override { return std::max(strike - spot, 0.0); }
    double strike;
};

struct Disc {
    float radius;
    float area() const { return std::numbers::pi_v<float> * radius * radius; }
};

using Figure = std::variant<Disc, Box>;

enum class Shipping : std::uint8_t { collection, standard, express };
enum class Severity : std::uint8_t { normal, warning, critical };

struct Parcel {
    Shipping shipping;
    double kilograms;
};

struct DecisionNode {
    int feature;
    float threshold;
    int below, above;
    float prediction;
};

double shipping_cost(const Parcel& parcel) {
    switch (parcel.shipping) {
    case Shipping::collection: return 0.0;
    case Shipping::standard: return 3.5 + 0.8 * std::ceil(parcel.kilograms);
    case Shipping::express: return std::max(12.0, 2.5 * parcel.kilograms);
    }
    throw std::logic_error("unknown kind of shipping");
}

float ease_in(float t) { return t * t * t; }
float ease_in_and_out(float t) { return t * t * (3.0f - 2.0f * t); }
double rescaled(double value, double low, double high) { return (value - low) / (high - low); }

std::vector<Vec3> random_points() {
    return corpus::made_by([](auto&& draw) { return Vec3{draw(-5.0f, 5.0f), draw(-5.0f, 5.0f), draw(-5.0f, 5.0f)}; });
}

std::vector<Box> random_boxes() {
    return corpus::made_by(
        [](auto&& draw) { return Box{draw(0.0f, 40.0f), draw(0.0f, 40.0f), draw(45.0f, 90.0f), draw(45.0f, 90.0f)}; });
}

std::vector<std::complex<double>> random_complex_numbers() {
    return corpus::made_by([](auto&& draw) { return std::complex<double>{draw(-2.0, 1.0), draw(-1.5, 1.5)}; });
}

} // namespace

void corpus::objects(Corpus& corpus) {
    const auto points = random_points();
    corpus.check("normalize", points, [](const Vec3& v) { return v.normalized(); });

    const float matrix[3][4] = {{0.8f, -0.6f, 0.0f, 1.0f}, {0.6f, 0.8f, 0.0f, -2.0f}, {0.0f, 0.0f, 1.0f, 0.5f}};
    corpus.check("affine transform", points, [&matrix](const Vec3& point) {
        float result[3];
        for (int row = 0; row < 3; ++row) {
            const float* weights = matrix[row];
            result[row] = weights[0] * point.x + weights[1] * point.y + weights[2] * point.z + weights[3];
        }
        return Vec3{result[0], result[1], result[2]};
    });

    const auto triangles =
        made_by([](auto&& draw) { return std::array{draw(0, 332), draw(333, 665), draw(666, 999)}; });
    corpus.check("mesh triangle area", triangles, [&points](const std::array<int, 3>& corners) {
        const auto [a, b, c] = corners;
        return 0.5f * (points[b] - points[a]).cross(points[c] - points[a]).length();
    });

    const auto particles = made_by(
        [&points](auto&& draw) { return Particle{points[draw(0, 999)], points[draw(0, 999)], draw(0.5f, 4.0f)}; });
    corpus.check("particle step", particles, [gravity = Vec3{0.0f, -9.81f, 0.0f}, dt = 0.016f](Particle particle) {
        particle.velocity = particle.velocity + gravity * dt;
        particle.position = particle.position + particle.velocity * dt;
        if (particle.position.y < 0.0f) {
            particle.position.y = 0.0f;
            particle.velocity.y *= -0.8f;
        }
        return particle;
    });

    corpus.check("kinetic energy by mem_fn", particles, std::mem_fn(&Particle::kinetic_energy));

    corpus.check("intersection over union", random_boxes(), random_boxes(), [](const Box& a, const Box& b) {
        const Box overlap{std::max(a.left, b.left), std::max(a.top, b.top), std::min(a.right, b.right),
                          std::min(a.bottom, b.bottom)};
        return overlap.area() / (a.area() + b.area() - overlap.area());
    });

    const auto places = made_by([](auto&& draw) { return GeoPoint{draw(-70.0, 70.0), draw(-120.0, 120.0)}; });
    corpus.check("haversine distance", places, [home = GeoPoint{48.86, 2.35}](const GeoPoint& place) {
        constexpr double radians = std::numbers::pi / 180.0;
        const double north = std::sin((place.latitude - home.latitude) * radians / 2);
        const double east = std::sin((place.longitude - home.longitude) * radians / 2);
        const double h =
            north * north + std::cos(home.latitude * radians) * std::cos(place.latitude * radians) * east * east;
        return 2.0 * 6371.0 * std::atan2(std::sqrt(h), std::sqrt(1.0 - h));
    });

    const Sphere sphere{{0.0f, 0.0f, 3.0f}, 2.0f};
    corpus.check("ray against sphere", points,
                 [&sphere](const Vec3& target) { return sphere.hit_distance(target.normalized()).value_or(-1.0f); });

    const std::vector<std::pair<float, float>> outline{{-4, -3}, {3, -4}, {1, 0}, {4, 3}, {-2, 4}};
    corpus.check("point in polygon", points, [&outline](const Vec3& point) {
        bool inside = false;
        for (std::size_t i = 0; i < outline.size(); ++i) {
            const auto& [x0, y0] = outline[i];
            const auto& [x1, y1] = outline[(i + 1) % outline.size()];
            if ((y0 > point.y) != (y1 > point.y) && point.x < x0 + (x1 - x0) * (point.y - y0) / (y1 - y0)) {
                inside = !inside;
            }
        }
        return inside;
    });

    const std::vector<Vec3> centroids(points.begin(), points.begin() + 8);
    corpus.check("nearest centroid", random_points(), [&centroids](const Vec3& point) {
        const auto nearest = std::min_element(centroids.begin(), centroids.end(), [&](const Vec3& a, const Vec3& b) {
            return (a - point).dot(a - point) < (b - point).dot(b - point);
        });
        return std::distance(centroids.begin(), nearest);
    });

    corpus.check("polynomial object", between(-2.0, 2.0), Polynomial({0.5, -1.2, 0.3, 0.08, -0.01}));

    std::vector<std::unique_ptr<Payoff>> portfolio;
    portfolio.push_back(std::make_unique<CallPayoff>(105.0));
    portfolio.push_back(std::make_unique<PutPayoff>(95.0));
    const Payoff& payoff = *portfolio.front();
    corpus.check("virtual payoff", between(50.0, 150.0), [&payoff](double spot) { return payoff.at(spot); });

    corpus.check("portfolio of virtual payoffs", between(50.0, 150.0), [&portfolio](double spot) {
        double total = 0.0;
        for (const auto& position : portfolio) {
            total += position->at(spot);
        }
        return total;
    });

    const std::function<double(double)> curve = [decay = 0.4](double x) { return std::exp(-decay * x) * std::sin(x); };
    corpus.check("derivative of a std::function", between(0.0, 8.0),
                 [&curve, step = 1e-4](double x) { return (curve(x + step) - curve(x - step)) / (2 * step); });

    const auto progress = between(0.0f, 1.0f);
    float (*const easing)(float) = progress.front() < 0.5f ? ease_in : ease_in_and_out;
    corpus.check("easing by function pointer", progress, [easing](float t) { return 20.0f + 300.0f * easing(t); });

    corpus.check("rescale by std::bind", between(-40.0, 85.0), std::bind(rescaled, std::placeholders::_1, -40.0, 85.0));

    const auto figures = made_by([](auto&& draw) {
        return draw(0, 1) == 0 ? Figure{Disc{draw(0.5f, 3.0f)}} : Figure{Box{0, 0, draw(1.0f, 4.0f), draw(1.0f, 4.0f)}};
    });
    corpus.check("area of a variant", figures, [](const Figure& figure) {
        return std::visit([](const auto& shape) { return shape.area(); }, figure);
    });

    const auto parcels =
        made_by([](auto&& draw) { return Parcel{static_cast<Shipping>(draw(0, 2)), draw(0.1, 30.0)}; });
    corpus.check("shipping cost", parcels, shipping_cost);

    const auto temperatures = made_by([](auto&& draw) {
        return draw(0, 9) == 0 ? std::optional<float>() : std::optional<float>(draw(20.0f, 110.0f));
    });
    corpus.check("severity of an optional reading", temperatures, [](const std::optional<float>& celsius) {
        if (!celsius || *celsius > 95.0f) {
            return Severity::critical;
        }
        return *celsius > 75.0f ? Severity::warning : Severity::normal;
    });

    const std::vector<double> tenors{0.25, 0.5, 1.0, 2.0, 5.0, 10.0, 30.0};
    const std::vector<double> rates{4.1, 4.0, 3.8, 3.5, 3.4, 3.6, 3.9};
    corpus.check("interpolated table", between(0.0, 35.0), [&tenors, &rates](double years) {
        const auto above = std::lower_bound(tenors.begin(), tenors.end(), years);
        if (above == tenors.begin()) {
            return rates.front();
        }
        if (above == tenors.end()) {
            return rates.back();
        }
        const auto i = static_cast<std::size_t>(above - tenors.begin());
        return std::lerp(rates[i - 1], rates[i], rescaled(years, tenors[i - 1], tenors[i]));
    });

    const std::array bin_edges{0.0f, 18.0f, 25.0f, 35.0f, 50.0f, 65.0f};
    corpus.check("histogram bin", between(0.0f, 100.0f), [bin_edges](float age) {
        return static_cast<int>(std::ranges::upper_bound(bin_edges, age) - bin_edges.begin()) - 1;
    });

    using Features = std::array<float, 6>;
    const auto samples = made_by([](auto&& draw) {
        Features features{};
        std::ranges::generate(features, [&draw] { return draw(-1.0f, 1.0f); });
        return features;
    });
    const std::vector<float> model{0.4f, -1.1f, 0.7f, 0.05f, -0.3f, 0.9f};
    corpus.check("linear model", samples, [weights = std::span(model), bias = 0.2f](const Features& features) {
        return std::inner_product(weights.begin(), weights.end(), features.begin(), bias);
    });

    const std::vector<DecisionNode> tree{{0, 0.1f, 1, 2, 0.0f},  {3, -0.4f, 3, 4, 0.0f}, {-1, 0.0f, 0, 0, 0.9f},
                                         {-1, 0.0f, 0, 0, 0.1f}, {5, 0.3f, 5, 6, 0.0f},  {-1, 0.0f, 0, 0, 0.35f},
                                         {-1, 0.0f, 0, 0, 0.6f}};
    corpus.check("decision tree", samples, [&tree](const Features& features) {
        const DecisionNode* node = &tree.front();
        while (node->feature >= 0) {
            node = &tree[features[node->feature] < node->threshold ? node->below : node->above];
        }
        return node->prediction;
    });

    corpus.check("trimmed mean", samples, [](Features scores) {
        std::sort(scores.begin(), scores.end());
        return std::accumulate(scores.begin() + 1, scores.end() - 1, 0.0f) / static_cast<float>(scores.size() - 2);
    });

    const auto prices = between(1.0, 500.0);
    const auto order_lines = made_by([](auto&& draw) { return std::pair{draw(0, 999), draw(1, 20)}; });
    corpus.check("order line total", order_lines,
                 [&prices](const std::pair<int, int>& line) { return prices.at(line.first) * line.second; });

    const std::unordered_map<int, int> new_labels{{1, 0}, {2, 0}, {5, 1}, {7, 2}, {11, 3}};
    corpus.check("relabel by hash map", between(0, 12), [&new_labels](int label) {
        const auto found = new_labels.find(label);
        return found == new_labels.end() ? -1 : found->second;
    });

    const std::vector<Vec3> control_points(points.begin(), points.begin() + 5);
    corpus.check("Bezier curve", progress, [&control_points](float t) {
        std::vector<Vec3> work = control_points;
        for (std::size_t remaining = work.size() - 1; remaining > 0; --remaining) {
            for (std::size_t i = 0; i < remaining; ++i) {
                work[i] = work[i] * (1.0f - t) + work[i + 1] * t;
            }
        }
        return work.front();
    });

    corpus.check("Mandelbrot", random_complex_numbers(), [](std::complex<double> c) {
        std::complex<double> z;
        int iterations = 0;
        while (iterations < 64 && std::norm(z) <= 4.0) {
            z = z * z + c;
            ++iterations;
        }
        return iterations;
    });

    corpus.check(
        "phase rotation", random_complex_numbers(), between(-3.14, 3.14),
        [](const std::complex<double>& amplitude, double phase) { return amplitude * std::polar(1.0, phase); });

    corpus.check("RC low-pass response", between(10.0, 20'000.0), [ohms = 1e3, farads = 1e-7](double hertz) {
        const std::complex<double> s(0.0, 2.0 * std::numbers::pi * hertz);
        const auto response = 1.0 / (1.0 + s * ohms * farads);
        return std::pair(std::abs(response), std::arg(response));
    });
}
