#include "app/command_line.h"

#include "app/commands.h"
#include "app/sweep_command.h"
#include "app/terminal.h"
#include "app/workbench.h"
#include "core/engine/lockstep.h"
#include "core/engine/parallel.h"
#include "core/engine/reference.h"
#include "core/engine/report.h"
#include "core/experiment/run_export.h"
#include "core/experiment/sweep.h"
#include "core/io/error.h"
#include "core/io/file.h"
#include "core/io/text.h"

#include <CLI/CLI.hpp>
#include <malloc.h>
#include <nlohmann/json.hpp>

#include <csignal>
#include <print>
#include <ranges>

namespace kestrel {

namespace {

constexpr int badInput = 2;

class CommandLine {
public:
    /// `lockstep` is set if the command trains under a launcher.
    CommandLine(Plugins plugins, std::optional<Lockstep>& lockstep)
        : plugins_(plugins), studies_(studiesOf(plugins)), lockstep_(lockstep) {
        app_.set_version_flag("--version", "kestrel " KESTREL_VERSION);
        app_.require_subcommand(0, 1);
        app_.add_option("PROJECT|RUN", workbench_.open, "What the window opens: a folder or a sample's name");
        app_.add_flag("--train", workbench_.train, "Start training at once")->needs("PROJECT|RUN");
        app_.add_option("--screenshot", workbench_.screenshot, "Save a picture of the window, then exit")
            ->type_name("FILE");
        app_.add_option("--after", workbench_.afterSeconds, "Wait this long before the screenshot")
            ->option_text("SECONDS")
            ->check(CLI::Range(0.0, 86400.0))
            ->needs("--screenshot");
        addThreads(app_);

        add("new", "Copy a sample into a new project", "SAMPLE", newCommand)
            .add_option("DIR", options_.out, "The project's folder")
            ->required();

        addNewRun(addSeed(addData(addSettings(add("train", "Train a project in a new run", "PROJECT", trainCommand)))));
        addJobs(
            addSettings(add("resume", "Carry on a run from its checkpoint, or a sweep", "RUN|SWEEP", resumeCommand)));

        CLI::App& branch = add("branch", "Train a new run that parts from another at a step", "RUN", branchCommand);
        addMoment(branch, "The step at which they part")->required();
        addNewRun(addSettings(branch));
        addNewRun(add("repeat", "Train a run again, with the changes that were made to it", "RUN", branchCommand));

        CLI::App& sweep = add("sweep", "Train and compare settings over several seeds", "PROJECT", nullptr);
        sweep.add_option("--seeds", options_.seeds, "How many, counted up from the project's")
            ->option_text("N REQUIRED")
            ->check(CLI::Range(1UZ, Sweep::mostRuns))
            ->required();
        sweep.add_option("--vary", options_.variations, "Try each of these values of a setting; they are YAML")
            ->type_name("KEY=A,B")
            ->allow_extra_args(false);
        addJobs(addSeed(addData(addSettings(sweep))))
            .add_option("--out", options_.out, "The sweep's folder; by default the next in sweeps/")
            ->type_name("DIR");

        addMoment(addData(addSettings(add("eval", "Score a run on what it never saw", "RUN", evalCommand))));

        CLI::App& predict = addSettings(add("predict", "Apply a run to your data", "RUN", predictCommand));
        addMoment(predict);
        predict.add_option("FILE", options_.predictArguments.files, "For a vision run: images, videos and folders");
        for (const StudyInfo* study : studies_) {
            for (const PredictOption& option : study->predictOptions) {
                const auto store = [this, &option](const std::string& value) {
                    options_.predictArguments.options[option.name] = value;
                };
                predict.add_option_function<std::string>("--" + option.name, store, option.help)
                    ->type_name(option.valueName)
                    ->group("For a " + study->name + " run");
            }
        }
        CLI::App& exporting = add("export", "Write a run's result for use elsewhere", "RUN", exportCommand);
        addMoment(exporting);
        exporting.add_option("--format", options_.format, formatsHelp())->type_name("FORMAT")->required();
        exporting.add_option("--out", options_.out, "The file, or its folder")->type_name("PATH")->required();

        CLI::App* labels = app_.add_subcommand("labels", "Work on the labels of images")->require_subcommand(1);
        CLI::App& convert = add("convert", "Write the labels of a folder or a project in another format", "IMAGES",
                                convertCommand, labels);
        convert.add_option("--to", options_.format, "yolo, voc, coco or labelme")->type_name("FORMAT")->required();
        convert.add_option("--out", options_.out, "A new or empty folder")->type_name("DIR")->required();

        app_.add_subcommand("settings", "List every setting");
        app_.add_subcommand("commands", "List every command with its options");
    }

