#include "core/engine/parallel.h"
#include "core/flight/table/readers.h"
#include "core/flight/table/ulog_formats.h"
#include "core/io/error.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <ranges>

namespace kestrel::flight {

namespace {

using namespace std::string_view_literals;
using namespace ulog;

constexpr auto fileMagic = "ULog\x01\x12\x35"sv;
constexpr auto syncMagic = "\x2F\x73\x13\x20\x25\x0C\xBB\x12"sv;
constexpr std::size_t fileHeaderSize = 16;
constexpr std::size_t messageHeaderSize = 3;
/// PX4 writes about a tenth of a mebibyte of formats.
constexpr std::size_t formatTextLimit = 4 * mebibyte;
/// Of a log with more numbers, only the essential topics are read.
constexpr std::size_t plentyOfNumbers = 45'000'000;

/// The estimator's internals and the raw sensors fill most of a log, and a flight model has no use for them.
bool isWanted(std::string_view topic) {
    constexpr std::array prefixes{"vehicle_"sv,    "actuator_"sv,       "manual_control"sv,   "input_rc"sv,
                                  "rc_channels"sv, "sensor_combined"sv, "estimator_status"sv, "estimator_selector"sv,
                                  "esc_status"sv,  "control_state"sv,   "battery_status"sv,   "airspeed"sv};
    return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return topic.starts_with(prefix); });
}

/// The state and the controls, which are all that is kept of a very long log.
bool isEssential(std::string_view topic) {
    constexpr std::array topics{"vehicle_attitude"sv,      "vehicle_angular_velocity"sv, "vehicle_local_position"sv,
                                "vehicle_land_detected"sv, "vehicle_torque_setpoint"sv,  "vehicle_thrust_setpoint"sv,
                                "actuator_controls_0"sv,   "actuator_motors"sv,          "actuator_outputs"sv};
    return std::ranges::contains(topics, topic);
}

bool isPrintable(char letter) {
    return letter >= ' ' && letter <= '~';
}

bool isCapital(char letter) {
    return letter >= 'A' && letter <= 'Z';
}

/// Whether `bytes` begin with the length and text of a key such as `float gain`.
bool startsWithKey(std::string_view bytes) {
    const std::size_t length = bytes.empty() ? 0 : load<std::uint8_t>(bytes);
    return length > 0 && length < bytes.size() && bytes.substr(1, length).contains(' ') &&
           std::ranges::all_of(bytes.substr(1, length), isPrintable);
}

struct Message {
    char type = 0;
    std::string_view body;
    /// The bytes after it.
    std::string_view rest;
};

/// Nothing if the bytes end within the message.
std::optional<Message> firstMessage(std::string_view bytes) {
    if (bytes.size() < messageHeaderSize || bytes.size() < messageHeaderSize + load<std::uint16_t>(bytes)) {
        return std::nullopt;
    }
    const std::size_t size = load<std::uint16_t>(bytes);
    return Message{bytes[2], bytes.substr(messageHeaderSize, size), bytes.substr(messageHeaderSize + size)};
}

/// The data messages of one instance of a topic.
struct Series {
    const Record* record = nullptr;
    bool wanted = false;
    /// Where in the file each one's fields begin.
    std::vector<std::uint32_t> rows{};
};

/// Timestamps of fewer than 64 bits wrap around, and those of 8 bits count milliseconds.
void unwrapTimestamps(std::vector<double>& times, std::size_t size) {
    const double range = std::exp2(8.0 * static_cast<double>(size));
    double previous = 0;
    double wrapped = 0;
    for (double& time : times) {
        wrapped += time < previous ? range : 0;
        previous = time;
        time = (time + wrapped) * (size == 1 ? 1000 : 1);
    }
}

class Reader {
public:
    Reader(std::string_view bytes, const std::filesystem::path& file, const Context& context)
        : bytes_(bytes), file_(file), context_(context) {}

