#include "app/commands.h"

#include "app/terminal.h"
#include "core/engine/run_store.h"
#include "core/engine/runner.h"
#include "core/engine/samples.h"
#include "core/io/error.h"
#include "core/io/text.h"

#include <nlohmann/json.hpp>

#include <print>
#include <ranges>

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
    Model model = run.latestModel();
    applyOptions(options, *run.project().study, model.settings);
    model.otherData = !options.data.empty();
    return model;
}

/// Runs blocking work under a progress bar, and lets Ctrl+C cancel it.
Report withProgress(const std::function<Report(const Context&)>& work) {
    Terminal terminal;
    const std::stop_source stop;
    return work({stop.get_token(), [&](const Progress& progress) {
                     terminal.show(progress);
                     if (Terminal::interrupted()) {
                         stop.request_stop();
                     }
                 }});
}

std::string quotedForShell(const std::string& word) {
    return "'" +
           (word | std::views::split('\'') | std::views::join_with(std::string_view(R"('\'')")) |
            std::ranges::to<std::string>()) +
           "'";
}

Report trainToEnd(Runner& runner, const StudyInfo& study) {
    const auto start = std::chrono::steady_clock::now();
    std::chrono::duration<double> loading{};
    {
        Terminal terminal;
        runner.train();
        while (!runner.wait(0.05)) {
            const RunStatus status = runner.status();
            loading = status.state == RunState::Loading ? std::chrono::steady_clock::now() - start : loading;
            terminal.show(status.state == RunState::Loading ? status.loading
                                                            : Progress{study.stepName, status.step, status.budget});
            if (Terminal::interrupted()) {
                runner.stop();
            }
        }
        // A step that another rank interrupted leaves the run paused, with no checkpoint yet.
        if (runner.status().state == RunState::Paused) {
            runner.stop();
            while (!runner.wait(1)) {
            }
        }
    }
    const RunStatus status = runner.status();
    if (status.error) {
        std::rethrow_exception(status.error);
    }
    if (status.state != RunState::Finished) {
        if (!status.folder.empty()) {
            std::println(stderr, "Saved after {} {}. To carry on: kestrel resume {}", status.step, study.stepName,
                         quotedForShell(status.folder));
        }
        throw Cancelled();
    }
    return {{"run", status.folder.string()},
            {"study", study.name},
            {"steps", status.step},
            {"seconds", loading.count() + status.seconds}};
}

} // namespace

Report newCommand(const CommandOptions& options, Studies studies) {
    copySample(findSample(options.subject), options.out);
    const Project project = loadProject(options.out, studies);
    return {{"project", project.folder.string()}, {"study", project.study->name}};
}

Report trainCommand(const CommandOptions& options, Studies studies) {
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
    Runner runner(Runner::NewRun{project, options.out});
    return trainToEnd(runner, *project.study);
}

Report resumeCommand(const CommandOptions& options, Studies studies) {
    const RunReader run(options.subject, studies);
    run.checkData();
    const Settings before = run.latestModel().settings;
    Settings after = before;
    applyOptions(options, *run.project().study, after);
    Runner runner(Runner::StoredRun{run.project().study, run.project().folder});
    for (const SettingSpec& spec : after.specs()) {
        if (after.value(spec.name) != before.value(spec.name)) {
            runner.change(spec.name, after.value(spec.name));
        }
    }
    return trainToEnd(runner, *run.project().study);
}

Report evalCommand(const CommandOptions& options, Studies studies) {
    const RunReader run(options.subject, studies);
    return withProgress(
        [&](const Context& context) { return run.project().study->evaluate(modelWithOptions(run, options), context); });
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
    const std::vector<ExportFormat>& formats = run.project().study->exports;
    const auto format = std::ranges::find(formats, lowerCase(options.format), &ExportFormat::name);
    if (format == formats.end()) {
        const auto names = formats | std::views::transform(&ExportFormat::name) | std::ranges::to<std::vector>();
        throw InputError(std::format("A {} run cannot be exported as '{}'; its formats are: {}",
                                     run.project().study->name, options.format,
                                     names.empty() ? "none" : join(names, ", ")));
    }
    const fs::path out = fs::absolute(options.out);
    const fs::path file = fs::is_directory(out) || !out.has_extension() ? out / format->fileName : out;
    const std::string text = format->write(run.latestModel());
    fs::create_directories(file.parent_path());
    writeAtomically(file, text);
    return {{"file", file.lexically_normal().string()}};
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
