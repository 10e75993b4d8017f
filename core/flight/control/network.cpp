#include "core/flight/control/network.h"

#include "core/io/error.h"
#include "core/io/text.h"

#include <algorithm>
#include <format>
#include <utility>

namespace kestrel::flight {

namespace {

constexpr std::array<std::string_view, 4> outputNames{"aileron", "elevator", "rudder", "collective"};

Names inputNames() {
    const Names errors{"x", "y", "z", "u", "v", "w", "roll", "pitch", "yaw", "p", "q", "r"};
    Names names{"one"};
    names.append_range(errors);
    for (const std::string& name : errors) {
        names.push_back("d" + name);
    }
    for (const std::string_view name : outputNames) {
        names.push_back("last." + std::string(name));
    }
    for (const char* name : {"u", "v", "w", "du", "dv", "dw", "du.ahead", "dv.ahead", "dw.ahead", "r", "dr"}) {
        names.push_back(std::string("course.") + name);
    }
    return names;
}

int indexOf(const Names& names, std::string_view name) {
    return static_cast<int>(std::ranges::find(names, name) - names.begin());
}

void addRule(const std::string& rule, Names& names, Network& network) {
    const auto refuse = [&](const std::string& cause) {
        throw InputError(std::format("The policy's wiring has '{:.100}', {}", rule, cause));
    };
    const std::string text = lowerCase(rule);
    const auto words = split(text, " \t=,");
    if (words.size() < 3 || (words[1] != "sum" && words[1] != "tanh") ||
        words[0].find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789._") != std::string_view::npos) {
        refuse("which is not a name, sum or tanh, and sources, as in 'rudder = sum yaw r'");
    }
    const Activation activation = words[1] == "sum" ? Activation::Sum : Activation::Tanh;
    const int own = indexOf(names, words[0]);
    if (own < signal::inputs) {
        refuse("whose node has the name of an input");
    }
    if (own >= signal::most) {
        refuse(std::format("which is one node more than the {} allowed", signal::most - signal::inputs));
    }
    if (std::cmp_equal(own, names.size())) {
        names.emplace_back(words[0]);
        network.nodes.push_back({names.back(), activation});
    }
    Node& node = network.nodes[own - signal::inputs];
    if (node.activation != activation) {
        refuse("but an earlier rule made that node the other kind");
    }
    for (const std::string_view word : std::span(words).subspan(2)) {
        const int source = indexOf(names, word);
        if (source >= own) {
            refuse(std::format("but '{:.40}' is no input and no earlier node; the nearest is '{}'", word,
                               nearest(word, std::span(names).first(own))));
        }
        if (!std::ranges::contains(node.sources, source)) {
            node.sources.push_back(source);
        }
    }
}

} // namespace

std::string Network::nameOf(int index) const {
    return index < signal::inputs ? inputNames()[index] : nodes[index - signal::inputs].name;
}

std::vector<float> Network::idleWeights() const {
    std::vector<float> weights;
    for (const Node& node : nodes) {
        for (const int source : node.sources) {
            const bool fromInnerSum = source >= signal::inputs && !std::ranges::contains(outputs, source) &&
                                      nodes[source - signal::inputs].activation == Activation::Sum;
            const bool intoInnerTanh =
                node.activation == Activation::Tanh && !std::ranges::contains(outputNames, node.name);
            weights.push_back(intoInnerTanh || fromInnerSum ? 1 : 0);
        }
    }
    return weights;
}

Network networkOf(const Names& rules) {
    Names names = inputNames();
    Network network;
    for (const std::string& rule : rules) {
        addRule(rule, names, network);
    }
    for (std::size_t output = 0; output < outputNames.size(); ++output) {
        network.outputs[output] = indexOf(names, outputNames[output]);
        if (std::cmp_equal(network.outputs[output], names.size())) {
            throw InputError(std::format("policy.wiring needs a node named {}", outputNames[output]));
        }
    }
    return network;
}

} // namespace kestrel::flight
