#include "core/vision/labels/drawn_field.h"
#include "tests/vision/detector/fixtures.h"

#include <QTest>

using namespace kestrel;
using namespace kestrel::detector;
using test::exactly;
using test::PackedFrame;
using vision::frameOf;

namespace {

cv::Mat3b noise(cv::Size size) {
    cv::Mat3b image(size);
    cv::RNG(size.area()).fill(image, cv::RNG::UNIFORM, 0, 256);
    return image;
}

} // namespace

class PipelineTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { model_ = test::arbitraryRecognizer().model; }

    void findsADiscAndNotABarAtAnyFrameSize_data() {
        QTest::addColumn<int>("zoom");
        QTest::newRow("as trained") << 1;
        QTest::newRow("three times as large") << 3;
    }

    void findsADiscAndNotABarAtAnyFrameSize() {
        QFETCH(int, zoom);
        cv::Mat3b image(120, 160, carpet_);
        cv::circle(image, {50, 60}, 15, orange_, cv::FILLED);
        cv::rectangle(image, cv::Rect(120, 10, 8, 90), orange_, cv::FILLED);
        cv::resize(image, image, {}, zoom, zoom, cv::INTER_NEAREST);
        const Model model{120,
                          1,
                          {{.name = "ball",
                            .table = test::warmColors(),
                            .rules = {{vision::parseCondition("roundness").terms, 0.9F, unbounded, 1}}}}};

        Pipeline pipeline;
        const std::vector<Detection> found = pipeline.detect(model, frameOf(image));
        const auto scale = static_cast<float>(zoom);
        QCOMPARE(exactly(found), exactly({{0, {35 * scale, 45 * scale, 31 * scale, 31 * scale}, 0.5F}}));

        const Descriptors disc = pipeline.judge(model.classes[0]).front().descriptors;
        QCOMPARE(disc[Descriptor::Width], 31.0F);
        QCOMPARE(disc[Descriptor::Edge], 35.0F);
        QCOMPARE(disc[Descriptor::Elongation], 1.0F);
        QCOMPARE_LT(std::abs(disc[Descriptor::Area] - 707), 10);
        QCOMPARE_GT(disc[Descriptor::of(Descriptor::Inside, Descriptor::Likelihood)], 0.85F);
        QCOMPARE(disc[Descriptor::of(Descriptor::Around, Descriptor::Likelihood)], 0.0F);
        QCOMPARE(disc[Descriptor::of(Descriptor::Below, Descriptor::Redness)], -0.64F);
    }

    void aStanceStandsWhereItsColourEnds() {
        cv::Mat3b image(100, 100, carpet_);
        cv::rectangle(image, cv::Rect(40, 0, 10, 60), orange_, cv::FILLED);
        Pipeline pipeline;
        pipeline.look(frameOf(image), 100, 1);
        const std::vector<Candidate> candidates =
            pipeline.propose({.name = "post", .table = test::warmColors(), .stances = {{0.1F, 0.3F}}});
        QVERIFY(!candidates.empty());
        for (const Candidate& candidate : candidates) {
            QCOMPARE_LT(std::abs(candidate.box.bottom() - 60), 1.01F);
            QCOMPARE_LT(std::abs(candidate.box.centerX() - 45), 5);
        }
    }

    void channelOrderStrideAndEarlierFramesChangeNothing() {
        Pipeline reused;
        std::size_t detections = 0;
        for (std::uint64_t index = 0; index < 20; ++index) {
            const cv::Mat3b image = vision::drawField(Random(1, "formats", index)).image;
            const std::vector<Detection> expected = Pipeline().detect(model_, frameOf(image));
            detections += expected.size();
            for (const PixelFormat format : {PixelFormat::Rgb, PixelFormat::Bgr}) {
                for (const int padding : {0, 7}) {
                    QCOMPARE(exactly(reused.detect(model_, PackedFrame(image, format, padding).frame())),
                             exactly(expected));
                }
            }
        }
        QCOMPARE_GT(detections, 50U);
    }

    void yuyvIsConvertedAsOpenCvDoes() {
        const PackedFrame packed(noise({200, 150}), PixelFormat::Yuyv, 6);
        const Frame& yuyv = packed.frame();
        cv::Mat3b expected;
        cv::cvtColor(cv::Mat(150, 200, CV_8UC2, const_cast<std::uint8_t*>(yuyv.data), yuyv.stride), expected,
                     cv::COLOR_YUV2RGB_YUYV);
        std::vector<std::uint8_t> buffer;
        withThreeChannels(yuyv, buffer);
        const cv::Mat3b converted = cv::Mat(buffer).reshape(3, 150);
        QCOMPARE_LE(cv::norm(converted, expected, cv::NORM_INF), 1);
        QCOMPARE(exactly(Pipeline().detect(model_, yuyv)), exactly(Pipeline().detect(model_, frameOf(converted))));
    }

    void tinyFramesGiveBoxesWithinThem() {
        Pipeline pipeline;
        QVERIFY(pipeline.detect(model_, {}).empty());
        std::size_t detections = 0;
        for (const int width : {1, 2, 3, 4, 7, 16, 500}) {
            for (const int height : {1, 2, 3, 5, 8, 16, 500}) {
                const cv::Mat3b image = noise({width, height});
                for (const auto& [classIndex, box, score] : pipeline.detect(model_, frameOf(image))) {
                    QVERIFY(box.x >= 0 && box.y >= 0 && box.right() < width + 1e-3 && box.bottom() < height + 1e-3);
                    QVERIFY(score >= 0.5F && score <= 1);
                    ++detections;
                }
            }
        }
        QCOMPARE_GT(detections, 0U);
    }

private:
    cv::Vec3b carpet_{40, 120, 60};
    cv::Scalar orange_{250, 110, 20};
    Model model_;
};

QTEST_APPLESS_MAIN(PipelineTest)
#include "pipeline_test.moc"
