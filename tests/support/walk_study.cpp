#include "tests/support/walk_study.h"

#include "core/engine/random.h"

#include <nlohmann/json.hpp>

#include <array>
#include <csignal>
#include <thread>

namespace kestrel::test {

namespace {

class Walk : public Study {
public:
    explicit Walk(std::uint64_t seed) : seed_(seed) {}

    StepResult step(std::int64_t index, const Settings& settings, const Context& context) override {
        const std::string trouble = index == 5 ? settings.get<std::string>("trouble") : "none";
        if (trouble == "throw") {
            throw std::runtime_error("the walk diverged");
        }
        if (trouble == "die") {
            std::raise(SIGKILL);
        }
        if (trouble == "hang") {
            for (;;) {
                context.throwIfStopped();
                std::this_thread::yield();
            }
        }
        place_ += settings.real("walk.stride") * Random(seed_, "walk", index).normal();
        const auto snapshot = std::make_shared<Snapshot>();
        snapshot->playSeconds = 1000;
        return {{place_}, snapshot};
    }

    void saveCheckpoint(ArchiveWriter& out) const override { out.put(place_); }
    void loadCheckpoint(ArchiveReader& in) override { place_ = in.get<double>(); }
    void saveModel(ArchiveWriter& out) const override { out.put(place_); }

private:
    std::uint64_t seed_;
    double place_ = 0;
};

} // namespace

const StudyInfo& walkStudy() {
    using enum SettingType;
    static const StudyInfo info{
        .name = "walk",
        .stepName = "strides",
        .settings = {{.name = "steps",
                      .type = Integer,
                      .defaultValue = std::int64_t{20},
                      .limits = {1, 1e6},
                      .help = "Budget.",
                      .live = true},
                     {.name = "trouble",
                      .type = Choice,
                      .defaultValue = std::string("none"),
                      .choices = {"none", "throw", "hang", "die"},
                      .help = "Fault.",
                      .live = true},
                     {.name = "data",
                      .type = SettingType::Paths,
                      .defaultValue = kestrel::Paths{},
                      .help = "Files.",
                      .hashed = true},
                     {.name = "floor", .type = Real, .defaultValue = {}, .limits = {-1, 1}, .help = "Optional."},
                     {.name = "walk.stride",
                      .type = Real,
                      .defaultValue = 1.0,
                      .limits = {0, 10},
                      .unit = "m",
                      .help = "Length.",
                      .live = true},
                     {.name = "walk.backwards", .type = Flag, .defaultValue = false, .help = "Flag."},
                     {.name = "walk.bounds",
                      .type = SettingType::Range,
                      .defaultValue = kestrel::Range{0, 1},
                      .limits = {-9, 9},
                      .help = "Range."},
                     {.name = "walk.color",
                      .type = SettingType::Color,
                      .defaultValue = kestrel::Color{1, 2, 3},
                      .help = "Colour."}},
        .metrics = {{.name = "place", .label = "Place", .plot = "Place", .unit = "m", .window = 5}},
        .headlines = {"walked"},
        .modelPeriod = 4,
        .create = [](const Settings&, std::uint64_t seed, const Context&) { return std::make_unique<Walk>(seed); },
        .preview = [](const Model&, const Context&) { return std::make_shared<const Snapshot>(); },
        .evaluate = [](const Model& model, const Context&) { return Report{{"walked", model.step}}; }};
    return info;
}

Studies onlyWalkStudy() {
    static const std::array studies{&walkStudy()};
    return studies;
}

} // namespace kestrel::test
