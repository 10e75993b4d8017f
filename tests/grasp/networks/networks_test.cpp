// LibTorch first: Qt's `slots` macro breaks its headers.
#include "core/grasp/libtorch/dense_q_network.h"
#include "core/grasp/networks/trainer.h"
// Then the rest.
#include "core/engine/parallel.h"
#include "core/grasp/learning/learner.h"
#include "core/grasp/learning/safetensors.h"
#include "core/grasp/networks/compact_network.h"
#include "tests/support/support.h"

#include <hwy/targets.h>
#include <opencv2/core.hpp>

#include <format>
#include <fstream>

using namespace kestrel;
using namespace kestrel::grasp;
using namespace kestrel::test;

namespace {

using Tensors = std::map<std::string, FloatTensor>;

PolicySpec denseSpec(DenseSpec dense = {}, int outputs = 1) {
    return {{.name = "densenet", .outputs = outputs, .device = Device::Cpu, .dense = std::move(dense)}, 2};
}

/// A bar of a target on a rough, speckled table.
HeightMap roughMap() {
    HeightMap map{cv::Mat1f(mapCells, mapCells), cv::Mat3b(mapCells, mapCells), cv::Mat1b::zeros(mapCells, mapCells)};
    cv::RNG random(1);
    random.fill(map.height, cv::RNG::UNIFORM, 0, 0.02);
    random.fill(map.color, cv::RNG::UNIFORM, 0, 255);
    map.height(cv::Rect(60, 40, 41, 15)) = 0.03F;
    map.target(cv::Rect(60, 40, 41, 15)) = 255;
    map.height(cv::Rect(70, 60, 9, 9)) = unmeasured;
    return map;
}

/// Weights in which no norm is the identity, no two phases of the decoder agree, and the trunks count in full.
void scramble(DenseQNetwork& network) {
    Random random(1, "weights");
    network.initialize(random);
    const Normal normal = [&] { return random.uniform(-1, 1); };
    const auto shake = [&](const torch::Tensor& tensor, double by) {
        const torch::Tensor change = torch::empty(tensor.sizes());
        drawWeights(change, by, normal);
        tensor.detach().add_(change);
    };
    for (const torch::Tensor& tensor : network.dense().state()) {
        if (tensor.dim() == 1) {
            shake(tensor, 0.2);
        }
    }
    for (const auto& item : network.dense().named_parameters()) {
        if (item.key().starts_with("up_")) {
            shake(*item, 0.1);
        }
    }
}

void write(const std::filesystem::path& file, const std::string& bytes) {
    std::ofstream(file, std::ios::binary) << bytes;
}

std::string fileOf(const std::string& header, const std::string& data) {
    ArchiveWriter out;
    out.putBytes(header);
    return std::move(out).take() + data;
}

Tensors trunkTensors() {
    Tensors tensors;
    Random random(2, "file");
    for (const auto& [name, tensor] : DenseTrunk().namedState()) {
        FloatTensor& stored = tensors[name] = {tensor.sizes().vec(), std::vector<float>(tensor.numel())};
        std::ranges::generate(stored.values, [&] {
            return random.uniform(tensor.dim() == 1 ? 0.5 : -0.03, tensor.dim() == 1 ? 1 : 0.03);
        });
    }
    return tensors;
}

template <class Saved>
std::string bytesOf(const Saved& saved) {
    ArchiveWriter out;
    saved.save(out);
    return std::move(out).take();
}

} // namespace

class NetworksTest : public QObject {
    Q_OBJECT

private slots:
    void aTrunkIsTorchvisions() {
        const DenseTrunk trunk;
        std::int64_t parameters = 0;
        for (const torch::Tensor& tensor : trunk.parameters()) {
            parameters += tensor.numel();
        }
        QCOMPARE(parameters, 6'953'856);
        const auto state = trunk.namedState();
        QCOMPARE(state.size(), 120U + 4 * 121);
        QVERIFY(state.at("features.conv0.weight").sizes().equals({64, 3, 7, 7}));
        QVERIFY(state.at("features.denseblock3.denselayer24.conv1.weight").sizes().equals({128, 992, 1, 1}));
        QVERIFY(state.at("features.denseblock4.denselayer16.conv2.weight").sizes().equals({32, 128, 3, 3}));
        QVERIFY(state.at("features.transition2.conv.weight").sizes().equals({256, 512, 1, 1}));
        QVERIFY(state.at("features.transition3.norm.running_mean").sizes().equals({1024}));
        QVERIFY(state.at("features.norm5.running_var").sizes().equals({1024}));
    }