    int run(int argc, const char* const* argv) {
        const std::optional<int> rank = launcherRank();
        const bool following = rank.value_or(0) > 0;
        try {
            app_.parse(argc, argv);
        } catch (const CLI::ParseError& error) {
            return following || app_.exit(error) == 0 ? 0 : badInput;
        }
        if (const bool resuming = app_.got_subcommand("resume") && isSweep(options_.subject);
            resuming || app_.got_subcommand("sweep")) {
            const auto report = sweepCommand(options_, studies_, resuming);
            return !report ? 0 : print(*report) == 0 && report->at("failed").empty() ? 0 : 1;
        }
        const auto chosen = [&](const char* name) { return app_.got_subcommand(name); };
        if (rank && std::ranges::any_of(std::array{"train", "resume", "branch", "repeat"}, chosen)) {
            return following ? follow() : print(lead());
        }
        if (following) {
            return 0;
        }
        setThreadBudget(rank ? claimCores(options_.threads, 1) : options_.threads);
        if (app_.get_subcommands().empty()) {
            return runWorkbench(workbench_, plugins_);
        }
        if (app_.got_subcommand("settings")) {
            std::print("{}", settingsReference(studies_));
            return 0;
        }
        if (app_.got_subcommand("commands")) {
            std::print(
                "# Commands\n\n`kestrel commands` prints this page. [Command line](command-line.md) has what each "
                "returns.\n{}",
                reference(app_, "kestrel"));
            return 0;
        }
        return print(perform(studies_));
    }

private:
    using Command = Report (*)(const CommandOptions&, Studies);

    static std::string reference(const CLI::App& command, const std::string& name) {
        // The help of a command that has been given a subcommand is that subcommand's.
        const std::string help = command.get_formatter()->make_help(&command, name, CLI::AppFormatMode::Normal);
        std::string page = std::format("\n## {}\n\n```\n", name);
        for (const std::string_view line : split(help, "\n")) {
            page.append(line.substr(0, line.find_last_not_of(' ') + 1)) += '\n';
        }
        page += "```\n";
        for (const CLI::App* child : command.get_subcommands({})) {
            page += reference(*child, name + " " + child->get_name());
        }
        return page;
    }

    [[nodiscard]] std::string formatsHelp() const {
        std::vector<std::string> lists;
        for (const StudyInfo* study : studies_) {
            const std::vector names(std::from_range, exportFormats(*study) | std::views::transform(&RunFormat::name));
            lists.push_back(std::format("{} for {}", join(names, ", "), study->name));
        }
        return join(lists, "; ");
    }

    Report perform(Studies studies) { return commands_.at(app_.get_subcommands().front())(options_, studies); }

    Report lead() {
        Lockstep& lockstep = lockstep_.emplace(options_.threads, Terminal::interrupted);
        Report report = perform(lockstep.lead(studies_));
        lockstep.finish();
        if (lockstep.wasted()) {
            report["message"] = "This study does not share its work among ranks, and trains faster without mpirun.";
        }
        return report;
    }

    int follow() {
        Lockstep& lockstep = lockstep_.emplace(options_.threads, Terminal::interrupted);
        const Terminal catchingSignals;
        lockstep.follow(studies_);
        return 0;
    }

    [[nodiscard]] int print(const Report& report) const {
        if (!json_) {
            std::print("{}", formatTable(report));
            return 0;
        }
        std::println("{}", report.dump(-1, ' ', false, Report::error_handler_t::replace));
        if (report.contains("message")) {
            std::println(stderr, "{}", report["message"].get<std::string>());
        }
        return 0;
    }

