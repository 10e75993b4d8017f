// One decision of the DenseNet over 12 rotations at 224×224, beside plain LibTorch on the same network and cores.
// `densenet_bench RUN` takes the weights of a run; without one they are random.

#include "core/engine/parallel.h"
#include "core/engine/run_store.h"
#include "core/grasp/episode.h"
#include "core/grasp/libtorch/dense_kernels.h"
#include "core/grasp/libtorch/dense_q_network.h"
#include "core/grasp/study.h"

#include <ATen/Parallel.h>
#include <tbb/info.h>

#include <chrono>
#include <print>

using namespace kestrel;
using namespace kestrel::grasp;

namespace {

/// Acts through the network's definition: standard layers, concatenation and whole maps, in fp32.
class PlainNetwork : public DenseQNetwork {
public:
    using DenseQNetwork::DenseQNetwork;

protected:
    [[nodiscard]] torch::Tensor act(const Batch& batch) const override {
        return dense()
            .maps(batch.images.permute({0, 3, 1, 2}).contiguous())
            .view({-1, 1})
            .index_select(0, batch.places);
    }
};

PolicySpec specWith(bool bf16) {
    return {{.name = "densenet", .device = Device::Cpu, .dense = {.bf16 = bf16}}};
}

template <class Kind>
std::shared_ptr<Kind> withWeights(const std::string& weights, bool bf16) {
    auto network = std::make_shared<Kind>(specWith(bf16));
    ArchiveReader in(weights, "the model");
    loadTensors(network->dense().state(), in);
    return network;
}

std::string randomWeights() {
    DenseQNetwork network(specWith(false));
    Random random(1, "weights");
    network.initialize(random);
    // The trunks' path starts faint, which would hide their rounding.
    network.dense().named_parameters()["up_to_half.weight"].detach().mul_(20);
    ArchiveWriter out;
    saveTensors(network.dense().state(), out);
    return std::move(out).take();
}

/// The median of five, after one that is not timed.
double secondsOf(const std::function<void()>& work) {
    work();
    std::array<double, 5> seconds{};
    for (double& each : seconds) {
        const auto start = std::chrono::steady_clock::now();
        work();
        each = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }
    std::ranges::sort(seconds);
    return seconds[seconds.size() / 2];
}

/// On all cores, as one batch or view by view, whichever is faster.
double plainSeconds(const DenseNetwork& network, const torch::Tensor& images) {
    const c10::InferenceMode noGradients;
    at::set_num_threads(tbb::info::default_concurrency());
    const double together = secondsOf([&] { network.maps(images).sigmoid(); });
    const double apart = secondsOf([&] {
        for (const torch::Tensor& image : images.split(1)) {
            network.maps(image).sigmoid();
        }
    });
    at::set_num_threads(1);
    return std::min(together, apart);
}

torch::Tensor rotationsOf(const HeightMap& map, const DenseQNetwork& network) {
    constexpr int side = DenseQNetwork::side;
    std::vector<View> views;
    views.reserve(12);
    for (int rotation = 0; rotation < 12; ++rotation) {
        views.push_back({map,
                         viewTransform({side / 2.0, side / 2.0}, {mapCells / 2.0, mapCells / 2.0},
                                       rotationAngle(rotation, 12), cv::Vec2d::all(network.geometry().scale)),
                         {side, side},
                         {},
                         {}});
    }
    return network.encode(views).images.permute({0, 3, 1, 2});
}

void compare(const std::string& title, const Policy& policy, std::span<const HeightMap> maps,
             std::span<const QMaps> exact) {
    int same = 0;
    float largest = 0;
    float lost = 0;
    for (std::size_t i = 0; i < maps.size(); ++i) {
        const QMaps q = policy.qMaps(maps[i]);
        same += q.best() == exact[i].best() ? 1 : 0;
        lost = std::max(lost, exact[i].at(exact[i].best().value()) - exact[i].at(q.best().value()));
        for (const Action action : q.actions()) {
            largest = std::max(largest, std::abs(q.at(action) - exact[i].at(action)));
        }
    }
    std::println("{}: plain fp32's best grasp in {} of {} scenes, and at most {:.1e} below its Q; largest difference "
                 "in Q {:.1e}",
                 title, same, maps.size(), lost, largest);
}

} // namespace

int main(int argc, char** argv) try {
    setThreadBudget(0);
    useOneTorchThread();
    const std::string weights =
        argc > 1 ? RunReader(argv[1], std::array{&study()}).latestModel().parameters : randomWeights();
    std::vector<HeightMap> maps;
    maps.reserve(20);
    for (std::uint64_t index = 0; index < 20; ++index) {
        maps.push_back(beginEpisode({}, Random(1, "network benchmark", index)).observation->map);
    }

    const auto plain = withWeights<PlainNetwork>(weights, false);
    const torch::Tensor images = rotationsOf(maps.front(), *plain);
    const double twelve = plainSeconds(plain->dense(), images.contiguous());
    const double six = plainSeconds(plain->dense(), images.narrow(0, 0, 6).contiguous());
    std::println("plain fp32: {:.3f} s for 12 views, {:.3f} s for the 6 distinct ones", twelve, six);
    if (__builtin_cpu_supports("avx512bf16")) {
        const auto halved = withWeights<PlainNetwork>(weights, false);
        for (const torch::Tensor& tensor : halved->dense().state()) {
            tensor.set_data(
                tensor.to(torch::kBFloat16, /*non_blocking=*/false, /*copy=*/false,
                          tensor.dim() == 4 ? std::optional(at::MemoryFormat::ChannelsLast) : std::nullopt));
        }
        const torch::Tensor input = images.to(torch::kBFloat16);
        std::println("plain, channels-last bf16: {:.3f} s for 12 views, {:.3f} s for 6",
                     plainSeconds(halved->dense(), input), plainSeconds(halved->dense(), input.narrow(0, 0, 6)));
    }

    std::vector<QMaps> exact;
    exact.reserve(maps.size());
    for (const HeightMap& map : maps) {
        exact.push_back(Policy(specWith(false), plain).qMaps(map));
    }
    for (const bool bf16 : {true, false}) {
        if (bf16 && !dense::hasBf16()) {
            continue;
        }
        const Policy policy(specWith(bf16), withWeights<DenseQNetwork>(weights, bf16));
        const std::string title = bf16 ? "Kestrel, bf16" : "Kestrel, fp32";
        for (const Coverage coverage : {Coverage::Acting, Coverage::Workspace}) {
            const double seconds = secondsOf([&] { std::ignore = policy.qMaps(maps.front(), coverage); });
            std::println("{}, {}: {:.3f} s, {:.1f} times faster than plain fp32 on 12 views and {:.1f} on 6", title,
                         coverage == Coverage::Acting ? "a decision" : "Q at every cell", seconds, twelve / seconds,
                         six / seconds);
        }
        compare(title, policy, maps, exact);
    }
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
}