    void everyPathGivesTheDefinitionsQ_data() {
        QTest::addColumn<qint64>("target");
        QTest::addColumn<bool>("bf16");
        QTest::addColumn<int>("columns");
        QTest::newRow("bf16 if there is any") << qint64{0} << true << 224;
        QTest::newRow("fp32") << qint64{0} << false << 96;
        QTest::newRow("AVX2, which has no bf16") << qint64{HWY_AVX2} << true << 96;
        QTest::newRow("SSE2") << qint64{HWY_SSE2} << false << 96;
    }

    void everyPathGivesTheDefinitionsQ() {
        QFETCH(qint64, target);
        QFETCH(bool, bf16);
        QFETCH(int, columns);
        if (target != 0 && (hwy::SupportedTargets() & target) == 0) {
            QSKIP("The processor lacks these instructions");
        }
        hwy::SetSupportedTargetsForTest(target);
        const auto restore = qScopeGuard([] { hwy::SetSupportedTargetsForTest(0); });
        useOneTorchThread();
        DenseQNetwork network(denseSpec({.bf16 = bf16}, 2));
        scramble(network);
        View view{roughMap(), viewTransform({48, 24}, {80, 47}, 0.4, {1.67, 1.67}), {columns, 64}, {}, {}};
        for (int row = 16; row < 48; ++row) {
            for (int column = 16; column < columns - 16; ++column) {
                view.pixels.emplace_back(column, row);
            }
        }
        const torch::NoGradGuard noGradients;
        const Batch batch = network.encode({&view, 1});
        const torch::Tensor maps = network.dense().maps(batch.images.permute({0, 3, 1, 2}).contiguous());
        QVERIFY(maps.sizes().equals({1, 2, 64, columns}));
        const torch::Tensor exact = maps.flatten(2)[0].t().index_select(0, batch.places).sigmoid();
        QCOMPARE_GT(exact.select(1, 1).std().item<double>(), 0.05);
        const auto error = [&](const torch::Tensor& q) { return (q - exact).abs().max().item<double>(); };
        QCOMPARE_LT(error(torch::tensor(network.values(view)).view_as(exact)), bf16 && target == 0 ? 0.02 : 1e-4);
        QCOMPARE_LT(error(network.dense().logits(batch).sigmoid()), bf16 ? 0.03 : 1e-4);
    }

    void oneViewHoldsTheWorkspace() {
        const ViewGeometry geometry = DenseQNetwork(denseSpec()).geometry();
        QCOMPARE(geometry.side, 224);
        QCOMPARE_GE(geometry.tileCells, mapCells);
    }

    void aWeightOfZeroMasksAnOutput() {
        const auto online = makeCompactNetwork(2);
        Trainer trainer(online, makeCompactNetwork(2), makeCompactNetwork(2));
        Random random(1, "weights");
        online->initialize([&] { return random.normal(); });
        // The second pixel has no target in reach.
        const Batch batch{torch::ones({1, 16, 16, 3}), torch::tensor({0L, 1L}),
                          torch::tensor({{0.2F}, {0.F}}).repeat({1, CompactLayout::profileSize})};
        const torch::Tensor weights = torch::tensor({{1.F, 0.F}, {1.F, 0.F}});
        Fit fit = trainer.fit(batch, torch::ones({2, 2}), weights, {});
        QCOMPARE_GT(fit.predictions[1][1].item<float>(), 0.1F);
        for (int step = 0; step < 30; ++step) {
            fit = trainer.fit(batch, torch::ones({2, 2}), weights, {});
        }
        QCOMPARE_GT(fit.predictions[0][0].item<float>(), 0.9F);
        QCOMPARE_LT(fit.predictions[1][0].item<float>(), 0.01F);
        QCOMPARE(online->named_parameters()["output_bias"][1].item<float>(), 0.0F);
    }