    CLI::App& add(const std::string& name, const std::string& help, const std::string& subject, Command command,
                  CLI::App* parent = nullptr) {
        CLI::App& added = *(parent != nullptr ? *parent : app_).add_subcommand(name, help);
        added.add_option(subject, options_.subject)->required();
        added.add_flag("--json", json_, "Print the result as one JSON object");
        addThreads(added);
        commands_[parent != nullptr ? parent : &added] = command;
        return added;
    }

    void addThreads(CLI::App& command) {
        command
            .add_option("--threads", options_.threads,
                        "Threads to use; by default one for each core, shared among ranks")
            ->option_text("N")
            ->check(CLI::Range(1, 4096));
    }

    CLI::App& addSettings(CLI::App& command) {
        command.add_option("--set", options_.assignments, "Change a setting; VALUE is YAML")
            ->type_name("KEY=VALUE")
            ->allow_extra_args(false);
        return command;
    }

    CLI::App& addData(CLI::App& command) {
        command.add_option("--data", options_.data, "Replaces the project's data")->type_name("PATH");
        return command;
    }

    CLI::App& addSeed(CLI::App& command) {
        const auto store = [this](const std::string& text) {
            options_.seed = parseNumber<std::uint64_t>(text);
            if (!options_.seed) {
                throw CLI::ValidationError("--seed", "must be a whole number, 0 or more");
            }
        };
        command.add_option_function<std::string>("--seed", store, "Replaces the project's seed")->type_name("N");
        return command;
    }

    CLI::App& addJobs(CLI::App& command) {
        command
            .add_option("--jobs", options_.jobs, "The most runs of a sweep at a time; by default one for each thread")
            ->option_text("N")
            ->check(CLI::Range(1, 4096));
        return command;
    }

    void addNewRun(CLI::App& command) {
        command.add_option("--out", options_.out, "The run's folder; by default the next in runs/")->type_name("RUN");
        command.add_option("--name", options_.name, "What tables and plots call the run")->type_name("TEXT");
    }

    CLI::Option* addMoment(CLI::App& command, const std::string& help = "Use the stored model nearest to this step") {
        // In decimal, also with the leading zeros of a model's file name.
        const auto store = [this](const std::string& text) {
            options_.at = parseNumber<std::uint32_t>(text);
            if (!options_.at) {
                throw CLI::ValidationError("--at", "must be a whole number, 0 or more");
            }
        };
        return command.add_option_function<std::string>("--at", store, help)->type_name("STEP");
    }

    Plugins plugins_;
    std::vector<const StudyInfo*> studies_;
    std::optional<Lockstep>& lockstep_;
    CLI::App app_{"Kestrel, a workbench for robot learning. Without a subcommand it opens its window.", "kestrel"};
    std::map<const CLI::App*, Command> commands_;
    WorkbenchOptions workbench_;
    CommandOptions options_;
    bool json_ = false;
};

} // namespace

int runCommandLine(int argc, const char* const* argv, Plugins plugins) {
    // A file that outgrows its quota then fails like one on a full disk, with a message.
    std::signal(SIGXFSZ, SIG_IGN);
    // Left to adapt, glibc serves each simulation's megabytes from the heap, where small, lasting blocks then pin them:
    // a gigabyte in ten minutes of grasping.
    mallopt(M_MMAP_THRESHOLD, 4 * mebibyte);
    mallopt(M_TRIM_THRESHOLD, 64 * mebibyte);
    std::optional<Lockstep> lockstep;
    try {
        const int status = CommandLine(plugins, lockstep).run(argc, argv);
        if (std::fflush(stdout) != 0) {
            throw std::system_error(errno, std::generic_category(), "the result cannot be written");
        }
        return status;
    } catch (const std::exception& error) {
        std::println(stderr, "kestrel: {}", error.what());
        const int status = dynamic_cast<const InputError*>(&error) != nullptr ? badInput : 1;
        if (lockstep) {
            lockstep->abort(status);
        }
        return status;
    }
}

} // namespace kestrel
