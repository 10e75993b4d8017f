#include "core/vision/learning/recognizer.h"

#include "core/vision/learning/records.h"

#include <ranges>

namespace kestrel::vision {

using namespace detector;

namespace {

void saveRule(const Rule& rule, ArchiveWriter& out) {
    putEach(rule.condition, out, [&](const Term& term) {
        out.put<std::uint8_t>(term.kind);
        out.put(term.value);
    });
    out.put(rule.low);
    out.put(rule.high);
    out.put(rule.weight);
}

Rule loadRule(ArchiveReader& in) {
    int depth = 0;
    Condition condition = getEach(in, [&] {
        const Term term{static_cast<Term::Kind>(in.get<std::uint8_t>()), in.get<float>()};
        depth += term.kind <= Term::Descriptor ? 1 : -1;
        in.require(depth > 0 && term.kind < Term::Kinds &&
                   (term.kind != Term::Descriptor || (term.value >= 0 && term.value < Descriptor::count)));
        return term;
    });
    in.require(condition.size() <= longestCondition);
    return {std::move(condition), in.get<float>(), in.get<float>(), in.get<int>()};
}

void saveModel(const detector::Model& model, ArchiveWriter& out) {
    out.put(model.height);
    out.put(model.step);
    putEach(model.classes, out, [&](const ClassModel& ofClass) {
        out.putBytes(ofClass.name);
        putRecords(ofClass.table, out);
        putRecords(std::vector{ofClass.fit}, out);
        putRecords(ofClass.stances, out);
        saveTrees(ofClass.trees, out);
        putEach(ofClass.rules, out, [&](const Rule& rule) { saveRule(rule, out); });
        out.put(ofClass.threshold);
    });
}

detector::Model loadModel(ArchiveReader& in) {
    detector::Model model{in.get<int>(), in.get<int>()};
    in.require(model.height > 0 && model.step > 0);
    model.classes = getEach(in, [&] {
        ClassModel ofClass{std::string(in.getBytes()), getRecords<std::uint8_t>(in)};
        const auto fits = getRecords<BoxFit>(in);
        in.require(ofClass.table.size() == colorCodes && fits.size() == 1);
        ofClass.fit = fits.front();
        ofClass.stances = getRecords<Stance>(in);
        ofClass.trees = loadTrees(in);
        ofClass.rules = getEach(in, [&] { return loadRule(in); });
        ofClass.threshold = in.get<int>();
        return ofClass;
    });
    return model;
}

} // namespace

void saveTrees(const std::vector<Tree>& trees, ArchiveWriter& out) {
    static_assert(sizeof(Tree) == 15 * 8 + 17 * 4);
    putRecords(trees, out);
}

std::vector<Tree> loadTrees(ArchiveReader& in) {
    std::vector<Tree> trees = getRecords<Tree>(in);
    for (const Tree& tree : trees) {
        for (const Comparison& comparison : tree.comparisons) {
            for (const Probe probe : {comparison.first, comparison.second}) {
                in.require(probe.x < Patch::side && probe.y < Patch::side && probe.channel < 3);
            }
        }
    }
    return trees;
}

void save(const Recognizer& recognizer, ArchiveWriter& out) {
    saveModel(recognizer.model, out);
    for (const RuleNote& note : recognizer.notes | std::views::join) {
        out.putBytes(note.sentence);
        out.put(note.loss);
    }
    putRecords(recognizer.learntFrom, out);
    out.put<std::uint8_t>(recognizer.before ? 1 : 0);
    if (recognizer.before) {
        saveModel(*recognizer.before, out);
    }
}

Recognizer loadRecognizer(ArchiveReader& in) {
    Recognizer recognizer{loadModel(in)};
    for (const ClassModel& ofClass : recognizer.model.classes) {
        for (RuleNote& note : recognizer.notes.emplace_back(ofClass.rules.size())) {
            note = {std::string(in.getBytes()), in.get<double>()};
        }
    }
    recognizer.learntFrom = getRecords<std::uint64_t>(in);
    if (in.get<std::uint8_t>() != 0) {
        recognizer.before = loadModel(in);
    }
    return recognizer;
}

void applyCorrections(const ColorCorrections& corrections, ClassModel& model) {
    if (const auto found = corrections.find(model.name); found != corrections.end()) {
        for (const auto& [code, belongs] : found->second) {
            model.table.at(code) = belongs ? 255 : 0;
        }
    }
}

} // namespace kestrel::vision
