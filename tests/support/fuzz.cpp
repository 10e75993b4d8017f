#include "tests/support/fuzz.h"

#include "core/engine/random.h"
#include "core/io/error.h"

#include <QDeadlineTimer>
#include <QTest>

#include <array>
#include <format>
#include <fstream>

namespace kestrel::test {

namespace {

using namespace std::string_view_literals;

constexpr std::array hardNumbers{"0"sv,          "-1"sv,          "1"sv,     "65536"sv,  "2147483647"sv,
                                 "4294967296"sv, "-2147483649"sv, "1e308"sv, "1e-320"sv, "-1e38"sv,
                                 "nan"sv,        "inf"sv,         ""sv,      "1,5"sv,    "18446744073709551615"sv};

/// Little-endian: the ends of the ranges of integers, then NaN, infinity and a vast value as floats and as doubles.
constexpr std::array hardWords{"\0\0\0\0"sv,
                               "\xFF\xFF"sv,
                               "\xFF\xFF\xFF\xFF"sv,
                               "\xFF\xFF\xFF\x7F"sv,
                               "\0\0\0\x80"sv,
                               "\0\0\0\0\1\0\0\0"sv,
                               "\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF"sv,
                               "\0\0\xC0\x7F"sv,
                               "\0\0\x80\x7F"sv,
                               "\0\0\0\x7F"sv,
                               "\0\0\0\0\0\0\xF8\x7F"sv,
                               "\0\0\0\0\0\0\xE0\x7F"sv};

void mutate(std::string& bytes, std::string_view other, Random& random) {
    const auto pick = [&](const auto& choices) { return choices[random.below(choices.size())]; };
    // Headers decide the most, so half of the changes fall near the start.
    const auto place = [&](std::size_t size) {
        return random.below(random.chance(0.5) ? std::min(size, 1UZ << (4 + random.below(7))) : size);
    };
    const std::size_t at = place(bytes.size());
    const std::size_t length = 1 + random.below(1UZ << random.below(9));
    switch (random.below(9)) {
    case 0:
        bytes.replace(at, 1, 1, static_cast<char>(random.bits()));
        break;
    case 1:
        bytes.replace(at, 1, 1, pick("\n\r\t ,;\"'#.-:[]{}<>/&\0"sv));
        break;
    case 2:
    case 3: {
        const std::string_view word = pick(hardWords);
        bytes.replace(at, word.size(), word);
        break;
    }
    case 4:
    case 5:
        if (const auto first = bytes.find_first_of("0123456789", at); first != std::string::npos) {
            bytes.replace(first, bytes.find_first_not_of("0123456789.", first) - first, pick(hardNumbers));
        }
        break;
    case 6:
        bytes.erase(at, random.chance(0.2) ? std::string::npos : length);
        break;
    case 7:
        bytes.insert(at, bytes.substr(at, length));
        break;
    default:
        bytes.insert(at, other.substr(place(other.size()), length));
    }
}

} // namespace

void fuzz(const std::vector<std::string>& samples, int rounds, const std::function<void(const std::string&)>& read) {
    const std::string name =
        std::format("{}{}", QTest::currentTestFunction(), QTest::currentDataTag() ? QTest::currentDataTag() : "");
    const std::filesystem::path kept = std::format("fuzz-{}.input", name);
    const QDeadlineTimer deadline(std::chrono::seconds(qEnvironmentVariableIntValue("KESTREL_FUZZ_SECONDS")));
    int round = 0;
    int accepted = 0;
    for (; round < rounds || !deadline.hasExpired(); ++round) {
        Random random(qEnvironmentVariableIntValue("KESTREL_FUZZ_SEED"), name, round);
        std::string input = samples[random.below(samples.size())];
        for (int changes = 1 << random.below(3); changes > 0; --changes) {
            mutate(input, samples[random.below(samples.size())], random);
        }
        // Some file systems flush a file that is overwritten.
        std::filesystem::remove(kept);
        std::ofstream(kept, std::ios::binary) << input;
        try {
            read(input);
            ++accepted;
        } catch (const InputError&) {
            continue;
        } catch (const std::exception& error) {
            QFAIL(std::format("{} on {}", error.what(), std::filesystem::absolute(kept).string()).c_str());
        }
        if (QTest::currentTestFailed()) {
            return;
        }
    }
    std::filesystem::remove(kept);
    qInfo("%d inputs, of which %d were accepted", round, accepted);
    QVERIFY2(accepted > 0, "No input got past the reader's first checks");
}

} // namespace kestrel::test