    LogTable read() {
        std::size_t start = fileHeaderSize;
        for (const std::size_t end : sectionEnds()) {
            readSection(bytes_.substr(start, end - start));
            start = end;
        }
        keepWithinLimit();
        return {file_, LogKind::Ulog, topics(), remarks()};
    }

private:
    /// Data may have been appended after a message that was never finished; the flags say where.
    [[nodiscard]] std::vector<std::size_t> sectionEnds() const {
        std::vector<std::size_t> ends;
        const auto flags = firstMessage(bytes_.substr(fileHeaderSize));
        if (flags && flags->type == 'B' && flags->body.size() >= 40) {
            const auto incompatible = load<std::uint64_t>(flags->body.substr(8));
            if (incompatible > 1) {
                throw InputError(file_, "has flags of a newer ULog format, which this version of Kestrel cannot read");
            }
            for (std::size_t index = 0; index < 3 && incompatible == 1; ++index) {
                const auto offset = load<std::uint64_t>(flags->body.substr(16 + 8 * index));
                if (offset > (ends.empty() ? fileHeaderSize : ends.back()) && offset < bytes_.size()) {
                    ends.push_back(offset);
                }
            }
        }
        ends.push_back(bytes_.size());
        return ends;
    }

    [[nodiscard]] Series* seriesOf(const Message& data) const {
        return data.body.size() < 2 ? nullptr : byId_[load<std::uint16_t>(data.body)];
    }

    /// What only begins like a format counts towards the limit too, since the search for the end of damage looks at
    /// the same bytes again and again.
    [[nodiscard]] bool isFormat(std::string_view body) {
        const auto printable = static_cast<std::size_t>(std::ranges::find_if_not(body, isPrintable) - body.begin());
        if (formatText_ += printable; formatText_ > formatTextLimit) {
            throw InputError(file_, std::format("at byte {} its formats pass the limit of {} MiB", offsetOf(body),
                                                formatTextLimit / mebibyte));
        }
        return printable == body.size() && body.contains(':');
    }

    /// Notes the first topic of a flight whose format is not.
    [[nodiscard]] bool isReadable(std::string_view topic) {
        if (formats_.find(topic) != nullptr) {
            return true;
        }
        if (const std::string fault = formats_.faultOf(topic);
            !fault.empty() && isWanted(topic) && badFormat_.empty()) {
            badFormat_ = std::format("the format of {:.60}, which is subscribed to at byte {}, {}", topic,
                                     offsetOf(topic), fault);
        }
        return false;
    }

    /// ULog has no checksums, so a message is believed when its contents suit its type and size.
    [[nodiscard]] bool isSound(const std::optional<Message>& message) {
        const std::string_view body = message ? message->body : "";
        switch (body.empty() ? 0 : message->type) {
        case 'D': {
            const Series* series = seriesOf(*message);
            return series != nullptr && body.size() - 2 >= series->record->unpaddedSize &&
                   body.size() - 2 <= series->record->size;
        }
        case 'A':
            return body.size() > 3 && isReadable(body.substr(3));
        case 'F':
            return isFormat(body);
        case 'I':
        case 'P':
            return startsWithKey(body);
        case 'M':
        case 'Q':
            return startsWithKey(body.substr(1));
        case 'L':
        case 'C':
            return body.size() >= 9 && body[0] >= '0' && body[0] <= '7';
        case 'B':
            return body.data() == bytes_.data() + fileHeaderSize + messageHeaderSize;
        case 'O':
        case 'R':
            return body.size() == 2;
        case 'S':
            return body == syncMagic;
        default:
            return false;
        }
    }

    /// Whether the bytes begin with messages of an unknown type or topic, and go on in step after them.
    [[nodiscard]] bool canStepOver(std::string_view bytes) {
        constexpr int longestRun = 32;
        for (int count = 0; count < longestRun; ++count) {
            const auto message = firstMessage(bytes);
            if (bytes.empty() || isSound(message)) {
                return true;
            }
            if (!message || !isCapital(message->type) || "BCFILMOPQRS"sv.contains(message->type) ||
                (message->type == 'D' && seriesOf(*message) != nullptr)) {
                return false;
            }
            bytes = message->rest;
        }
        return true;
    }