    void aDenseLessonCanBeStoppedForwardsAndBackwards() {
        const auto network = std::make_shared<DenseNetwork>(1, false);
        Trainer trainer(network, network, network);
        const Batch batch{torch::ones({1, 64, 64, DenseNetwork::channels}),
                          torch::tensor({std::int64_t{32 * 64 + 32}})};
        // Each way passes 116 layers.
        for (const int last : {10, 130}) {
            int polls = 0;
            const auto poll = [&] {
                if (++polls == last) {
                    throw Cancelled();
                }
            };
            QVERIFY_THROWS_EXCEPTION(Cancelled,
                                     trainer.fit(batch, torch::ones({1, 1}), torch::ones({1, 1}), {0.1}, poll));
            QCOMPARE(polls, last);
            QCOMPARE(trainer.updates(), 0);
        }
    }

    void bothTrunksStartFromAFile() {
        const Scratch scratch;
        const Tensors tensors = trunkTensors();
        Tensors published = tensors;
        published["classifier.weight"] = {{1, 2}, {1, 2}};
        published["features.norm0.num_batches_tracked"] = {{}, {7}};
        auto renamed = published.extract("features.denseblock1.denselayer2.norm1.running_var");
        renamed.key() = "features.denseblock1.denselayer2.norm.1.running_var";
        published.insert(std::move(renamed));
        write(scratch / "w", formatSafetensors(published, {{"format", "pt"}}));
        DenseQNetwork network(denseSpec({.weights = scratch / "w"}));
        Random random(1, "weights");
        network.initialize(random);
        for (const auto& trunk : network.dense().trunks()) {
            for (const auto& [name, tensor] : trunk->namedState()) {
                QVERIFY(
                    std::ranges::equal(std::span(tensor.data_ptr<float>(), tensor.numel()), tensors.at(name).values));
            }
        }

        const auto refusalOf = [&](const std::function<void(Tensors&)>& damage) {
            Tensors damaged = tensors;
            damage(damaged);
            write(scratch / "w", formatSafetensors(damaged));
            return refusal([&] { network.initialize(random); });
        };
        VERIFY_CONTAINS(refusalOf([](Tensors& all) { all.erase("features.norm5.bias"); }),
                        "no tensor 'features.norm5.bias'");
        VERIFY_CONTAINS(refusalOf([](Tensors& all) { all["features.conv0.weight"].shape = {64, 7, 7, 3}; }),
                        "[64, 7, 7, 3], where DenseNet-121 has [64, 3, 7, 7]");
        VERIFY_CONTAINS(refusalOf([](Tensors& all) { all["features.norm0.running_var"].values[3] = -1; }), "negative");
        VERIFY_CONTAINS(refusalOf([](Tensors& all) { all["layer1.weight"] = {{1}, {1}}; }), "'layer1.weight'");
    }

    void aResumedLearnerIsTheSameAndNeedsNoFile() {
        const Scratch scratch;
        write(scratch / "w", formatSafetensors(trunkTensors()));
        PolicySpec spec = denseSpec({.weights = scratch / "w"});
        spec.rotations = 4;
        const HeightMap map = roughMap();
        const Action action{{80, 47}, 1};
        const auto teach = [](Learner& learner, int round) {
            Random random(1, "lesson", round);
            learner.learn({.batches = 1, .batchSize = 2}, random);
            learner.average(0.5);
        };
        setThreadBudget(2);
        Learner unbroken({spec}, 1);
        unbroken.remember(unbroken.digest({map, action, 1}, {}));
        teach(unbroken, 0);
        const float before = unbroken.policy().qMaps(map).at(action);
        const std::string checkpoint = bytesOf(unbroken);
        teach(unbroken, 1);
        const float after = unbroken.policy().qMaps(map).at(action);
        QCOMPARE_GT(after, before);

        std::filesystem::remove(scratch / "w");
        setThreadBudget(1);
        Learner resumed({spec}, 1);
        ArchiveReader in(checkpoint, "checkpoint");
        resumed.load(in);
        teach(resumed, 1);
        QVERIFY(bytesOf(resumed) == bytesOf(unbroken));
        const std::string model = bytesOf(resumed.policy());
        ArchiveReader stored(model, "model");
        QVERIFY(Policy(spec, stored).qMaps(map).at(action) == after);
    }

