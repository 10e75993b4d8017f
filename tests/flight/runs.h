#pragma once

#include "core/engine/training.h"
#include "core/flight/learnt.h"
#include "core/flight/log/logbook.h"
#include "core/flight/study.h"
#include "core/io/file.h"
#include "tests/flight/log/log_writer.h"

#include <nlohmann/json.hpp>

#include <format>

namespace kestrel::test {

inline Settings flightSettings(const Names& assignments) {
    Settings settings(flight::study().settings);
    for (const std::string& assignment : assignments) {
        settings.assign(assignment);
    }
    return settings;
}

inline Settings withData(Settings settings, const Paths& data) {
    settings.set("data", data);
    return settings;
}

/// The model after the whole budget.
inline Model trained(const Settings& settings, std::uint64_t seed = 1) {
    const auto study = flight::study().create(settings, seed, {});
    for (int step = 0; step < settings.integer("steps"); ++step) {
        study->step(step, settings, {});
    }
    return modelOf(*study, settings, seed, settings.integer("steps"));
}

inline Model withLearnt(Model model, const flight::Learnt& learnt) {
    ArchiveWriter out;
    saveLearnt(learnt, out);
    model.parameters = std::move(out).take();
    return model;
}

/// As standard logs in a new folder.
inline Paths writeLogs(std::span<const flight::Flight> flights, const std::filesystem::path& folder) {
    std::filesystem::create_directories(folder);
    Paths files;
    for (const flight::Flight& flight : flights) {
        writeAtomically(files.emplace_back(folder / std::format("flight {:02}.csv", files.size())), formatLog(flight));
    }
    return files;
}

} // namespace kestrel::test
