#include "core/engine/random.h"
#include "core/vision/learning/conditions.h"
#include "tests/support/support.h"

#include <set>

using namespace kestrel;
using namespace kestrel::vision;
using detector::Descriptor;
using detector::unbounded;

class ConditionsTest : public QObject {
    Q_OBJECT

private slots:
    void evaluates_data() {
        QTest::addColumn<float>("value");
        QTest::addColumn<bool>("logical");
        const auto quantity = [](const char* text, float value) { QTest::newRow(text) << value << false; };
        const auto truth = [](const char* text, bool value) {
            QTest::newRow(text) << static_cast<float>(value) << true;
        };
        quantity("Width / HEIGHT", 3);
        quantity("1 + 2 * 3", 7);
        quantity("(1 + 2) * 3", 9);
        quantity("width-height-1", 7);
        quantity("width / height / 2", 1.5F);
        quantity("-width + 2 * -height", -20);
        quantity("--1", 1);
        quantity("2.5e-1+.5+1E1", 10.75F);
        quantity("abs(height - width) + abs(1)", 9);
        quantity("min(width, 7, height) * max(-1, below_redness)", -2);
        quantity("width / 0", 0);
        quantity("1e30 * 1e30", 0);
        quantity("(width > 1) + (height > 1)", 2);
        truth("width > 3 * height", false);
        truth("width >= 3 * height", true);
        truth("height < 4", false);
        truth("height <= 4", true);
        truth("height == 4", true);
        truth("height != 4", false);
        truth("1 or 1 and 0", true);
        truth("not 0 AND 0", false);
        truth("1 and not width < 5", true);
        truth("not not width", true);
    }

    void evaluates() {
        detector::Descriptors values{};
        values[Descriptor::Width] = 12;
        values[Descriptor::Height] = 4;
        values[Descriptor::of(Descriptor::Below, Descriptor::Redness)] = -0.5F;
        const NamedCondition condition = parseCondition(QTest::currentDataTag());
        QTEST(detector::valueOf(condition.terms, values), "value");
        QTEST(condition.logical, "logical");
        QCOMPARE(condition.label, QTest::currentDataTag());
    }

    void refuses_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("message");
        const auto row = [](const QString& text, const QString& message) {
            QTest::newRow(qPrintable("'" + text.left(30))) << text << message;
        };
        row("", "column 1: expected a number, a name or '(', found the end");
        row("1 + widht", "column 5: there is no descriptor 'widht'; the nearest name is 'width'");
        row("höhe", "no descriptor 'höhe'");
        row("width height", "column 7: expected an operator, found 'height'");
        row("width = 3", "column 7: expected an operator, found '='");
        row("(width", "column 7: expected ')'");
        row("width and or", "column 11: expected a number");
        row("1 + not 2", "column 5: expected a number");
        row("min(width)", "column 10: expected ','");
        row("abs(1, 2)", "column 6: expected ')'");
        row("1.2.3", "'1.2.3' is not a number");
        row("1e99", "out of range");
        row("1 < width < 5", "column 11: comparisons do not chain");
        row(QString(400, '('), "nested");
        row(QString(400, '-'), "nested");
        row(QString("1+").repeated(64) + "1", "more than 128 steps");
        row(QString("abs(").repeated(20) + "x" + QString(20, ')'), "more than 128 steps");
        row(QString(501, '1'), "longer than 500");
    }

    void refuses() {
        QFETCH(QString, text);
        QFETCH(QString, message);
        VERIFY_CONTAINS(test::refusal([&] { parseCondition(text.toStdString()); }), message);
    }

    void whateverIsAcceptedLeavesOneValue() {
        constexpr std::array tokens{"x", "2", "x", "-", "*", "<", "!=", "and", "not", "(", ")", "abs(", "min(", ","};
        Random random(1, "tokens");
        int accepted = 0;
        for (int trial = 0; trial < 10'000; ++trial) {
            std::string text;
            for (std::size_t count = 1 + random.below(6); count > 0; --count) {
                text.append(tokens[random.below(tokens.size())]).append(" ");
            }
            detector::Condition terms;
            test::refusal([&] { terms = parseCondition(text).terms; });
            int depth = 0;
            for (const detector::Term& term : terms) {
                depth += term.kind <= detector::Term::Descriptor ? 1 : -1;
                QVERIFY2(depth > 0, text.c_str());
            }
            QVERIFY2(depth <= 1, text.c_str());
            accepted += depth;
        }
        QCOMPARE_GT(accepted, 300);
    }

    void everyDescriptorHasItsOwnName() {
        const std::vector<std::string> names = descriptorNames();
        QCOMPARE(names.size(), Descriptor::count);
        for (std::size_t index = 0; index < names.size(); ++index) {
            QCOMPARE(parseCondition(names[index]).terms.at(0).value, static_cast<float>(index));
        }
        QCOMPARE(names[Descriptor::Roundness], "roundness");
        QCOMPARE(names[Descriptor::of(Descriptor::Around, Descriptor::Yellowness)], "around_yellowness");
    }

    void onlyThePatchScoreIsBuiltInMoreThanOnce() {
        std::set<std::string> labels;
        for (const NamedCondition& condition : builtInConditions(false)) {
            QVERIFY(labels.insert(condition.label).second);
        }
        QCOMPARE(builtInConditions(true).size(), labels.size() + 4);
    }

    void rulesReadAsSentences() {
        const auto sentence = [](const char* text, float low, float high, int weight) {
            return sentenceOf(parseCondition(text), {{}, low, high, weight});
        };
        QCOMPARE(sentence("fill", 0.8F, unbounded, 40), "+40 if fill is at least 0.8");
        QCOMPARE(sentence("area", -unbounded, 12345.6F, -7), "-7 if area is less than 12346");
        QCOMPARE(sentence("x", 0.12341F, 0.12349F, 1), "+1 if x is at least 0.1234 and less than 0.1235");
        QCOMPARE(sentence("x", -unbounded, unbounded, 1), "+1 always");
        QCOMPARE(sentence("x", 2, 2, 1), "+1 never");
        QCOMPARE(sentence(" x >\n y ", 1, unbounded, 5), "+5 if x > y");
        QCOMPARE(sentence("x > y", -unbounded, 1, 5), "+5 unless x > y");
    }
};

QTEST_APPLESS_MAIN(ConditionsTest)
#include "conditions_test.moc"
