#include "app/commands.h"

#include "app/terminal.h"
#include "core/engine/batch.h"
#include "core/engine/run_notes.h"
#include "core/engine/samples.h"
#include "core/experiment/results.h"
#include "core/experiment/run_export.h"
#include "core/io/error.h"
#include "core/io/text.h"

#include <nlohmann/json.hpp>

#include <print>
#include <ranges>
#include <thread>

namespace kestrel {

namespace fs = std::filesystem;

namespace {

void applyOptions(const CommandOptions& options, const StudyInfo& study, Settings& settings) {
    if (!options.data.empty()) {
        if (!settings.has("data")) {
            throw InputError("The " + study.name +
                             " study makes its own data and takes no --data; `kestrel predict` applies a run to yours");
        }
        Paths paths;
        for (const std::string& path : options.data) {
            paths.push_back(fs::absolute(path).lexically_normal());
        }
        settings.set("data", paths);
    }
    for (const std::string& assignment : options.assignments) {
        if (assignment.starts_with("seed=")) {
            throw InputError("The seed is not a setting; `kestrel train` takes it with --seed");
        }
        settings.assign(assignment);
    }
}

Model modelWithOptions(const RunReader& run, const CommandOptions& options) {
    Model model = options.at ? run.model(*options.at) : run.latestModel();
    const std::string& steps = run.project().study->stepName;
    if (options.at > run.modelSteps().back()) {
        throw InputError(options.subject,
                         std::format("has models up to {} {}, and none at {}", model.step, steps, *options.at));
    }
    if (options.at && options.at != model.step) {
        std::println(stderr, "The nearest stored model is that of {} {}.", model.step, steps);
    }
    applyOptions(options, *run.project().study, model.settings);
    model.otherData = !options.data.empty();
    return model;
}

/// Runs blocking work under a progress bar, and lets Ctrl+C cancel it.
Report withProgress(const std::function<Report(const Context&)>& work) {
    Terminal terminal;
    const std::stop_source stop;
    // Reports may be many seconds apart.
    const std::jthread watch([&](const std::stop_token& finished) {
        while (!finished.stop_requested() && !Terminal::interrupted()) {
            std::this_thread::sleep_for(std::chrono::milliseconds(5));
        }
        stop.request_stop();
    });
    return work({stop.get_token(), [&](const Progress& progress) { terminal.show(progress); }});
}

Report train(Runner& runner, const StudyInfo& study, std::string name = {}) {
    const auto start = std::chrono::steady_clock::now();
    std::chrono::duration<double> loading{};
    try {
        Terminal terminal;
        trainToEnd(runner, Terminal::interrupted, [&](const RunStatus& status) {
            loading = status.state == RunState::Loading ? std::chrono::steady_clock::now() - start : loading;
            terminal.show(status.state == RunState::Loading ? status.loading
                                                            : Progress{study.stepName, status.step, status.budget});
            if (!name.empty() && !status.folder.empty()) {
                RunNotes notes = loadNotes(status.folder);
                notes.name = std::exchange(name, {});
                saveNotes(status.folder, notes);
            }
        });
    } catch (const Cancelled&) {
        if (const RunStatus status = runner.status(); !status.folder.empty()) {
            std::println(stderr, "Saved after {} {}. To carry on: kestrel resume {}", status.step, study.stepName,
                         quotedForShell(status.folder));
        }
        throw;
    }
    const RunStatus status = runner.status();
    return {{"run", status.folder.string()},
            {"study", study.name},
            {"steps", status.step},
            {"seconds", loading.count() + status.seconds}};
}

} // namespace

Project projectWithOptions(const CommandOptions& options, Studies studies) {
    if (isRun(options.subject)) {
        throw InputError(options.subject, "is a run, not a project; `kestrel resume` carries it on");
    }
    const fs::path given = options.subject;
    const fs::path folder = given.filename() == "project.yaml" ? given.parent_path() : given;
    const bool sample = !isProject(folder);
    Project project = loadProject(sample ? findSample(options.subject).folder : folder, studies);
    project.folder = sample ? fs::current_path() : project.folder;
    project.seed = options.seed.value_or(project.seed);
    applyOptions(options, *project.study, project.settings);
    return project;
}

Report newCommand(const CommandOptions& options, Studies studies) {
    copySample(findSample(options.subject), options.out);
    const Project project = loadProject(options.out, studies);
    return {{"project", project.folder.string()}, {"study", project.study->name}};
}

Report trainCommand(const CommandOptions& options, Studies studies) {
    const Project project = projectWithOptions(options, studies);
    Runner runner(Runner::NewRun{project, options.out});
    return train(runner, *project.study, options.name);
}

Report resumeCommand(const CommandOptions& options, Studies studies) {
    const RunReader run(options.subject, studies);
    if (!options.assignments.empty()) {
        // Training checks it too, but only after the changes are on record.
        run.checkData();
    }
    const Settings before = run.latestModel().settings;
    Settings after = before;
    applyOptions(options, *run.project().study, after);
    Runner runner(Runner::StoredRun{run.project().study, run.project().folder});
    for (const SettingSpec& spec : after.specs()) {
        if (after.value(spec.name) != before.value(spec.name)) {
            runner.change(spec.name, after.value(spec.name));
        }
    }
    return train(runner, *run.project().study);
}

Report branchCommand(const CommandOptions& options, Studies studies) {
    const RunReader parent(options.subject, studies);
    const StudyInfo& study = *parent.project().study;
    Branch branch{&study, parent.project().folder, options.at, {}, options.out};
    Settings settings = parent.latestModel().settings;
    for (const std::string& assignment : options.assignments) {
        const std::string name = settings.assign(assignment);
        branch.settings[name] = settings.value(name);
    }
    if (options.at) {
        branch.settings["steps"] = settings.value("steps");
        if (settings.integer("steps") <= options.at) {
            throw InputError(
                std::format("A branch at {0} would have nothing to train within its budget of {1} {2}; give "
                            "--set steps=N, with N above {0}",
                            *options.at, settings.integer("steps"), study.stepName));
        }
    }
    Runner runner(Runner::StoredRun{&study, createBranch(branch)});
    return train(runner, study, options.name);
}

Report evalCommand(const CommandOptions& options, Studies studies) {
    const RunReader run(options.subject, studies);
    const Model model = modelWithOptions(run, options);
    Report report = withProgress([&](const Context& context) { return run.project().study->evaluate(model, context); });
    if (options.data.empty() && options.assignments.empty() && !options.at) {
        storeEvaluation(run.project().folder, model, report);
    }
    return report;
}

Report predictCommand(const CommandOptions& options, Studies studies) {
    const RunReader run(options.subject, studies);
    const StudyInfo& study = *run.project().study;
    for (const std::string& name : options.predictArguments.options | std::views::keys) {
        if (!std::ranges::contains(study.predictOptions, name, &PredictOption::name)) {
            throw InputError(std::format("--{} is not for a {} run", name, study.name));
        }
    }
    return withProgress([&](const Context& context) {
        return study.predict(modelWithOptions(run, options), options.predictArguments, context);
    });
}

Report exportCommand(const CommandOptions& options, Studies studies) {
    const RunReader run(options.subject, studies);
    return {{"file", exportRun(run, modelWithOptions(run, options), options.format, options.out).string()}};
}

Report convertCommand(const CommandOptions& options, Studies studies) {
    const StudyInfo& study = **std::ranges::find_if(
        studies, [](const StudyInfo* candidate) { return static_cast<bool>(candidate->convertLabels); });
    Settings settings(study.settings);
    if (isProject(options.subject)) {
        settings = loadProject(options.subject, std::array{&study}).settings;
    } else {
        settings.set("data", Paths{fs::absolute(options.subject).lexically_normal()});
        settings.set("annotations", Paths{});
    }
    return withProgress([&](const Context& context) {
        return study.convertLabels(settings, lowerCase(options.format), options.out, context);
    });
}

} // namespace kestrel
