#include "core/engine/settings.h"

#include "core/io/error.h"
#include "core/io/text.h"
#include "core/io/yaml_file.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <ranges>

namespace kestrel {

namespace {

template <class... Cases>
struct Overloaded : Cases... {
    using Cases::operator()...;
};

constexpr std::array<std::pair<std::string_view, Color>, 11> namedColors{{{"red", {210, 35, 35}},
                                                                          {"orange", {240, 130, 25}},
                                                                          {"yellow", {235, 210, 40}},
                                                                          {"green", {45, 165, 60}},
                                                                          {"cyan", {40, 190, 200}},
                                                                          {"blue", {35, 80, 210}},
                                                                          {"purple", {140, 55, 190}},
                                                                          {"brown", {125, 80, 45}},
                                                                          {"white", {240, 240, 240}},
                                                                          {"grey", {128, 128, 128}},
                                                                          {"black", {25, 25, 25}}}};

std::optional<double> numberIn(const YAML::Node& node) {
    return node.IsScalar() ? parseNumber<double>(node.Scalar()) : std::nullopt;
}

std::optional<std::int64_t> integerIn(const YAML::Node& node) {
    const auto number = numberIn(node);
    return number && std::abs(*number) < 0x1p53 && *number == std::floor(*number)
               ? std::optional(static_cast<std::int64_t>(*number))
               : std::nullopt;
}

std::optional<Color> colorIn(const YAML::Node& node) {
    const std::string text = node.IsScalar() ? lowerCase(node.Scalar()) : "";
    if (const auto* named = std::ranges::find(namedColors, text, [](const auto& entry) { return entry.first; });
        named != namedColors.end()) {
        return named->second;
    }
    std::array<std::uint8_t, 3> channels{};
    for (std::size_t i = 0; i < 3; ++i) {
        std::int64_t channel = -1;
        if (node.IsSequence() && node.size() == 3) {
            channel = integerIn(node[i]).value_or(-1);
        } else if (text.size() == 7 && text.find_first_not_of("0123456789abcdef", 1) == std::string::npos &&
                   text[0] == '#') {
            channel = std::stoi(text.substr(1 + 2 * i, 2), nullptr, 16);
        }
        if (channel < 0 || channel > 255) {
            return std::nullopt;
        }
        channels[i] = static_cast<std::uint8_t>(channel);
    }
    return Color{channels[0], channels[1], channels[2]};
}

std::optional<Range> rangeIn(const YAML::Node& node) {
    const bool pair = node.IsSequence() && node.size() == 2;
    const auto low = numberIn(pair ? node[0] : node);
    const auto high = numberIn(pair ? node[1] : node);
    return low && high ? std::optional(Range{*low, *high}) : std::nullopt;
}

std::optional<Names> namesIn(const YAML::Node& node) {
    Names names;
    for (std::size_t i = 0; i < (node.IsSequence() ? node.size() : 1); ++i) {
        const YAML::Node item = node.IsSequence() ? node[i] : node;
        if (!item.IsScalar()) {
            return std::nullopt;
        }
        names.push_back(item.Scalar());
    }
    return names;
}

std::optional<Paths> pathsIn(const YAML::Node& node, const std::filesystem::path& base) {
    return namesIn(node).transform([&](const Names& names) {
        return names |
               std::views::transform([&](const std::string& name) { return (base / name).lexically_normal(); }) |
               std::ranges::to<Paths>();
    });
}

/// yaml-cpp's emitter replaces bytes that are not UTF-8, which a path may hold.
std::string quotedForYaml(std::string_view text) {
    std::string quoted = "\"";
    for (const char letter : text) {
        const auto code = static_cast<unsigned char>(letter);
        quoted += letter == '"' || letter == '\\' ? std::string{'\\', letter}
                  : code < ' '                    ? std::format("\\x{:02x}", code)
                                                  : std::string{letter};
    }
    return quoted + '"';
}

std::string listOf(const auto& items) {
    const auto quoted = [](const std::string& item) { return quotedForYaml(item); };
    return "[" + join(items | std::views::transform(quoted) | std::ranges::to<std::vector>(), ", ") + "]";
}

std::optional<SettingValue> valueIn(const YAML::Node& node, SettingType type, const std::filesystem::path& base) {
    if (node.IsNull()) {
        return type == SettingType::Names ? Names{} : type == SettingType::Paths ? Paths{} : SettingValue();
    }
    switch (type) {
    case SettingType::Flag: {
        bool flag = false;
        return YAML::convert<bool>::decode(node, flag) ? std::optional(flag) : std::nullopt;
    }
    case SettingType::Integer:
        return integerIn(node);
    case SettingType::Real:
        return numberIn(node);
    case SettingType::Choice:
        return node.IsScalar() ? std::optional(lowerCase(node.Scalar())) : std::nullopt;
    case SettingType::Range:
        return rangeIn(node);
    case SettingType::Color:
        return colorIn(node);
    case SettingType::Paths:
        return pathsIn(node, base);
    case SettingType::Names:
        return namesIn(node);
    case SettingType::Text:
        return node.IsScalar() ? std::optional(Text{node.Scalar()}) : std::nullopt;
    }
    return std::nullopt;
}

bool allows(const SettingSpec& spec, const SettingValue& value) {
    const auto within = [&](double x) { return std::isfinite(x) && x >= spec.limits.low && x <= spec.limits.high; };
    return std::visit(
        Overloaded{[&](std::monostate) { return std::holds_alternative<std::monostate>(spec.defaultValue); },
                   [&](bool) { return spec.type == SettingType::Flag; },
                   [&](std::int64_t x) { return spec.type == SettingType::Integer && within(static_cast<double>(x)); },
                   [&](double x) { return spec.type == SettingType::Real && within(x); },
                   [&](const std::string& choice) { return std::ranges::contains(spec.choices, choice); },
                   [&](Range r) {
                       return spec.type == SettingType::Range && within(r.low) && within(r.high) && r.low <= r.high;
                   },
                   [&](Color) { return spec.type == SettingType::Color; },
                   [&](const Paths&) { return spec.type == SettingType::Paths; },
                   [&](const Names&) { return spec.type == SettingType::Names; },
                   [&](const Text&) { return spec.type == SettingType::Text; }},
        value);
}

[[noreturn]] void refuse(const SettingSpec& spec, const std::string& given) {
    throw InputError(std::format("{} must be {}, not {:.80}", spec.name, spec.expectation(), given));
}

} // namespace

std::string SettingSpec::expectation() const {
    const std::string bounds =
        std::format("from {:.15g} to {:.15g}{}{}", limits.low, limits.high, unit.empty() ? "" : " ", unit);
    switch (type) {
    case SettingType::Flag:
        return "true or false";
    case SettingType::Integer:
        return "a whole number " + bounds;
    case SettingType::Real:
        return "a number " + bounds;
    case SettingType::Choice:
        return "one of: " + join(choices, ", ");
    case SettingType::Range:
        return "[low, high], each " + bounds;
    case SettingType::Color:
        return std::format(R"({}, [R, G, B] or "#RRGGBB" in quotes)",
                           namedColors | std::views::keys | std::views::join_with(std::string_view(", ")) |
                               std::ranges::to<std::string>());
    case SettingType::Paths:
        return "a path or a list of paths";
    case SettingType::Names:
        return "a text or a [list, of, them]";
    case SettingType::Text:
        return "a text";
    }
    return {};
}

void requireLive(const SettingSpec& spec) {
    if (!spec.live) {
        throw InputError(spec.name + " cannot change during a run; start a new run with it");
    }
}

std::string toYaml(const SettingValue& value) {
    return std::visit(Overloaded{[](std::monostate) { return std::string("null"); },
                                 [](Range range) { return std::format("[{}, {}]", range.low, range.high); },
                                 [](Color color) {
                                     const auto* named =
                                         std::ranges::find(namedColors, color, [](const auto& e) { return e.second; });
                                     return named != namedColors.end()
                                                ? std::string(named->first)
                                                : std::format("[{}, {}, {}]", color.red, color.green, color.blue);
                                 },
                                 [](const Paths& paths) { return listOf(paths); },
                                 [](const Names& names) { return listOf(names); },
                                 [](const Text& any) { return quotedForYaml(any.text); },
                                 [](const auto& plain) { return std::format("{}", plain); }},
                      value);
}

Settings::Settings(std::span<const SettingSpec> specs) : specs_(specs) {
    for (const SettingSpec& spec : specs) {
        values_.push_back(spec.defaultValue);
    }
}

bool Settings::has(std::string_view name) const {
    return std::ranges::contains(specs_, name, &SettingSpec::name);
}

const SettingSpec& Settings::spec(std::string_view name) const {
    return specs_[indexOf(name)];
}

const SettingValue& Settings::value(std::string_view name) const {
    return values_[indexOf(name)];
}

void Settings::set(std::string_view name, SettingValue value) {
    const std::size_t index = indexOf(name);
    if (!allows(specs_[index], value)) {
        refuse(specs_[index], toYaml(value));
    }
    values_[index] = std::move(value);
}

void Settings::setFromYaml(std::string_view name, const YAML::Node& node, const std::filesystem::path& base) {
    auto value = valueIn(node, spec(name).type, base);
    if (!value) {
        YAML::Emitter given;
        given << YAML::Flow << node;
        refuse(spec(name), given.c_str());
    }
    set(name, std::move(*value));
}

std::string Settings::assign(std::string_view assignment) {
    const auto equals = assignment.find('=');
    if (equals == std::string_view::npos) {
        throw InputError(std::format("--set takes KEY=VALUE, not '{}'", assignment));
    }
    std::string name = lowerCase(assignment.substr(0, equals));
    setFromYaml(name, parseYaml(std::string(assignment.substr(equals + 1)), "--set " + name),
                std::filesystem::current_path());
    return name;
}

std::size_t Settings::indexOf(std::string_view name) const {
    const auto found = std::ranges::find(specs_, name, &SettingSpec::name);
    if (found == specs_.end()) {
        const auto names = specs_ | std::views::transform(&SettingSpec::name) | std::ranges::to<std::vector>();
        throw InputError(std::format("there is no setting '{:.80}'; the nearest is '{}'", name, nearest(name, names)));
    }
    return static_cast<std::size_t>(found - specs_.begin());
}

} // namespace kestrel