    /// The bytes from the next place where messages can be trusted again: a sync message, a subscription, or two sound
    /// messages in a row.
    [[nodiscard]] std::string_view resynchronise(std::string_view bytes) {
        for (bytes.remove_prefix(1); !bytes.empty(); bytes.remove_prefix(1)) {
            context_.throwIfStopped();
            const auto message = firstMessage(bytes);
            if (isSound(message) &&
                (message->type == 'S' || message->type == 'A' || isSound(firstMessage(message->rest)))) {
                break;
            }
        }
        return bytes;
    }

    void readSection(std::string_view bytes) {
        Series* lastAdded = nullptr;
        while (!bytes.empty()) {
            context_.throwIfStopped();
            const auto message = firstMessage(bytes);
            if (isSound(message)) {
                lastAdded = take(*message);
                bytes = message->rest;
                continue;
            }
            if (canStepOver(bytes)) {
                noteDamage(bytes, message->type == 'D' ? bytes.size() - message->rest.size() : 0);
                lastAdded = nullptr;
                bytes = message->rest;
                continue;
            }
            const std::string_view rest = resynchronise(bytes);
            const bool unfinished =
                rest.empty() && !message && (bytes.size() < messageHeaderSize || isCapital(bytes[2]));
            // Damage shows only at a header, and may have begun in the message before it.
            if (lastAdded != nullptr && !unfinished) {
                lastAdded->rows.pop_back();
            }
            lastAdded = nullptr;
            if (rest.empty()) {
                cutAt_ = cutAt_.value_or(offsetOf(bytes));
            } else {
                noteDamage(bytes, bytes.size() - rest.size());
            }
            bytes = rest;
        }
    }

    /// Returns the series that gained a row, if any did.
    Series* take(const Message& message) {
        const std::string_view body = message.body;
        if (Series* series = message.type == 'D' ? seriesOf(message) : nullptr; series != nullptr && series->wanted) {
            series->rows.push_back(static_cast<std::uint32_t>(offsetOf(body) + 2));
            return series;
        }
        if (message.type == 'F') {
            formats_.define(body);
        } else if (message.type == 'A') {
            subscribe(body.substr(3), load<std::uint8_t>(body), load<std::uint16_t>(body.substr(1)));
        } else if (message.type == 'O') {
            ++dropouts_;
            droppedMilliseconds_ += load<std::uint16_t>(body);
        }
        return nullptr;
    }

    void subscribe(std::string_view topic, int instance, std::uint16_t id) {
        const Record* record = formats_.find(topic);

        const std::string name = instance == 0 ? std::string(topic) : std::format("{}.{}", topic, instance);
        const auto [entry, isNew] = series_.try_emplace(name, record);
        if (series_.size() > byId_.size()) {
            throw InputError(file_,
                             std::format("at byte {} it passes the limit of {} topics", offsetOf(topic), byId_.size()));
        }
        if (isNew) {
            entry->second.wanted = isWanted(topic) && std::ranges::contains(record->fields, "timestamp", &Field::name);
        }
        byId_[id] = &entry->second;
    }

    [[nodiscard]] std::size_t offsetOf(std::string_view part) const { return part.data() - bytes_.data(); }

    void noteDamage(std::string_view from, std::size_t size) {
        firstDamage_ = damagedBytes_ == 0 ? offsetOf(from) : firstDamage_;
        damagedBytes_ += size;
    }