    void cudaIsRefusedButItsModelsOpen() {
        if (hasCuda()) {
            QSKIP("There is a GPU");
        }
        const PolicySpec cuda{{.device = Device::Cuda}};
        Learner learner({cuda}, 1);
        VERIFY_CONTAINS(refusal([&] { learner.runOn(Device::Cuda); }), "KESTREL_PRESET=cuda");
        const std::string trainedOnCuda = bytesOf(learner.policy());
        learner.runOn(Device::Cpu);
        const std::string trainedHere = bytesOf(learner.policy());
        ArchiveReader moved(trainedOnCuda, "model");
        QVERIFY(bytesOf(Policy(cuda, moved)) == trainedOnCuda);
        ArchiveReader overridden(trainedHere, "model");
        VERIFY_CONTAINS(refusal([&] { const Policy policy(cuda, overridden); }), "no CUDA GPU");
    }

    void safetensorsAreReadInEachType() {
        using namespace std::string_literals;
        const Scratch scratch;
        write(scratch / "t", fileOf(R"({"h":{"dtype":"F16","shape":[3],"data_offsets":[4,10]},
                                        "b":{"dtype":"BF16","shape":[1,2],"data_offsets":[0,4]},
                                        "n":{"dtype":"I64","shape":[],"data_offsets":[10,18]},
                                        "i":{"dtype":"F16","shape":[],"data_offsets":[18,20]}}  )",
                                    "\xC0\x3F\x20\xC1"
                                    "\x00\x3E\x00\xC9\x01\x00"
                                    "12345678\x00\x7C"s));
        const SafetensorsFile file(scratch / "t");
        QVERIFY(file.read("b") == FloatTensor({1, 2}, {1.5F, -10}));
        QVERIFY(file.read("h") == FloatTensor({3}, {1.5F, -10, 0x1p-24F}));
        VERIFY_CONTAINS(refusal([&] { return file.read("n"); }), "of type I64");
        VERIFY_CONTAINS(refusal([&] { return file.read("i"); }), "not finite");
    }

    void lyingHeadersAreRefused() {
        const Scratch scratch;
        const auto refusalOf = [&](const std::string& bytes) {
            write(scratch / "t", bytes);
            return refusal([&] { return SafetensorsFile(scratch / "t").read("a"); });
        };
        const auto lie = [&](const char* shape, const char* offsets) {
            return refusalOf(fileOf(
                std::format(R"({{"a":{{"dtype":"F32","shape":{},"data_offsets":{}}}}})", shape, offsets), "12345678"));
        };
        VERIFY_CONTAINS(lie("[2]", "[0,8]"), "(accepted)");
        VERIFY_CONTAINS(lie("[3]", "[0,8]"), "do not fit");
        VERIFY_CONTAINS(lie("[4611686018427387906]", "[0,8]"), "do not fit");
        VERIFY_CONTAINS(lie("[-2]", "[0,8]"), "lacks");
        VERIFY_CONTAINS(lie("[3]", "[0,12]"), "cut short");
        VERIFY_CONTAINS(lie("[1]", "[4,8]"), "claims bytes");
        VERIFY_CONTAINS(lie("[1]", "[0,4]"), "of no tensor");
        VERIFY_CONTAINS(refusalOf(std::string(8, '\xFF') + "{}"), "claims a header");
        VERIFY_CONTAINS(refusalOf("PK\x03\x04, as torch.save writes"), "not a safetensors file");
    }

    void damagedSafetensorsNeverCrash() {
        const Scratch scratch;
        const Tensors tensors{{"a", {{2, 2}, {1, 2, 3, 4}}}, {"b", {{}, {5}}}, {"c", {{0, 3}, {}}}};
        const std::string clean = formatSafetensors(tensors, {{"by", "é"}});
        const auto readAll = [&](const std::string& bytes) {
            write(scratch / "t", bytes);
            const SafetensorsFile file(scratch / "t");
            Tensors all;
            for (const std::string& name : file.names()) {
                all[name] = file.read(name);
            }
            return all;
        };
        QVERIFY(readAll(clean) == tensors);
        Random random(1, "damage");
        int refused = 0;
        for (int trial = 0; trial < 1000; ++trial) {
            std::string bytes = clean;
            bytes[random.below(bytes.size())] =
                random.chance(0.5) ? clean[random.below(clean.size())] : static_cast<char>(random.bits());
            bytes.resize(random.chance(0.2) ? random.below(bytes.size()) : bytes.size());
            refused += refusal([&] { readAll(bytes); }) != "(accepted)" ? 1 : 0;
        }
        QCOMPARE_GT(refused, 700);
    }
};

QTEST_APPLESS_MAIN(NetworksTest)
#include "networks_test.moc"