    void keepWithinLimit() {
        const auto exceeds = [&](std::size_t mostNumbers) {
            std::size_t columns = 0;
            std::size_t numbers = 0;
            for (const Series& series : series_ | std::views::values) {
                columns += series.rows.empty() ? 0 : series.record->fields.size();
                numbers += series.rows.size() * series.record->fields.size();
            }
            return numbers > mostNumbers || columns > logColumnLimit;
        };
        thinned_ = exceeds(plentyOfNumbers);
        std::erase_if(
            series_, [&](const decltype(series_)::value_type& entry) { return thinned_ && !isEssential(entry.first); });
        if (exceeds(logNumberLimit)) {
            throw InputError(
                file_, std::format("has more than the limit of {} numbers or {} fields in its state and controls; log "
                                   "shorter flights, or at lower rates",
                                   logNumberLimit, logColumnLimit));
        }
    }

    [[nodiscard]] Topic topicOf(const std::string& name, const Series& series) const {
        Topic topic{name, std::vector<Column>(series.record->fields.size())};
        parallelFor(topic.columns.size(), [&](std::size_t index) {
            context_.throwIfStopped();
            const Field& field = series.record->fields[index];
            std::vector<double> values(series.rows.size());
            std::ranges::transform(series.rows, values.begin(),
                                   [&](std::uint32_t row) { return field.read(bytes_.substr(row + field.offset)); });
            if (field.name == "timestamp" && field.size < sizeof(std::uint64_t)) {
                unwrapTimestamps(values, field.size);
            }
            topic.columns[index] = {field.name, std::move(values)};
        });
        return topic;
    }

    [[nodiscard]] std::vector<Topic> topics() const {
        std::vector<Topic> topics;
        for (const auto& [name, series] : series_) {
            if (!series.rows.empty()) {
                topics.push_back(topicOf(name, series));
            }
        }
        if (topics.empty() && !badFormat_.empty()) {
            throw InputError(file_, badFormat_);
        }
        if (topics.empty()) {
            throw InputError(file_, cutAt_ ? std::format("is cut off at byte {}, before any flight data", *cutAt_)
                                           : "has no data in any topic of a flight, such as vehicle_attitude");
        }
        return topics;
    }

    [[nodiscard]] std::vector<std::string> remarks() const {
        std::vector<std::string> remarks;
        if (cutAt_) {
            remarks.push_back(std::format("The log is cut off at byte {} of {}; the part before that is kept.", *cutAt_,
                                          bytes_.size()));
        }
        if (damagedBytes_ > 0) {
            remarks.push_back(std::format("The log is damaged, first at byte {}; {} bytes are left out.", firstDamage_,
                                          damagedBytes_));
        }
        if (!badFormat_.empty()) {
            remarks.push_back(std::format("A topic is left out: {}.", badFormat_));
        }
        if (thinned_) {
            remarks.emplace_back("The log is so large that only the usual topics of state and controls are read.");
        }
        if (dropouts_ > 0) {
            remarks.push_back(std::format("The logger lost {} ms of data, in {} dropout{}.", droppedMilliseconds_,
                                          dropouts_, dropouts_ == 1 ? "" : "s"));
        }
        return remarks;
    }

    std::string_view bytes_;
    const std::filesystem::path& file_;
    const Context& context_;
    Formats formats_;
    std::size_t formatText_ = 0;
    std::string badFormat_;
    std::map<std::string, Series> series_;
    std::vector<Series*> byId_ = std::vector<Series*>(0x10000);
    bool thinned_ = false;
    std::optional<std::size_t> cutAt_;
    std::size_t firstDamage_ = 0;
    std::size_t damagedBytes_ = 0;
    std::size_t dropouts_ = 0;
    std::size_t droppedMilliseconds_ = 0;
};

} // namespace

LogTable readUlog(std::string_view bytes, const std::filesystem::path& file, const Context& context) {
    if (!bytes.starts_with(fileMagic) || bytes.size() < fileHeaderSize) {
        throw InputError(file, "does not begin with the header of a PX4 ULog");
    }
    return Reader(bytes, file, context).read();
}

} // namespace kestrel::flight
